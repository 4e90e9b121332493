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
    """Write a file that `load` opens. The file is replaced only once the new one is complete.

    Parameters
    ----------
    thing
        A model, a run or an IAL result.
    path
        The file to write. Its name usually ends in `.museviz`.
    data
        With False, the file holds no row of features and no clock time. A run then cannot replay.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.storage.save(mv.MuseRNN(eta=1.5), "model.museviz")
    >>> mv.load("model.museviz")
    MuseRNN(eta=1.5)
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
    """The MuseRNN, Run or IALResult in a saved file. Nothing in the file is executed.

    Parameters
    ----------
    path
        A file that `.save()` wrote, in this release or an earlier one.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.prequential(mv.MuseRNN(), mv.datasets.load("lines", rows=500)).save("run.museviz")
    >>> mv.load("run.museviz").rows
    range(0, 500)
    """
    try:
        with _path(path).open("rb") as file:
            return contents.from_tree(archive.read(file))
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from error


def dumps(thing: MuseRNN | Run | IALResult, data: bool = True) -> bytes:
    """The bytes that `save` would write.

    Parameters
    ----------
    thing, data
        As for `save`.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.storage.dumps(mv.MuseRNN())[:2]  # The file is a zip.
    b'PK'
    """
    file = io.BytesIO()
    archive.write(file, contents.to_tree(thing, data))
    return file.getvalue()


def loads(content: bytes) -> Any:
    """What `load` would make of a file with these bytes.

    Parameters
    ----------
    content
        What `dumps` gave, or the bytes of a saved file.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.storage.loads(mv.storage.dumps(mv.MuseRNN(seed=3)))
    MuseRNN(seed=3)
    """
    if not isinstance(content, bytes | bytearray | memoryview):
        raise InputError(f"loads takes a file's bytes, not {type(content).__name__}. For a path, use load.")
    return contents.from_tree(archive.read(io.BytesIO(content)))


def _path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"path must be a file's name, not {repr(path)[:40]}.")
    return Path(path).expanduser()
