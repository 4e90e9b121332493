"""`museviz sweep`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz._files import write_text
from museviz._settings import Setting
from museviz.cli import common
from museviz.datasets.export import to_csv
from museviz.ial import IALSettings
from museviz.muse.settings import MuseSettings
from museviz.runs.recording import protocol

Jobs = Annotated[int, typer.Option(help="How many cores to use; -1 for all.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler instead.")]

_STREAM_SETTINGS = {**protocol.SETTINGS, **MuseSettings.declared()}
_MAX_STEPS = 1000


def _values(setting: Setting, text: str) -> list[Any]:
    """`0.1,0.5` is a list, and `0.1:0.9:5` is five values evenly spaced."""
    if not (span := re.fullmatch(r"([^:]+):([^:]+):(\d{1,9})", text)) or not setting.bounds:
        return [setting.parse(part) for part in text.split(",")]
    first, last, count = setting.parse(span[1]), setting.parse(span[2]), int(span[3])
    if not 2 <= count <= _MAX_STEPS:
        raise mv.InputError(f"A range of {setting.name} takes 2 to {_MAX_STEPS:,} values, not {count:,}.")
    digits = None if isinstance(setting.default, int) else 12
    return [round(first + (last - first) * step / (count - 1), digits) for step in range(count)]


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
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise mv.InputError(f"Cannot write to {out}. Give a file's name in a folder that exists.")
    loaded = [common.open_data(name, reading) for name in data]
    with common.progress_bar("Sweeping") as progress:
        options: dict[str, Any] = {"jobs": jobs, "cluster": cluster, "cache": cache, "progress": progress}
        table = mv.sweep(loaded, models, seeds=seeds, windows=windows, **options, **settings)
    if out:
        write_text(out, to_csv(table))
    else:
        typer.echo(to_csv(table).encode(), nl=False)
    if len(errors := table["error"].dropna()):
        typer.echo(f"museviz: runs that failed: {len(errors):,}. The first: {errors.iloc[0]}", err=True)
        raise typer.Exit(1)
