"""The rows of a CSV that is still being written. A line that cannot be read is skipped and counted."""

from __future__ import annotations

import csv
import dataclasses
import io
import itertools
import logging
import math
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.categories import Categories, too_many_values
from museviz.datasets.growing_file import NOT_PLAIN, Line, joined_records, new_lines
from museviz.datasets.reader import values
from museviz.datasets.reader.arff import is_arff
from museviz.datasets.reader.columns import INFINITE, STRAY, Column, fault
from museviz.datasets.reader.delimited import read_delimited
from museviz.datasets.reader.dialect import SAMPLE_LINES, Dialect, NoRows, sniff
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.records import check_width
from museviz.datasets.reader.sources import existing_file
from museviz.datasets.reader.table import Table, naming
from museviz.datasets.times import is_clock
from museviz.datasets.wording import counted

# The terminal names this many skipped lines, and after that the 100th, the 1,000th and so on.
_NAMED_LINES = 10
_Choice = tuple[Any, Any, Any, Any, Any]  # target, drop, keep, as_text, time

log = logging.getLogger("museviz")


class FileRow(dict[str, float]):
    """A row's features. Unlike other dicts, it has an order that is worth keeping: the file's."""

    time: str | None = None  # as it is written
    time_name: str | None = None
    time_format: str | None = None


def follow(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    stop: threading.Event | None = None,
    rows: int | None = None,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    as_text: Sequence[str | int] = (),
    time: Any = None,
    **options: Any,
) -> FollowedFile:
    """Yield (features, label) for each row, and wait for more until `stop` is set or `rows` have come.

    A line counts once its line ending is written. A missing feature is NaN and a missing label is None. The
    layout, and what each column holds, are judged as `read_table` does, from the lines there at the start.
    A line that cannot be read is skipped: the iterator's `skipped` counts those, and its `notes` say why.
    """
    return FollowedFile(
        existing_file(path), (target, drop, keep, as_text, time), Options.of(options), stop, rows
    )


class FollowedFile:
    def __init__(
        self, path: Path, choice: _Choice, options: Options, stop: threading.Event | None, rows: int | None
    ) -> None:
        self._path, self._choice, self._options = path, choice, options
        self._stop, self.skipped = stop or threading.Event(), 0
        self._latest_faults, self._restarts = deque[str](maxlen=3), 0
        self._fields: list[_Field] = []
        self._time_columns: list[Column] = []
        self._closed, self._rows = False, itertools.islice(self._read(), rows)

    def __iter__(self) -> FollowedFile:
        return self

    def __next__(self) -> tuple[FileRow, Any]:
        return next(self._rows)

    def close(self) -> None:
        """End the rows. Another thread may be waiting for the next one."""
        self._closed = True

    def _has_ended(self) -> bool:
        return self._closed or self._stop.is_set()

    @property
    def notes(self) -> list[str]:
        notes = [too_many_values(field.name) for field in self._fields if field.categories.full]
        if self._restarts:
            notes.append(f"The file was replaced or emptied {counted(self._restarts, 'time')}.")
        if self.skipped:
            latest = "The latest: " if self.skipped > len(self._latest_faults) else ""
            notes.append(f"Skipped {counted(self.skipped, 'line')}. {latest}{' '.join(self._latest_faults)}")
        return notes

    def _read(self) -> Iterator[tuple[FileRow, Any]]:
        with naming(self._path.name):
            batches = new_lines(self._path, self._options.encoding, self._has_ended, self._restart)
            head: list[Line] = []
            if not (dialect := _await_dialect(batches, head, self._options)):
                return
            self._fields, self._time_columns = _fields(dialect, self._choice, self._options)
            lines = itertools.chain(head[dialect.first_line - 1 :], itertools.chain.from_iterable(batches))
            names, order = dialect.names or [], [*range(dialect.width)]
            for line, written in joined_records(lines, dialect.delimiter, dialect.width, self._skip):
                if self._has_ended():
                    return
                row = list(map(values.tidy, written))
                if row[1 : dialect.width] == names[1:]:
                    order.sort()
                elif names and row[0] in names and sorted(row[: dialect.width]) == sorted(set(names)):
                    order = [row.index(name) for name in names]  # A later header has its own order.
                elif any(row):
                    try:
                        check_width(line, row, dialect.width)
                        pair = self._pair([row[at] for at in order], line)
                    except InputError as error:
                        self._skip(line, str(error))
                        continue
                    if pair:
                        yield pair

    def _pair(self, row: list[str], line: int) -> tuple[FileRow, Any] | None:
        target, *inputs = self._fields
        if all(field.is_missing(row[field.position]) for field in self._fields):
            return None
        # What can fail comes first, so that a skipped line leaves no new category or class behind.
        numbers = [field.number(row[field.position], line) for field in inputs]
        label, features = target.label(row[target.position], line), FileRow()
        for field, number in zip(inputs, numbers, strict=True):
            features |= field.features(row[field.position], number)
        if self._time_columns:
            # A date and a time of day may be in two columns, in either order.
            cells = sorted((row[column.position] for column in self._time_columns), key=is_clock)
            features.time = " ".join(cells) if not any(cell in values.MISSING for cell in cells) else None
            features.time_name = " ".join(column.name for column in self._time_columns)
            features.time_format = self._options.time_format
        return features, label

    def _skip(self, line: int, why: str) -> None:
        self._latest_faults.append(why)
        self.skipped += 1
        if self.skipped <= _NAMED_LINES or math.log10(self.skipped).is_integer():
            log.warning("%s: skipped line %s (%s so far). %s", self._path.name, line, self.skipped, why)

    def _restart(self) -> None:
        self._restarts += 1
        log.warning("%s was replaced or emptied. Reading goes on from its first line.", self._path.name)


