"""Labels as JSON. Text, booleans and finite numbers are themselves; any other is `[kind, value]`."""

from __future__ import annotations

import datetime
import decimal
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.limits import MAX_CLASSES
from museviz.datasets.wording import quoted
from museviz.storage.checks import require


class _Kind(NamedTuple):
    type: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _iso(kind: Any) -> _Kind:
    return _Kind(kind, kind.isoformat, kind.fromisoformat)


# A subclass comes before its base.
_KINDS = {
    "float": _Kind(float, repr, float),
    "bytes": _Kind(bytes, bytes.hex, bytes.fromhex),
    "decimal": _Kind(decimal.Decimal, str, decimal.Decimal),
    "tuple": _Kind(tuple, lambda parts: to_json(parts), lambda parts: tuple(map(_read, parts))),
    "interval": _Kind(
        pd.Interval,
        lambda span: to_json([span.left, span.right, span.closed]),
        lambda parts: pd.Interval(*map(_read, parts)),
    ),
    "period": _Kind(pd.Period, lambda period: [str(period), period.freqstr], lambda parts: pd.Period(*parts)),
    "timestamp": _Kind(pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": _iso(datetime.datetime),
    "date": _iso(datetime.date),
    "time": _iso(datetime.time),
    "duration": _Kind(datetime.timedelta, lambda span: pd.Timedelta(span).value, pd.Timedelta),
}


def to_json(labels: Iterable[Any]) -> list[Any]:
    return [_write(label) for label in labels]


def from_json(values: Any) -> tuple[Any, ...]:
    require(isinstance(values, list) and len(values) <= MAX_CLASSES, "classes")
    labels = tuple(map(_read, values))
    require(len(set(labels)) == len(labels) and not any(pd.isna(label) for label in labels), "classes")
    return labels


def _write(label: Any) -> Any:
    if isinstance(label, np.generic):
        label = label.item()
    if label is None or isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label)):
        return label
    for name, kind in _KINDS.items():
        if isinstance(label, kind.type):
            return [name, kind.write(label)]
    raise InputError(
        f"The label {quoted(label)} is a {type(label).__name__}, which a saved file cannot hold. "
        "Train on labels that are text, numbers, booleans or dates."
    )


def _read(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    name, written = value
    return _KINDS[name].read(written)
