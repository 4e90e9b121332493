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
from museviz.ial.odd_values import WILD_GAP, ordinary_range, stand_ins_for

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
    """Maps a value to (value − low) / span, and a missing value to `fill`, the scaled training mean.

    A wild value, and a blank that tells of the class, is read as its feature's stand-in instead.
    """

    low: np.ndarray
    span: np.ndarray
    fill: np.ndarray
    # (3, features): the scaled values that stand in for wildly low, wildly high and blank ones, or NaN
    # where those are read as usual. None if that is so everywhere.
    stand_ins: np.ndarray | None = None

    @classmethod
    def fit(cls, X: np.ndarray, scaling: str, codes: np.ndarray) -> Scaler:
        """The rows' class `codes` decide the stand-ins."""
        low = np.nan_to_num(np.fmin.reduce(X, axis=0).astype(np.float64))
        high = np.nan_to_num(np.fmax.reduce(X, axis=0).astype(np.float64))
        if scaling == "none" and max(high.max(), -low.min()) > LARGEST_INPUT:
            raise InputError(
                f"Values beyond ±{LARGEST_INPUT:g} cannot be learned unscaled. Set the scaling to run from "
                "0 to 1 ('minmax')."
            )
        blanks = np.isnan(X).sum(axis=0)
        odd = (blanks > 0) & (blanks < len(X))
        if scaling == "minmax":
            # Only a feature with a value between its extremes can have wild ones.
            for feature in np.flatnonzero(((low < X) & (high > X)).any(axis=0)):
                ordinary = ordinary_range(X[:, feature])
                odd[feature] |= ordinary != (low[feature], high[feature])
                low[feature], high[feature] = ordinary
        with np.errstate(over="ignore"):
            span = np.where(high > low, np.nan_to_num(high - low), 1.0)

        stand_ins = np.full((3, X.shape[1]), np.nan)
        from_0_to_1 = cls(low[odd], span[odd], low[odd]).scaled(X[:, odd])
        for feature, column in zip(np.flatnonzero(odd), from_0_to_1.T, strict=True):
            stand_ins[:, feature] = stand_ins_for(column, codes)
        if scaling == "none":
            stand_ins, low, span = low + span * stand_ins, np.zeros_like(low), np.ones_like(low)
        scaler = cls(low, span, low, None if np.isnan(stand_ins).all() else stand_ins)
        scaled = scaler.scaled(X)
        return scaler._replace(
            fill=np.nansum(scaled, axis=0) / np.maximum((~np.isnan(scaled)).sum(axis=0), 1)
        )

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """(rows, features) in float64. A missing value without a stand-in is still NaN."""
        with np.errstate(over="ignore"):
            scaled = ((X - self.low) / self.span).clip(-LARGEST_INPUT, LARGEST_INPUT)
        if self.stand_ins is not None:
            kinds = (scaled < -WILD_GAP, scaled > 1 + WILD_GAP, np.isnan(scaled))
            for cells, stand_in in zip(kinds, self.stand_ins, strict=True):
                np.copyto(scaled, stand_in, where=cells & ~np.isnan(stand_in))
        return scaled

    def inputs(self, X: np.ndarray) -> np.ndarray:
        """What a network reads: (features, rows), scaled and filled in."""
        scaled = self.scaled(X)
        return np.where(np.isnan(scaled), self.fill, scaled).T
