"""A table that has been read, and waits for the choice of its target."""

from __future__ import annotations

import contextlib
import numbers
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.dataset import Dataset
from museviz.datasets.original import Original, OwnColumn
from museviz.datasets.reader import notes as say
from museviz.datasets.reader import values
from museviz.datasets.reader.cells import Cells
from museviz.datasets.reader.clock import Clock, find_clock, read_clock
from museviz.datasets.reader.columns import Column, understand
from museviz.datasets.reader.header import TARGET_NAMES
from museviz.datasets.reader.label_file import with_labels
from museviz.datasets.reader.one_hot import one_hot_labels, one_hot_tail
from museviz.datasets.reader.options import Options, several
from museviz.datasets.reader.target import labels_of
from museviz.datasets.wording import WARNING, choices, counted, listed, quoted

Uses = dict[str, tuple[str, str]]
_SURE_TARGET_NAMES = {"class", "label", "labels", "target", "outcome"}
# In fewer rows, two or three columns may be one-hot by chance.
_ROWS_TO_SHOW_ONE_HOT = 10


@contextlib.contextmanager
def naming(file_name: str | None) -> Iterator[None]:
    """Put the file's name before each message."""
    name = "" if file_name is None else f"{' '.join(file_name.split())}: "
    try:
        yield
    except InputError as error:
        if not name:
            raise
        raise InputError(f"{name}{error}") from None
    except MemoryError:
        raise InputError(f"{name}The table does not fit in memory. Use fewer rows or columns.") from None


