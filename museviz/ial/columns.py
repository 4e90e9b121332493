"""A table's original columns. A text column became a feature a value, and is put together again here."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, quoted


def columns_of(data: Dataset) -> dict[str, range]:
    """Each original column's name, and the places of its features."""
    names, taken = data.feature_names, set(data.feature_names)
    columns, start = {}, 0
    while start < len(names):
        # The name of a column may hold "=" too, so each is tried as the border between column and value.
        stems = (names[start][:at] for at, letter in enumerate(names[start]) if letter == "=")
        found = ((stem, _indicators(data, start, stem)) for stem in stems if stem not in taken)
        name, places = next(((stem, at) for stem, at in found if at), (names[start], range(start, start + 1)))
        columns[name], start = places, places.stop
        taken.add(name)
    return columns


def with_columns(data: Dataset, wanted: str | Iterable[str]) -> Dataset:
    """The same rows with only these original columns, in the table's own order."""
    return with_features(data, features_of(data, wanted))


def features_of(data: Dataset, wanted: str | Iterable[str] | None) -> list[int]:
    """The rising places of the features that these original columns became. None stands for all columns."""
    if wanted is None:
        return list(range(len(data.feature_names)))
    columns = columns_of(data)
    return [place for name in checked_columns(wanted, columns) for place in columns[name]]


def with_features(data: Dataset, places: list[int]) -> Dataset:
    """The same rows with only the features at these rising `places`."""
    if len(places) == len(data.feature_names):
        return data
    names = [data.feature_names[place] for place in places]
    return Dataset(data.X[:, places], data.y, feature_names=names, classes=data.classes, name=data.name)


def checked_columns(wanted: str | Iterable[str], columns: Iterable[str]) -> list[str]:
    """The `wanted` names in the order of `columns`."""
    names = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    known = dict.fromkeys(columns)
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise InputError(f"There is no column called {quoted(name)}. {choices(name, known)}")
    if not names:
        raise InputError("No column is chosen. Choose at least one.")
    return [name for name in known if name in names]


def original_table(data: Dataset) -> pd.DataFrame:
    """The rows with text as text again, and the label last."""
    table = {}
    for name, places in columns_of(data).items():
        block = data.X[:, places]
        if data.feature_names[places.start] == name:
            table[name] = block[:, 0]
        else:
            values = np.array([data.feature_names[place][len(name) + 1 :] for place in places], object)
            table[name] = values[(block == 1).argmax(axis=1)]
            table[name][~(block == 1).any(axis=1)] = None
    label = next(name for count in itertools.count() if (name := "label" + "_" * count) not in table)
    return pd.DataFrame({**table, label: data.y})


def _indicators(data: Dataset, start: int, stem: str) -> range | None:
    """The features from `start` on that are called `stem=…`, if they are one text column's 0s and 1s."""
    alike = itertools.takewhile(lambda name: name.startswith(f"{stem}="), data.feature_names[start:])
    places = range(start, start + len(list(alike)))
    block = data.X[:, start : places.stop]
    ones, known = block == 1, ~np.isnan(block).any(axis=1)
    return places if ((ones | (block == 0))[known].all() and (ones.sum(axis=1)[known] == 1).all()) else None
