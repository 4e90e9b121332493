"""The rows of a CSV that is still being written."""

from __future__ import annotations

import codecs
import dataclasses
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
from museviz.datasets.reader.dialect import COMMENT, SAMPLE_LINES, NoRows, check_width, records, sniff
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.sources import existing_file
from museviz.datasets.reader.table import Table, naming

_POLL_SECONDS = 0.05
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


def _rows(
    path: Path, choice: tuple[Any, Any, Any, Any], options: Options, stop: threading.Event
) -> Iterator[_Row]:
    with naming(path.name):
        batches, head = _new_lines(path, options.encoding, stop), list[str]()
        for batch in batches:
            head += batch
            content = "".join(head).encode()
            if is_arff(content):
                raise InputError("Only a plain CSV or TSV file can be followed.")
            try:
                dialect = sniff(content, options)
                break
            except NoRows:
                if len(head) > SAMPLE_LINES + (options.skip_lines or 0):
                    raise
        else:
            return
        # Only whole rows go into the judgement, so that a bad line is reported when its turn comes.
        sample = ("\t".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in dialect.sample)
        plain = dataclasses.replace(dialect, delimiter="\t", first_line=1)
        if not dialect.sample:
            check_width(
                *next(records(head[dialect.first_line - 1 :], dialect.delimiter, dialect.first_line)),
                dialect.width,
            )
        cells = read_delimited("\n".join(sample).encode(), plain, options)
        table = Table(cells, options, None)
        uses, texts = table.uses(*choice), {table.find(name).name for name in several(choice[3])}
        decimal = _Decimal(cells.decimal, dialect.delimiter == ";")
        fields = [
            _Field(
                column,
                uses[name][0] == "target",
                name in texts or uses[name][0] == "text feature",
                decimal,
                options,
            )
            for name, column in table.columns.items()
            if uses[name][0] != "left out" or (column.kind == "empty" and uses[name][1] == column.left_out)
        ]
        lines = itertools.chain(head[dialect.first_line - 1 :], itertools.chain.from_iterable(batches))
        uncommented = ("\n" if line.startswith(COMMENT) else line for line in lines)
        for line, written in records(uncommented, dialect.delimiter, dialect.first_line):
            if stop.is_set():
                return
            row = list(map(values.tidy, written))
            if any(row) and row != dialect.names:
                check_width(line, row, dialect.width)
                features: dict[str, float] = {}
                for field in fields:
                    if field.is_target:
                        label = field.label(row[field.position], line)
                    else:
                        features.update(field.features(row[field.position], line))
                yield features, label


def _new_lines(path: Path, encoding: str | None, stop: threading.Event) -> Iterator[list[str]]:
    """Whole lines, as many at a time as one read brings."""
    decoder, rest, after_return, count = None, "", False, 0
    with path.open("rb") as file:
        while not stop.is_set():
            block = file.read(2**17)
            if decoder is None and len(block) < 4:  # Too little to tell the encoding.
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
                encoding = encoding or decoding.wide_encoding(block)
                if encoding is None and (b"\0" in block or block.startswith(decoding.GZIP)):
                    raise InputError("Only a plain CSV or TSV file can be followed.")
                errors = "replace" if encoding else "surrogateescape"
                decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")(errors)
            if not (text := decoder.decode(block)):
                continue
            *lines, rest = re.split(r"\r\n?|\n", rest + (text.removeprefix("\n") if after_return else text))
            after_return, count = text.endswith("\r"), count + len(lines)
            if len(rest) > limits.MAX_LINE_BYTES:
                raise InputError(f"Line {count + 1:,} is longer than a row can be. Is it a table?")
            if lines:
                yield [_mended(line) + "\n" for line in lines]


def _is_same_file(path: Path, descriptor: int, position: int) -> bool:
    try:
        now = path.stat()
    except OSError:
        return False
    return os.path.samestat(now, os.fstat(descriptor)) and now.st_size >= position


def _mended(line: str) -> str:
    """A line that was not UTF-8 is read as Windows-1252."""
    if line.isascii() or not re.search("[\udc80-\udcff]", line):
        return line
    return line.encode(errors="surrogateescape").decode("cp1252", errors="replace")


@dataclasses.dataclass
class _Decimal:
    """The file's decimal mark, once a cell has shown it."""

    mark: str | None
    semicolons: bool


class _Field:
    """Reads one column's cells, one at a time."""

    def __init__(
        self, column: Column, is_target: bool, text: bool, decimal: _Decimal, options: Options
    ) -> None:
        self.name, self.position, self.is_target = column.name, column.position, is_target
        self._kind = "text" if text or (column.kind == "date" and is_target) else column.kind
        self._own_mark = next(iter(column.decimals)) if len(column.decimals) == 1 else None
        self._decimal, self._options = decimal, options
        known = [] if is_target or self._kind != "text" else getattr(column.values, "categories", [])
        self._seen: dict[str, None] = dict.fromkeys(known)
        self._signs = options.missing is None and bool((column.raw == "+").any())

    def label(self, cell: str, line: int) -> Any:
        if self._is_missing(cell):
            return None
        if self._kind == "text" or values.ZERO_PADDED.fullmatch(cell):
            return cell
        # A stream's first labels do not show all its classes, so a word among numbers is a class too.
        if not values.is_number(cell):
            return values.TRUTH.get(cell.lower(), cell)
        number = self._number(cell, line)
        return int(number) if number.is_integer() else number

    def features(self, cell: str, line: int) -> dict[str, float]:
        if self._kind == "empty" and not self._is_missing(cell):
            numeric = values.is_number(cell) or cell.lower() in values.TRUTH
            self._kind = "number" if numeric else "ignored" if values.is_date(cell) else "text"
        if self._kind in ("empty", "ignored"):
            return {}
        if self._kind != "text":
            return {self.name: math.nan if self._is_missing(cell) else self._number(cell, line)}
        if self._is_missing(cell):
            return {f"{self.name}={value}": math.nan for value in self._seen}
        self._seen[cell] = None
        if len(self._seen) > limits.MAX_TEXT_VALUES:
            raise self._fault(cell, line, f"after {limits.MAX_TEXT_VALUES} other values. Name it in drop.")
        return {f"{self.name}={value}": float(value == cell) for value in self._seen}

    def _is_missing(self, cell: str) -> bool:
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
