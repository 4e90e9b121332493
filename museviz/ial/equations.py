"""The paper's equations, one short NumPy function each. Tests hold the compiled phase to them.

Arrays have one line a feature or class and one column a row of data: `inputs` is (features, rows);
`logits`, `outputs` and `targets` are (classes, rows).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from museviz.ial.kernel import constants as c


def sigmoid(a: np.ndarray) -> np.ndarray:
    return scipy.special.expit(a)  # SciPy loads this on first use, which spares every start its import.


def accumulative_discriminability(between: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Eq. 2: the spread of the class centres over the summed spreads of the classes.

    Both arguments are variances summed over a set of features; `within` has one line a class.
    """
    centres, classes = np.sqrt(between), np.sqrt(within).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(centres > 0, centres / classes, 0.0)


class Links(NamedTuple):
    """Direct links from a group's features to the outputs."""

    weights: np.ndarray  # (classes, features)
    biases: np.ndarray  # (classes,)

    @classmethod
    def unpack(cls, flat: np.ndarray, features: int) -> Links:
        classes = len(flat) // (features + 1)
        return cls(flat[:-classes].reshape(classes, features), flat[-classes:])

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        return self.weights @ inputs + self.biases[:, None]

    def gradient(self, inputs: np.ndarray, deltas: np.ndarray) -> np.ndarray:
        return np.concatenate([(deltas @ inputs.T).ravel(), deltas.sum(axis=1)])


class Unit(NamedTuple):
    """One logistic hidden unit, with what it adds to the outputs' biases."""

    input_weights: np.ndarray  # (features,)
    bias: float
    output_weights: np.ndarray  # (classes,)
    biases: np.ndarray  # (classes,)

    @classmethod
    def unpack(cls, flat: np.ndarray, features: int) -> Unit:
        classes = (len(flat) - features - 1) // 2
        return cls(flat[:features], flat[features], flat[features + 1 : -classes], flat[-classes:])

    def activity(self, inputs: np.ndarray) -> np.ndarray:
        return sigmoid(self.input_weights @ inputs + self.bias)

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        return self.output_weights[:, None] * self.activity(inputs) + self.biases[:, None]

    def gradient(self, inputs: np.ndarray, deltas: np.ndarray) -> np.ndarray:
        activity = self.activity(inputs)
        blame = (self.output_weights @ deltas) * activity * (1 - activity)
        return np.concatenate([inputs @ blame, [blame.sum()], deltas @ activity, deltas.sum(axis=1)])


def squared_error(outputs: np.ndarray, targets: np.ndarray) -> float:
    """E, the squared error percentage."""
    return 100 * float(np.mean((outputs - targets) ** 2))


def output_deltas(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The slope of ½ Σ (output − target)² along each logit. RPROP reads signs, so E's factor can go."""
    return (outputs - targets) * outputs * (1 - outputs)


def classification_error(scores: np.ndarray, codes: np.ndarray) -> float:
    """The % of rows whose largest score is not their class's; NaN for no rows."""
    return 100 * int(np.count_nonzero(scores.argmax(axis=0) != codes)) / len(codes) if len(codes) else np.nan


def generalisation_loss(validation_error: float, lowest: float) -> float:
    """GL: how far, in %, the validation error stands above its lowest so far."""
    return 100 * (validation_error / max(lowest, c.TINY) - 1)


def training_progress(strip: np.ndarray) -> float:
    """P: how far, per thousand, a strip's mean training error stands above its lowest."""
    return 1000 * (float(strip.mean()) / max(float(strip.min()), c.TINY) - 1)


class Rprop:
    """RPROP with backtracking (Riedmiller and Braun, 1993): a step for each weight, led by signs alone."""

    def __init__(self, weights: np.ndarray) -> None:
        self.steps = np.full_like(weights, c.FIRST_STEP)
        self.signs = np.zeros_like(weights)
        self.moves = np.zeros_like(weights)

    def move(self, gradient: np.ndarray) -> np.ndarray:
        """What to add to the weights."""
        signs = np.sign(gradient)
        agreement = signs * self.signs
        flipped = agreement < 0
        self.steps[agreement > 0] *= c.STEP_GROWTH
        self.steps[flipped] *= c.STEP_SHRINKAGE
        self.steps = self.steps.clip(c.SMALLEST_STEP, c.LARGEST_STEP)
        # A flipped sign means the last move jumped a minimum: take it back, and start afresh.
        self.moves = np.where(flipped, -self.moves, -signs * self.steps)
        self.signs = np.where(flipped, 0, signs)
        return self.moves
