"""The Hoeffding drift test (the paper's Algorithm 2), usable alone."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from museviz.muse.equations import hoeffding_bound

STATES = ("stable", "warning", "drift")
STABLE, WARNING, DRIFT = range(len(STATES))
ALPHA = 1e-4
# The paper warns at five times the significance level of a drift.
WARNING_FACTOR = 5
# A second opinion is asked only after an alarm, so it can be less strict.
CONFIRMING_ALPHA = 0.01


class DriftCheck(NamedTuple):
    state: int  # an index into STATES
    rows: int
    cut: int  # how many of the rows come before the cut
    error_before: float
    error_after: float
    gap: float
    warning_bound: float
    drift_bound: float


def check_drift(
    errors: np.ndarray, alpha: float = ALPHA, weights: np.ndarray | None = None, cautious: bool = True
) -> DriftCheck:
    """Test whether the error rate has risen within a stretch of rows.

    The rows are cut in two where the error so far is lowest with confidence, as in Frías-Blanco et al.
    (2015). The paper cuts at the first row that qualifies, which misses most rises.

    Parameters
    ----------
    errors
        At least two values: 1 for a mistake and 0 for a right answer.
    alpha
        How often chance may be taken for a drift. A warning comes at five times this.
    weights
        How much each row counted in training, if not all alike.
    cautious
        Widen Hoeffding's bound for errors that come in runs, and for unequal weights.

    Returns
    -------
    DriftCheck
        The verdict, the cut, the error on each side of it, and the two bounds.

    Examples
    --------
    >>> import numpy as np
    >>> from museviz.muse.drift import STATES, check_drift
    >>> rng = np.random.default_rng(0)
    >>> found = check_drift(rng.random(2000) < np.repeat([0.1, 0.3], 1000))
    >>> STATES[found.state], round(found.cut, -2)
    ('drift', 1000)
    """
    n = len(errors)
    mistakes = np.cumsum(errors, dtype=np.int32)
    share, margin = _cut_terms(n, alpha)
    cut = int((mistakes[:-1] * share + margin).argmin()) + 1
    widening = math.sqrt(run_factor(errors, cut) * weight_factor(weights)) if cautious else 1.0
    return _compare(mistakes, cut, alpha, widening)


def run_factor(errors: np.ndarray, cut: int) -> float:
    """How many times more an error rate varies because the errors come in runs: (1 + ρ) / (1 − ρ).

    ρ is the correlation of each error with the next. It is taken about each side's own mean, so that a real
    rise at the cut does not look like one long run.
    """
    centred = errors.astype(np.float64)
    for side in (centred[:cut], centred[cut:]):
        side -= side.sum() / len(side)
    rho = max(float(centred[1:] @ centred[:-1]), 0.0) / max(float(centred @ centred), 1e-9)
    return (1 + rho) / (1 - rho)


def weight_factor(weights: np.ndarray | None) -> float:
    """How many rows of these weights teach as much as one row of equal weight: Kish's design effect."""
    return 1.0 if weights is None else float(len(weights) * (weights @ weights) / weights.sum() ** 2)


def confirms(frozen_errors: np.ndarray, cut: int) -> bool:
    """Whether a layer that learns nothing does better or worse after the cut, beyond chance.

    A small net's error also rises when its own weights wander, or when it loses a unit. A frozen layer's
    error changes only if the data does.
    """
    change = abs(frozen_errors[cut:].mean() - frozen_errors[:cut].mean())
    bound = hoeffding_bound(cut, len(frozen_errors) - cut, CONFIRMING_ALPHA)
    return bool(change > bound * math.sqrt(run_factor(frozen_errors, cut)))


def likeliest_change(errors: np.ndarray, alpha: float = ALPHA) -> DriftCheck:
    """The cut at which the error differs most, up or down. It describes another detector's alarm."""
    if (n := len(errors)) < 2:
        return DriftCheck(STABLE, n, 0, float(errors[0]), float(errors[0]), 0.0, 1.0, 1.0)
    mistakes, cuts = np.cumsum(errors, dtype=np.int32), np.arange(1, n)
    surplus = mistakes[:-1] - cuts * mistakes[-1] / n
    return _compare(mistakes, int((surplus**2 / (cuts * (n - cuts))).argmax()) + 1, alpha)


def _compare(mistakes: np.ndarray, cut: int, alpha: float, widening: float = 1.0) -> DriftCheck:
    n, early = len(mistakes), int(mistakes[cut - 1])
    before, after = early / cut, (int(mistakes[-1]) - early) / (n - cut)
    warning_bound = widening * hoeffding_bound(cut, n - cut, WARNING_FACTOR * alpha)
    return verdict(n, cut, before, after, warning_bound, widening * hoeffding_bound(cut, n - cut, alpha))


def check_burst(
    errors: np.ndarray,
    length: int,
    since: int = 0,
    alpha: float = ALPHA,
    weights: np.ndarray | None = None,
    cautious: bool = True,
) -> DriftCheck:
    """Is the worst stretch of `length` rows, among those that end after `since`, worse than all before it?

    A quick learner has recovered by the end of the window, and `check_drift` misses what it went through. The
    bounds are Hoeffding's on the arcsine scale, where they are as tight at 1% of errors as they are at 50%.
    `errors` holds at least twice `length` values; the check's `rows` end with the stretch.

    >>> rng = np.random.default_rng(0)
    >>> errors = rng.random(2000) < np.repeat([0.02, 0.3, 0.02], [1500, 100, 400])
    >>> STATES[check_drift(errors).state], STATES[check_burst(errors, 100).state]
    ('stable', 'drift')
    """
    mistakes = errors.cumsum(dtype=np.int32)
    first = max(length, since + 1 - length)
    cut = first + int((mistakes[first + length - 1 :] - mistakes[first - 1 : -length]).argmax())
    early = int(mistakes[cut - 1])
    before, after = early / cut, (int(mistakes[cut + length - 1]) - early) / length
    widening = (
        math.sqrt(run_factor(errors[: cut + length], cut) * weight_factor(weights)) if cautious else 1.0
    )
    angle = math.asin(math.sqrt(before))
    warning_bound, drift_bound = (
        math.sin(min(angle + widening * hoeffding_bound(cut, length, level), math.pi / 2)) ** 2 - before
        for level in (WARNING_FACTOR * alpha, alpha)
    )
    return verdict(cut + length, cut, before, after, max(warning_bound, 1e-9), max(drift_bound, 1e-9))


def verdict(rows: int, cut: int, before: float, after: float, warning: float, drift: float) -> DriftCheck:
    """A rise in error, held to the bounds for a warning and for a drift."""
    gap = after - before
    state = DRIFT if gap > drift else WARNING if gap > warning else STABLE
    return DriftCheck(state, rows, cut, before, after, gap, warning, drift)


@functools.lru_cache(maxsize=8)
def _cut_terms(n: int, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    share = 1 / np.arange(1, n)
    return share, np.sqrt(np.log(1 / alpha) / 2 * share)
