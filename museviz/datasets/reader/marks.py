"""Cells that look missing but may mean something: a class spelled "-", a region NA, a box left unticked."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from museviz.datasets.reader import values
from museviz.datasets.reader.columns import Column, as_categories, distinct
from museviz.datasets.reader.options import Options
from museviz.datasets.wording import WARNING, counted, listed, quoted

_ALWAYS_MISSING = Options(missing=["?"])
# Among numbered classes only these might be a class too. NA or null there is plainly a gap.
_AMONG_NUMBERS = {"-", "–", "—", "--", "none", "nil"}
# In fewer rows, one value and a gap may be just that.
_ROWS_TO_SHOW_TICKS = 5


def lost_marks(column: Column, options: Options) -> Counter[str]:
    """How often each mark, other than an empty cell or "?", was read as missing in a text or label column."""
    found = Counter[str]()
    if column.missing and options.missing is None and column.kind in ("text", "number", "boolean"):
        for cell, count in column.written()[pd.isna(column.values)].value_counts().items():
            mark = values.tidy(str(cell))
            doubtful = column.kind == "text" or mark.lower() in _AMONG_NUMBERS
            if count and doubtful and mark not in ("", "?", "<null>"):
                found[mark] += count
    return found


def with_marks_kept(column: Column) -> Column:
    """The column as text, in which only an empty cell and "?" are missing."""
    text = as_categories(*distinct(raw := column.written()), _ALWAYS_MISSING)
    return dataclasses.replace(column, raw=raw, kind="text", values=text, missing=int(text.isna().sum()))


def mark_warnings(marks: Mapping[str, Counter[str]]) -> list[str]:
    """One warning for each mark, from the `lost_marks` of each column."""
    notes = []
    for mark, count in sum(marks.values(), Counter[str]()).most_common():
        names = [name for name, found in marks.items() if mark in found]
        notes.append(
            f"{WARNING}{quoted(mark)} was read as missing in {counted(count, 'cell')} of {listed(names, 5)}. "
            f"If it is a real value, say keep=[{quoted(names[0])}], or list the true marks: missing=['?']."
        )
    return notes


def ticks(column: Column) -> tuple[str, np.ndarray] | None:
    """The name and the 0s and 1s of a column that is ticked or blank. With gaps it would be a constant."""
    declared = column.source.declared.kinds.get(column.position)
    if not 0 < column.missing < len(column.raw) or column.problem or column.values is None:
        return None
    if len(declared) > 1 if isinstance(declared, list) else len(column.raw) < _ROWS_TO_SHOW_TICKS:
        return None
    ticked = np.asarray(pd.notna(column.values))
    if isinstance(column.values, pd.Categorical):
        spellings = column.values.categories
        if len(spellings) > 4 or len({spelling.casefold() for spelling in spellings}) > 1:
            return None
        return f"{column.name}={spellings[0]}", ticked.astype(float)
    return (column.name, ticked.astype(float)) if (column.values[ticked] == 1).all() else None
