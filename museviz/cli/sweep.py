"""`museviz sweep`."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz._files import write_text
from museviz._settings import Setting
from museviz.cli import common
from museviz.datasets.export import to_csv
from museviz.experiments.ranking import Ranking
from museviz.experiments.sweeps import TERMS
from museviz.ial import IALSettings
from museviz.muse.settings import MuseSettings

Jobs = Annotated[int, typer.Option(help="How many cores to use; -1 for all.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler instead.")]

_STREAM_SETTINGS = {**TERMS, **MuseSettings.declared()}
_MAX_STEPS = 1000
_TABLES = {".tex": Ranking.to_latex, ".md": Ranking.to_markdown, ".csv": Ranking.to_csv}


def _values(setting: Setting, text: str) -> list[Any]:
    """`0.1,0.5` is a list, and `0.1:0.9:5` is five values evenly spaced."""
    if not (span := re.fullmatch(r"([^:]+):([^:]+):(\d{1,9})", text)) or not setting.bounds:
        return [setting.parse(part) for part in text.split(",")]
    first, last, count = setting.parse(span[1]), setting.parse(span[2]), int(span[3])
    if not 2 <= count <= _MAX_STEPS:
        raise mv.InputError(f"A range of {setting.name} takes 2 to {_MAX_STEPS:,} values, not {count:,}.")
    digits = None if isinstance(setting.default, int) else 12
    return [round(first + (last - first) * step / (count - 1), digits) for step in range(count)]


def _check_ranking(paths: list[Path], windows: bool, contenders: int) -> None:
    """Refuse before the runs what would fail after them."""
    from museviz.plots import saving

    if windows:
        raise mv.InputError("A ranking compares whole runs. Leave out --windows.")
    if contenders < 2:
        raise mv.InputError("A ranking needs two models or values, as in --model paper,tuned or --eta 0.5,1.")
    for path in paths:
        if path.suffix.lower() not in _TABLES:
            saving.checked_path(path, (*_TABLES, *saving.PICTURES))


def _write_ranking(ranking: Ranking, path: Path) -> None:
    if write := _TABLES.get(path.suffix.lower()):
        write_text(path, write(ranking))
    else:
        mv.plots.save(mv.plots.critical_difference(ranking), path)


@common.setting_flags(
    Setting(s.name, str(s.default), s.label, s.help, choices=s.choices)
    for s in {**_STREAM_SETTINGS, **IALSettings.declared(), **_STREAM_SETTINGS}.values()
)
@common.reading_flags
def sweep(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Catalogue names or files.")],
    reading: dict[str, Any],
    model: Annotated[
        str, typer.Option(help="paper, tuned, a baseline such as rnn or arf, a list of those, or ial.")
    ] = "paper",
    seeds: Annotated[int | None, typer.Option(min=1, help="Repeat with this many seeds, from 0.")] = None,
    windows: Annotated[bool, typer.Option("--windows", help="A row for each stretch of each run.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write the CSV here, not to standard output.")] = None,
    cache: Annotated[Path | None, typer.Option(help="Keep finished runs in this folder, to resume.")] = None,
    rank: Annotated[
        bool, typer.Option("--rank", help="Print the mean ± sd and a verdict, in place of the CSV.")
    ] = False,
    measure: Annotated[
        str | None, typer.Option(help="The column to rank by: accuracy, or for ial test_error, unless given.")
    ] = None,
    rank_out: Annotated[
        list[Path] | None,
        typer.Option(help="Write the ranking's table (.tex, .md, .csv) or diagram (.pdf, .svg, .png) here."),
    ] = None,
    jobs: Jobs = -1,
    cluster: Cluster = None,
    **flags: Any,
) -> None:
    """Run every combination of data sets, models, settings and seeds, and give a CSV row for each.

    A setting takes one value, a list (--eta 0.1,0.5,1) or a range with a count (--eta 0.1:1:10).
    """
    models = [name.strip() for name in model.split(",")]
    declared = {**IALSettings.declared(), **_STREAM_SETTINGS}
    if "ial" in models:
        declared |= IALSettings.declared()
    settings: dict[str, Any] = {n: _values(declared[n], text) for n, text in common.typed(flags).items()}
    for path in filter(None, [out, *(rank_out or ())]):
        if path.is_dir() or not path.parent.is_dir():
            raise mv.InputError(f"Cannot write to {path}. Give a file's name in a folder that exists.")
    if rank := rank or bool(measure or rank_out):
        measure = measure or ("test_error" if "ial" in models else "accuracy")
        contenders = len(set(models)) * math.prod(len(v) for name, v in settings.items() if name != "seed")
        _check_ranking(rank_out or [], windows, contenders)
    loaded = [common.open_data(name, reading) for name in data]
    with common.progress_bar("Sweeping") as progress:
        options: dict[str, Any] = {"jobs": jobs, "cluster": cluster, "cache": cache, "progress": progress}
        table = mv.sweep(loaded, models, seeds=seeds, windows=windows, **options, **settings)
    if out:
        write_text(out, to_csv(table))
    elif not rank:
        typer.echo(to_csv(table).encode(), nl=False)
    if measure:
        try:
            ranking = mv.experiments.rank(table, measure)
        except mv.InputError:
            if not out:  # The runs may have taken hours.
                typer.echo(to_csv(table).encode(), nl=False)
            raise
        typer.echo(str(ranking))
        for path in rank_out or ():
            _write_ranking(ranking, path)
    if len(errors := table["error"].dropna()):
        typer.echo(f"museviz: runs that failed: {len(errors):,}. The first: {errors.iloc[0]}", err=True)
        raise typer.Exit(1)
