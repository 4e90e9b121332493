"""CSV and its kin. pandas' C parser does the reading; a slower pass runs only to find or rule out a fault."""

from __future__ import annotations

import io
import itertools
import re
import warnings
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.dialect import COMMENT, Dialect
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import Record, check_width, filled, records
from museviz.datasets.wording import counted, quoted

_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?|gesamt", re.IGNORECASE)


def read_delimited(content: bytes, dialect: Dialect, options: Options, text: Collection[int] = ()) -> Cells:
    """The rows from the dialect's first line on. The columns at `text` are left as written."""
    notes = list(dialect.notes)
    body = _Body(_data_lines(content, dialect, notes), dialect)
    marks = values.decimal_marks(cell for row in dialect.sample for cell in row)
    decimal = options.decimal or (next(iter(marks)) if len(marks) == 1 else None)
    frame = body.parse(decimal or ("." if dialect.delimiter == "," and not marks else None), options, text)
    if decimal is None and not marks and any(_has_fractions(column) for _, column in frame.items()):
        decimal = "."
    if dialect.names and frame.dtypes.iloc[-1].kind == "O":
        again = frame.iloc[:, -1] == dialect.names[-1]
        again[again] = (frame[again].fillna("").iloc[:, 1:] == dialect.names[1:]).all(axis=1).to_numpy()
        if again.any():
            frame = frame[~again]
            notes.append(f"Skipped the header where it is repeated, {counted(int(again.sum()), 'time')}.")
    kept = frame.index

    def place(row: int) -> str:
        return f"line {body.line_of(int(kept[row])):,}"

    _check_quotes(frame, body)
    return Cells(frame, dialect.names, place, typed=False, decimal=decimal, notes=notes)


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.to_numpy()[np.isfinite(column)] % 1).any())


def _data_lines(content: bytes, dialect: Dialect, notes: list[str]) -> bytes:
    """The text without what stands above or below the table, and with comment lines blanked."""
    start, end = 0, len(content)
    for _ in range(dialect.first_line - 1):
        start = content.index(b"\n", start) + 1
    at = end
    for _ in range(30):
        if (before := content.rfind(b"\n", start, at)) < 0:
            break
        line, at = content[before + 1 : at].decode(), before
        cells = [values.tidy(cell) for _, row in records([line], dialect.delimiter) for cell in row]
        if not any(cells) or line.startswith(COMMENT):
            continue
        if line.count('"') % 2 or not _is_footer(cells, dialect):
            break
        end = before
        notes.append(f"Skipped a line below the table: {quoted(line)}.")
    body = content[start:end]
    if (comment := b"\n" + COMMENT.encode()) in body:
        body, count = re.subn(comment + rb"[^\n]*", b"\n", body)
        notes.append(f"Skipped {counted(count, 'comment line')}.")
    return body


def _is_footer(cells: list[str], dialect: Dialect) -> bool:
    first = cells[0]
    if first.lower() in values.NO_NUMBER or values.is_number(first) or values.is_date(first):
        return False
    if any(row[0] == first for row in dialect.sample[:-3]):
        return False
    if _TOTAL.fullmatch(first) or cells == ["```"]:
        return True
    # A sentence, not a row that was cut short or that holds only a name.
    return filled(cells) == 1 and (
        " " in first or all(values.is_number(row[0]) for row in dialect.sample[:3])
    )


