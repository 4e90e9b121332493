"""`museviz report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz._files import write_text
from museviz.cli import common, protocol
from museviz.cli.own_model import OwnModel
from museviz.cli.run import Tuned, make_model, model_flags, run_model


@common.reading_flags
@model_flags
def report(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A data set, a file, or a saved run (.museviz).")
    ],
    reading: dict[str, Any],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path("replay.html"),
    with_rows: Annotated[
        bool,
        typer.Option("--with-rows", help="Dot the rows of your own table on the surface, for all to read."),
    ] = False,
    tuned: Tuned = False,
    model: OwnModel = None,
    **flags: Any,
) -> None:
    """Write one HTML file that replays a run with no server or network."""
    typed = protocol.take_protocol(flags)
    made, chunk_size = make_model(tuned, flags, model)
    if not output.parent.is_dir():
        raise mv.InputError(f"Cannot write {output}: there is no folder {output.parent}.")

    def write(run: mv.Run) -> None:
        from museviz.labs.stream.report import report_html

        write_text(output, report_html(run, with_rows=with_rows))
        print(f"Wrote {output}")

    if data.endswith(".museviz"):
        if reading or tuned or model or typed or common.typed(flags):
            raise mv.InputError(
                "A saved run is reported as it is, so it takes only --output and --with-rows."
            )
        run = mv.load(data)
        if not isinstance(run, mv.Run):
            raise mv.InputError(f"{data} does not hold a MUSE-RNN run. Save one with `museviz run --save`.")
        write(run)
    else:
        run_model(made, common.open_data(data, reading), write, chunk_size=chunk_size, **typed)
