"""Rows that arrive one at a time, as River gives them, turned into numbers."""

from __future__ import annotations

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.limits import MAX_CLASSES, MAX_FEATURES


class RowEncoder:
    """Gives each feature a column and each label a code, in order of first appearance.

    A text feature gets a column for each of its values, as `colour=red`. Dates are left out. River gives the
    order of a dict's keys no meaning, so with `by_name` the features that first appear in the same row take
    their columns in order of name, with x2 before x10.
    """

    def __init__(
        self, features: Iterable[str] = (), classes: Iterable[Any] = (), by_name: bool = False
    ) -> None:
        self.features = {name: column for column, name in enumerate(features)}
        self.classes = {label: code for code, label in enumerate(classes)}
        self._by_name = by_name
        # These two serve `_quick_row`. They hold the rows' own keys, which need not be text as names are.
        self._blank_row: dict[Any, float] = {}  # Every column, in order, with its value missing.
        self._text_zeros: dict[
            Any, dict[str, float]
        ] = {}  # For each text feature, a 0 in each of its columns.

    @classmethod
    def declared(cls, features: Iterable[Any] | None, classes: Iterable[Any] | None) -> RowEncoder:
        """A `by_name` encoder that starts with the features and classes that a user listed, once checked."""
        names = [str(name) for name in _listed(features, "features")]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"features names {repeated[0]!r} more than once. Give each once.")
        encoder = cls(by_name=True)
        encoder._add_features(names)
        for code, label in enumerate(_listed(classes, "classes")):
            if encoder.code(label) != code:
                raise InputError(f"classes must name each class once, and no missing value: see {label!r}.")
        return encoder

    def row(self, x: Any) -> np.ndarray:
        """A mapping of names to values, or a sequence of them, as a row. New features get new columns."""
        values = self._values(x)
        fresh = [name for name in values if name not in self.features]
        self._add_features(sorted(fresh, key=_natural_order) if self._by_name else fresh)
        return np.array(self._in_columns(values))

    def known_row(self, x: Any) -> Sequence[float]:
        """The row without its new features. This is for predicting: the encoder does not change."""
        return self._quick_row(x) or self._in_columns(self._values(x))

    def code(self, label: Any) -> int:
        """The label's code, or -1 for no label. A new label becomes a new class."""
        if not pd.api.types.is_scalar(label):
            raise InputError(f"A label must be one number, text or truth value, not {repr(label)[:40]}.")
        if pd.isna(label):
            return -1
        if label not in self.classes:
            if len(self.classes) == MAX_CLASSES:
                raise InputError(
                    f"{label!r} would pass the limit of {MAX_CLASSES} classes. Is the target continuous?"
                )
            self.classes[label.item() if isinstance(label, np.generic) else label] = len(self.classes)
        return self.classes[label]

    def row_and_code(self, x: Any, y: Any) -> tuple[Sequence[float], int]:
        """`row` and `code` together, and quickly. Bad input leaves the encoder as it was."""
        class_count = len(self.classes)
        code = self.classes[y] if type(y) in (bool, int, str) and y in self.classes else self.code(y)
        if values := self._quick_row(x):
            return values, code
        try:
            values = self.row(x).tolist()
        except InputError:
            if len(self.classes) > class_count:
                self.classes.popitem()
            raise
        if len(self._blank_row) < len(self.features):
            self._prepare_quick_rows(x if isinstance(x, dict) else {})
        return values, code

    def _add_features(self, fresh: list[str]) -> None:
        if len(self.features) + len(fresh) > MAX_FEATURES:
            raise InputError(f"{fresh[-1]!r} would pass the limit of {MAX_FEATURES:,} features. Is it an id?")
        self.features.update({name: len(self.features) + n for n, name in enumerate(fresh)})

    def _in_columns(self, values: dict[str, float]) -> list[float]:
        return [values.get(name, math.nan) for name in self.features]

    def _values(self, x: Any) -> dict[str, float]:
        """The number in each column that the row speaks of, by the column's name."""
        if isinstance(x, Mapping | pd.Series):
            items: Iterable[tuple[Any, Any]] = x.items()
        elif isinstance(x, Iterable) and not isinstance(x, str):
            items = ((f"x{i + 1}", value) for i, value in enumerate(x))
        else:
            raise InputError(f"A row must be a dict or a sequence of values, not {repr(x)[:40]}.")
        values = {}
        for key, value in items:
            if isinstance(value, str):
                values.update(self._zeros_for(key))
                values[f"{key}={value}"] = 1.0
            elif (
                value is not None
                and value is not pd.NA
                and not isinstance(value, datetime.date | datetime.time)
            ):
                values[str(key)] = _number(key, value)
        return values

    def _zeros_for(self, key: Any) -> dict[str, float]:
        return {name: 0.0 for name in self.features if name.startswith(f"{key}=")}

    def _quick_row(self, x: Any) -> list[float] | None:
        """The usual row, a dict of known features, without a Python loop over it. None for any other row."""
        if not isinstance(x, dict):
            return None
        row = self._blank_row | x
        for key, zeros in self._text_zeros.items():
            if isinstance(row.get(key), str) and key not in self._blank_row:
                row |= zeros
                row[f"{key}={row.pop(key)}"] = 1.0
        values = list(row.values())
        if not len(values) == len(self._blank_row) == len(self.features):
            return None
        try:
            # One call checks every value: hypot refuses what is not a number, and is infinite if any is.
            return None if math.hypot(*values) == math.inf else values
        except (TypeError, ValueError, OverflowError):
            return None

    def _prepare_quick_rows(self, x: dict[Any, Any]) -> None:
        keys = {str(key): key for key in (*self._blank_row, *x)}
        self._blank_row = {keys.get(name, name): math.nan for name in self.features}
        for key in (*self._text_zeros, *(key for key, value in x.items() if isinstance(value, str))):
            self._text_zeros[key] = self._zeros_for(key)


def _number(key: Any, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"Feature {key!r} is {repr(value)[:40]}, which is neither a number nor text."
        ) from None
    if math.isinf(number):
        raise InputError(f"Feature {key!r} is infinite. Give a finite number, or None if it is missing.")
    return number


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def _listed(values: Any, name: str) -> list[Any]:
    if values is not None and (isinstance(values, str | set | frozenset) or not isinstance(values, Iterable)):
        raise InputError(f"{name} must be a list or None, not {repr(values)[:40]}.")
    return [] if values is None else list(values)
