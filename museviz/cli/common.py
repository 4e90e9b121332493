"""What the sub-commands share: the DATA argument, flags made from settings, progress and JSON output."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import rich.console
import rich.progress
import typer

import museviz as mv
from museviz._progress import Progress
from museviz._settings import Setting
from museviz.datasets.generators import ROWS
from museviz.datasets.wording import with_flags

F = TypeVar("F", bound=Callable[..., Any])

Data = Annotated[str, typer.Argument(metavar="DATA", help="A name from `museviz datasets`, or a file.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
# The options of `read_table`, and `rows`.
_READING: dict[str, tuple[Any, str]] = {
    "rows": (int, "Use only this many rows, from the start."),
    "target": (list[str], "The file's label column. Give each of several one-hot columns."),
    "labels": (str, "A second file, with one label for each row."),
    "drop": (list[str], "A column of the file to leave out."),
    "keep": (
        list[str],
        "A column to use although it looks like an id, or a target whose NA or - is a class.",
    ),
    "as_text": (list[str], "A column whose values are categories, whatever they look like."),
    "time": (list[str], "The file's time column; give it twice for a date and a time of day."),
    "time_format": (str, "The form of the file's times, such as %d/%m/%Y, or s for seconds since 1970."),
    "header": (bool, "Whether the file's first line names its columns."),
    "header_lines": (int, "How many lines the file's header has."),
    "skip_lines": (int, "Lines above the file's table."),
    "delimiter": (str, "The mark between the file's cells."),
    "decimal": (str, "The file's decimal mark."),
    "encoding": (str, "The file's text encoding."),
    "missing": (list[str], "A word that stands for a missing value in the file."),
    "sheet": (str, "The sheet of a workbook."),
    "member": (list[str], "The table in a zip archive, or each array to read from an npz or mat file."),
}


def _add_flags(command: F, flags: dict[str, tuple[Any, str]], without: str = "") -> F:
    """Tell Typer of more flags, each a type and its help. A flag that was not typed arrives as None."""
    signature = inspect.signature(command, eval_str=True)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD and p.name != without]
    more = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(help=help)],
        )
        for name, (kind, help) in flags.items()
    ]
    command.__signature__ = signature.replace(parameters=own + more)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in own + more}
    return command


def setting_flags(settings: Iterable[Setting]) -> Callable[[F], F]:
    """Give a command that takes `**flags` a flag for each setting."""
    flags = {setting.name: (type(setting.default), _flag_help(setting)) for setting in settings}
    return lambda command: _add_flags(command, flags)


def reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags for reading data. Those that were typed arrive together, as `reading`."""

    @functools.wraps(command)
    def collecting(**arguments: Any) -> None:
        reading = typed({name: arguments.pop(name) for name in _READING})
        command(reading=reading, **arguments)

    return _add_flags(collecting, _READING, without="reading")


def _flag_help(setting: Setting) -> str:
    choices = f" One of {', '.join(setting.choices)}." if setting.choices else ""
    return f"{setting.help}{choices} [default: {setting.default}]"


def typed(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def open_data(name: str, reading: dict[str, Any]) -> mv.Dataset:
    """The data set that DATA names. What the reader has to say of a file goes to standard error."""
    options, names = dict(reading), list(mv.datasets.catalogue()["name"])
    rows = ROWS.check(options.pop("rows")) if "rows" in options else None
    if name in names:
        if options:
            flag = next(iter(options)).replace("_", "-")
            raise mv.InputError(f"--{flag} is for files, and {name} is one of the catalogue's data sets.")
        with progress_bar(f"Loading {name}") as progress:
            return mv.datasets.load(name, rows=rows, progress=progress)
    if not Path(name).exists():
        raise mv.InputError(f"{name!r} is neither a file nor one of the data sets: {', '.join(names)}.")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The notes hold them too.
        try:
            data = mv.read_table(name, **options)
        except mv.InputError as error:
            raise mv.InputError(with_flags(str(error))) from None
    data.notes[:] = map(with_flags, data.notes)
    for note in data.notes:
        typer.echo(f"note: {note}", err=True)
    return data[:rows] if rows else data


def follow_file(path: Path, reading: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """The rows of a growing file. Its advice names the flags to start again with."""
    from museviz.datasets.follow import follow

    if "labels" in reading:
        raise mv.InputError("--labels does not go with --follow. Write each label in its row.")
    options = dict(reading)
    rows = ROWS.check(options.pop("rows")) if "rows" in options else None
    followed = follow(path, rows=rows, **options)
    followed.reword = with_flags
    return followed


def print_json(fields: dict[str, Any]) -> None:
    """JSON has no NaN, so an undefined figure is null."""
    defined = {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in fields.items()}
    print(json.dumps(defined, allow_nan=False))
