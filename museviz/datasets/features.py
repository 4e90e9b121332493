"""Arrays and DataFrames as a matrix of numbers."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.times import mostly_dates
from museviz.datasets.wording import WARNING, counted, gathered, listed, quoted

DATE_KINDS = ("datetime64", "datetime", "date", "time", "period", "timedelta", "timedelta64")


def default_names(count: int) -> list[str]:
    return [f"x{i + 1}" for i in range(count)]


def as_grid(X: Any) -> np.ndarray | pd.DataFrame:
    """`X` as a 2-D array of numbers if it is one, else as a DataFrame."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, list | tuple) and X and all(isinstance(row, dict) for row in X):
        return pd.DataFrame(X)
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float), np.nan)
    elif hasattr(X, "toarray"):
        limits.check_shape(*X.shape)
        X = X.toarray()
    try:
        grid = np.asarray(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Use NaN for a missing value.") from None
    if grid.dtype.names and grid.ndim == 1:
        return pd.DataFrame(grid)
    if grid.ndim != 2:
        raise InputError(
            f"X must be a table of rows by features, but its shape is {grid.shape}. "
            "X.reshape(len(X), -1) makes a row of each item."
        )
    return grid if grid.dtype.kind in "biuf" else pd.DataFrame(np.asarray(X, dtype=object))


def column_names(grid: np.ndarray | pd.DataFrame) -> list[str] | None:
    if isinstance(grid, pd.DataFrame) and list(grid.columns) != list(range(grid.shape[1])):
        return [str(name) for name in grid.columns]
    return None


def feature_matrix(X: Any, names: Sequence[str] | None) -> tuple[np.ndarray, list[str], list[str]]:
    """The numbers, their names, and notes on what was done to get them."""
    grid = as_grid(X)
    names = (
        column_names(grid) or default_names(grid.shape[1]) if names is None else [str(name) for name in names]
    )
    if len(names) != grid.shape[1]:
        raise InputError(f"X has {counted(grid.shape[1], 'column')}, but {len(names)} names. Give one each.")
    notes: list[str] = []
    if isinstance(grid, pd.DataFrame):
        matrix, names = _encode(grid, names, notes)
    else:
        dtype = np.float32 if grid.dtype == np.float32 else np.float64
        matrix = np.array(grid, dtype, order="C", copy=None if _cannot_change(grid) else True)
    if 0 in matrix.shape:
        raise InputError(f"X has no {'usable features' if len(matrix) else 'rows'}. It needs at least one.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one feature is called {listed(repeated)}. Give each its own name.")
    if np.isinf(np.fmax.reduce(matrix, axis=None)) or np.isinf(np.fmin.reduce(matrix, axis=None)):
        row, column = np.argwhere(np.isinf(matrix))[0]
        raise InputError(
            f"Feature {quoted(names[column])} is infinite in row {row}. Use NaN for a missing value."
        )
    matrix.flags.writeable = False
    return matrix, names, notes


def _cannot_change(array: Any) -> bool:
    """Whether it is read-only, and so is each array that it is a view of."""
    return not isinstance(array, np.ndarray) or (not array.flags.writeable and _cannot_change(array.base))


def check_same_order(X: Any, other: Any, name: str) -> None:
    """Refuse two pandas objects with the same index in different orders.

    Either pairing can be the right one: X may have been sorted alone, or both, with one index reset.
    """
    if not (isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame)):
        return
    ours, theirs = X.index, other.index
    if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
        raise InputError(
            f"The features and {name} have the same index in different orders. Give {name}.loc[X.index] to "
            f"pair the rows by their index, or {name}.to_numpy() to pair them by their position."
        )


def has_stray_words(numbers: np.ndarray, words: np.ndarray) -> bool:
    """Whether a column's words are slips among its numbers, from how often each of its values occurs."""
    # A few values that all recur, as in 2, 4 and "more", are categories.
    few = len(numbers) + len(words) <= 12
    if few and words.min() >= max(3, 0.05 * (numbers.sum() + words.sum())):
        return False
    return bool(numbers.sum() >= words.sum() or len(numbers) > max(20, len(words)))


