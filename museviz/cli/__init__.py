"""The `museviz` command. Each sub-command has a file, and imports what is slow only when it runs."""

from __future__ import annotations

import io
import sys

import typer

from museviz._errors import InputError
from museviz._printing import SPELLED_OUT
from museviz.cli.datasets import datasets
from museviz.cli.group import group
from museviz.cli.report import report
from museviz.cli.reproduce import reproduce
from museviz.cli.run import run
from museviz.cli.serve import serve
from museviz.cli.site import preview, site
from museviz.cli.sweep import sweep

__all__ = ["main"]

_app = typer.Typer(
    help="Watch a neural network build itself, and ask it why.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_app.command()(serve)
_app.command()(run)
_app.command()(report)
_app.command()(site)
_app.command()(preview)
_app.command()(group)
_app.command()(sweep)
_app.command()(reproduce)
_app.command()(datasets)


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gives one line on standard error, and 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELLED_OUT)
    try:
        return _app(arguments or ["--help"], prog_name="museviz", standalone_mode=False) or 0
    except (InputError, OSError) as error:
        message = str(error)
    except typer.Abort as abort:
        if isinstance(abort.__cause__, EOFError):  # Typer takes any for Ctrl-D, but no command asks anything.
            raise abort.__cause__ from None
        return 130
    except Exception as error:
        # Typer does not export the base class of its usage errors.
        if not hasattr(error, "format_message"):
            raise
        message = error.format_message()
    print("museviz:", " ".join(message.split()), file=sys.stderr)
    return 2
