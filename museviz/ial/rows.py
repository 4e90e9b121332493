"""Which rows train, validate and test, and how their numbers are scaled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.features import default_names, feature_matrix
from museviz.datasets.wording import counted, quoted

# Scaled values are held within ± this, so that sums of them fit in a float32.
LARGEST_INPUT = 1e20


class Split(NamedTuple):
    """Row numbers in the data."""

    training: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def paper_split(codes: np.ndarray, rng: np.random.Generator | None) -> Split:
    """50%, 25% and 25% of the labelled rows, shuffled by `rng` or else in file order."""
    rows = np.flatnonzero(codes >= 0)
    if len(rows) < 4:
        raise InputError(
            f"Training, validation and testing need at least 4 labelled rows, and there are {len(rows)}. "
            "Give more rows."
        )
    if rng is not None:
        rows = rng.permutation(rows)
    training, rest = np.split(rows, [len(rows) // 2])
    return Split(training, *np.array_split(rest, 2))


def given_split(codes: np.ndarray, rows: Sequence[Any]) -> Split:
    """The user's own training, validation and perhaps test rows, less those without a label."""
    if not isinstance(rows, Sequence) or len(rows) not in (2, 3):
        raise InputError("rows must be (training, validation) or (training, validation, test) row numbers.")
    parts = {"test": np.empty(0, np.int64)}
    for name, given in zip(Split._fields, rows, strict=False):
        part = np.asarray(given)
        whole = part.ndim == 1 and (part.size == 0 or part.dtype.kind in "iu")
        if not whole or ((part < 0) | (part >= len(codes))).any():
            raise InputError(f"The {name} rows must be a list of whole numbers from 0 to {len(codes) - 1:,}.")
        part = part.astype(np.int64)
        parts[name] = part[codes[part] >= 0]
        if name != "test" and not len(parts[name]):
            raise InputError(f"No {name} row has a label. Give at least one that has.")
    split = Split(**parts)
    if np.isin(split.test, np.concatenate(split[:2])).any():
        raise InputError("Some test rows are also training or validation rows. Keep the test rows apart.")
    return split


def rows_to_predict(X: Any, learned: list[str]) -> np.ndarray:
    """New rows as the `learned` features: matched by name if both sides have names, else by position."""
    matrix, names = (X.X, X.feature_names) if isinstance(X, Dataset) else feature_matrix(X, None)[:2]
    all_named = isinstance(X, Dataset | pd.DataFrame) and set(learned) <= set(names)
    if not all_named and (names == default_names(len(names)) or learned == default_names(len(learned))):
        if len(names) != len(learned):
            raise InputError(
                f"These rows have {counted(len(names), 'feature')}, but {len(learned):,} were learned. "
                "Give the same features as in training."
            )
        return matrix
    columns = dict(zip(names, matrix.T, strict=True))
    # A text column is a feature a value, like colour=red. A value that these rows lack is 0.
    for name, column in list(columns.items()):
        if "=" in name or np.isnan(column).all():
            columns[name.partition("=")[0] + "="] = 0 * column
    found = []
    for name in learned:
        source = name if name in columns else "".join(name.partition("=")[:2])
        if source not in columns:
            raise InputError(
                f"These rows have no feature {quoted(name)}. Give the same features as in training."
            )
        found.append(columns[source])
    return np.column_stack(found)


class Scaler(NamedTuple):
    """Maps a value to (value − low) / span, and a missing value to `fill`, the scaled training mean."""

    low: np.ndarray
    span: np.ndarray
    fill: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, scaling: str) -> Scaler:
        low = np.nan_to_num(np.fmin.reduce(X, axis=0).astype(np.float64))
        high = np.nan_to_num(np.fmax.reduce(X, axis=0).astype(np.float64))
        if scaling == "minmax":
            with np.errstate(over="ignore"):
                span = np.where(high > low, np.nan_to_num(high - low), 1.0)
        elif max(high.max(), -low.min()) > LARGEST_INPUT:
            raise InputError(
                f"Values beyond ±{LARGEST_INPUT:g} cannot be learned unscaled. Use scaling='minmax'."
            )
        else:
            low, span = np.zeros_like(low), np.ones_like(low)
        scaled = cls(low, span, low).scaled(X)
        return cls(low, span, np.nansum(scaled, axis=0) / np.maximum((~np.isnan(scaled)).sum(axis=0), 1))

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """(rows, features) in float64, with missing values still NaN."""
        with np.errstate(over="ignore"):
            return ((X - self.low) / self.span).clip(-LARGEST_INPUT, LARGEST_INPUT)

    def inputs(self, X: np.ndarray) -> np.ndarray:
        """What a network reads: (features, rows), scaled and filled in."""
        scaled = self.scaled(X)
        return np.where(np.isnan(scaled), self.fill, scaled).T
