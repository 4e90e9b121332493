"""A table's cells as read, before their meaning is worked out."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import pandas as pd

from museviz.datasets.features import column_names
from museviz.datasets.original import TextRows
from museviz.datasets.reader import values


@dataclasses.dataclass
class Declared:
    """What a file says about its own columns, by their position."""

    # "number", "text", "date", or the values allowed.
    kinds: dict[int, str | list[str]] = dataclasses.field(default_factory=dict)
    targets: list[int] = dataclasses.field(default_factory=list)
    left_out: dict[int, str] = dataclasses.field(default_factory=dict)  # Why a column is no feature.
    uncalculated: set[int] = dataclasses.field(default_factory=set)  # Formulas that have no stored value.
    levels: dict[int, tuple[object, ...]] = dataclasses.field(default_factory=dict)  # Names of several parts.
    time_formats: dict[int, str] = dataclasses.field(default_factory=dict)
    quoted: set[str] = dataclasses.field(default_factory=set)  # Missing marks that quotes make values.
    index_columns: int = 0  # How many of the first columns were a DataFrame's index.


@dataclasses.dataclass
class Cells:
    frame: pd.DataFrame  # Its column labels and index mean nothing.
    names: list[str] | None
    place: Callable[[int], str] = "row {:,}".format  # Where the user finds a row.
    typed: bool = True  # False where a label's type has to be read from its spelling.
    decimal: str | None = "."  # The mark to assume for 1.234 or 1,234; None if the file leaves it open.
    notes: list[str] = dataclasses.field(default_factory=list)
    declared: Declared = dataclasses.field(default_factory=Declared)
    semicolons: bool = False
    text: TextRows | None = None  # The rows as they were written, if the file is text.


def frame_cells(frame: pd.DataFrame, index_is_data: bool = False) -> Cells:
    """A named index, or one of dates, becomes the first column."""
    declared, names = Declared(), column_names(frame)
    if frame.columns.nlevels > 1:
        names = [joined_name(list(map(str, levels))) for levels in frame.columns]
    index = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    dated = pd.DatetimeIndex | pd.PeriodIndex
    if index := [level for level in index if level.name is not None or isinstance(level, dated)]:
        declared.index_columns = len(index)
        if not index_is_data:
            declared.left_out = dict.fromkeys(range(len(index)), "it is the DataFrame's index")
        own = names or [f"x{at + 1}" for at in range(frame.shape[1])]
        names = [*("time" if level.name is None else str(level.name) for level in index), *own]
    if frame.columns.nlevels > 1:
        declared.levels = dict(enumerate(frame.columns, len(index)))
    if index:
        frame = pd.concat([*map(pd.Series, index), frame.reset_index(drop=True)], axis=1, ignore_index=True)
    return Cells(frame, names and list(map(values.tidy, names)), declared=declared)


def joined_name(levels: list[str]) -> str:
    """One name for a column that has a name on each of several lines."""
    return " ".join(dict.fromkeys(level for level in levels if level and not level.startswith("Unnamed: ")))
