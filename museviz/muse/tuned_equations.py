"""The tuned model's formulas in plain NumPy. `tuned.Tuned` calls them, and `constants` has their numbers.

>>> W, P = kalman_step(np.zeros((2, 1)), np.eye(1), np.ones(1), p=np.full(2, 0.5), y=np.array([1.0, 0.0]))
>>> W.round(3).tolist(), P.round(3).tolist()
([[0.333], [-0.333]], [[0.667]])
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from museviz.muse import constants as k
from museviz.muse import drift
from museviz.muse.equations import Weights, direct, hidden, links, softmax
from museviz.muse.settings import MuseSettings

# Ten labelled rows. `repeats` counts the mistakes that came straight after another.
TALLY = np.dtype(
    [("first", int), ("mistakes", int), ("repeats", int), ("weights", float), ("weight_squares", float)]
)


def remember(recent: np.ndarray, x: np.ndarray, rows: int) -> np.ndarray:
    """The input memory after a row: a mean that fades over about `rows` rows. It is empty when it is off."""
    return recent + (x - recent) / rows if len(recent) else recent


def reading(layer: Weights, recent: np.ndarray) -> Weights:
    """The layer, with this input memory for its links to read."""
    return replace(layer, recent=recent if len(recent) else None)


def logits(layer: Weights, x: np.ndarray, y_prev: np.ndarray, settings: MuseSettings) -> np.ndarray:
    """The layer's output before the softmax."""
    _, H = hidden(layer, x, y_prev, settings)
    return layer.c + layer.V @ H + direct(layer, x, y_prev)


def regressors(layer: Weights, x: np.ndarray, y_prev: np.ndarray, H: np.ndarray) -> np.ndarray:
    """φ: all that the output reads, with the units taken about a typical activation."""
    return np.concatenate([*links(layer, x, y_prev).values(), [1.0], H - k.CENTRE])


def output_weights(layer: Weights) -> np.ndarray:
    """W, such that the logits are W φ."""
    linked = [part for part in (layer.direct_y, layer.direct_x, layer.direct_recent) if part is not None]
    return np.column_stack([*linked, layer.c + k.CENTRE * layer.V.sum(axis=1), layer.V])


