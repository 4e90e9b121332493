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
from museviz.datasets.reader.dialect import COMMENT
from museviz.datasets.reader.records import Record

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


def new_lines(
    path: Path, encoding: str | None, ended: Callable[[], bool], restarted: Callable[[], None]
) -> Iterator[list[Line]]:
    """Whole lines, as many at a time as one read brings. A new file is numbered from 1 again."""
    splitter = _Splitter(encoding)
    for block in _blocks(path, ended):
        if block is not None:
            lines = splitter.lines(block)
        else:
            lines, splitter = splitter.unfinished(), _Splitter(encoding)
            restarted()
        if lines:
            yield lines


def _blocks(path: Path, ended: Callable[[], bool]) -> Iterator[bytes | None]:
    """New bytes, and None each time that the file starts again."""
    position, witness = 0, b""
    while not ended():
        # Between two files of a rotation there is none for a moment.
        with contextlib.suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            while not ended():
                replaced = _is_replaced(path, file)  # Asked first, so that the old file is read to its end.
                file.seek(position - len(witness))
                block = file.read(len(witness) + _BLOCK_BYTES)
                if not block.startswith(witness):
                    # A program that rewrites the whole file may be just about to put those bytes back.
                    time.sleep(2 * _POLL_SECONDS)
                    file.seek(position - len(witness))
                    if file.read(len(witness)) != witness:
                        position, witness = 0, b""
                        yield None
                elif fresh := block[len(witness) :]:
                    position, witness = position + len(fresh), block[-_WITNESS_BYTES:]
                    yield fresh
                elif replaced or not _STAYS_OPEN:
                    break
                else:
                    time.sleep(_POLL_SECONDS)
        time.sleep(_POLL_SECONDS)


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


def joined_records(
    lines: Iterable[Line], delimiter: str, width: int, skip: Callable[[int, str], None]
) -> Iterator[Record]:
    """The rows, with their cells as written. A line that cannot be one is given to `skip`, with the cause.

    A quoted cell may run over several lines. But if a whole row comes before its quote closes, the quote was
    a stray one: its line is skipped, and those after it are read again.
    """
    source, again, held = iter(lines), deque[Line](), list[Line]()
    while (line := again.popleft() if again else next(source, None)) or held:
        alone = _cells([line], delimiter) if line else None
        if held:
            cells = _cells([*held, line], delimiter) if line else None
            if line and cells and _is_open(cells) and len(held) < _LINES_IN_A_ROW and not _fits(alone, width):
                held.append(line)
                continue
            if line and cells and _fits(cells, width) and _cells([*held, line], delimiter, strict=True):
                yield held[0].number, cells
            else:
                skip(held[0].number, f"Line {held[0].number:,} has a quote that is not closed.")
                again.extendleft(reversed([*held[1:], *([line] if line else [])]))
            held.clear()
        elif line is None or line.text.startswith(COMMENT):
            continue
        elif line.fault or alone is None:
            skip(line.number, line.fault or f"Line {line.number:,} has a cell that is too long.")
        elif _is_open(alone):
            held.append(line)
        elif alone:
            yield line.number, alone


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
