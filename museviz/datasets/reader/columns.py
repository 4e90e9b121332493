"""What each column holds, and whether it can be a feature."""

from __future__ import annotations

import dataclasses
import itertools
import math
import numbers
import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from museviz.datasets import limits
from museviz.datasets.features import DATE_KINDS, default_names, has_stray_words
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.options import Options
from museviz.datasets.times import mostly_dates, number_form
from museviz.datasets.wording import counted, gathered, quoted

_INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d+)?|__index_level_\d+__|level_0")
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid|key)|id[ _.-].*|index|idx|row|row[ _.]?(names?|number|no)|no\.?|nr\.?|#)"
    r"|.*[a-z](Id|ID)"
)
# Whole numbers that rise by 1 are a counter if their name says so, or if they begin at 0 or 1 and it does not
# say that they are a quantity.
_COUNTER_NAME = re.compile(r"(?i)(.*[ _.-])?(n[or]?|num(ber)?|serial|seq(uence)?|record|case|obs|sample)\.?")
_QUANTITY_NAME = re.compile(r"(?i)(.*[ _.-])?(ages?|years?|dose|size|level|depth|length|count)([ _.-].*)?")
_LETTERED_CODE = re.compile(r"[A-Z][^a-z]*\d[A-Z]?|[a-z]{1,3}-?\d{3,}|\d{4,}[A-Z]")
_DATE_NAME = re.compile(r"(?i)(.*[ _.-])?(date|day|datum|datetime|timestamp|time|ts)|date[ _.-].*")
_DATES = "it holds dates or times"
INFINITE = "which is infinite. Put a number there, or leave the cell empty."
STRAY = (
    "among numbers. Correct it, or name the mark in missing=[…], or the column in as_text=[…] or drop=[…]."
)


@dataclasses.dataclass(eq=False)
class Column:
    name: str
    position: int
    raw: pd.Series
    source: Cells
    named: bool = True  # False if the name is made up.
    kind: str = "number"  # Or boolean, text, date, id, empty.
    values: np.ndarray | pd.Categorical | None = None  # Numbers with NaN for a missing one, or text.
    missing: int = 0
    left_out: str = ""  # Why it is no feature unless the user insists.
    problem: str = ""  # Why it cannot be used as it is.
    decimals: frozenset[str] = frozenset()  # The decimal marks that its cells prove.
    doubt: tuple[int, np.ndarray] | None = None  # A row such as 1,234, and all rows read with a comma.

    def written(self) -> pd.Series:
        """The cells before any was read as a number."""
        text = self.source.text
        return text.column(self.position) if text and self.raw.dtype.kind in "iuf" else self.raw

    def blame(self, row: int, what: str) -> None:
        self.problem = self.problem or fault(self.name, self.raw.iloc[row], self.source.place(row), what)

    def as_text(self, missing: Collection[str] | None) -> Column:
        """The column with a category for each value that is not one of those marks."""
        text = as_categories(*distinct(self.raw), missing)
        return dataclasses.replace(self, kind="text", values=text, missing=int(text.isna().sum()))

    def ticks(self) -> tuple[str, np.ndarray] | None:
        """The name and the 0s and 1s of a column that is ticked or blank; with gaps it is a constant."""
        declared = self.source.declared.kinds.get(self.position)
        if not 0 < self.missing < len(self.raw) or self.problem or self.values is None:
            return None
        # In a few rows, one value and a gap may be just that.
        if len(declared) > 1 if isinstance(declared, list) else len(self.raw) < 5:
            return None
        ticked = np.asarray(pd.notna(self.values))
        if isinstance(self.values, pd.Categorical):
            spellings = self.values.categories
            if len(spellings) > 4 or len({spelling.casefold() for spelling in spellings}) > 1:
                return None
            return f"{self.name}={spellings[0]}", ticked.astype(float)
        return (self.name, ticked.astype(float)) if (self.values[ticked] == 1).all() else None


