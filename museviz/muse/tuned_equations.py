"""The tuned model's learning in plain NumPy, to be read. The tests hold the compiled step to it.

Its forward pass is in `equations`; its fixed numbers are in `kernel.constants`. Here the covariance is whole:
where links are too many for that, the compiled step keeps only its diagonal for them.

>>> W, P = kalman_step(np.zeros((2, 1)), np.eye(1), np.ones(1), p=np.full(2, 0.5), y=np.array([1.0, 0.0]))
>>> W.round(3).tolist(), P.round(3).tolist()
([[0.333], [-0.333]], [[0.667]])
"""

from __future__ import annotations

import numpy as np

from museviz.muse.equations import Weights, links
from museviz.muse.kernel import constants as k


def remember(recent: np.ndarray, x: np.ndarray, rows: int) -> np.ndarray:
    """The input memory after a row: a mean that fades over about `rows` rows."""
    return recent + (x - recent) / rows


def regressors(layer: Weights, x: np.ndarray, y_prev: np.ndarray, H: np.ndarray) -> np.ndarray:
    """φ: all that the output reads, with the units taken about a typical activation."""
    return np.concatenate([*links(layer, x, y_prev).values(), [1.0], H - k.CENTRE])


def output_weights(layer: Weights) -> np.ndarray:
    """W, such that the logits are W φ."""
    direct = [part for part in (layer.direct_y, layer.direct_x, layer.direct_recent) if part is not None]
    return np.column_stack([*direct, layer.c + k.CENTRE * layer.V.sum(axis=1), layer.V])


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
    """The factor on the forgetting: 1, unless the squared error has just risen well above its habit."""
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
    return base + k.UNITS_PER_BEND * bend
