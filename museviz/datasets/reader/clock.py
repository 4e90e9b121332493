"""Which of a table's columns give the rows' time."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.reader.columns import Column
from museviz.datasets.times import backward_steps, is_clock, parse_times


@dataclasses.dataclass
class Clock:
    names: list[str]
    times: pd.DatetimeIndex
    notes: list[str]


def read_clock(columns: Sequence[Column], form: str | None) -> Clock:
    """The time from one column, or from a date and a time of day."""
    names, first = [column.name for column in columns], columns[0]
    declared = [column.source.declared.time_formats.get(column.position, "") for column in columns]
    form = form or (" ".join(declared) if all(declared) else None)
    if len(columns) == 1 and first.kind in ("number", "id") and isinstance(first.values, np.ndarray):
        cells = pd.Series(first.values)
    elif len(columns) == 1:
        cells = _written(first)
    else:
        day, *rest = (_written(column).astype("string").str.strip() for column in columns)
        # A spreadsheet gives a day as its midnight.
        cells = day.str.removesuffix(" 00:00:00").str.cat(rest, sep=" ")
    return Clock(names, *parse_times(cells.rename(" ".join(names)), form))


def find_clock(columns: Sequence[Column], form: str | None) -> Clock | None:
    """Of the columns that hold dates, the first of those that go backward least often."""
    dated = [column for column in columns if column.kind == "date" and column.missing < len(column.raw)]
    hours = [column for column in dated if is_clock(str(_written(column).dropna().iloc[0]).strip())]
    clocks = []
    for column in [column for column in dated if column not in hours][:5]:
        # A table whose dates cannot be read is still of use.
        with contextlib.suppress(InputError):
            clocks.append(clock := read_clock([column, *hours[:1]] if form else [column], form))
            if hours and not form and clock.times.equals(clock.times.normalize()):
                clocks[-1] = read_clock([column, hours[0]], form)
    return min(clocks, key=lambda clock: backward_steps(clock.times) + clock.times.isna().sum(), default=None)


def _written(column: Column) -> pd.Series:
    if column.kind == "date" and isinstance(column.values, np.ndarray):
        return pd.Series(column.values) if np.nanmax(column.values) else column.raw.where(column.values == 0)
    return column.raw
