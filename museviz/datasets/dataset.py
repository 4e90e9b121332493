"""The Dataset: rows of numbers, each with a label."""

from __future__ import annotations

import copy
import functools
import hashlib
import html
import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.features import check_same_order, feature_matrix
from museviz.datasets.labels import code_labels, label_array
from museviz.datasets.original import Original
from museviz.datasets.times import order_notes, parse_times
from museviz.datasets.wording import choices, counted, listed, quoted


class Dataset:
    """Rows in stream order, each with a label. Unlike `read_table`, it takes the data as it is.

    `data[a:b]` is a stretch of rows. The arrays are read-only copies, so later changes to yours do not reach
    them. To spare the copy of a large array, make it read-only first, with `X.flags.writeable = False`.

    Parameters
    ----------
    X : array or DataFrame
        A row for each example, with NaN for a missing value. A text column becomes one feature a value,
        such as `colour=red`.
    y : sequence or str
        One label a row, with None or NaN where there is none; or the name of a column of `X`.
    feature_names : list of str, optional
        By default the DataFrame's columns, or x1, x2 and so on.
    classes : list, optional
        Every label, in the order that results should have. By default those in `y`, sorted.
    drifts : list of int, optional
        The rows at which the concept truly changes, if that is known.
    name : str, default "data"
        What figures and pages call it.
    image_shape : (int, int), optional
        The height and width, if each row is an image.
    time : sequence, str or False, optional
        Each row's clock time, or the name of a column. By default it is the DataFrame's index or first
        column of a date type. It is never a feature, and the rows are never sorted by it.

    Attributes
    ----------
    X : ndarray
        The features, as float64, or as float32 if they came so.
    y : ndarray
        The labels as they were given.
    codes : ndarray
        Each label's position in `classes`, and -1 for a row without one.
    time : DatetimeIndex or None
        Each row's clock time.
    notes : list of str
        What was done to the input.

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.Dataset([[0.5, 1.0], [1.5, 0.0], [2.5, 1.0]], ["on", "off", None])
    >>> data
    <Dataset 'data': 3 rows, 2 features, 2 classes, 1 unlabelled row>
    >>> data.classes, data.codes.tolist()
    (['off', 'on'], [1, 0, -1])
    """

    time: pd.DatetimeIndex | None = None
    # The user's own headers and cells, if the rows were read from a table.
    original: Original | None = None
    # Whether the rows are the catalogue's or a generator's. Only those go into a page for others unasked.
    is_public = False
    # For each way in which a stream of images is shuffled, the place that each pixel came from.
    _shuffles: np.ndarray | None = None

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        feature_names: Sequence[str] | None = None,
        classes: Sequence[Any] | None = None,
        drifts: Sequence[int] = (),
        name: str = "data",
        image_shape: tuple[int, int] | None = None,
        time: Any = None,
    ) -> None:
        if isinstance(X, pd.DataFrame) and isinstance(y, str):
            X, y = _take_column(X, y)
        if isinstance(X, pd.DataFrame) and isinstance(time, str):
            X, time = _take_column(X, time)
        elif isinstance(X, pd.DataFrame) and time is None:
            time = _own_time(X)
        check_same_order(X, y, "y")
        check_same_order(X, time, "time")
        self.X, self.feature_names, self.notes = feature_matrix(X, feature_names)
        self.y = label_array(y)
        if len(self.y) != len(self.X):
            raise InputError(
                f"X has {counted(len(self.X), 'row')}, but y has {counted(len(self.y), 'label')}. "
                "Give one label a row, and None where there is none."
            )
        self.codes, self.classes = code_labels(self.y, classes)
        if not all(isinstance(row, numbers.Integral) and 0 <= row <= len(self) for row in drifts):
            raise InputError(
                f"drifts must be row numbers from 0 to {len(self):,}, not {listed(list(drifts))}."
            )
        self.drifts = sorted({int(row) for row in drifts})
        if image_shape is not None and (len(image_shape) != 2 or math.prod(image_shape) != self.X.shape[1]):
            raise InputError(
                f"image_shape must be a height and a width that hold {self.X.shape[1]} features."
            )
        self.image_shape = None if image_shape is None else (int(image_shape[0]), int(image_shape[1]))
        self.name = str(name)
        if time is not None and time is not False:
            self._set_time(time)
        self._freeze()

    def _set_time(self, time: Any) -> None:
        if np.ndim(time) != 1 or len(time) != len(self):
            raise InputError(f"time must hold one time for each of the {counted(len(self), 'row')}.")
        self.time, notes = parse_times(pd.Series(time, copy=True))
        if self.time.name is not None:
            said = f"{quoted(self.time.name)} is left out"
            self.notes = [note for note in self.notes if not note.startswith(said)]
            notes.insert(0, f"{quoted(self.time.name)} is kept as the rows' time, not as a feature.")
        self.notes += [*notes, *order_notes(self.time)]

    def _freeze(self) -> None:
        for array in (self.X, self.y, self.codes):
            array.flags.writeable = False

    def __getstate__(self) -> dict[str, Any]:
        # The original holds columns that the user left out, which should not travel with the numbers.
        return {name: value for name, value in vars(self).items() if name != "original"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._freeze()

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice | Sequence[int] | np.ndarray) -> Dataset:
        """Some rows, with the same classes and features. Only an unbroken stretch keeps its drifts."""
        if not isinstance(rows, slice) and np.ndim(rows) != 1:
            raise TypeError("A Dataset takes a slice or a list of rows. For one row, use .X[i] and .y[i].")
        part = copy.copy(self)
        part.__dict__.pop("fingerprint", None)
        part.X, part.y, part.codes = (np.ascontiguousarray(a[rows]) for a in (self.X, self.y, self.codes))
        part.time = None if self.time is None else self.time[rows]
        part.original = self.original and self.original.part(rows)
        part.classes, part.feature_names = list(self.classes), list(self.feature_names)
        part.notes, part.drifts = list(self.notes), []
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(len(self))
            part.drifts = [row - start for row in self.drifts if start < row < stop]
        part._freeze()
        return part

    def without(self, *features: str) -> Dataset:
        """The same rows with some features left out, by their names in `feature_names`."""
        if not features:
            return self
        for name in features:
            if name not in self.feature_names:
                raise InputError(
                    f"There is no feature called {quoted(name)}. {choices(name, self.feature_names)}"
                )
        if not (kept := [at for at, name in enumerate(self.feature_names) if name not in features]):
            raise InputError("At least one feature must be left in.")
        part = self[:]
        part.X = self.X.take(kept, axis=1)
        part.feature_names = [self.feature_names[at] for at in kept]
        part.drifts = list(self.drifts)
        # These describe all of the columns.
        part.original = part.image_shape = part._shuffles = None
        part._freeze()
        return part

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of the values, labels, classes and feature names: equal for equal content."""
        digest = hashlib.sha256(repr((self.X.dtype.name, self.feature_names, self.classes)).encode())
        digest.update(self.X.data)
        digest.update(self.codes.data)
        return digest.hexdigest()[:32]

    def _size(self) -> str:
        counts = {"row": len(self), "feature": self.X.shape[1], "class": len(self.classes)}
        if self.drifts:
            counts["known drift"] = len(self.drifts)
        if unlabelled := int((self.codes < 0).sum()):
            counts["unlabelled row"] = unlabelled
        return ", ".join(counted(count, noun) for noun, count in counts.items())

    def __repr__(self) -> str:
        return f"<Dataset {quoted(self.name)}: {self._size()}>"

    def _repr_html_(self) -> str:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))
        shares = [f"{label} ({count:,})" for label, count in zip(self.classes[:12], counts, strict=False)]
        lines = [
            "Classes: " + ", ".join(shares) + (", …" if len(self.classes) > 12 else ""),
            *self.notes[:12],
        ]
        head = pd.DataFrame(self.X[:5], columns=self.feature_names)
        head.insert(head.shape[1], "label", self.y[:5], allow_duplicates=True)
        if self.time is not None:
            head.index = self.time[:5]
        return (
            f"<div><p><b>{html.escape(self.name)}</b>: {self._size()}<br>"
            + "<br>".join(html.escape(line) for line in lines)
            + f"</p>{head.to_html(max_cols=12, border=0)}</div>"
        )


def _take_column(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, pd.Series]:
    if name not in frame.columns:
        raise InputError(
            f"There is no column called {quoted(name)}. {choices(name, map(str, frame.columns))}"
        )
    return frame.drop(columns=name), frame[name]


def _own_time(frame: pd.DataFrame) -> pd.Index | pd.Series | None:
    typed = [frame.iloc[:, at] for at, dtype in enumerate(frame.dtypes) if dtype.kind == "M"]
    return next(
        (times for times in (frame.index, *typed) if times.dtype.kind == "M" and times.notna().any()), None
    )
