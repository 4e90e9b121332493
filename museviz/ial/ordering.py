"""Accumulative discriminability (AD), and the order of features that keeps it highest (MMDC)."""

from __future__ import annotations

import dataclasses
import numbers
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.ial.equations import accumulative_discriminability
from museviz.ial.notation import abridged, format_groups


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Ordering:
    """Features in the order of import, and the variances that their AD comes from.

    Parameters
    ----------
    order : ndarray
        The features, counted from 0.
    between : ndarray
        For each feature, the variance of the class means.
    within : ndarray
        (classes, features): the variance inside each class.
    centres : ndarray, optional
        (classes, features): the class means, NaN where a class has no value. Format 1 did not save them.

    Examples
    --------
    >>> import museviz as mv
    >>> ordering = mv.ial.ad_ordering([[0, 1], [4, 2], [1, 8], [5, 9]], ["a", "a", "b", "b"])
    >>> ordering.ad.round(2).tolist()
    [3.5, 0.86]
    """

    order: np.ndarray
    between: np.ndarray
    within: np.ndarray
    centres: np.ndarray | None = None

    @property
    def constant(self) -> np.ndarray:
        """For each feature, whether it has one value in every row."""
        return (self.between == 0) & ~self.within.any(axis=0)

    @property
    def ad(self) -> np.ndarray:
        """The AD of all the features imported so far, after each step."""
        between, within = self.between[self.order], self.within[:, self.order]
        return accumulative_discriminability(between.cumsum(), within.cumsum(axis=1))

    def candidates(self, step: int) -> np.ndarray:
        """The AD that each feature would give if it came at `step`; NaN for those that came earlier.

        Worked out on request, because a table of every step would grow with the square of the features.
        """
        earlier = self.order[: checked_step(step, len(self.order))]
        # cumsum adds in the order that the search did, so ties stay ties.
        between = self.between[earlier].cumsum()[-1:].sum()
        within = self.within[:, earlier].cumsum(axis=1)[:, -1:].sum(axis=1, keepdims=True)
        ad = accumulative_discriminability(between + self.between, within + self.within)
        ad[earlier] = np.nan
        return ad

    def __repr__(self) -> str:
        ad = self.ad
        return f"Ordering({abridged(format_groups(self.order))}; AD from {ad[0]:.4g} to {ad[-1]:.4g})"


def ad_ordering(X: Any, y: Any = None) -> Ordering:
    """Order features by MMDC: each step takes the one that gives the largest AD; a tie goes to the first.

    The numbers are taken as given, so scale them first if their units differ. Missing values and rows without
    a label are passed over.

    Parameters
    ----------
    X : array, DataFrame or Dataset
        The rows. A Dataset brings its own labels.
    y : array, optional
        A label for each row, unless `X` is a Dataset.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.ial.ad_ordering([[0, 1], [4, 2], [1, 8], [5, 9]], ["a", "a", "b", "b"]).order.tolist()
    [1, 0]
    """
    between, within, centres = class_moments(*rows_and_codes(X, y))
    return Ordering(mmdc(between, within), between, within, centres)


def discriminability(X: Any, y: Any = None) -> np.ndarray:
    """Each feature's AD on its own, which does not depend on its scale.

    Parameters
    ----------
    X : array, DataFrame or Dataset
        The rows. A Dataset brings its own labels.
    y : array, optional
        A label for each row, unless `X` is a Dataset.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.ial.discriminability([[0, 1], [4, 2], [1, 8], [5, 9]], ["a", "a", "b", "b"]).round(2).tolist()
    [0.12, 3.5]
    """
    return accumulative_discriminability(*class_moments(*rows_and_codes(X, y))[:2])


def mmdc(between: np.ndarray, within: np.ndarray) -> np.ndarray:
    order = np.empty(len(between), np.int64)
    between_sum, within_sum = 0.0, np.zeros((len(within), 1))
    for step in range(len(order)):
        ad = accumulative_discriminability(between_sum + between, within_sum + within)
        ad[order[:step]] = -1
        order[step] = chosen = ad.argmax()
        between_sum += between[chosen]
        within_sum[:, 0] += within[:, chosen]
    return order


def class_moments(X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `between`, `within` and `centres` of an Ordering, over the classes present. Code -1 is no class."""
    present = np.unique(codes[codes >= 0])
    if len(present) < 2:
        raise InputError(
            f"AD compares classes, and these rows have {len(present)}. Give rows of two or more."
        )
    # AD ignores a factor shared by all features; this one is exact, and keeps squares from overflowing.
    largest = np.fmax(np.fmax.reduce(X, axis=None), -np.fmin.reduce(X, axis=None))
    exponent = 0 if 1e-30 < float(largest) < 1e30 else -np.frexp(largest)[1]
    moments = [_mean_and_variance(np.ldexp(X[codes == code], exponent, dtype=np.float64)) for code in present]
    means, within = np.stack(moments, axis=1)
    return _mean_and_variance(means)[1], within, means


def _mean_and_variance(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By column, without NaN. No values give a mean of NaN; fewer than two give a variance of 0."""
    missing = np.isnan(rows)
    counts = len(rows) - missing.sum(axis=0)
    # Measured from its lowest value, a constant column's variance is exactly 0, with no rounding left over.
    lowest = np.fmin.reduce(rows, axis=0)
    offsets = rows - lowest
    offsets[missing] = 0
    mean = offsets.sum(axis=0) / np.maximum(counts, 1)
    offsets -= mean
    offsets[missing] = 0
    return lowest + mean, np.einsum("ij,ij->j", offsets, offsets) / np.maximum(counts - 1, 1)


def rows_and_codes(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(X, Dataset) != (y is None):
        raise InputError("Give rows and their labels, as (X, y), or a Dataset alone.")
    data = X if y is None else Dataset(X, y)
    return data.X, data.codes


def checked_step(step: Any, count: int) -> int:
    """`step` as a place among `count`; a negative one counts from the end."""
    if not isinstance(step, numbers.Integral) or not -count <= int(step) < count:
        raise InputError(f"There is no step {step!r}. Give a whole number from 0 to {count - 1}.")
    return int(step) % count
