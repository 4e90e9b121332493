"""MUSE-RNN's equations in plain NumPy, to be read. The tests hold the compiled step to them.

Numbers in brackets are the paper's. A row `x` is standardised and has D features; `y_prev` is the previous
label, one-hot over S classes, or the previous prediction. The forward functions also take many rows at once.

>>> from museviz.muse.settings import MuseSettings
>>> layer = Weights(U=np.array([[1.0], [-1.0]]), b=np.zeros(2), R=np.ones((2, 2)), V=np.eye(2), c=np.zeros(2))
>>> forward(layer, np.array([2.0]), np.array([1.0, 0.0]), MuseSettings()).p.round(3)
array([0.678, 0.322])
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from museviz.muse import constants

if TYPE_CHECKING:
    from museviz.muse.settings import MuseSettings

CLIP = 6.0
MIN_DISTANCE = 1e-9


@dataclass(frozen=True)
class Weights:
    """One layer, from input to output."""

    U: np.ndarray  # (units, D) input weights
    b: np.ndarray  # (units,)
    R: np.ndarray  # (units, S) feedback weights
    V: np.ndarray  # (S, units) output weights
    c: np.ndarray  # (S,)
    S: float = 2.0  # the factor in the distance: the number of classes when the net was made
    # The tuned model's direct links; None when off.
    direct_x: np.ndarray | None = None  # (S, D)
    direct_y: np.ndarray | None = None  # (S, S) from y_prev
    direct_recent: np.ndarray | None = None  # (S, D) from `recent`
    recent: np.ndarray | None = None  # (D,) the mean of the rows just before; remembered, not learned


class Forward(NamedTuple):
    """What one row's pass through a layer gives."""

    d: np.ndarray
    H: np.ndarray
    p: np.ndarray


def learned(layer: Weights) -> dict[str, Any]:
    """The arrays that training moves, by name."""
    names = (*"UbRVc", "direct_y", "direct_x", "direct_recent")
    return {name: getattr(layer, name) for name in names if getattr(layer, name) is not None}