def _await_dialect(batches: Iterator[list[Line]], head: list[Line], options: Options) -> Dialect | None:
    """Gather lines in `head` until they hold a row of data. None if stopped before that."""
    for batch in batches:
        head += batch
        if head[0].fault:  # With no header to go by, the whole file is in doubt.
            raise InputError(head[0].fault)
        if is_arff("".join(line.text for line in head).encode()):
            raise InputError(NOT_PLAIN)
        try:
            return _sniff_past_quotes(head, options)
        except NoRows:
            if len(head) > SAMPLE_LINES + (options.skip_lines or 0):
                raise
    return None


def _sniff_past_quotes(head: list[Line], options: Options) -> Dialect:
    """One stray quote would swallow all the lines below it, so the sample is rid of those first."""

    def without_quotes(numbers: set[int]) -> bytes:
        return "".join(text.replace('"', "") if at in numbers else text for at, text, _ in head).encode()

    stray = {line.number for line in head if line.text.count('"') % 2}
    if stray:
        rough = sniff(without_quotes(stray), options)
        stray.clear()
        list(joined_records(head, rough.delimiter, rough.width, lambda line, why: stray.add(line)))
    return sniff(without_quotes(stray), options)


def _fields(dialect: Dialect, choice: _Choice, options: Options) -> tuple[list[_Field], list[Column]]:
    """The target and then the features, and the time's columns, as the reader understands the first rows."""
    # Only rows of the right width are in the sample, so a bad line is reported when its turn comes.
    csv.writer(sample := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(dialect.sample)
    plain = dataclasses.replace(dialect, delimiter="\t", first_line=1)
    cells = read_delimited(sample.getvalue().encode(), plain, options)
    table, decimal = Table(cells, options, None), _Decimal(cells.decimal, dialect.delimiter == ";")
    target, drop, keep, as_text, time = choice
    texts = {table.find(name).name for name in several(as_text)}
    uses = table.describe(target, drop=drop, keep=keep, as_text=as_text, time=time)
    fields: list[_Field] = []
    for name, use, why in uses[["name", "use", "why"]].itertuples(index=False):
        column = table.columns[name]
        # A column that is empty so far may yet be filled.
        if use not in ("left out", "time") or (column.kind == "empty" and why == column.left_out):
            field = _Field(column, name in texts or use == "text feature", decimal, options)
            fields.insert(0 if use == "target" else len(fields), field)
    if len(fields) < 2:
        raise InputError("No feature is left: the columns hold dates or ids. keep=[…] keeps one.")
    return fields, [table.columns[name] for name in uses["name"][uses["use"] == "time"]]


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
        known = list(getattr(column.values, "categories", []))
        self.categories, self._classes, self._rows = Categories(known), set[Any](), 0
        self._signs = options.missing is None and "+" in known

    def label(self, cell: str, line: int) -> Any:
        if self.is_missing(cell):
            return None
        label = self._label(cell, line)
        if label not in self._classes and len(self._classes) == limits.MAX_CLASSES:
            raise self._fault(cell, line, f"after {limits.MAX_CLASSES} other classes, which is the limit.")
        self._classes.add(label)
        return label

    def _label(self, cell: str, line: int) -> Any:
        if self._kind == "text" or values.CODE.fullmatch(cell):
            return cell
        # A stream's first labels do not show all its classes, so a word among numbers is a class too.
        if not values.is_number(cell):
            return values.TRUTH.get(cell.lower(), cell)
        number = self._number(cell, line)
        return int(number) if number.is_integer() else number

    def number(self, cell: str, line: int) -> float:
        """NaN if the cell is missing, or its column does not hold numbers."""
        if self._kind == "empty" and not self.is_missing(cell):
            numeric = values.is_number(cell) or cell.lower() in values.TRUTH
            self._kind = "number" if numeric else "ignored" if values.is_date(cell) else "text"
        if self._kind in ("empty", "ignored", "text") or self.is_missing(cell):
            return math.nan
        return self._number(cell, line)

    def features(self, cell: str, number: float) -> dict[str, float]:
        if self._kind != "text":
            return {} if self._kind in ("empty", "ignored") else {self.name: number}
        if self.is_missing(cell):
            return {f"{self.name}={value}": math.nan for value in self.categories.kept}
        self.categories.admits(cell, self._rows)
        self._rows += 1
        return {f"{self.name}={value}": float(value == cell) for value in self.categories.kept}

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
