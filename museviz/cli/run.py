"""`museviz run`."""

import math
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common, protocol
from museviz.cli.own_model import OwnModel, load_model
from museviz.learners.kinds import declared_settings, keywords_of, remade, title_of
from museviz.muse.settings import MuseSettings
from museviz.runs.explaining.changes import Change
from museviz.runs.explaining.remedies import Trials, obstacle
from museviz.runs.measuring.detections import detection_scores, detections_text
from museviz.runs.recording.protocol import CHUNK_SIZE

Tuned = Annotated[bool, typer.Option("--tuned", help="Start from the tuned model, not the paper's.")]
Remedies = Annotated[
    bool, typer.Option("--remedies", help="Run it again with up to a dozen changes, and say which help.")
]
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
    remedies: Remedies = False,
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
            common.print_json(_fields(result) | (_remedy_fields(result) if remedies else {}))
            return
        print(result, *_remarks(result), sep="\n", flush=True)
        if remedies:
            print("", *_remedy_lines(result), sep="\n")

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
        lines["drifts"] = detections_text(run.detections(), run.rows)
    return [*(f"  {name:<9} {text}" for name, text in lines.items()), *(f"- {one}" for one in run.findings)]


def _trials(run: mv.Run) -> Trials:
    with common.progress_bar("Trying changes") as progress:
        return Trials(run, progress=progress)


def _remedy_fields(run: mv.Run) -> dict[str, Any]:
    if reason := obstacle(run):
        return {"remedies": [], "remedies_note": reason}
    trials = _trials(run)
    table = trials.table("accuracy")
    # JSON has no NaN, which is the accuracy of a change under which the model failed.
    records = table.astype(object).where(table.notna(), None).to_dict("records")
    return {"remedies": records, "remedies_note": trials.note}


def _remedy_lines(run: mv.Run) -> list[str]:
    """A table of all that was tried, and then each offer with the flags that make it."""
    if reason := obstacle(run):
        return [reason]
    trials = _trials(run)
    outcomes = trials.outcomes("accuracy")
    width = max((len(one.change.title) for one in outcomes), default=0)
    lines = [trials.note]
    for one in outcomes:
        figures = "" if math.isnan(one.score) else f"{one.score:6.1%} {100 * one.gain:+6.1f}"
        lines.append(f"  {one.change.title:<{width}}  {figures:<13}  {one.verdict}")
    offers = [f"- {trials.sentence(one)}{_flags(one.change)}" for one in trials.offers()]
    return lines + (offers or ["No change that was tried gave a gain that can be trusted."])


def _flags(change: Change) -> str:
    """How to make a change from the command line, if there are flags for it."""
    if change.preset:
        return " Give --tuned, and no other setting." if change.preset == "tuned" else " Leave out --tuned."
    if change.settings.keys() - MuseSettings.declared().keys():
        return ""
    words = []
    for name, value in (change.settings | change.protocol).items():
        flag = name.replace("_", "-")
        words += (
            [f"--{'' if value else 'no-'}{flag}"] if isinstance(value, bool) else [f"--{flag}", str(value)]
        )
    # A feature that stands for one value of a text column is not a column of the file.
    if any("=" in name for name in change.without):
        return ""
    words += [word for name in change.without for word in ("--drop", name)]
    return f" Give {shlex.join(words)}."
