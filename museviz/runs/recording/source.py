"""A data set's rows, in the order of features and classes that a model knows."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.datasets import Dataset


def match_features(known: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """The model's name for each column. Columns match by name, or by position where a side has no names."""
    if set(known) & set(names) or not known:
        return tuple(names)
    if len(known) == len(names) and (_unnamed(known) or _unnamed(names)):
        return tuple(known)
    raise InputError(
        f"The model has learned from the features {_few(known)}, and the data has none of them: it has "
        f"{_few(names)}. Rename the columns, or start a new model."
    )


def _unnamed(names: Sequence[str]) -> bool:
    return all(name == f"x{i + 1}" for i, name in enumerate(names))


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (", …" if len(names) > 4 else "")


def extended(known: Sequence[Any], more: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys((*known, *more)))


def arrange(X: np.ndarray, names: Sequence[str], features: Sequence[str]) -> np.ndarray:
    """`X` with a column for each of `features`; one that it lacks is missing."""
    if tuple(names) == tuple(features):
        return X
    position = {name: i for i, name in enumerate(names)}
    columns = np.array([position.get(name, -1) for name in features])
    return np.where(columns >= 0, np.take(X, columns, axis=1), np.nan)


class Source:
    """Serves `data` by row number, where its first row has the number `first`."""

    def __init__(self, data: Dataset, features: Sequence[str], classes: Sequence[Any], first: int) -> None:
        self.data, self.first, self.end = data, first, first + len(data)
        self._names = match_features(features, data.feature_names)
        self.features, self.classes = extended(features, self._names), extended(classes, data.classes)
        position = {label: k for k, label in enumerate(self.classes)}
        self._codes = np.array([*(position[label] for label in data.classes), -1], np.int16)

    def starting_at(self, first: int) -> Source:
        other = copy.copy(self)
        other.first, other.end = first, first + len(self.data)
        return other

    def rows(self, start: int, stop: int, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        part = slice(start - self.first, stop - self.first, step)
        return arrange(self.data.X[part], self._names, self.features), self.labels(start, stop, step)

    def labels(self, start: int, stop: int, step: int = 1) -> np.ndarray:
        return self._codes[self.data.codes[start - self.first : stop - self.first : step]]

    def column(self, feature: int) -> np.ndarray:
        """One of `features` over all rows."""
        if (name := self.features[feature]) in self._names:
            return self.data.X[:, self._names.index(name)]
        return np.broadcast_to(np.nan, len(self.data))


def labels_of(codes: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Class positions as the user's own labels; -1 becomes None."""
    kinds = {type(label) for label in classes}
    if len(kinds) == 1 and kinds <= {bool, int, float} and codes.min(initial=0) >= 0:
        return np.array(classes)[codes]
    return np.fromiter((*classes, None), object)[codes]
