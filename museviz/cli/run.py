"""`museviz run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common
from museviz.muse.settings import MuseSettings
from museviz.runs.learner import CHUNK_SIZE

Tuned = Annotated[bool, typer.Option("--tuned", help="Start from the tuned model, not the paper's.")]
model_flags = common.setting_flags([CHUNK_SIZE, *MuseSettings.declared().values()])


def make_model(tuned: bool, flags: dict[str, Any]) -> tuple[mv.MuseRNN, int]:
    """The model and the chunk size that the flags ask for."""
    settings = common.typed(flags)
    chunk_size = CHUNK_SIZE.check(settings.pop("chunk_size", CHUNK_SIZE.default))
    return (mv.MuseRNN.tuned if tuned else mv.MuseRNN)(**settings), chunk_size


def run_model(model: mv.MuseRNN, data: mv.Dataset, chunk_size: int) -> mv.Run:
    with common.progress_bar("Running") as progress:
        return mv.prequential(model, data, chunk_size, progress=progress)


@common.reading_flags
@model_flags
def run(
    data: common.Data,
    reading: dict[str, Any],
    tuned: Tuned = False,
    save: Annotated[Path | None, typer.Option(help="Save the run to this file.")] = None,
    json: common.Json = False,
    **flags: Any,
) -> None:
    """Test, then train, MUSE-RNN on a stream."""
    model, chunk_size = make_model(tuned, flags)
    if save and not save.parent.is_dir():
        raise mv.InputError(f"Cannot save to {save}: there is no folder {save.parent}.")
    stream = common.open_data(data, reading)
    result = run_model(model, stream, chunk_size)
    if save:
        result.save(save)
    if json:
        counts = {"rows": len(stream), "features": len(stream.feature_names), "classes": len(stream.classes)}
        common.print_json({**counts, **result.metrics(), "chunk_size": chunk_size})
    else:
        print(result)
