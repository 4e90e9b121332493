"""What stands below a table: a row of totals, a source, a legend."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from museviz.datasets.reader import values
from museviz.datasets.reader.dialect import Dialect
from museviz.datasets.reader.records import filled, tidy_rows
from museviz.datasets.wording import counted, quoted

_MOST_LINES = 100
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum(me)?|gesamt|(?P<mean>average|mean)):?")
_LEGEND = re.compile(r"(?i)(legende?|key|notes?|codes?|sources?)\b.*")


def without_footer(body: bytes, dialect: Dialect, notes: list[str]) -> bytes:
    """A footer begins at a line that cannot be a row. A row that was cut short is left, to be refused."""
    lines = body[-(2**20) :].rsplit(b"\n", _MOST_LINES)[1:]
    texts = [line.decode() for line in lines]
    rows = [[cell for _, row in tidy_rows([text], dialect.delimiter) for cell in row] for text in texts]
    numeric = values.numeric_columns(dialect.sample[:5])
    start, passed_a_row = None, False
    for at in reversed(range(len(rows))):
        if not (cells := rows[at]):
            continue
        if texts[at].count('"') % 2:
            break
        after_gap = at > 0 and not rows[at - 1]
        if passed_a_row or _is_row(cells, dialect.width, numeric):
            # In a table of two columns, a legend's "0,healthy" looks like a row. Its heading tells.
            if after_gap and filled(cells) == 1 and _LEGEND.fullmatch(cells[0]):
                start = at
            if after_gap or dialect.width > 2:
                break
            passed_a_row = True
        elif _begins_footer(cells, dialect, after_gap):
            start = at
    if start is None:
        return body
    skipped = [text for text, cells in zip(texts[start:], rows[start:], strict=True) if cells]
    notes.append(f"Skipped {counted(len(skipped), 'line')} below the table, from {quoted(skipped[0])} on.")
    return body[: len(body) - sum(len(line) + 1 for line in lines[start:])]


def _is_row(cells: list[str], width: int, numeric: list[int]) -> bool:
    if len(cells) < width or any(cells[width:]) or (0 in numeric and _TOTAL.fullmatch(cells[0])):
        return False
    words = sum(values.is_word(cells[at]) for at in numeric)
    if filled(cells) == width:
        return not numeric or words < len(numeric)
    return not words and (filled(cells) > 1 or not values.is_word(cells[0]))


def _begins_footer(cells: list[str], dialect: Dialect, set_apart: bool) -> bool:
    first = cells[0]
    if set_apart and any(map(values.is_word, cells[1:])) and re.search(r"\w\s*[=:]\s", " ".join(cells)):
        return True
    recurs = sum(row[0] == first for row in dialect.sample) > (cells[: dialect.width] in dialect.sample)
    if recurs or not values.is_word(first):
        return False
    if _TOTAL.fullmatch(first) or cells == ["```"] or (set_apart and not any(map(values.is_value, cells))):
        return True
    if dialect.delimiter == " " and len(cells) != dialect.width:
        return first.endswith(":") or bool(_LEGEND.fullmatch(first))
    # A sentence, not a row that was cut short or that holds only a name.
    numbers_first = all(values.is_number(row[0]) for row in dialect.sample[:3])
    return filled(cells) == 1 and (" " in first or first.endswith(":") or numbers_first)


def total_rows(frame: pd.DataFrame) -> list[int]:
    """Those of the last rows that are called "Total" or the like, and that sum up the rows above them."""
    totals: list[int] = []
    for row, *cells in frame.tail(4).itertuples():
        if name := next(filter(None, (_TOTAL.fullmatch(str(cell).strip()) for cell in cells)), None):
            above = frame.loc[:row].drop(index=totals)
            verdicts = [_sums_up(column, mean=bool(name["mean"])) for _, column in above.items()]
            if verdicts.count(True) >= max(1, verdicts.count(False)):
                totals.append(row)
    return totals


def _sums_up(column: pd.Series, mean: bool) -> bool | None:
    """Whether the last cell is the sum or the mean of the others. None if it shows neither way."""
    if not values.is_number(last := values.tidy(str(column.iloc[-1]))):
        return None
    cells = column.dropna()
    # There is a column of numbers for each decimal mark.
    numbers = values.all_readings(list(cells.str.strip())) if cells.dtype == object else np.c_[cells]
    if not np.nan_to_num(numbers).any():
        return None
    sums = np.nansum(numbers[:-1], axis=0) / (max(1, len(numbers) - 1) if mean else 1)
    rounded = sums.round(len(re.sub(r"^[^.,]*[.,]?", "", last)))
    return bool(np.isclose(numbers[-1], [sums, rounded], rtol=0.002).any())
