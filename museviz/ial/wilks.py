"""Forward selection by Wilks' lambda: each step takes the feature that adds most to those before it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.ial.notation import abridged, format_groups
from museviz.ial.ordering import checked_step, rows_and_codes

# This share of each feature's total scatter is added to both matrices' diagonals. It keeps them invertible
# when features repeat each other or outnumber the rows.
RIDGE = 0.01
# A very wide table's sweeps stop once they hold this many numbers, or as many as the table if that is more.
MOST_NUMBERS = 2000**2


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class WilksOrdering:
    """Features in the order of import, counted from 0, and how much each lowers Wilks' lambda.

    Lambda is det(W) / det(T): the scatter within the classes over the total scatter. It is 1 when the
    features tell nothing of the class, and falls towards 0 as they tell more.

    Parameters
    ----------
    order : ndarray
        The features, counted from 0.
    ratios : ndarray
        (steps, features): what lambda would be multiplied by if the feature came at that step. For a very
        wide table there are fewer steps than features, and the last line ranks all that were left.

    Examples
    --------
    >>> import museviz as mv
    >>> lambdas = mv.ial.wilks_ordering(mv.datasets.load("glass")).lambdas
    >>> bool(0 < lambdas[-1] < lambdas[0] < 1)
    True
    """

    order: np.ndarray
    ratios: np.ndarray

    @property
    def lambdas(self) -> np.ndarray:
        """Wilks' lambda of all the features imported so far, after each step. NaN past the last sweep."""
        swept = np.arange(len(self.ratios))
        lambdas = np.full(len(self.order), np.nan)
        lambdas[swept] = self.ratios[swept, self.order[swept]].cumprod()
        return lambdas

    def candidates(self, step: int) -> np.ndarray:
        """The lambda that each feature would give if it came at `step`; NaN for those that came earlier."""
        step = checked_step(step, len(self.order))
        line = min(step, len(self.ratios) - 1)
        lambdas = self.ratios[line] * (self.lambdas[line - 1] if line else 1.0)
        lambdas[self.order[:step]] = np.nan
        return lambdas

    def __repr__(self) -> str:
        first, last = self.lambdas[[0, len(self.ratios) - 1]]
        return f"WilksOrdering({abridged(format_groups(self.order))}; lambda from {first:.4g} to {last:.4g})"


def wilks_ordering(X: Any, y: Any = None) -> WilksOrdering:
    """Order features by Wilks' lambda: each step takes the one that gives the least; a tie goes to the first.

    Units do not matter. A feature that repeats earlier ones comes late, and a constant comes last. A missing
    value counts as its feature's mean, and rows without a label are passed over.

    Parameters
    ----------
    X : array, DataFrame or Dataset
        The rows. A Dataset brings its own labels.
    y : array, optional
        A label for each row, unless `X` is a Dataset.

    Examples
    --------
    >>> import museviz as mv
    >>> rows = [[7, 0, 1], [7, 4, 2], [7, 1, 8], [7, 5, 9]]
    >>> mv.ial.wilks_ordering(rows, ["a", "a", "b", "b"]).order.tolist()
    [2, 1, 0]
    """
    return forward_selection(*rows_and_codes(X, y))


def forward_selection(X: np.ndarray, codes: np.ndarray, first: Iterable[int] = ()) -> WilksOrdering:
    """The order begins with the features in `first`. Code -1 is no class."""
    scatter, forced = Scatter(X, codes), list(first)
    order: list[int] = []
    waiting, ratios = np.ones(X.shape[1], bool), []
    for step in range(X.shape[1]):
        if step < scatter.most_sweeps:
            if order:
                scatter.sweep(order[-1])
            ratios.append(scatter.ratios())
        scores = np.where(waiting, ratios[-1] + scatter.constant, np.inf)
        order.append(chosen := forced[step] if step < len(forced) else int(scores.argmin()))
        waiting[chosen] = False
    return WilksOrdering(np.array(order, np.int64), np.array(ratios))


class Scatter:
    """What is left of the features' and the classes' scatter, once some features are swept out of it.

    Sweeping a feature out removes from every other what a straight line on that feature explains. The share
    of a feature's scatter that lies within the classes is then 1 − R², where R² is the share that the
    classes explain. So one matrix, with a 0/1 column for each class, does the work of both W and T.
    """

    def __init__(self, X: np.ndarray, codes: np.ndarray) -> None:
        present = np.unique(codes[codes >= 0])
        if len(present) < 2:
            raise InputError(
                f"Wilks' lambda compares classes, and these rows have {len(present)}. "
                "Give rows of two or more."
            )
        self._features = features = standardised(X if codes.min() >= 0 else X[codes >= 0])
        classes = standardised(codes[codes >= 0, None] == present[1:])
        self.constant = ~features.any(axis=0)
        rows, count = features.shape
        self.most_sweeps = min(count, max(rows, MOST_NUMBERS // count))
        # The whole matrix of a very wide table would outgrow the data, so its lines are made as needed.
        self._total = features.T @ features if self.most_sweeps == count else None
        self._own = RIDGE + np.einsum("ij,ij->j", features, features)
        self._shared, self._classes = classes.T @ features, classes.T @ classes
        self._swept = np.empty((self.most_sweeps, count))
        self._count = 0

    def ratios(self) -> np.ndarray:
        """Each feature's scatter within the classes, over its total scatter."""
        explained = (self._shared * (np.linalg.inv(self._classes) @ self._shared)).sum(axis=0)
        # Rounded, so that a feature and its copy tie.
        return (1 - explained / np.maximum(self._own, RIDGE)).clip(0, 1).round(12)

    def sweep(self, feature: int) -> None:
        """One step of a Cholesky factorisation, with `feature` as the pivot."""
        total = self._features[:, feature] @ self._features if self._total is None else self._total[feature]
        earlier, pivot = self._swept[: self._count], np.sqrt(self._own[feature])
        line = (total - earlier[:, feature] @ earlier) / pivot
        line[feature] = pivot
        with_classes = self._shared[:, feature] / pivot
        self._own -= line**2
        self._shared -= np.outer(with_classes, line)
        self._classes -= np.outer(with_classes, with_classes)
        self._swept[self._count] = line
        self._count += 1


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column with a mean of 0 and a scatter of 1. Missing values and constant columns become 0."""
    low, high = (limit.reduce(X, axis=0).astype(np.float64) for limit in (np.fmin, np.fmax))
    # Within ±1 no square overflows, and measured from its lowest value a constant is exactly 0.
    largest = np.fmax(np.fmax(high, -low), np.finfo(float).tiny)
    Z = X / largest
    Z -= low / largest
    missing = np.isnan(Z)
    Z[missing] = 0
    Z -= Z.sum(axis=0) / np.maximum(len(Z) - missing.sum(axis=0), 1)
    Z[missing] = 0
    size = np.sqrt(np.einsum("ij,ij->j", Z, Z))
    Z /= np.where(size > 0, size, 1)
    return Z