def understand(cells: Cells, options: Options) -> list[Column]:
    """The columns. One with no name and no content is only a trailing delimiter or a margin, and goes."""
    headers: list[Any] = cells.names or [None] * cells.frame.shape[1]
    raws = [raw.reset_index(drop=True) for _, raw in cells.frame.items()]
    real = [
        cells.typed or bool(headers[at]) or at in cells.declared.uncalculated or raw.notna().any()
        for at, raw in enumerate(raws)
    ]
    positions = [at for at in range(len(raws)) if real[at] or (headers[at] is None and any(real[:at]))]
    columns = []
    for at, name in zip(positions, _names([headers[at] for at in positions], cells.notes), strict=True):
        header, declared = headers[at], cells.declared.kinds.get(at)
        columns.append(column := Column(name, at, raws[at], cells, bool(header)))
        _read(column, declared, options)
        if column.kind == "number" or (
            column.kind == "text" and not (column.problem or isinstance(declared, list))
        ):
            _spot_identifier(column, header, first=len(columns) == 1)
        if column.kind == "empty" and at in cells.declared.uncalculated:
            column.left_out = "it holds formulas with no stored value"
        column.left_out = cells.declared.left_out.get(at, column.left_out)
    _settle_doubts(columns, cells)
    for column in columns:
        if isinstance(column.values, np.ndarray) and (infinite := np.isinf(column.values)).any():
            column.blame(int(infinite.argmax()), INFINITE)
    return columns


def fault(name: str, cell: Any, place: str, what: str) -> str:
    return f"Column {quoted(name)} has {quoted(cell)} in {place}, {what}"


def _names(headers: list[Any], notes: list[str]) -> list[str]:
    wanted = [header or default for header, default in zip(headers, default_names(len(headers)), strict=True)]
    taken, names, uses, renamed = set(wanted), [], Counter[str](), {}
    # Real names go first, so that a made-up one never displaces them.
    for at in sorted(range(len(wanted)), key=lambda at: not headers[at]):
        name = wanted[at]
        uses[name] += 1
        if uses[name] > 1:
            while (name := f"{wanted[at]} ({uses[wanted[at]]})") in taken:
                uses[wanted[at]] += 1
            taken.add(name)
            if headers[at]:
                renamed[name] = f"A second column called {quoted(wanted[at])} is now {quoted(name)}."
        names.append((at, name))
    notes += gathered(renamed, "{columns} had another column's name, and were given a number.")
    return [name for _, name in sorted(names)]


