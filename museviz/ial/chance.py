"""Tests that tell a finding from chance. Each gives a p-value.

SciPy is imported inside them, because it is slow to import and most trainings need none of them.
"""

from __future__ import annotations

import numpy as np


def independence(flags: np.ndarray, codes: np.ndarray) -> float:
    """The G-test of whether the flagged rows are spread over the classes as the other rows are."""
    from scipy.special import chdtrc, xlogy

    classes = np.unique(codes, return_inverse=True)[1]
    sizes, flagged = np.bincount(classes), np.bincount(classes, flags)
    if len(sizes) < 2 or flagged.sum() in (0, len(codes)):
        return 1.0
    observed = np.array([flagged, sizes - flagged])
    expected = np.outer(observed.sum(axis=1), sizes) / len(codes)
    return float(chdtrc(len(sizes) - 1, max(0.0, 2 * xlogy(observed, observed / expected).sum())))


def equally_wrong(first: np.ndarray, second: np.ndarray) -> float:
    """McNemar's exact test of whether two models are wrong equally often. The arrays flag their mistakes."""
    from scipy.special import bdtr

    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    if only_first == only_second:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def lucky_guessing(error: float, blind: float, rows: int) -> float:
    """The chance that a guess, wrong on `blind` % of all rows, gets at most `error` % of these wrong."""
    from scipy.special import bdtr

    return float(bdtr(round(error * rows / 100), rows, blind / 100))
