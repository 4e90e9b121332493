"""The rows of a CSV that is still being written."""

from __future__ import annotations

import codecs
import csv
import dataclasses
import io
import itertools
import math
import os
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import decoding, values
from museviz.datasets.reader.arff import is_arff
from museviz.datasets.reader.columns import INFINITE, STRAY, Column, fault
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import COMMENT, SAMPLE_LINES, Dialect, NoRows, sniff
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.records import check_width, records
from museviz.datasets.reader.sources import existing_file
from museviz.datasets.reader.table import Table, naming

_POLL_SECONDS = 0.05
_NOT_PLAIN = "Only a plain CSV or TSV file can be followed."
_Choice = tuple[Any, Any, Any, Any]  # target, drop, keep, as_text
_Row = tuple[dict[str, float], Any]


def follow(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    stop: threading.Event | None = None,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    as_text: Sequence[str | int] = (),
    **options: Any,
) -> Iterator[_Row]:
    """Yield (features, label) for each row, from the first, and wait for more until `stop` is set.

    A line counts once its line ending is written. A missing feature is NaN and a missing label is None. The
    layout, and what each column holds, are judged as `read_table` does, from the lines there at the start.
    """
    file, chosen = existing_file(path), Options.of(options)
    return _rows(file, (target, drop, keep, as_text), chosen, stop or threading.Event())


def _rows(path: Path, choice: _Choice, options: Options, stop: threading.Event) -> Iterator[_Row]:
    with naming(path.name):
        batches, head = _new_lines(path, options.encoding, stop), list[str]()
        if not (dialect := _await_dialect(batches, head, options)):
            return
        lines = itertools.chain(head[dialect.first_line - 1 :], itertools.chain.from_iterable(batches))
        uncommented = ("\n" if line.startswith(COMMENT) else line for line in lines)
        fields: list[_Field] = []
        for line, written in records(uncommented, dialect.delimiter, dialect.first_line):
            if stop.is_set():
                return
            row = list(map(values.tidy, written))
            if row[1 : dialect.width] == (dialect.names or [])[1:] or not any(row):
                continue
            check_width(line, row, dialect.width)
            target, *inputs = fields = fields or _fields(dialect, choice, options)
            if not all(field.is_missing(row[field.position]) for field in fields):
                features = (field.features(row[field.position], line).items() for field in inputs)
                yield dict(itertools.chain.from_iterable(features)), target.label(row[target.position], line)


def _await_dialect(batches: Iterator[list[str]], head: list[str], options: Options) -> Dialect | None:
    """Gather lines in `head` until they hold a row of data. None if stopped before that."""
    for batch in batches:
        head += batch
        if is_arff(content := "".join(head).encode()):
            raise InputError(_NOT_PLAIN)
        try:
            return sniff(content, options)
        except NoRows:
            if len(head) > SAMPLE_LINES + (options.skip_lines or 0):
                raise
    return None