def kalman_step(
    W: np.ndarray, P: np.ndarray, phi: np.ndarray, p: np.ndarray, y: np.ndarray, times: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The output weights and their shared covariance, after a row that counts that many `times`."""
    if p @ y >= k.SURE:
        return W, P
    weight = (1 - k.ERROR_WEIGHT) * (1 - p @ p) + k.ERROR_WEIGHT * (p - y) @ (p - y)
    gain = P @ phi
    step = 1 / (1 / times + weight * phi @ gain)
    # A row says less about each class the more classes there are.
    shrink = step * weight / np.sqrt(max(len(p) - 1, 1))
    return W - step * np.outer(p - y, gain), P - shrink * np.outer(gain, gain)


def surprise(fast_error: float, slow_error: float) -> float:
    """The factor on the forgetting: 1, unless the squared error has just risen well above its usual level."""
    rise = (fast_error - slow_error) / (slow_error + k.SURPRISE_FLOOR)
    return 1 + k.SURPRISE_GAIN * max(rise - k.SURPRISE_START, 0) ** 2


def forget(P: np.ndarray, priors: np.ndarray, share: float) -> np.ndarray:
    """Process noise. A variance that is back at its prior gets none, so an idle direction cannot blow up."""
    return P + np.diag(min(share, 1) * priors * (np.diag(P) < priors))


def saliencies(W: np.ndarray, P: np.ndarray) -> np.ndarray:
    """How far each regressor's weights are from 0, in squared standard deviations."""
    return (W**2).sum(axis=0) / np.diag(P)


def hand_over(W: np.ndarray, P: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray]:
    """W and P given that regressor `at` has no weight: the others make up for it as best they can."""
    return W - np.outer(W[:, at], P[at]) / P[at, at], P - np.outer(P[at], P[at]) / P[at, at]


def pace(mean_square: np.ndarray, ages: np.ndarray, features: int, S: float) -> np.ndarray:
    """The normalised step: each unit's factor on its gradient, from the running mean of its squared dL/dd."""
    return 1 / (S * np.sqrt((mean_square + 1e-16) * (1 + features / 8) * (1 + ages / k.ANNEALING_ROWS)))


def units_needed(bend: float, features: int, classes: int) -> float:
    """`bend` is the share of recent rows on which a straight border answers otherwise than the layer."""
    covered = min(features, k.COVERED_FEATURES)
    base = k.BASE_UNITS + k.UNITS_PER_CLASS * (classes - 2) + int(k.UNITS_PER_FEATURE * covered)
    return round((base + k.UNITS_PER_BEND * bend) * k.NEED_STEPS) / k.NEED_STEPS


def limit_pull(raw: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """What the sturdy scaler takes into its running mean and deviation, in place of the raw row."""
    return np.where(sd > 0, raw.clip(mean - k.PULL * sd, mean + k.PULL * sd), raw)


def next_scale_check(row: int) -> int:
    """The end of the first stretch after `row` whose scales are checked."""
    regular = (row // k.SCALE_CHECK_ROWS + 1) * k.SCALE_CHECK_ROWS
    return next((end for end in k.EARLY_SCALE_CHECKS if end > row), regular)


def sampled_rows(end: int) -> range:
    """The rows that the check at `end` reads."""
    if end < k.SCALE_SPAN:
        return range(end)
    start = end - k.SCALE_SPAN
    return range(start + -start % k.SCALE_STEP, end, k.SCALE_STEP)


def misfits(
    rows: np.ndarray, mean: np.ndarray, inverse_sd: np.ndarray, flat_checks: np.ndarray, patient: bool
) -> tuple[np.ndarray, ...]:
    """The features that their scale flattens or clips in these recent rows, and a new mean and sd for each.

    Both come from the quartiles, which a few wild values do not move. Where the quartiles tie, as they do for
    a feature of few values, the range stands in for them. `flat_checks` counts the checks in a row that have
    found each feature flattened, and its new value is returned last. A `patient` check waits for several,
    because an office's sensors are flat all weekend and need their old scale on Monday.
    """
    counts = (rows == rows).sum(axis=0)
    places = (np.arange(5)[:, None] * np.maximum(counts - 1, 0)) // 4
    least, low, median, high, most = np.sort(rows, axis=0)[places, np.arange(len(mean))]
    graded = (low < median) & (median < high)
    sd = np.where(graded, (high - low) / 1.35, (most - least) / 2)
    spread = sd * inverse_sd
    flat = spread < np.where(low < high, k.NARROW, k.NARROW_SPARSE)
    flat_checks = (flat_checks + 1) * flat
    if patient:
        flat = (flat_checks >= k.PATIENCE) | (spread < k.COLLAPSED)
    clipped = graded & (np.maximum(sd, np.abs(median - mean)) * inverse_sd > k.PULL)
    found = np.flatnonzero((flat | clipped) & (sd > 0) & (counts >= k.LEAST_VALUES))
    if len(found):
        # A clock or a counter is narrow over any short stretch, and is no better for a new scale.
        steps = np.diff(rows[:, found], axis=0)
        found = found[np.minimum((steps > 0).sum(axis=0), (steps < 0).sum(axis=0)) > 1]
        flat_checks[found] = 0
    return found, median[found], sd[found], flat_checks


def near_vote(rows: np.ndarray, labels: np.ndarray, x: np.ndarray, classes: int) -> np.ndarray:
    """Each class's share of the vote of the rows nearest to x, where a nearer row counts for more.

    `rows` has the newest first. Distances are ranked by their first 11 bits, so the newer wins a near tie.
    """
    squares = ((rows - x.astype(np.float32)) ** 2).sum(axis=1) + np.float32(k.TOUCHING)
    mantissas, exponents = np.frexp(squares)
    nearest = np.argsort(np.ldexp(np.floor(mantissas * 2**11), exponents), kind="stable")[: k.NEIGHBOURS]
    say = 1 / np.sqrt(squares[nearest].astype(float))
    return np.bincount(labels[nearest], say, classes) / say.sum()


def backup_logits(W: np.ndarray, class_counts: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A logistic regression whose classes start from how often each has come. W's first column is a bias."""
    return np.log(class_counts + 1) + W[:, 0] + x @ W[:, 1:].T


def blend_step(
    weights: np.ndarray, P: np.ndarray, opinions: np.ndarray, y: np.ndarray, times: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The blend's weights and their covariance, after a row that counts that many `times`."""
    slope = (y - softmax(opinions @ weights)) @ opinions
    gain = P @ slope
    step = times / (1 + times * slope @ gain)
    P = forget(P - step * np.outer(gain, gain), np.array(k.BLEND_PRIORS), k.BLEND_FORGETTING)
    return np.maximum(weights + step * gain, k.BLEND_FLOORS), P


def quick_test(
    before: np.ndarray, after: np.ndarray, settings: MuseSettings
) -> tuple[drift.DriftCheck, float]:
    """Has the error risen from one stretch of TALLYs to the next? Also the rise as a multiple of its scale.

    It is the burst test's bound, widened for errors that bunch and for unequal weights.
    """
    early, late = k.TALLY * len(before), k.TALLY * len(after)
    error, later_error = before["mistakes"].sum() / early, after["mistakes"].sum() / late
    variance, bunching = (1 / early + 1 / late) / 2, burstiness(before, error)
    if settings.cautious_alarms:
        bunching = max(bunching, run_factor(before, error) ** k.RUN_POWER)
        both = np.concatenate([before, after])
        variance *= max((early + late) * both["weight_squares"].sum() / both["weights"].sum() ** 2, 1)
    scale = math.sqrt(variance * bunching)
    level, later_level = (
        np.arcsin(np.sqrt([error, later_error])) if settings.burst_test else (error, later_error)
    )

    def bound(alpha: float) -> float:
        limit = level + scale * math.sqrt(math.log(k.TESTS / alpha))
        return max((math.sin(min(limit, math.pi / 2)) ** 2 if settings.burst_test else limit) - error, 1e-9)

    bounds = bound(drift.WARNING_FACTOR * settings.alpha), bound(settings.alpha)
    return drift.verdict(early + late, early, error, later_error, *bounds), (later_level - level) / scale


def burstiness(tallies: np.ndarray, error: float) -> float:
    """How many times more the mistakes in 30 rows vary than independent ones would, less some slack."""
    counts = np.convolve(tallies["mistakes"], np.ones(k.BURST), "valid")
    expected = k.BURST * k.TALLY * error
    return max(
        float(np.mean((counts - expected) ** 2)) / max(expected * (1 - error), 1e-9) - k.BURST_SLACK, 1
    )


def run_factor(tallies: np.ndarray, error: float) -> float:
    """As `drift.run_factor`. ρ is lowered by its standard error, so that independent errors give about 1."""
    rows = k.TALLY * len(tallies)
    rho = (tallies["repeats"].sum() / rows - error**2) / max(error * (1 - error), 1e-9) - 1 / math.sqrt(rows)
    rho = min(max(rho, 0), k.MOST_CORRELATION)
    return (1 + rho) / (1 - rho)
