"""Labels that are spread over several columns, one for each class."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.reader import values
from museviz.datasets.reader.columns import Column
from museviz.datasets.wording import counted, listed, quoted

_ON, _OFF = {"1", "yes", "y", "true", "t"}, {"0", "-1", "no", "n", "false", "f"}


def _flags(column: Column) -> np.ndarray | None:
    """Where the column is on, if it holds only on and off."""
    if ticked := column.ticks():
        return ticked[1] == 1
    if isinstance(column.values, pd.Categorical):
        words = [str(word).lower() for word in column.values.categories]
        on = np.array([*(word in _ON for word in words), False])[column.values.codes]
        return on if {*words} <= _ON | _OFF | {mark.lower() for mark in values.MAY_BE_WORDS} else None
    if column.values is None or column.problem or column.kind == "date":
        return None
    on = column.values == 1
    return on if (on | (column.values == 0) | (column.values == -1) | pd.isna(column.values)).all() else None


def one_hot_tail(columns: Sequence[Column]) -> list[str]:
    """The last columns, if every row has a 1 in exactly one of them. One column at least is left."""
    total = np.zeros(len(columns[0].raw), np.int16)
    for count, column in enumerate(columns[:0:-1][: limits.MAX_CLASSES], 1):
        if column.kind not in ("number", "boolean") or (flags := _flags(column)) is None:
            break
        total += flags
        if total.max() > 1:
            break
        if total.all():
            return [column.name for column in columns[-count:]] if count > 1 and not flags.all() else []
    return []


def one_hot_labels(columns: Sequence[Column], notes: list[str]) -> np.ndarray:
    """Each row's class is the name of the column that is on, or its number from 0 if they have no names."""
    names, codes = [column.name for column in columns], np.full(len(columns[0].raw), -1)
    one = f"Name one of them as the target, as in target={quoted(names[0])}."
    for at, column in enumerate(columns):
        if (flags := _flags(column)) is None:
            raise InputError(
                f"The labels are in {listed(names)}, which must then be one-hot. But {quoted(column.name)} "
                f"holds more than 0 and 1. {one}"
            )
        if (clash := flags & (codes >= 0)).any():
            row = int(clash.argmax())
            raise InputError(
                f"Both {quoted(names[codes[row]])} and {quoted(column.name)} are 1 in "
                f"{column.source.place(row)}, so the labels are not one-hot. "
                f"museviz predicts one class a row. {one}"
            )
        codes[flags] = at
    if len(set(np.unique(codes)) - {-1}) < 2:
        raise InputError(f"The one-hot labels in {listed(names)} hold fewer than two classes.")
    notes.append(f"The labels are one-hot, in {listed(names)}: each of those columns is a class.")
    if unlabelled := int((codes < 0).sum()):
        notes.append(f"{counted(unlabelled, 'row')} without a label will be predicted, not learned from.")
    classes = names if all(column.named for column in columns) else range(len(names))
    return np.array([*classes, None], dtype=object)[codes]