class Table:
    """Parsed once; `describe` and `to_dataset` can then be called with any choice of columns.

    A fault in one column is no obstacle until that column is used. All text in it is the user's, unescaped.
    """

    def __init__(
        self, cells: Cells, options: Options, file_name: str | None, labels: Cells | None = None
    ) -> None:
        self.file_name, self.rows = file_name, len(cells.frame)
        self._cells, self._options = cells, options
        limits.check_shape(self.rows, cells.frame.shape[1] - (labels is None))
        if not self.rows:
            raise InputError("It has no rows.")
        columns = understand(cells, options)
        if labels is None:
            declared = [column for column in columns if column.position in cells.declared.targets]
        else:
            columns, declared = with_labels(columns, labels, options, cells.notes)
        self.columns, self._declared = {column.name: column for column in columns}, declared
        if len(self.columns) < 2:
            raise InputError("It needs at least two columns: a feature and a label.")
        self.names, self.notes = list(self.columns), cells.notes
        self._clocks: dict[tuple[Any, ...], Clock | None] = {}

    @property
    def target(self) -> list[str]:
        """The column, or the one-hot columns, that are the target unless another is named."""
        return self._default_target(self.names)

    def _default_target(self, remaining: list[str]) -> list[str]:
        if declared := [column.name for column in self._declared if column.name in remaining]:
            return declared
        first = next((name for name in remaining if self.columns[name].kind != "id"), "")
        if first.lower() in _SURE_TARGET_NAMES and remaining[-1].lower() not in _SURE_TARGET_NAMES:
            return [first]
        if self.rows < _ROWS_TO_SHOW_ONE_HOT or remaining[-1].lower() in TARGET_NAMES:
            return remaining[-1:]
        return one_hot_tail([self.columns[name] for name in remaining]) or remaining[-1:]

    def preview(self, rows: int = 10) -> pd.DataFrame:
        """The first rows as text, with "" for an empty cell."""
        head = pd.DataFrame({name: column.raw.iloc[:rows] for name, column in self.columns.items()})
        return head.astype(object).map(lambda cell: "" if pd.isna(cell) is True else str(cell)[:200])

    def find(self, wanted: Any) -> Column:
        """A column by name or by position from 0. Of a name in several parts, one part may be enough."""
        if (name := values.tidy(str(wanted))) in self.columns:
            return self.columns[name]
        declared = self._cells.declared
        numbered = self.names[declared.index_columns :]
        if isinstance(wanted, numbers.Integral) and -len(numbered) <= int(wanted) < len(numbered):
            return self.columns[numbered[int(wanted)]]
        found = [at for at, parts in declared.levels.items() if name in (str(parts), *map(str, parts))]
        for column in self.columns.values():
            if [column.position] == found:
                return column
        raise InputError(f"There is no column called {quoted(wanted)}. {choices(wanted, self.names)}")

    def _find_all(self, wanted: Any) -> list[str]:
        one = isinstance(wanted, tuple) and wanted in self._cells.declared.levels.values()
        return list(dict.fromkeys(self.find(name).name for name in ([wanted] if one else several(wanted))))

    def uses(self, target: Any, drop: Any, keep: Any, as_text: Any) -> Uses:
        """For each column: "target", "feature", "text feature", "left out" or "problem", and why."""
        dropped, kept, texts = (set(self._find_all(names)) for names in (drop, keep, as_text))
        remaining = [name for name in self.names if name not in dropped]
        if not remaining:
            raise InputError("Every column is left out. Keep a feature and the target.")
        targets = self._find_all(target) or self._default_target(remaining)
        for name in dropped.intersection(targets):
            raise InputError(f"{quoted(name)} is the target, so it cannot be left out.")
        other_labels = {column.name for column in self._declared} if len(self._declared) > 1 else set()
        uses = {}
        for name, column in self.columns.items():
            if name in targets:
                uses[name] = "target", "" if name in texts else column.problem
            elif name in dropped:
                uses[name] = "left out", "you chose so"
            elif name in texts or (
                name in kept and column.kind == "date" and column.raw.dtype.kind not in "iuf"
            ):
                uses[name] = "text feature", "you chose so"
            elif name not in kept and (column.left_out or name in other_labels):
                uses[name] = "left out", column.left_out or "the file declares it to be a label"
            elif column.problem:
                uses[name] = "problem", column.problem
            elif isinstance(column.values, pd.Categorical):
                uses[name] = (
                    "text feature",
                    f"{counted(len(column.values.categories), 'feature')}, one for each value",
                )
            else:
                uses[name] = "feature", "read with a decimal comma" if "," in column.decimals else ""
        return uses

    def _timed_uses(self, time: Any, *choice: Any) -> tuple[Uses, Clock | None]:
        """`uses`, in which the columns that give the rows' time have the use "time"; and that time."""
        uses = self.uses(*choice)
        if time is False:
            return uses, None
        named = [self.columns[name] for name in self._find_all(time)]
        if any(uses[column.name][0] == "target" for column in named):
            raise InputError("The time cannot also be the target. Name another column as one of them.")
        dropped = self._find_all(choice[1])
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
        rows = []
        for name, (use, why) in uses.items():
            column = self.columns[name]
            ticked = use.endswith("feature") and column.ticks()
            rows.append(
                (name, column.kind, column.missing, use, "ticked or blank: read as 1 or 0" if ticked else why)
            )
        return pd.DataFrame(rows, columns=["name", "kind", "missing", "use", "why"])

    def to_dataset(
        self, target: Any = None, *, drop: Any = (), keep: Any = (), as_text: Any = (), time: Any = None
    ) -> Dataset:
        with naming(self.file_name):
            uses, clock = self._timed_uses(time, target, drop, keep, as_text)
            kept, texts, notes = set(self._find_all(keep)), set(self._find_all(as_text)), list(self.notes)
            used = {name: self.columns[name] for name in uses if uses[name][0] not in ("left out", "time")}
            for use, why in uses.values():
                if use == "problem":
                    raise InputError(why)
            targets = [used.pop(name) for name, (use, _) in uses.items() if use == "target"]
            if len(targets) > 1:
                labels = one_hot_labels(targets, notes)
            else:
                guessed = not several(target) and targets[0] not in self._declared
                how = targets[0].name in texts, targets[0].name in kept
                labels = self._labels(targets[0], list(used), guessed, *how, notes)
            notes += say.left_out_notes({name: why for name, (use, why) in uses.items() if use == "left out"})
            if not used:
                raise InputError(f"No feature is left. {' '.join(notes[-3:])} keep=[…] keeps a column.")
            frame = pd.DataFrame(self._features(used, uses, kept, notes), copy=False)
            data = Dataset(frame, labels, name=self._title(), time=clock and clock.times)
        notes += [*data.notes, *(clock.notes if clock else [])]
        data.notes = sorted(notes, key=lambda note: not note.startswith(WARNING))
        data.original = self._original(uses)
        return data

    def _original(self, uses: Uses) -> Original:
        text, columns = self._cells.text, {}
        for name, column in self.columns.items():
            headers, at = column.source.names, column.position
            cells = at if text and column.source is self._cells else column.written()
            columns[name] = OwnColumn(name if not headers or headers[at] is None else headers[at], cells)
        targets = [name for name, (use, _) in uses.items() if use == "target"]
        left_out = {name: why for name, (use, why) in uses.items() if use in ("left out", "time")}
        ids = [name for name in left_out if self.columns[name].kind == "id"]
        return Original(
            columns, targets, left_out, ids, text, ";" if self._cells.semicolons else ",", self.rows
        )

    def _labels(
        self, column: Column, others: list[str], guessed: bool, as_text: bool, keep: bool, notes: list[str]
    ) -> np.ndarray:
        name = column.name
        likelier = [quoted(other) for other in others if guessed and other.lower() in _SURE_TARGET_NAMES]
        hint = f" If {likelier[0]} holds the labels, say target={likelier[0]}." if likelier else ""
        try:
            labels = labels_of(column, self._options, as_text, keep, notes)
        except InputError as error:
            raise InputError(f"{error}{hint}") from None
        if guessed and name.lower() in _SURE_TARGET_NAMES and name != self.names[-1]:
            notes.append(f"The target is {quoted(name)}, because of its name. target=… names another.")
        elif guessed and (hint or name.lower() not in TARGET_NAMES):
            doubt = WARNING if hint and name.lower() not in TARGET_NAMES else ""
            notes.append(f"{doubt}The target is the last column, {quoted(name)}.{hint}")
        if (
            name in (tail := one_hot_tail([*self.columns.values()]))
            and set(tail) & set(others)
            and self.rows > 3
        ):
            notes.append(
                f"{WARNING}{listed(tail)} look one-hot, so the features give the target away. "
                "If they are the labels, name them all, as in target=[…]."
            )
        return labels

    def _features(
        self, used: dict[str, Column], uses: Uses, kept: set[str], notes: list[str]
    ) -> dict[str, Any]:
        features, missing, ticked = dict[str, Any](), {}, []
        for name, column in used.items():
            if uses[name][0] == "text feature" and not isinstance(column.values, pd.Categorical):
                column = column.as_text(self._options.missing)
            elif name in kept and column.kind == "text" and not column.left_out:
                # To keep a column that is in use anyway is to keep its values that look like missing marks.
                column = column.as_text(self._options.missing or ["", "?"])
            missing[name] = column.missing
            if tick := column.ticks():
                features[tick[0]] = tick[1]
                ticked.append(name)
            else:
                features[name] = column.values
        notes += [*say.missing_notes(missing), *say.tick_notes(ticked), *say.category_notes(features)]
        return features

    def _title(self) -> str:
        return PurePath(re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", self.file_name or "data")).stem