def _encode(frame: pd.DataFrame, names: list[str], notes: list[str]) -> tuple[np.ndarray, list[str]]:
    columns: list[np.ndarray | pd.Categorical] = []
    encoded_names: list[str] = []
    dates, texts = dict[str, str](), dict[str, pd.Index]()
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if pd.api.types.infer_dtype(series) in DATE_KINDS:
            dates[name] = f"{quoted(name)} is left out: it holds dates or times."
            continue
        columns.append(column := _numbers_or_text(name, series))
        if isinstance(column, pd.Categorical):
            encoded_names += [f"{name}={value}" for value in column.categories]
            texts[name] = column.categories
        else:
            encoded_names.append(name)
    notes += [*_text_notes(texts), *gathered(dates, "{columns} are left out: they hold dates or times.")]
    if len(encoded_names) > len(columns):
        widest = listed(sorted(texts, key=lambda name: -len(texts[name])), 3)
        way_out = f"Text becomes one feature a value: use fewer rows, or leave out {widest} with drop=[…]."
        limits.check_growth(len(frame), len(encoded_names), frame.size, way_out)
        limits.check_shape(len(frame), len(encoded_names))
    single = all(dtype == np.float32 for dtype in frame.dtypes)
    matrix = np.empty((len(frame), len(encoded_names)), dtype=np.float32 if single else np.float64)
    # A block of rows at a time stays in the cache while the columns are written across it.
    block = max(1024, 2**17 // max(1, len(encoded_names)))
    for first in range(0, len(frame), block):
        rows, at = slice(first, first + block), 0
        for column in columns:
            if isinstance(column, pd.Categorical):
                codes, width = column.codes[rows, None], len(column.categories)
                matrix[rows, at : at + width] = np.where(codes < 0, np.nan, codes == np.arange(width))
            else:
                matrix[rows, at], width = column[rows], 1
            at += width
    return matrix, encoded_names


def _text_notes(texts: dict[str, pd.Index]) -> list[str]:
    notes = []
    for name in [name for name, found in texts.items() if mostly_dates(found)][:3]:
        advice = (
            f"{quoted(name)} holds dates or times, but is used as text: {len(texts[name]):,} features, which "
            f"a later row will not share. Use it only as the rows' time, with time={quoted(name)}."
        )
        warnings.warn(advice, UserWarning, stacklevel=5)
        notes.append(WARNING + advice)
    each = {
        name: f"{quoted(name)} is text: {counted(len(found), 'feature')}, one for each value."
        for name, found in texts.items()
    }
    total = sum(map(len, texts.values()))
    return notes + gathered(each, f"{{columns}} are text: {total:,} features, one for each value.")


def _numbers_or_text(name: str, series: pd.Series) -> np.ndarray | pd.Categorical:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return series.to_numpy()
    present = series.notna().to_numpy()
    values = series.to_numpy(dtype=object)[present]
    try:
        numbers = np.full(len(series), np.nan)
        numbers[present] = values.astype(float)
    except (TypeError, ValueError, OverflowError):
        odd = present & pd.to_numeric(series.astype(str), errors="coerce").isna().to_numpy()
        if pd.api.types.infer_dtype(values) == "string":
            counts = (series[chosen].value_counts().to_numpy() for chosen in (present & ~odd, odd))
            if not odd.any() or not has_stray_words(*counts):
                return pd.Categorical(series)
        row = int(np.argmax(odd))
        raise InputError(
            f"Feature {quoted(name)} holds {quoted(series.iloc[row])} in row {row}. A feature must be all "
            'numbers or all text: correct it, use NaN for a missing value, or use astype("category").'
        ) from None
    return numbers