def distinct(raw: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's position among the column's distinct cells (-1 for none), and those cells, tidied."""
    try:
        codes, uniques = pd.factorize(raw)
    except TypeError:
        codes, uniques = pd.factorize(raw.map(str, na_action="ignore"))
    return codes, [values.tidy(cell) if isinstance(cell, str) else cell for cell in uniques.tolist()]


def as_categories(
    codes: np.ndarray, cells: list[Any], missing: Collection[str] | None, meant: Collection[str] = ()
) -> pd.Categorical:
    """`meant` are values even if they look like missing marks."""
    words = [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in cells]
    kept = {w for w in words if w in meant or not values.is_missing(w, missing, among_numbers=False)}
    # Sorting a million ids would be wasted.
    categories = pd.Index(sorted(kept) if len(kept) <= limits.MAX_FEATURES else list(kept), dtype=object)
    return pd.Categorical.from_codes(np.append(categories.get_indexer(words), -1)[codes], categories)


def _read(column: Column, declared: Any, options: Options) -> None:
    raw = column.raw
    if declared == "date" or pd.api.types.infer_dtype(raw) in DATE_KINDS:
        column.kind, column.left_out, column.missing = "date", _DATES, int(raw.isna().sum())
        return
    if raw.dtype.kind in "biuf":
        column.kind = "boolean" if raw.dtype.kind == "b" else "number"
        column.values = (
            raw.to_numpy() if isinstance(raw.dtype, np.dtype) else raw.to_numpy(float, na_value=np.nan)
        )
        if marks := [values.readings(mark)[0] for mark in options.missing or () if values.is_number(mark)]:
            column.values = np.where(np.isin(column.values, marks), np.nan, column.values)
    else:
        codes, cells = distinct(raw)
        in_quotes = column.source.declared.quoted
        if isinstance(declared, list):
            meant = set(declared) - ({"", "?"} - in_quotes)
            text = as_categories(codes, cells, options.missing or values.MISSING, meant)
            column.kind, column.values = "text", text
            if declared and (unknown := text.notna() & ~text.isin(declared)).any():
                column.blame(int(unknown.argmax()), "which its @attribute line does not list. Add it there.")
        elif declared == "text" or isinstance(raw.dtype, pd.CategoricalDtype):
            column.kind, column.values = "text", as_categories(codes, cells, options.missing, in_quotes)
        else:
            _read_cells(column, codes, cells, declared == "number", options)
    column.missing = int(pd.isna(column.values).sum())
    if column.missing == len(raw) and not column.problem:
        column.kind, column.left_out = "empty", "it is empty"


def _readings(cell: Any) -> tuple[float, float]:
    if isinstance(cell, numbers.Number | np.bool_) and not isinstance(cell, complex):
        cell = float(cell) if abs(cell) < 1e308 else math.inf  # type: ignore[arg-type, operator]
        return cell, cell
    return values.readings(str(cell))


def _read_cells(column: Column, codes: np.ndarray, cells: list[Any], numeric: bool, options: Options) -> None:
    absent = np.array([values.is_missing(str(c), options.missing, among_numbers=True) for c in cells], bool)
    present = [cell for cell, gone in zip(cells, absent, strict=True) if not gone]
    probe = present[:: max(1, len(present) // 300)]
    if present and all(str(cell).lower() in values.TRUTH for cell in present):
        truths = [values.TRUTH.get(str(cell).lower(), np.nan) for cell in cells]
        column.kind, column.values = "boolean", np.array([*truths, np.nan], float)[codes]
        return
    if not numeric and mostly_dates(probe):
        column.kind, column.left_out = "date", _DATES
        column.values = np.append(np.where(absent, np.nan, 0), np.nan)[codes]
        return
    if numeric or any(not all(map(math.isnan, _readings(cell))) for cell in probe):
        if pd.api.types.infer_dtype(cells) == "string":
            both = values.all_readings(cells)
        else:
            both = np.fromiter(map(_readings, cells), np.dtype((float, 2)), len(cells))
        both[absent] = np.nan
        number, counts = ~np.isnan(both).all(axis=1), np.bincount(codes[codes >= 0], minlength=len(cells))
        word = ~number & ~absent
        are_codes = _are_codes(list(itertools.compress(cells, word)), both[number])
        if numeric or not word.any() or (has_stray_words(counts[number], counts[word]) and not are_codes):
            _read_numbers(column, codes, both, word, options)
            return
    column.kind, column.values = "text", as_categories(codes, cells, options.missing)
    if _are_wrapped_numbers(probe):
        advice = "a number with a unit or quotes. Leave those out, or name the column in as_text=[…]."
        column.blame(int((~np.append(absent, True))[codes].argmax()), advice)


def _are_codes(words: list[Any], numbers: np.ndarray) -> bool:
    """As among bookings, where 937527 and QX 3021 are of one kind. One or two such cells may be slips."""
    lettered = sum(bool(_LETTERED_CODE.fullmatch(str(word))) for word in words)
    return lettered >= max(3, len(words) / 2) and not np.nan_to_num(numbers % 1).any()


def _are_wrapped_numbers(cells: list[Any]) -> bool:
    """As in 1.5 kg or '1.5'. A few values with a unit, such as 36 and 60 months, make good categories."""
    wrappings = {re.sub(r"^('?)-?\d[\d.,]*", r"\1#", str(cell)) for cell in cells}
    return wrappings == {"'#'"} or (len(cells) > 12 and len(wrappings) == 1 and wrappings.pop()[0] == "#")


def _read_numbers(
    column: Column, codes: np.ndarray, both: np.ndarray, word: np.ndarray, options: Options
) -> None:
    def first_row(chosen: np.ndarray) -> int:
        return int(np.append(chosen, False)[codes].argmax())

    point, comma = both.T
    only = {".": ~np.isnan(point) & np.isnan(comma), ",": np.isnan(point) & ~np.isnan(comma)}
    column.decimals = frozenset(mark for mark, cells in only.items() if cells.any())
    decimal = options.decimal or max(only, key=lambda mark: only[mark].sum())
    column.values = np.append(point if decimal == "." else comma, np.nan)[codes]
    if word.any():
        row = first_row(word)
        of_header = row == 0 and column.named and not (column.source.typed or column.source.declared.kinds)
        advice = " If that line is part of the header, say header_lines=2." if of_header else ""
        column.blame(row, STRAY + advice)
    if (other := only["," if decimal == "." else "."]).any():
        column.blame(first_row(other), f'but its decimal mark is "{decimal}". Use one mark throughout.')
    if not (options.decimal or column.decimals) and (differs := ~np.isnan(point) & (point != comma)).any():
        column.doubt = first_row(differs), np.append(comma, np.nan)[codes]


def _settle_doubts(columns: list[Column], cells: Cells) -> None:
    """A column of nothing but 1,234 or 1.234 follows the rest of the table."""
    marks = {mark for column in columns for mark in column.decimals}
    if cells.typed and any(column.raw.dtype.kind == "f" for column in columns):
        marks = marks or {"."}
    elif cells.decimal and not cells.typed:
        marks.add(cells.decimal)
    for column in columns:
        if column.doubt:
            row, with_comma = column.doubt
            cell = values.tidy(column.raw.iloc[row])
            if marks == {","}:
                column.values, column.decimals = with_comma, frozenset(",")
            # A point is taken at its word, except in files with semicolons, the mark of decimal commas.
            elif marks != {"."} and (marks or cells.semicolons or "," in cell):
                column.blame(row, values.ambiguity(cell))


def _spot_identifier(column: Column, header: str | None, first: bool) -> None:
    index = header is not None and bool(_INDEX_NAME.fullmatch(header)) and (first or header != "")
    named, rows = bool(header and _ID_NAME.fullmatch(header)), len(column.raw) - column.missing
    if isinstance(column.values, pd.Categorical):
        count = len(column.values.categories)
        if (count == rows and (index or named or rows >= 10)) or count > max(20, 0.8 * rows):
            column.kind, column.left_out = "id", "nearly every row has its own value, like an id"
        elif count > limits.MAX_TEXT_VALUES:
            column.left_out = f"it is text with {counted(count, 'value')}, more than {limits.MAX_TEXT_VALUES}"
        return
    dated = bool(header and _DATE_NAME.fullmatch(header))
    if column.values is None or not (first or index or named or dated):
        return
    present = column.values[np.isfinite(column.values)]
    if not len(present):
        return
    if dated and number_form(present):
        column.kind, column.left_out = "date", _DATES
    elif (present % 1).any():
        return
    elif index or (named and len(pd.unique(present)) > 0.8 * rows):
        column.kind, column.left_out, column.problem = "id", "it is an index or an id", ""
    elif first and rows >= 20 and (np.diff(present) == 1).all():
        from_the_start = present[0] in (0, 1) and not _QUANTITY_NAME.fullmatch(column.name)
        if from_the_start or _COUNTER_NAME.fullmatch(column.name):
            column.kind, column.left_out = "id", "it only counts the rows"
