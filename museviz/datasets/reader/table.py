"""A table that has been read, and waits for the choice of its target."""

from __future__ import annotations

import contextlib
import numbers
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.dataset import Dataset
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.clock import Clock, find_clock, read_clock
from museviz.datasets.reader.columns import Column, as_categories, distinct, understand
from museviz.datasets.reader.header import TARGET_NAMES
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.target import labels_of
from museviz.datasets.wording import choices, counted, quoted


@contextlib.contextmanager
def naming(file_name: str | None) -> Iterator[None]:
    """Put the file's name before each message."""
    try:
        yield
    except InputError as error:
        if file_name is None:
            raise
        raise InputError(f"{' '.join(file_name.split())}: {error}") from None


class Table:
    """Parsed once; `describe` and `to_dataset` can then be called with any choice of columns.

    A fault in one column is no obstacle until that column is used. All text in it is the user's, unescaped.
    """

    def __init__(
        self, cells: Cells, options: Options, file_name: str | None, semicolons: bool = False
    ) -> None:
        self.file_name, self.rows = file_name, len(cells.frame)
        self._cells, self._options = cells, options
        limits.check_shape(self.rows, cells.frame.shape[1] - 1)
        if not self.rows:
            raise InputError("It has no rows.")
        self.columns = {column.name: column for column in understand(cells, options, semicolons)}
        if len(self.columns) < 2:
            raise InputError("It needs at least two columns: a feature and a label.")
        self.names, self.notes = list(self.columns), cells.notes
        self._clocks: dict[tuple[Any, ...], Clock | None] = {}

    def preview(self, rows: int = 10) -> pd.DataFrame:
        """The first rows as text, with "" for an empty cell."""
        head = pd.DataFrame({name: column.raw.iloc[:rows] for name, column in self.columns.items()})
        return head.astype(object).map(lambda cell: "" if pd.isna(cell) is True else str(cell)[:200])

    def find(self, wanted: Any) -> Column:
        """A column by name or by position from 0; the last one for None."""
        if wanted is None:
            wanted = -1
        if (name := values.tidy(str(wanted))) in self.columns:
            return self.columns[name]
        if isinstance(wanted, numbers.Integral) and -len(self.names) <= int(wanted) < len(self.names):
            return self.columns[self.names[int(wanted)]]
        raise InputError(f"There is no column called {quoted(wanted)}. {choices(wanted, self.names)}")

    def uses(self, target: Any, drop: Any, keep: Any, as_text: Any) -> dict[str, tuple[str, str]]:
        """For each column: "target", "feature", "text feature", "left out" or "problem", and why."""
        dropped, kept, texts = ({self.find(name).name for name in several(c)} for c in (drop, keep, as_text))
        remaining = [name for name in self.names if name not in dropped]
        if not remaining:
            raise InputError("Every column is left out. Keep a feature and the target.")
        if (label := remaining[-1] if target is None else self.find(target).name) in dropped:
            raise InputError(f"{quoted(label)} is the target, so it cannot be left out.")
        uses = {}
        for name, column in self.columns.items():
            if name == label:
                uses[name] = "target", "" if name in texts else column.problem
            elif name in dropped:
                uses[name] = "left out", "you chose so"
            elif name in texts or (
                name in kept and column.kind == "date" and column.raw.dtype.kind not in "iuf"
            ):
                uses[name] = "text feature", "you chose so"
            elif column.left_out and name not in kept:
                uses[name] = "left out", column.left_out
            elif column.problem:
                uses[name] = "problem", column.problem
            elif isinstance(column.values, pd.Categorical):
                uses[name] = (
                    "text feature",
                    f"{counted(len(column.values.categories), 'feature')}, one a value",
                )
            else:
                uses[name] = "feature", "read with a decimal comma" if "," in column.decimals else ""
        return uses

    def _timed_uses(self, time: Any, *choice: Any) -> tuple[dict[str, tuple[str, str]], Clock | None]:
        """`uses`, in which the columns that give the rows' time have the use "time"; and that time."""
        uses = self.uses(*choice)
        if time is False:
            return uses, None
        named = [self.find(name) for name in several(time)]
        if any(uses[column.name][0] == "target" for column in named):
            raise InputError("The time cannot also be the target. Name another column as one of them.")
        dropped = {self.find(name).name for name in several(choice[1])}
        offered = named or [
            column
            for name, column in self.columns.items()
            if column.kind == "date" and uses[name][0] != "target" and name not in dropped
        ]
        if (key := (bool(named), *offered)) not in self._clocks:
            self._clocks[key] = (read_clock if named else find_clock)(offered, self._options.time_format)
        for name in clock.names if (clock := self._clocks[key]) else ():
            if named or uses[name][0] == "left out":
                uses[name] = "time", "shown beside each row, and not a feature"
        return uses, clock

    def describe(
        self, target: Any = None, *, drop: Any = (), keep: Any = (), as_text: Any = (), time: Any = None
    ) -> pd.DataFrame:
        """What was understood, a row for each column: name, kind, missing, use, why."""
        with naming(self.file_name):
            uses, _ = self._timed_uses(time, target, drop, keep, as_text)
        return pd.DataFrame(
            [(name, column.kind, column.missing, *uses[name]) for name, column in self.columns.items()],
            columns=["name", "kind", "missing", "use", "why"],
        )

    def to_dataset(
        self, target: Any = None, *, drop: Any = (), keep: Any = (), as_text: Any = (), time: Any = None
    ) -> Dataset:
        with naming(self.file_name):
            features: dict[str, Any] = {}
            notes, texts = list(self.notes), {self.find(name).name for name in several(as_text)}
            uses, clock = self._timed_uses(time, target, drop, keep, as_text)
            for name, (use, why) in uses.items():
                column = self.columns[name]
                if use == "problem":
                    raise InputError(why)
                if use == "target":
                    labels = labels_of(column, self._cells, self._options, name in texts, notes)
                    if target is None and name.lower() not in TARGET_NAMES:
                        notes.append(f"The target is the last column, {quoted(name)}.")
                elif use == "left out":
                    notes.append(f"{quoted(name)} is left out: {why}.")
                elif use == "text feature" and not isinstance(column.values, pd.Categorical):
                    features[name] = as_categories(*distinct(column.raw), self._options)
                elif use != "time":
                    features[name] = column.values
                if name in features and (missing := int(pd.isna(features[name]).sum())):
                    notes.append(f"{quoted(name)} has {counted(missing, 'missing value')}.")
            if not features:
                raise InputError(f"No feature is left. {' '.join(notes[-3:])} keep=[…] keeps a column.")
            frame = pd.DataFrame(features, copy=False)
            data = Dataset(frame, labels, name=self._title(), time=clock and clock.times)
        data.notes += clock.notes if clock else []
        data.notes[:0] = notes
        return data

    def _title(self) -> str:
        return PurePath(re.sub(r"(?i)\.gz$", "", self.file_name or "data")).stem
