"""The rows of a CSV that is still being written. A line that cannot be read is skipped and counted."""

from __future__ import annotations

import itertools
import logging
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from museviz._errors import InputError
from museviz.datasets.categories import too_many_values
from museviz.datasets.follow_fields import Choice, Field, fields_of
from museviz.datasets.follow_header import Header
from museviz.datasets.growing_file import CAUGHT_UP, NOT_PLAIN, Entry, GrowingFile, Line, entries
from museviz.datasets.reader import values
from museviz.datasets.reader.arff import is_arff
from museviz.datasets.reader.columns import Column
from museviz.datasets.reader.dialect import SAMPLE_LINES, Dialect, NoRows, sniff
from museviz.datasets.reader.json_rows import is_json
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.sources import existing_file
from museviz.datasets.reader.table import naming
from museviz.datasets.seen_rows import BAD_LINE, SPOILED_ROW, RowKey, SeenRows, key_of
from museviz.datasets.times import is_clock
from museviz.datasets.wording import counted, quoted

# The terminal names this many skipped lines, and after that the 100th, the 1,000th and so on.
_NAMED_LINES = 10
# After a restart, this many rows at a time are compared with the old ones.
_ROWS_TO_COMPARE = 5000
_DELETED = "The file has been deleted or moved. Reading goes on when there is one of that name again."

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
    """The rows of a CSV file as pairs of features and label, for as long as it is being written.

    A line counts once its line ending is written. The layout, and what each column holds, are judged as
    `read_table` does, from the lines there at the start. If the file is edited, no row comes twice.

    Parameters
    ----------
    path : path
        A plain CSV or TSV file.
    target, drop, keep, as_text, time, **options
        As for `museviz.read_table`.
    stop : threading.Event, optional
        The rows end when it is set.
    rows : int, optional
        The rows end after this many.

    Returns
    -------
    iterator
        A missing feature is NaN and a missing label is None. A line that cannot be read is skipped: the
        iterator's `skipped` counts those, and its `notes` say why, and what has happened to the file.

    Examples
    --------
    >>> import museviz as mv
    >>> import pathlib, tempfile
    >>> from museviz.datasets.follow import follow
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "log.csv")
    ...     _ = path.write_text("heat,state\\n21.5,on\\n19.0,off\\n")
    ...     list(follow(path, rows=2))
    [({'heat': 21.5}, 'on'), ({'heat': 19.0}, 'off')]
    """
    return FollowedFile(
        existing_file(path), (target, drop, keep, as_text, time), Options.of(options), stop, rows
    )


class _Read(NamedTuple):
    """A line whose numbers have been read. Nothing remembers it yet, so it leaves no category or class."""

    line: int
    key: RowKey
    cells: list[str]
    numbers: list[float]
    fault: str = ""


