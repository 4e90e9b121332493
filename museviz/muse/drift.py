"""The Hoeffding drift test (the paper's Algorithm 2), usable alone."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from museviz.muse.equations import hoeffding_bound

ALPHA_DRIFT = 1e-4
ALPHA_WARNING = 5e-4
STABLE, WARNING, DRIFT = range(3)
STATES = ("stable", "warning", "drift")


class DriftCheck(NamedTuple):
    state: int  # an index into STATES
    rows: int
    cut: int  # how many of the rows come before the cut
    error_before: float
    error_after: float
    gap: float
    warning_bound: float
    drift_bound: float


def check_drift(errors: np.ndarray) -> DriftCheck:
    """Has the error rate risen within `errors`: at least two values, 1 for a mistake and 0 for a hit?

    The cut is where the error so far is lowest with confidence, as in Frías-Blanco et al. (2015). The paper
    cuts at the first row that qualifies, which misses most rises.

    >>> rng = np.random.default_rng(0)
    >>> found = check_drift(rng.random(2000) < np.repeat([0.1, 0.3], 1000))
    >>> STATES[found.state], round(found.cut, -2)
    ('drift', 1000)
    """
    n = len(errors)
    mistakes = np.cumsum(errors, dtype=np.int32)
    share, margin = _cut_terms(n)
    cut = int((mistakes[:-1] * share + margin).argmin()) + 1
    early = int(mistakes[cut - 1])
    before, after = early / cut, (int(mistakes[-1]) - early) / (n - cut)
    warning_bound = hoeffding_bound(cut, n - cut, ALPHA_WARNING)
    drift_bound = hoeffding_bound(cut, n - cut, ALPHA_DRIFT)
    gap = after - before
    state = DRIFT if gap > drift_bound else WARNING if gap > warning_bound else STABLE
    return DriftCheck(state, n, cut, before, after, gap, warning_bound, drift_bound)


@functools.lru_cache(maxsize=8)
def _cut_terms(n: int) -> tuple[np.ndarray, np.ndarray]:
    share = 1 / np.arange(1, n)
    return share, np.sqrt(np.log(1 / ALPHA_DRIFT) / 2 * share)
