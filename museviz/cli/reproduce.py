"""`museviz reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

import museviz as mv
from museviz._files import write_text
from museviz.cli import common
from museviz.cli.sweep import Cluster, Jobs


def reproduce(
    out: Annotated[Path, typer.Option(help="The folder for the report and tables.")] = Path("reproduction"),
    quick: Annotated[bool, typer.Option("--quick", help="Fewer seeds, and no large data set.")] = False,
    everything: Annotated[
        bool, typer.Option("--everything", help="River's baselines on every stream and seed; very slow.")
    ] = False,
    data: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this data set.")] = None,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the data sets that are absent; SUSY is 900 MB.")
    ] = False,
    jobs: Jobs = -1,
    cluster: Cluster = None,
) -> None:
    """Run both papers' experiments, and write a report with a verdict on each claim.

    Finished runs are kept in the folder, so the same command resumes after an interruption.
    """
    from museviz import experiments, plots
    from museviz.plots import saving
    from museviz.plots.reproduction.report import save_figures

    if quick and everything:
        raise mv.InputError("Give --quick or --everything, not both.")
    if not next(path for path in (out, *out.absolute().parents) if path.exists()).is_dir():
        raise mv.InputError(f"Cannot make the folder {out}: a file is in its way. Give another with --out.")
    with common.progress_bar("Reproducing") as progress:
        result = experiments.reproduce(
            "quick" if quick else "everything" if everything else "standard",
            data=data or None,
            download=download,
            jobs=jobs,
            cluster=cluster,
            cache=out / "cells",
            progress=progress,
        )
    result.save_tables(out)
    write_text(out / "report.html", plots.reproduction_report(result))
    print(f"{result}\nThe report is {out / 'report.html'}")
    if saving.can_save():
        save_figures(result, out / "figures")
    print(f"Its figures are PDF files in {out / 'figures'}" if saving.can_save() else saving.NEEDS_MATPLOTLIB)
    if len(result.tables["failures"]):
        raise typer.Exit(1)
