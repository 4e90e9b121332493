"""`museviz run`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common, protocol
from museviz.cli.own_model import OwnModel, load_model
from museviz.learners.kinds import declared_settings, keywords_of, remade, title_of
from museviz.muse.settings import MuseSettings
from museviz.runs.measuring.detections import detection_scores, detections_text
from museviz.runs.recording.protocol import CHUNK_SIZE

Tuned = Annotated[bool, typer.Option("--tuned", help="Start from the tuned model, not the paper's.")]
model_flags = common.setting_flags([CHUNK_SIZE, *protocol.FLAGS, *MuseSettings.declared().values()])


def make_model(tuned: bool, flags: dict[str, Any], own: str | None = None) -> tuple[Any, int]:
    """The model and the chunk size that the flags ask for."""
    settings = common.typed(flags)
    chunk_size = CHUNK_SIZE.check(settings.pop("chunk_size", CHUNK_SIZE.default))
    if own is None:
        return (mv.MuseRNN.tuned if tuned else mv.MuseRNN)(**settings), chunk_size
    if tuned:
        raise mv.InputError("Give --tuned or --model, not both.")
    model = load_model(own)
    for name in (
        settings.keys() - declared_settings(model).declared().keys() - ({"seed"} & keywords_of(model).keys())
    ):
        raise mv.InputError(f"{title_of(model)} has no setting for --{name.replace('_', '-')}.")
    return remade(model, **settings) if settings else model, chunk_size


def run_model(model: Any, data: mv.Dataset, keep: Callable[[mv.Run], None], **typed: Any) -> None:
    """Hand the run to `keep`. If a user's model raises an error, that is the run up to there."""
    data, keywords = protocol.fitted(data, typed)
    try:
        with common.progress_bar("Running") as progress:
            result = mv.prequential(model, data, **keywords, progress=progress)
    except Exception as error:
        if isinstance(so_far := getattr(error, "run", None), mv.Run):
            error.__notes__[-1] = "The output is of the run up to there."
            keep(so_far)
        raise
    keep(result)


@common.reading_flags
@model_flags
def run(
    data: common.Data,
    reading: dict[str, Any],
    tuned: Tuned = False,
    model: OwnModel = None,
    save: Annotated[Path | None, typer.Option(help="Save the run to this file.")] = None,
    json: common.Json = False,
    **flags: Any,
) -> None:
    """Test, then train, a model on a stream."""
    typed = protocol.take_protocol(flags)
    made, chunk_size = make_model(tuned, flags, model)
    if save and not save.parent.is_dir():
        raise mv.InputError(f"Cannot save to {save}: there is no folder {save.parent}.")
    stream = common.open_data(data, reading)

    def keep(result: mv.Run) -> None:
        if save:
            result.save(save)
        if json:
            common.print_json(_fields(result))
        else:
            print(result, *_remarks(result), sep="\n")

    run_model(made, stream, keep, chunk_size=chunk_size, **typed)


def _fields(run: mv.Run) -> dict[str, Any]:
    return {
        **{"rows": len(run.rows), "features": len(run.feature_names), "classes": len(run.classes)},
        **run.metrics(),
        **(detection_scores(run.detections()) if run.drifts else {}),
        **{name: getattr(run.protocol, name) for name in ("chunk_size", "delay", "label_share")},
        "findings": [{"kind": one.kind, "row": one.row, "sentence": one.sentence} for one in run.findings],
    }


def _remarks(run: mv.Run) -> list[str]:
    """The lines that follow the run's own summary."""
    lines = {"scores": "AUC {auc:.3f}, log loss {log_loss:.3f}".format(**run.metrics())}
    if run.drifts:
        lines["drifts"] = detections_text(run.detections())
    return [*(f"  {name:<9} {text}" for name, text in lines.items()), *(f"- {one}" for one in run.findings)]
