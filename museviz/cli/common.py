"""What the sub-commands share: the DATA argument, flags made from settings, progress and JSON output."""

from __future__ import annotations

import contextlib
import inspect
import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import rich.console
import rich.progress
import typer

import museviz as mv
from museviz._progress import Progress
from museviz._settings import Setting

F = TypeVar("F", bound=Callable[..., Any])

Data = Annotated[str, typer.Argument(metavar="DATA", help="A name from `museviz datasets`, or a file.")]
Target = Annotated[str | None, typer.Option(metavar="COL", help="The file's label column; else the last.")]
Drop = Annotated[list[str] | None, typer.Option(metavar="COL", help="A column of the file to leave out.")]
Rows = Annotated[int | None, typer.Option(min=1, help="Use only this many rows, from the start.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def setting_flags(settings: Iterable[Setting]) -> Callable[[F], F]:
    """Give a command that takes `**settings` a flag for each. A flag that was not typed arrives as None."""

    def decorate(command: F) -> F:
        signature = inspect.signature(command, eval_str=True)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        flags = [
            inspect.Parameter(
                s.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[type(s.default) | None, typer.Option(help=_flag_help(s))],
            )
            for s in settings
        ]
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in own + flags}
        return command

    return decorate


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


def open_data(
    name: str, target: str | None = None, drop: list[str] | None = None, rows: int | None = None
) -> mv.Dataset:
    """The data set that DATA names. What the reader has to say of a file goes to standard error."""
    names = list(mv.datasets.catalogue()["name"])
    if name in names:
        if target or drop:
            raise mv.InputError(f"--target and --drop are for files; {name} comes with its label.")
        with progress_bar(f"Loading {name}") as progress:
            return mv.datasets.load(name, rows=rows, progress=progress)
    if not Path(name).exists():
        raise mv.InputError(f"{name!r} is neither a file nor one of the data sets: {', '.join(names)}.")
    data = mv.read_table(name, target, drop=drop or ())
    for note in data.notes:
        typer.echo(f"note: {note}", err=True)
    return data[:rows] if rows else data


def print_json(fields: dict[str, Any]) -> None:
    """JSON has no NaN, so an undefined figure is null."""
    defined = {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in fields.items()}
    print(json.dumps(defined, allow_nan=False))
