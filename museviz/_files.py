"""Writing a file whole or not at all."""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from museviz._errors import InputError


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that replaces `path` once it is complete, so an interruption leaves the old file whole."""
    draft = path.parent / f".museviz-{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Open a user's file. If writing it fails, as on a full disk, the old file is as it was."""
    try:
        # A pipe or a device, such as /dev/stdout, has no old content, and must not be replaced.
        direct = path.exists() and not path.is_file()
        with path.open("wb") if direct else atomic_write(path.resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())
