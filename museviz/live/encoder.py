"""Rows that arrive one at a time, as River gives them, turned into numbers."""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.limits import MAX_CLASSES, MAX_FEATURES


class RowEncoder:
    """Gives each feature a column and each label a code, in order of first appearance.

    A text feature gets a column for each of its values, as `colour=red`. Dates are left out.
    """

    def __init__(self, features: Iterable[str] = (), classes: Iterable[Any] = ()) -> None:
        self.features = {name: column for column, name in enumerate(features)}
        self.classes = {label: code for code, label in enumerate(classes)}

    def row(self, x: Any) -> np.ndarray:
        """A mapping of names to values, or a sequence of them, as a row as wide as the features so far."""
        values = self._values(x)
        fresh = [name for name in values if name not in self.features]
        if len(self.features) + len(fresh) > MAX_FEATURES:
            raise InputError(f"{fresh[-1]!r} would pass the limit of {MAX_FEATURES:,} features. Is it an id?")
        self.features.update({name: len(self.features) + n for n, name in enumerate(fresh)})
        return np.array([values.get(name, math.nan) for name in self.features])

    def code(self, label: Any) -> int:
        """-1 for no label."""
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

    def _values(self, x: Any) -> dict[str, float]:
        if isinstance(x, Mapping | pd.Series):
            items: Iterable[tuple[Any, Any]] = x.items()
        elif isinstance(x, Iterable) and not isinstance(x, str):
            items = ((f"x{i + 1}", value) for i, value in enumerate(x))
        else:
            raise InputError(f"A row must be a dict or a sequence of values, not {repr(x)[:40]}.")
        values = {}
        for key, value in items:
            if isinstance(value, str):
                values.update({name: 0.0 for name in self.features if name.startswith(f"{key}=")})
                values[f"{key}={value}"] = 1.0
            elif (
                value is not None
                and value is not pd.NA
                and not isinstance(value, datetime.date | datetime.time)
            ):
                values[str(key)] = _number(key, value)
        return values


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