class _Body:
    """The lines of data."""

    def __init__(self, content: bytes, dialect: Dialect) -> None:
        self.content, self.dialect = content, dialect

    def _records(self) -> Iterator[Record]:
        lines = map(bytes.decode, io.BytesIO(self.content))
        return records(lines, self.dialect.delimiter, self.dialect.first_line)

    def line_of(self, row: int) -> int:
        return next(itertools.islice(self._records(), row, None), (self.dialect.first_line + row,))[0]

    def _check_widths(self) -> tuple[int, int]:
        """Refuse a row of another width. Gives the most cells in a row, and the last row's line."""
        most, line = self.dialect.width, self.dialect.first_line
        for line, cells in self._records():
            if len(cells) != self.dialect.width:
                check_width(line, cells, self.dialect.width)
                most = max(most, len(cells))
        return most, line

    def parse(self, decimal: str | None, options: Options, text: Collection[int]) -> pd.DataFrame:
        width, lines = self.dialect.width, self.content.count(b"\n")
        limits.check_shape(lines, width - 1)
        columns = dict(enumerate(zip(*self.dialect.sample, strict=True)))
        as_text = {*text, *(at for at, cells in columns.items() if not _plain_numbers(cells))}
        marks = list(values.MISSING if options.missing is None else options.missing)
        settings: dict[str, Any] = {
            # With a mark that no number has, whatever is not a whole number stays text, to be judged later.
            "decimal": decimal or "\x01",
            "dtype": dict.fromkeys(as_text, object),
            "na_values": {at: [""] if at in as_text or at == width else marks for at in range(width + 1)},
        }
        # pandas pads a short row without a word, and takes one cell too many in the first row for an index.
        checked = lines * width > len(self.content)
        cells = self._check_widths()[0] if checked else width
        first = next(self._records(), (0, []))
        check_width(*first, width)
        try:
            frame = self._read(max(cells, len(first[1])) + 1, **settings)
        except pd.errors.ParserError:
            cells, last_line = self._check_widths()
            try:
                frame, checked = self._read(cells + 1, **settings), True
            except pd.errors.ParserError:
                raise InputError(
                    f"Line {last_line:,} opens a quote that is never closed. Close it."
                ) from None
        spare = frame.iloc[:, width:]
        if not checked and (frame[width - 1].hasnans or (spare.notna() & (spare != "")).any(axis=None)):
            self._check_widths()
        cells, frame = frame.shape[1], frame.iloc[:, :width]
        # Columns that turned out not to be plain numbers are read again, as written.
        mixed = [at for at in range(width) if at not in as_text and frame[at].dtype.kind not in "if"]
        if mixed:
            written = self._read(cells, usecols=mixed, dtype=object, na_values=[""])
            frame = pd.concat([frame.drop(columns=mixed), written], axis=1)[list(range(width))]
        return _without_empty_rows(frame, marks)

    def _read(self, cells: int, **settings: Any) -> pd.DataFrame:
        delimiter = self.dialect.delimiter
        header = delimiter.join(map(str, range(cells))).encode() + b"\n"
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(header + self.content),
                sep=r"\s+" if delimiter == " " else delimiter,
                header=0,
                names=range(cells),
                keep_default_na=False,
                skipinitialspace=True,
                **settings,
            )


def _without_empty_rows(frame: pd.DataFrame, marks: list[str]) -> pd.DataFrame:
    suspects = np.arange(len(frame))
    for at in sorted(frame.columns, key=lambda at: frame[at].dtype == object):
        cells = frame[at].iloc[suspects]
        blank = cells.isna()
        if cells.dtype == object:
            signs = ["-"] if (frame[at] == "+").any() else []
            blank |= cells.isin(
                [cell for cell in cells.dropna().unique() if cell.strip() in {*marks} - {*signs}]
            )
        if not len(suspects := suspects[blank.to_numpy()]):
            return frame
    return frame.drop(index=suspects)


def _plain_numbers(cells: tuple[str, ...]) -> bool:
    numbers = sum(map(values.is_number, cells[:20]))
    return numbers > 0 and not any(map(values.CODE.fullmatch, cells))


def _check_quotes(frame: pd.DataFrame, body: _Body) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    delimiter, width = body.dialect.delimiter, body.dialect.width
    if b'"' not in body.content or delimiter == " " or width < 3:
        return
    for _, column in frame.select_dtypes(object).items():
        for cell in column.dropna().unique():
            if (
                "\n" in cell
                and cell.count(delimiter) == cell.count("\n") * (width - 1)
                and re.search(r"\d", cell)
            ):
                raise InputError(
                    f"Line {body.line_of(int((column == cell).idxmax())):,} opens a quote that swallows "
                    "the rows after it. Close it, or remove it."
                )
