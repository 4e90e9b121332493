"""A small CART tree: Learn++.NSE's base classifier, here so that it needs no extra."""

from __future__ import annotations

import numpy as np

MAX_DEPTH = 8
MIN_LEAF = 5


class Tree:
    """Splits by the Gini index. A missing value counts as larger than any other."""

    def __init__(self, X: np.ndarray, codes: np.ndarray, max_depth: int = MAX_DEPTH) -> None:
        # Node i has the children 2i and 2i + 1. A leaf sends every row right, and hands its answer down.
        self._depth = max_depth
        self._feature = np.zeros(2**max_depth, np.intp)
        self._threshold = np.full(2**max_depth, np.nan)
        self._answer = np.zeros(2 ** (max_depth + 1), np.int32)
        self._grow(1, X, codes)

    def predict(self, X: np.ndarray) -> np.ndarray:
        rows, node = np.arange(len(X)), np.ones(len(X), np.intp)
        for _ in range(self._depth):
            node = 2 * node + ~(X[rows, self._feature[node]] <= self._threshold[node])
        return self._answer[node]

    def _grow(self, node: int, X: np.ndarray, codes: np.ndarray) -> None:
        levels_left = self._depth + 1 - node.bit_length()
        if not levels_left or not (split := _best_split(X, codes)):
            self._answer[((node + 1) << levels_left) - 1] = np.bincount(codes).argmax()
            return
        self._feature[node], self._threshold[node] = split
        left = X[:, self._feature[node]] <= self._threshold[node]
        self._grow(2 * node, X[left], codes[left])
        self._grow(2 * node + 1, X[~left], codes[~left])


def _best_split(X: np.ndarray, codes: np.ndarray) -> tuple[int, float] | None:
    present = np.unique(codes)
    if len(present) < 2 or len(X) < 2 * MIN_LEAF:
        return None
    order = X.T.argsort(axis=1)
    values, labels = np.take_along_axis(X.T, order, axis=1), codes[order]
    before = np.arange(1, len(X))
    left, right = np.zeros((2, X.shape[1], len(before)), np.int64)
    for code in present:
        counts = (labels == code).cumsum(axis=1)
        left += counts[:, :-1] ** 2
        right += (counts[:, -1:] - counts[:, :-1]) ** 2
    allowed = (values[:, :-1] < values[:, 1:]) & (np.minimum(before, before[::-1]) >= MIN_LEAF)
    if not allowed.any():
        return None
    purity = np.where(allowed, left / before + right / before[::-1], 0)
    feature, cut = np.unravel_index(purity.argmax(), purity.shape)
    low, high = values[feature, cut : cut + 2].tolist()
    return int(feature), middle if (middle := low / 2 + high / 2) < high else low
