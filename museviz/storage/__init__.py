"""Saved files: models, runs and IAL results in one versioned format, with no pickle in it."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz._files import atomic_write
from museviz.engine.model import MuseRNN
from museviz.ial import IALResult
from museviz.runs.run import Run
from museviz.storage import archive, contents

__all__ = ["dumps", "load", "loads", "save"]


def save(thing: MuseRNN | Run | IALResult, path: str | os.PathLike[str], data: bool = True) -> None:
    """Write a file that `load` opens. `data=False` leaves a run's rows out, so that it cannot replay.

    The file is replaced only once the new one is complete.
    """
    tree = contents.to_tree(thing, data)
    target = Path(os.path.realpath(_path(path)))
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {str(path)!r}: it is a folder or a device. Give a file's name.")
        with atomic_write(target) as file:
            archive.write(file, tree)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}. Choose another place.") from error


def load(path: str | os.PathLike[str]) -> Any:
    """The MuseRNN, Run or IALResult in a saved file. Nothing in the file is executed."""
    try:
        with _path(path).open("rb") as file:
            return contents.from_tree(archive.read(file))
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from error


def dumps(thing: MuseRNN | Run | IALResult, data: bool = True) -> bytes:
    """The bytes that `save` would write."""
    file = io.BytesIO()
    archive.write(file, contents.to_tree(thing, data))
    return file.getvalue()


def loads(content: bytes) -> Any:
    """What `load` would make of a file with these bytes."""
    if not isinstance(content, bytes | bytearray | memoryview):
        raise InputError(f"loads takes a file's bytes, not {type(content).__name__}. For a path, use load.")
    return contents.from_tree(archive.read(io.BytesIO(content)))


def _path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"path must be a file's name, not {repr(path)[:40]}.")
    return Path(path).expanduser()
