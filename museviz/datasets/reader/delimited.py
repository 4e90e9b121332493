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
from museviz.datasets.reader.dialect import Dialect
from museviz.datasets.reader.footer import total_rows, without_footer
from museviz.datasets.reader.options import Options
from museviz.datasets.reader.records import Record, check_width, records
from museviz.datasets.wording import counted


def read_delimited(content: bytes, dialect: Dialect, options: Options) -> Cells:
    """The rows from the dialect's first line on."""
    notes = list(dialect.notes)
    body = _Body(_data_lines(content, dialect, notes), dialect)
    marks = values.decimal_marks(cell for row in dialect.sample for cell in row)
    decimal = options.decimal or (next(iter(marks)) if len(marks) == 1 else None)
    text = [at for at, kind in dialect.declared.kinds.items() if kind != "number"]
    frame = body.parse(decimal or ("." if dialect.delimiter == "," and not marks else None), options, text)
    if decimal is None and not marks and any(_has_fractions(column) for _, column in frame.items()):
        decimal = "."
    if dialect.comments and len(empty := _empty_rows(frame, options)):
        frame = frame.drop(index=empty)
        notes.append(f"Skipped {counted(len(empty), 'row')} in which every value is missing.")
    if again := _repeated_headers(frame, body):
        frame = frame.drop(index=again)
        notes.append(f"Skipped the header where it is repeated, {counted(len(again), 'time')}.")
    for row in total_rows(frame) if dialect.comments else ():
        frame = frame.drop(index=row)
        notes.append(f"Skipped line {body.line_of(row):,}, which sums up the rows above it.")
    body.kept = frame.index
    _check_quotes(frame, body)
    return Cells(
        frame,
        dialect.names,
        lambda row: f"line {body.line_of(int(body.kept[row])):,}",
        typed=False,
        decimal=decimal,
        notes=notes,
        declared=dialect.declared,
        semicolons=dialect.delimiter == ";",
        text=body,
    )


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.to_numpy()[np.isfinite(column)] % 1).any())


def _data_lines(content: bytes, dialect: Dialect, notes: list[str]) -> bytes:
    """The text without what stands above or below the table, and with comment lines blanked."""
    *above, body = content.split(b"\n", dialect.first_line - 1)
    if not dialect.comments:
        return body
    body, count = dialect.comments.blanked(body)
    if count:
        notes.append(f"Skipped {counted(count, 'comment line')}.")
    body = without_footer(body, dialect, notes)
    # Where two exports were joined, the title and the header come again. Whole numbers might be a row.
    fractions = any("." in cell for row in dialect.sample[:3] for cell in row)
    tops = [line for line in above if line.strip(b" \t,;") and not line.startswith(b"# ")]
    if tops := [re.escape(line) for line in tops[-8:] if fractions or re.search(rb"[^\d\s,;|.]", line)]:
        body, count = re.subn(b"\n(?:\xef\xbb\xbf)?(?:" + b"|".join(tops) + b")(?![^\n])", b"\n", body)
        if count:
            notes.append(f"Skipped the header where it is repeated, in {counted(count, 'line')}.")
    return body


def _repeated_headers(frame: pd.DataFrame, body: _Body) -> list[int]:
    """The rows that repeat the header in another spelling: in other quotes, padding or case."""

    def plain(cell: Any) -> str:
        return "" if pd.isna(cell) else values.tidy(str(cell)).strip('"').casefold()

    names = [plain(name) for name in body.dialect.names or ()]
    worded = [at for at, name in enumerate(names) if values.is_word(name) and frame[at].dtype == object]
    if not worded:
        return []
    column = frame[worded[-1]]
    suspects = frame[column.isin([cell for cell in column.dropna().unique() if plain(cell) in names])]
    again = []
    for row, *cells in suspects.drop_duplicates().itertuples():
        if (found := list(map(plain, cells)))[1:] == names[1:]:
            again += suspects.index[suspects.fillna("").eq(suspects.fillna("").loc[row]).all(axis=1)].tolist()
        elif sorted(found) == sorted(names):
            raise InputError(
                f"Line {body.line_of(row):,} repeats the header with its columns in another order. "
                "Give both parts of the file the same order."
            )
    return again


class _Body:
    """The lines of data."""

    def __init__(self, content: bytes, dialect: Dialect) -> None:
        self.content, self.dialect = content, dialect
        self.kept = pd.RangeIndex(0)  # Which of the parsed rows are data.
        self._cells = dialect.width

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
        marks = _marks(options)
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
        self._cells, frame = frame.shape[1], frame.iloc[:, :width]
        # Columns that turned out not to be plain numbers are read again, as written.
        mixed = [at for at in range(width) if at not in as_text and frame[at].dtype.kind not in "if"]
        if mixed:
            frame = pd.concat([frame.drop(columns=mixed), self._written(mixed)], axis=1)[list(range(width))]
        return frame

    def column(self, position: int) -> pd.Series:
        return self._written([position])[position].loc[self.kept].reset_index(drop=True)

    def blocks(self, positions: list[int], rows: int) -> Iterator[pd.DataFrame]:
        for block in self._written(positions, chunksize=rows):
            yield block[self.kept.get_indexer(block.index) >= 0]

    def _written(self, columns: list[int], **settings: Any) -> Any:
        return self._read(self._cells, usecols=columns, dtype=object, na_values=[""], **settings)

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


def _marks(options: Options) -> list[str]:
    return list(values.MISSING if options.missing is None else options.missing)


def _empty_rows(frame: pd.DataFrame, options: Options) -> np.ndarray:
    suspects = np.arange(len(frame))
    for at in sorted(frame.columns, key=lambda at: frame[at].dtype == object):
        cells = frame[at].iloc[suspects]
        blank = cells.isna()
        if cells.dtype == object:
            marks = {*_marks(options)} - ({"-"} if (frame[at] == "+").any() else set())
            blank |= cells.isin([cell for cell in cells.dropna().unique() if cell.strip() in marks])
        if not len(suspects := suspects[blank.to_numpy()]):
            break
    return suspects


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
