"""The lines of a text file that is still being written, and that may be rotated or emptied meanwhile."""

from __future__ import annotations

import codecs
import contextlib
import csv
import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import decoding
from museviz.datasets.reader.dialect import Dialect

NOT_PLAIN = "Only a plain CSV or TSV file can be followed."
_POLL_SECONDS = 0.05
_BLOCK_BYTES = 2**17
# A file is taken for the same one while it still has this many of the last bytes that were read, in place.
_WITNESS_BYTES = 4096
_LINES_IN_A_ROW = 100  # A quote that stays open for longer is a stray one.
# Windows lets nobody rename a file that is open, so there it is closed whenever there is nothing to read.
_STAYS_OPEN = os.name != "nt"


class Line(NamedTuple):
    number: int
    text: str  # with its line ending
    fault: str = ""  # why it cannot be read; the text is then blank


# It stands among the lines wherever all that the file holds for now has been read.
CAUGHT_UP = Line(0, "")


class GrowingFile:
    """`ended` says when to stop waiting. While `watches_edits` is set, any change makes it start again."""

    def __init__(self, path: Path, encoding: str | None, ended: Callable[[], bool]) -> None:
        self._path, self._encoding, self._ended = path, encoding, ended
        self.watches_edits = False

    def versions(self) -> Iterator[Iterator[list[Line]]]:
        """The file's lines from its first, and again each time that it is rewritten or replaced."""
        while not self._ended():
            yield self._lines()

    def _lines(self) -> Iterator[list[Line]]:
        """Whole lines, as many at a time as one read brings."""
        splitter = _Splitter(self._encoding)
        for block in self._blocks():
            yield splitter.lines(block) if block else [CAUGHT_UP]
        yield splitter.unfinished()

    def _blocks(self) -> Iterator[bytes]:
        """New bytes, or none while it waits. They end when what was read is no longer the file's start."""
        position, witness, stamp = 0, b"", None
        while not self._ended():
            # Between two files of a rotation there is none for a moment.
            with contextlib.suppress(FileNotFoundError), self._path.open("rb", buffering=0) as file:
                while not self._ended():
                    replaced = _is_replaced(
                        self._path, file
                    )  # First, so that the old file is read to its end.
                    now = os.fstat(file.fileno())
                    # An edit that keeps the length, such as x to 5, may be too far back for the witness.
                    if self.watches_edits and stamp and _is_edited(stamp, now, file):
                        return
                    stamp = now
                    file.seek(position - len(witness))
                    block = file.read(len(witness) + _BLOCK_BYTES)
                    if not block.startswith(witness):
                        # A program that rewrites the whole file may be just about to put those bytes back.
                        time.sleep(2 * _POLL_SECONDS)
                        file.seek(position - len(witness))
                        if self.watches_edits or file.read(len(witness)) != witness:
                            return
                    elif fresh := block[len(witness) :]:
                        position, witness = position + len(fresh), block[-_WITNESS_BYTES:]
                        yield fresh
                    elif replaced or not _STAYS_OPEN:
                        break
                    else:
                        yield b""
                        time.sleep(_POLL_SECONDS)
            yield b""
            time.sleep(_POLL_SECONDS)


def _is_edited(before: os.stat_result, now: os.stat_result, file: BinaryIO) -> bool:
    if not os.path.samestat(before, now):
        return True
    if now.st_size != before.st_size or now.st_mtime_ns == before.st_mtime_ns:
        return False
    # Adding a line also changes the time first, and the size a moment later.
    time.sleep(2 * _POLL_SECONDS)
    return os.fstat(file.fileno()).st_size == now.st_size


def _is_replaced(path: Path, file: BinaryIO) -> bool:
    """Until the new file has something in it, the writer may still be adding to the old one."""
    try:
        now = path.stat()
    except OSError:
        return False
    return now.st_size > 0 and not os.path.samestat(now, os.fstat(file.fileno()))