def standardise(x: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """A constant column and a missing value give 0."""
    z = (x - mean) / np.where(sd > 0, sd, np.inf)
    return np.where(np.isnan(z), 0, z).clip(-CLIP, CLIP)


def norm(layer: Weights) -> np.ndarray:
    """The length of each unit's normal, which turns its height into a distance."""
    return np.sqrt(1 + (layer.U**2).sum(axis=1))


def distance(layer: Weights, x: np.ndarray, y_prev: np.ndarray, learned_feedback: bool = True) -> np.ndarray:
    """The signed distance to each unit's hyperplane. The printed feedback term, `|y_prev|₁`, is always 1."""
    feedback = y_prev @ layer.R.T if learned_feedback else 1.0
    return (feedback - layer.S * (layer.b + x @ layer.U.T)) / norm(layer)


def activation(d: np.ndarray, eta: float) -> np.ndarray:
    """The hyperplane activation. The paper divides by max(d), which passes through 0."""
    return np.exp(d * (-eta / np.maximum(np.abs(d).max(axis=-1, keepdims=True), MIN_DISTANCE)))


def sigmoid(a: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(−a)), for each element."""
    return 0.5 + 0.5 * np.tanh(a / 2)


def softmax(o: np.ndarray) -> np.ndarray:
    """Probabilities from logits, along the last axis."""
    e = np.exp(o - o.max(axis=-1, keepdims=True, initial=-np.inf))
    return e / e.sum(axis=-1, keepdims=True)


def links(layer: Weights, x: np.ndarray, y_prev: np.ndarray) -> dict[str, Any]:
    """What each of the layer's direct links reads. The paper's model has none."""
    inputs = {"direct_y": y_prev, "direct_x": x, "direct_recent": layer.recent}
    return {
        name: read for name, read in inputs.items() if read is not None and getattr(layer, name) is not None
    }


def direct(layer: Weights, x: np.ndarray, y_prev: np.ndarray) -> np.ndarray | float:
    """The direct links' share of the logits."""
    reads = links(layer, x, y_prev).items()
    return sum((read @ getattr(layer, name).T).astype(np.result_type(x, layer.V)) for name, read in reads)


def output(layer: Weights, H: np.ndarray, direct: np.ndarray | float = 0.0) -> np.ndarray:
    """Class probabilities [1]."""
    return softmax(layer.c + H @ layer.V.T + direct)


def hidden(
    layer: Weights, x: np.ndarray, y_prev: np.ndarray, settings: MuseSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's distance d, and its activation H."""
    if settings.hyperplane:
        d = distance(layer, x, y_prev, settings.learned_feedback)
        return d, activation(np.abs(d) if settings.ridge_units else d, settings.eta)
    d = layer.b + x @ layer.U.T
    return d, sigmoid(d)


def forward(layer: Weights, x: np.ndarray, y_prev: np.ndarray, settings: MuseSettings) -> Forward:
    """One row through one layer: the distances, the activations and the probabilities."""
    d, H = hidden(layer, x, y_prev, settings)
    return Forward(d, H, output(layer, H, direct(layer, x, y_prev)))


def loss(p: np.ndarray, y: np.ndarray) -> float:
    """Cross-entropy against the one-hot label `y`."""
    return float(-(y @ np.log(p)))


def distance_gradient(d: np.ndarray, H: np.ndarray, dH: np.ndarray, eta: float) -> np.ndarray:
    """dL/dd from dL/dH, with the term through the maximum that [5] and [7] drop."""
    far = np.abs(d).argmax()
    reach = max(abs(d[far]), MIN_DISTANCE)
    dd = -eta * H * dH / reach
    if reach > MIN_DISTANCE:
        dd[far] -= dd @ d / d[far]
    return dd


def gradients(
    layer: Weights,
    x: np.ndarray,
    y_prev: np.ndarray,
    y: np.ndarray,
    settings: MuseSettings,
    known: Forward | None = None,
) -> Weights:
    """The exact gradient of the loss for every weight [2-7]. Give the forward pass if it is `known`."""
    d, H, p = known or forward(layer, x, y_prev, settings)
    dc = p - y
    dH = dc @ layer.V
    dR = np.zeros(layer.R.shape)
    if settings.hyperplane:
        n = norm(layer)
        side = np.where(d < -constants.TIE, -1, 1) if settings.ridge_units else 1
        dd = side * distance_gradient(side * d, H, dH, settings.eta)
        db = -layer.S * dd / n
        dU = db[:, None] * x - (dd * d / n**2)[:, None] * layer.U
        if settings.learned_feedback:
            dR = (dd / n)[:, None] * y_prev
    else:
        db = dH * H * (1 - H)
        dU = np.outer(db, x)
    of_links: dict[str, Any] = {name: np.outer(dc, read) for name, read in links(layer, x, y_prev).items()}
    return replace(layer, U=dU, b=db, R=dR, V=dc[:, None] * H, c=dc, **of_links)


def sgd_step(layer: Weights, gradient: Weights, learning_rate: float) -> Weights:
    """The weights after one gradient step on one labelled row."""
    moved = {name: value - learning_rate * getattr(gradient, name) for name, value in learned(layer).items()}
    return replace(layer, **moved)


def significance(
    layer: Weights, H: np.ndarray, y: np.ndarray, direct: np.ndarray | float = 0.0
) -> tuple[float, float]:
    """Bias and variance of a layer whose activations are `H`. The paper takes `H` at the mean input."""
    p = output(layer, H, direct)
    return float(np.linalg.norm((p - y) ** 2)), float(np.linalg.norm(output(layer, H**2, direct) - p**2))


def confidence(value: float) -> float:
    """π of the mean bias, or χ of the mean variance: from 2 at a value of 0, falling towards 0.7."""
    return float(1.3 * np.exp(-value) + 0.7)


def growth_threshold(bias: float, min_mean: float, min_sd: float) -> float:
    """A unit grows when the bias's mean + sd reaches this. `bias` is the running mean."""
    return min_mean + confidence(bias) * min_sd


def pruning_threshold(variance: float, min_mean: float, min_sd: float) -> float:
    """A unit is pruned when the variance's mean + sd reaches this. `variance` is the running mean."""
    return min_mean + 2 * confidence(variance) * min_sd


def gini(H: np.ndarray) -> float:
    """How evenly the units share the activation. A new unit should raise it."""
    return float(1 - ((H / H.sum()) ** 2).sum())


def rescore(scores: np.ndarray, right: np.ndarray, epsilon: float) -> np.ndarray:
    """Reward [8] or penalise [9] each layer."""
    return np.clip(scores + np.where(right, epsilon, -epsilon), 0, 1)


def hoeffding_bound(before: int, after: int, alpha: float) -> float:
    """The rise in error between two stretches of rows that chance exceeds with probability under `alpha`."""
    return math.sqrt((1 / before + 1 / after) * math.log(1 / alpha) / 2)


class Moments:
    """The running mean and deviation of a number or of each feature, by Welford's update. NaN is left out."""

    def __init__(self, shape: int | tuple[()] = ()) -> None:
        self.count, self.mean, self.squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        self.sd = np.zeros(shape)

    def add(self, value: Any) -> None:
        """Take one more value into the running mean and variance."""
        present = value == value
        change = np.where(present, value - self.mean, 0)
        self.count = self.count + present
        n = np.maximum(self.count, 1)
        self.mean = self.mean + change / n
        self.squares = self.squares + change**2 * (n - 1) / n
        self.sd = np.sqrt(self.squares / n)


class Gauge(Moments):
    """The moments of a layer's bias or variance, and the least that each has been since the last restart."""

    def __init__(self) -> None:
        super().__init__()
        self.value, self.min_mean, self.min_sd = 0.0, math.inf, math.inf

    def add(self, value: float) -> None:
        """Take one more reading, and keep the lowest mean and deviation so far."""
        super().add(value)
        self.value = value
        self.min_mean, self.min_sd = min(self.min_mean, float(self.mean)), min(self.min_sd, float(self.sd))

    def numbers(self, factor: float) -> dict[str, Any]:
        """What an explanation shows of a test whose threshold is min_mean + factor × min_sd."""
        return {**vars(self), "factor": factor}

    def restart(self) -> None:
        """The next value sets both minima."""
        self.min_mean = self.min_sd = math.inf


class SplitMix:
    """Draws from [-1, 1) by SplitMix64, as the compiled model does, so that both make the same units."""

    def __init__(self, seed: int) -> None:
        self.state = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])

    def draw(self, count: int) -> np.ndarray:
        """The next `count` random numbers, from −1 to 1."""
        step = 0x9E3779B97F4A7C15
        z = np.uint64(self.state) + np.uint64(step) * np.arange(1, count + 1, dtype=np.uint64)
        self.state = (self.state + step * count) % 2**64
        z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
        return ((z ^ (z >> 31)) >> 11) / 2.0**52 - 1


def no_units(features: int, classes: int) -> Weights:
    """A layer that is waiting for its first unit."""
    U, R, V = np.zeros((0, features)), np.ones((0, classes)), np.zeros((classes, 0))
    return Weights(U, np.zeros(0), R, V, np.zeros(classes), S=max(classes, 2))


def with_unit(layer: Weights, U: np.ndarray, b: float, V: np.ndarray) -> Weights:
    """The layer with one more unit. Its feedback weights start at 1, where they equal the printed term."""
    R = np.vstack([layer.R, np.ones((1, len(layer.c)))])
    return replace(
        layer, U=np.vstack([layer.U, U]), b=np.append(layer.b, b), R=R, V=np.column_stack([layer.V, V])
    )


def without_unit(layer: Weights, unit: int, activation: float) -> Weights:
    """The last unit takes the place of `unit`, and `c` takes over what it gave at that activation."""
    kept = np.arange(len(layer.b))
    kept[unit] = kept[-1]
    kept, c = kept[:-1], layer.c + layer.V[:, unit] * activation
    return replace(layer, U=layer.U[kept], b=layer.b[kept], R=layer.R[kept], V=layer.V[:, kept], c=c)