class FollowedFile:
    """The iterator that `follow` returns."""

    def __init__(
        self, path: Path, choice: Choice, options: Options, stop: threading.Event | None, rows: int | None
    ) -> None:
        self._path, self._choice, self._options = path, choice, options
        self.reword: Callable[[str], str] = str  # So that a command's errors and log can name its flags.
        self.skipped, self._skipped_here = 0, 0  # in all, and in the file as it is now
        self._latest_faults = deque[str](maxlen=3)
        self._replacements = self._edits = 0
        self._stop, self._closed, self._is_gone = stop or threading.Event(), False, False
        self._file, self._seen = GrowingFile(path, options.encoding, self._has_ended), SeenRows()
        self._fields: list[Field] = []
        self._time_columns: list[Column] = []
        self._header = Header(None, 0, [], numeric=False)
        self._rows = itertools.islice(self._pairs(), rows)

    def __iter__(self) -> FollowedFile:
        return self

    def __next__(self) -> tuple[FileRow, Any]:
        try:
            return next(self._rows)
        except InputError as error:
            raise InputError(self.reword(str(error))) from None

    def close(self) -> None:
        """End the rows. Another thread may be waiting for the next one."""
        self._closed = True

    def _has_ended(self) -> bool:
        return self._closed or self._stop.is_set()

    @property
    def notes(self) -> list[str]:
        """What has happened to the file, and what was done to its rows."""
        notes = [_DELETED] if self._is_gone else []
        notes += [self._header.change] if self._header.change else []
        notes += [too_many_values(field.name) for field in self._fields if field.categories.full]
        for field in self._fields[:1]:
            spellings = list(field.respelled.items())[:3]
            notes += [f"The label {quoted(typed)} is read as {quoted(meant)}." for typed, meant in spellings]
        if self._replacements:
            notes.append(f"The file was replaced or emptied {counted(self._replacements, 'time')}.")
        if self._edits:
            notes.append(f"The file was edited {counted(self._edits, 'time')}. No row is learned twice.")
        if self.skipped:
            faults = list(self._latest_faults)
            latest = "The latest: " if self.skipped > len(faults) > 0 else ""
            notes.append(f"Skipped {counted(self.skipped, 'line')}. {latest}{' '.join(faults)}".strip())
        return notes

    def _pairs(self) -> Iterator[tuple[FileRow, Any]]:
        with naming(self._path.name):
            dialect, titles = None, list[list[str]]()
            for batches in self._file.versions():
                head, restarted = list[Line](), dialect is not None
                if dialect is None:
                    if not (dialect := self._await_dialect(batches, head)):
                        continue
                    self._begin(dialect)
                    above, head = head[: dialect.first_line - 1], head[dialect.first_line - 1 :]
                    titles = [entry.cells for entry in entries(above, dialect)]
                lines = itertools.chain(head, itertools.chain.from_iterable(batches))
                found = self._read_entries(entries(lines, dialect), titles if restarted else None)
                for read, seen in self._compared(found) if restarted else ((read, False) for read in found):
                    if self._has_ended():
                        return
                    if read and (pair := self._take(read, seen)):
                        yield pair

    def _await_dialect(self, batches: Iterator[list[Line]], head: list[Line]) -> Dialect | None:
        """Gather lines in `head` until they hold a row of data. None if the file ends before that."""
        for batch in batches:
            self._note_deletion()
            if not batch or batch[0] is CAUGHT_UP or self._has_ended():
                continue
            head += batch
            if head[0].fault:  # With no header to go by, the whole file is in doubt.
                raise InputError(head[0].fault)
            content = "".join(line.text for line in head).encode()
            if is_arff(content) or is_json(content, self._path.name):
                raise InputError(NOT_PLAIN)
            try:
                return _sniff_past_quotes(head, self._options)
            except NoRows:
                if len(head) > SAMPLE_LINES + (self._options.skip_lines or 0):
                    raise
        return None

    def _begin(self, dialect: Dialect) -> None:
        self._fields, self._time_columns = fields_of(dialect, self._choice, self._options)
        numeric = bool(values.numeric_columns(dialect.sample))
        self._header = Header(
            dialect.names, dialect.width, [field.position for field in self._fields], numeric
        )

    def _read_entries(self, found: Iterable[Entry], titles: list[list[str]] | None) -> Iterator[_Read | None]:
        """The lines below the header, and None whenever there are no more for now.

        `titles` are the lines that stood above the first rows, if `found` begins at a file's top.
        """
        for line, written, fault in found:
            row, change = list(map(values.tidy, written)), self._header.change
            if not line:
                self._note_deletion()
                yield None
            elif fault:
                yield _Read(line, BAD_LINE, [], [], fault)
            elif not any(row) or (titles and written in titles[:-1]):
                continue
            elif self._header.takes(row, line, at_top=titles is not None):
                if self._header.change not in ("", change):
                    log.warning("%s: %s", self._path.name, self._header.change)
            elif self._header.is_usable and not (titles and written in titles):
                titles = None
                if read := self._read(row, line):
                    yield read

    def _read(self, row: list[str], line: int) -> _Read | None:
        inputs = self._fields[1:]
        try:
            row = self._header.ordered(row, line)
            if all(field.is_missing(row[field.position], alone=True) for field in self._fields):
                return None
            numbers = [field.number(row[field.position], line) for field in inputs]
        except InputError as error:
            return _Read(line, BAD_LINE, [], [], str(error))
        cells = [
            row[field.position] if math.isnan(number) else number
            for field, number in zip(inputs, numbers, strict=True)
        ]
        return _Read(line, key_of(cells, self._time_of(row)), row, numbers)

    def _compared(self, found: Iterator[_Read | None]) -> Iterator[tuple[_Read | None, bool]]:
        """The lines of a file that has started again, each with whether it has been here before."""
        self._seen.start_again()
        self._replacements += 1
        self._file.watches_edits, skipped_before, self._skipped_here = False, self._skipped_here, 0
        log.warning("%s was rewritten or replaced. Only its new rows will be learned.", self._path.name)
        held, is_edit = list[_Read](), False
        for read in itertools.chain(found, [None]):
            held += [read] if read else []
            if not held or (read and self._seen.expects_old_rows and len(held) < _ROWS_TO_COMPARE):
                continue
            seen = self._seen.match([one.key for one in held]) if self._seen.expects_old_rows else []
            if seen is None:
                continue
            if seen and not is_edit:
                is_edit, self._edits, self._replacements = True, self._edits + 1, self._replacements - 1
                # The lines that are still at fault are counted again.
                self.skipped -= skipped_before
                self._latest_faults.clear()
            yield from itertools.zip_longest(held, seen, fillvalue=False)  # type: ignore[misc]
            held = []

    def _take(self, read: _Read, seen: bool) -> tuple[FileRow, Any] | None:
        """The pair that a line gives, unless it is at fault or has been given before."""
        target, *inputs = self._fields
        label, fault = None, read.fault
        if not (seen or fault):
            try:
                label = target.label(read.cells[target.position], read.line)
            except InputError as error:
                fault = str(error)
        # A row that was learned and has been spoiled since must not be learned again when it is mended.
        self._seen.add(read.key if not fault else SPOILED_ROW if seen else BAD_LINE)
        if fault:
            self._skip(read.line, fault)
        if seen or fault:
            return None
        features = FileRow()
        for field, number in zip(inputs, read.numbers, strict=True):
            features |= field.features(read.cells[field.position], number)
        if self._time_columns:
            features.time, features.time_format = self._time_of(read.cells), self._options.time_format
            features.time_name = " ".join(column.name for column in self._time_columns)
        return features, label

    def _time_of(self, row: list[str]) -> str | None:
        """A date and a time of day may be in two columns, in either order."""
        cells = sorted((row[column.position] for column in self._time_columns), key=is_clock)
        return " ".join(cells) if cells and values.MISSING.isdisjoint(cells) else None

    def _skip(self, line: int, why: str) -> None:
        self._latest_faults.append(why)
        self.skipped, self._skipped_here = self.skipped + 1, self._skipped_here + 1
        self._file.watches_edits = True
        if self.skipped <= _NAMED_LINES or math.log10(self.skipped).is_integer():
            name, advice = self._path.name, self.reword(why)
            log.warning("%s: skipped line %s (%s so far). %s", name, line, self.skipped, advice)

    def _note_deletion(self) -> None:
        was_gone, self._is_gone = self._is_gone, not self._path.exists()
        if self._is_gone and not was_gone:
            log.warning("%s: %s", self._path.name, _DELETED)


def _sniff_past_quotes(head: list[Line], options: Options) -> Dialect:
    """One stray quote would swallow all the lines below it, so the sample is rid of those first."""

    def without_quotes(numbers: set[int]) -> bytes:
        return "".join(text.replace('"', "") if at in numbers else text for at, text, _ in head).encode()

    stray = {line.number for line in head if line.text.count('"') % 2}
    if stray:
        rough = sniff(without_quotes(stray), options)
        stray = {entry.line for entry in entries(head, rough) if entry.fault}
    return sniff(without_quotes(stray), options)