def _fields(dialect: Dialect, choice: _Choice, options: Options) -> list[_Field]:
    """The target, then the features, as the reader understands the first rows."""
    # Only rows of the right width are in the sample, so a bad line is reported when its turn comes.
    csv.writer(sample := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(dialect.sample)
    plain = dataclasses.replace(dialect, delimiter="\t", first_line=1)
    cells = read_delimited(sample.getvalue().encode(), plain, options)
    table, decimal = Table(cells, options, None), _Decimal(cells.decimal, dialect.delimiter == ";")
    texts = {table.find(name).name for name in several(choice[-1])}
    fields: list[_Field] = []
    for name, (use, why) in table.uses(*choice).items():
        column = table.columns[name]
        # A column that is empty so far may yet be filled.
        if use != "left out" or (column.kind == "empty" and why == column.left_out):
            field = _Field(column, name in texts or use == "text feature", decimal, options)
            fields.insert(0 if use == "target" else len(fields), field)
    if len(fields) < 2:
        raise InputError("No feature is left: the columns hold dates or ids. keep=[…] keeps one.")
    return fields


def _new_lines(path: Path, encoding: str | None, stop: threading.Event) -> Iterator[list[str]]:
    """Whole lines, as many at a time as one read brings."""
    decoder, rest, after_return, count = None, "", False, 0
    with path.open("rb") as file:
        while not stop.is_set():
            block = file.read(2**17)
            if decoder is None and len(block) < 4:  # Too little to hold a byte-order mark.
                file.seek(0)
                block = b""
            if not block:
                if not _is_same_file(path, file.fileno(), file.tell()):
                    raise InputError(
                        "It was cut short, replaced or removed while it was followed. Start again."
                    )
                stop.wait(_POLL_SECONDS)
                continue
            if decoder is None:
                encoding = encoding or _wide_encoding(block)
                if encoding is None and (b"\0" in block or block.startswith(decoding.GZIP)):
                    raise InputError(_NOT_PLAIN)
                # The first accent may be hours away, so the first bytes cannot tell UTF-8 from Windows-1252.
                # Latin-1 carries the bytes unchanged until their line is whole and can be decoded.
                decoder = codecs.getincrementaldecoder(encoding or "latin-1")("replace")
            if not (text := decoder.decode(block)):
                continue
            *lines, rest = re.split(r"\r\n?|\n", rest + (text.removeprefix("\n") if after_return else text))
            if whole := list(lines if encoding else _decoded(lines)):
                yield [line + "\n" for line in whole]
            after_return, count = text.endswith("\r"), count + len(whole)
            if len(whole) < len(lines):
                cause = f"The text in line {count + 1:,} is neither UTF-8 nor Windows-1252."
                raise InputError(f"{cause} {decoding.NAME_THE_ENCODING}")
            if len(rest) > limits.MAX_LINE_BYTES:
                raise InputError(f"Line {count + 1:,} is longer than a row can be. Is it a table?")


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 and UTF-32 must be known at once, because their line endings are not single bytes."""
    text = decoding.as_text(start[:4])
    return text.encoding if text and text.encoding.startswith(("utf_16", "utf_32")) else None


def _decoded(lines: list[str]) -> Iterator[str]:
    """The text of lines that were carried as Latin-1, up to the first one that cannot be decoded."""
    for line in lines:
        text = line if line.isascii() else decoding.as_text(line.encode("latin-1"))
        if text is None:
            return
        yield str(text)


def _is_same_file(path: Path, descriptor: int, position: int) -> bool:
    try:
        now = path.stat()
    except OSError:
        return False
    return os.path.samestat(now, os.fstat(descriptor)) and now.st_size >= position


@dataclasses.dataclass
class _Decimal:
    """The file's decimal mark, once a cell has shown it."""

    mark: str | None
    semicolons: bool


class _Field:
    """Reads one column's cells, one at a time."""

    def __init__(self, column: Column, text: bool, decimal: _Decimal, options: Options) -> None:
        self.name, self.position = column.name, column.position
        self._kind = "text" if text else "number" if column.kind in ("id", "date") else column.kind
        self._own_mark = next(iter(column.decimals)) if len(column.decimals) == 1 else None
        self._decimal, self._options = decimal, options
        self._seen: dict[str, None] = dict.fromkeys(getattr(column.values, "categories", []))
        self._signs = options.missing is None and "+" in self._seen

    def label(self, cell: str, line: int) -> Any:
        if self.is_missing(cell):
            return None
        if self._kind == "text" or values.CODE.fullmatch(cell):
            return cell
        # A stream's first labels do not show all its classes, so a word among numbers is a class too.
        if not values.is_number(cell):
            return values.TRUTH.get(cell.lower(), cell)
        number = self._number(cell, line)
        return int(number) if number.is_integer() else number

    def features(self, cell: str, line: int) -> dict[str, float]:
        if self._kind == "empty" and not self.is_missing(cell):
            numeric = values.is_number(cell) or cell.lower() in values.TRUTH
            self._kind = "number" if numeric else "ignored" if values.is_date(cell) else "text"
        if self._kind in ("empty", "ignored"):
            return {}
        if self._kind != "text":
            return {self.name: math.nan if self.is_missing(cell) else self._number(cell, line)}
        if self.is_missing(cell):
            return {f"{self.name}={value}": math.nan for value in self._seen}
        self._seen[cell] = None
        if len(self._seen) > limits.MAX_TEXT_VALUES:
            raise self._fault(cell, line, f"after {limits.MAX_TEXT_VALUES} other values. Name it in drop.")
        return {f"{self.name}={value}": float(value == cell) for value in self._seen}

    def is_missing(self, cell: str) -> bool:
        self._signs |= cell == "+" and self._options.missing is None
        if cell == "-" and self._signs:
            return False
        return values.is_missing(
            cell, self._options.missing, among_numbers=self._kind in ("number", "boolean")
        )

    def _number(self, cell: str, line: int) -> float:
        if cell.lower() in values.TRUTH:
            return float(values.TRUTH[cell.lower()])
        point, comma = values.readings(cell)
        if math.isnan(point) != math.isnan(comma):
            self._decimal.mark = self._decimal.mark or ("," if math.isnan(point) else ".")
        mark = self._options.decimal or self._own_mark or self._decimal.mark
        if (
            mark is None
            and point != comma
            and not math.isnan(point)
            and (self._decimal.semicolons or "," in cell)
        ):
            raise self._fault(cell, line, values.ambiguity(cell))
        number = comma if mark == "," else point
        if not math.isfinite(number):
            raise self._fault(cell, line, STRAY if math.isnan(number) else INFINITE)
        return number

    def _fault(self, cell: str, line: int, what: str) -> InputError:
        return InputError(fault(self.name, cell, f"line {line:,}", what))
