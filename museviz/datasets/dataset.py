"""The Dataset: rows of numbers, each with a label."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


class Dataset:
    """Rows in stream order. The arrays are read-only.

    `X` is (rows, features), C-ordered float64 or float32, with NaN for a missing value. `y` holds the labels
    as given; `codes` holds their int32 positions in `classes`, and -1 for a row without a label.
    """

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
    ) -> None:
        X = np.asarray(X)
        self.X = np.ascontiguousarray(X, dtype=np.float32 if X.dtype == np.float32 else np.float64)
        self.y = np.asarray(y)
        self.classes = (
            list(classes) if classes is not None else sorted(pd.Series(self.y).dropna().unique().tolist())
        )
        self.codes = pd.Index(self.classes).get_indexer(self.y).astype(np.int32)
        self.feature_names = list(feature_names or (f"x{i + 1}" for i in range(self.X.shape[1])))
        self.drifts = list(drifts)
        self.name = name
        self.image_shape = image_shape
        self.notes: list[str] = []

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice) -> Dataset:
        """A stretch of rows, with the same classes and features."""
        part = copy.copy(self)
        start, stop, _ = rows.indices(len(self))
        part.X, part.y, part.codes = self.X[rows], self.y[rows], self.codes[rows]
        part.drifts = [row - start for row in self.drifts if start < row < stop]
        return part