class _Splitter:
    """Cuts one file's bytes into lines of text."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._start, self._rest, self._count = b"", "", 0
        self._after_return = self._too_long = False

    def lines(self, block: bytes) -> list[Line]:
        if self._decoder is None:
            self._start += block
            if len(self._start) < 4:  # Too little to hold a byte-order mark.
                return []
            block, self._start = self._start, b""
            self._decoder = self._decoder_for(block)
        if not (text := self._decoder.decode(block)):
            return []
        # A crash leaves zero bytes in a log, and so does emptying it under a writer that keeps its place.
        joined = self._rest + (text.removeprefix("\n") if self._after_return else text)
        *whole, rest = (line.lstrip("\0") for line in re.split(r"\r\n?|\n", joined))
        lines = list(map(self._line, whole))
        self._too_long |= len(rest) > limits.MAX_LINE_BYTES
        self._rest, self._after_return = "" if self._too_long else rest, text.endswith("\r")
        return lines

    def unfinished(self) -> list[Line]:
        number = self._count + 1
        return [Line(number, "\n", f"Line {number:,} was cut off by a new file.")] if self._rest else []

    def _decoder_for(self, start: bytes) -> codecs.IncrementalDecoder:
        # UTF-16 and UTF-32 must be known at once, because their line endings are not single bytes.
        text = decoding.as_text(start[:4]) if start[:4].strip(b"\0") else None
        if self._encoding is None and text and text.encoding.startswith(("utf_16", "utf_32")):
            self._encoding = text.encoding
        first_line = start.lstrip(b"\0").partition(b"\n")[0]
        if self._encoding is None and (b"\0" in first_line or start.startswith((decoding.GZIP, b"PAR1\x15"))):
            raise InputError(NOT_PLAIN)
        # The first accent may be hours away, so the first bytes cannot tell UTF-8 from Windows-1252.
        # Latin-1 carries the bytes unchanged until their line is whole and can be decoded.
        return codecs.getincrementaldecoder(self._encoding or "latin-1")("replace")

    def _line(self, carried: str) -> Line:
        self._count = number = self._count + 1
        too_long, self._too_long = self._too_long, False
        if too_long:
            return Line(number, "\n", f"Line {number:,} is longer than a row can be.")
        if "\0" in carried:
            return Line(number, "\n", f"Line {number:,} has zero bytes in it.")
        text = carried if self._encoding or carried.isascii() else decoding.as_text(carried.encode("latin-1"))
        if text is None:
            cause = f"The text in line {number:,} is neither UTF-8 nor Windows-1252."
            return Line(number, "\n", f"{cause} {decoding.NAME_THE_ENCODING}")
        return Line(number, f"{text}\n")


class Entry(NamedTuple):
    line: int  # 0 for CAUGHT_UP
    cells: list[str]  # as they are written
    fault: str = ""  # why the line cannot be a row; it then has no cells


def entries(lines: Iterable[Line], dialect: Dialect) -> Iterator[Entry]:
    """The rows, and the lines that are neither a row nor a comment.

    A quoted cell may run over several lines. But if a whole row comes before its quote closes, the quote was
    a stray one: its line is at fault, and those after it are read again.
    """
    delimiter, width = dialect.delimiter, dialect.width
    source, again, held = iter(lines), deque[Line](), list[Line]()
    while (line := again.popleft() if again else next(source, None)) or held:
        alone = _cells([line], delimiter) if line else None
        if line is CAUGHT_UP:
            yield Entry(0, [])
        elif held:
            cells = _cells([*held, line], delimiter) if line else None
            if line and cells and _is_open(cells) and len(held) < _LINES_IN_A_ROW and not _fits(alone, width):
                held.append(line)
                continue
            if line and cells and _fits(cells, width) and _cells([*held, line], delimiter, strict=True):
                yield Entry(held[0].number, cells)
            else:
                yield Entry(held[0].number, [], f"Line {held[0].number:,} has a quote that is not closed.")
                again.extendleft(reversed([*held[1:], *([line] if line else [])]))
            held.clear()
        elif line is None or (alone and dialect.comments and dialect.comments.include(line.text)):
            continue
        elif line.fault or alone is None:
            yield Entry(line.number, [], line.fault or f"Line {line.number:,} has a cell that is too long.")
        elif _is_open(alone):
            held.append(line)
        elif alone:
            yield Entry(line.number, alone)


def _cells(lines: list[Line], delimiter: str, strict: bool = False) -> list[str] | None:
    texts = [line.text.replace("\t", " ").strip() + "\n" if delimiter == " " else line.text for line in lines]
    try:
        return next(csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=strict))
    except csv.Error:
        return None


def _is_open(cells: list[str]) -> bool:
    """Only a cell whose quote is still open takes in the line ending."""
    return bool(cells) and cells[-1].endswith("\n")


def _fits(cells: list[str] | None, width: int) -> bool:
    return cells is not None and not _is_open(cells) and len(cells) >= width and not any(cells[width:])
