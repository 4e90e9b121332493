"""Hard attention to the task. J. Serrà, D. Surís, M. Miron and A. Karatzoglou, ICML 2018."""

from __future__ import annotations

import numpy as np

from museviz._settings import setting
from museviz.learners.networks.tasks import TaskNetwork, Weights, hidden, layer_gradients, output_error
from museviz.muse.equations import softmax
from museviz.runs.recording.snapshot import Part

# The paper's values: the steepest slope of a gate, and the limits on an embedding and on a gate's input.
STEEPEST, MAX_EMBEDDING, MAX_INPUT = 400.0, 6.0, 50.0


class HAT(TaskNetwork):
    """Hard attention to the task: each task learns a mask over a fixed layer of units.

    A later task may read the units that an earlier mask has claimed, but cannot change them. When all are
    claimed, a task learns only its mask and its output layer. It is a `museviz.Network`.

    Parameters
    ----------
    **settings
        `seed`, `task_rows`, `epochs`, `learning_rate`, and the others of `HAT().settings`.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.learners.networks import HAT
    >>> run = mv.prequential(HAT(task_rows=100, epochs=2), mv.datasets.compose("line20-200"))
    >>> len(run.rows)
    200
    """

    units = setting(128, "Units", "The net never has more or fewer.", bounds=(1, 2048))
    thrift = setting(0.75, "Thrift", "The penalty on claiming free units (c).", bounds=(0, 10))

    def start(self, features: int, classes: int) -> None:
        self.weights = self.new_layer(features, self.units, classes)
        self.mask = np.ones(self.units)  # the latest task's
        self.claimed = np.zeros(self.units)  # the largest of all the masks so far

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.activations(X)[0] @ self.weights["V"].T + self.weights["c"])

    def learn_task(self, X: np.ndarray, y: np.ndarray) -> None:
        """Learn a mask for this task, and the weights that earlier masks leave free."""
        weights, free = self.weights, 1 - self.claimed
        weights["V"], weights["c"] = self.random_weights(*weights["V"].shape), np.zeros_like(weights["c"])
        weights["embedding"] = self.random.normal(size=len(free))
        for rows, progress in self.batches(len(y)):
            # Equation 3: the gates start each epoch half open, and end it as switches.
            slope = 1 / STEEPEST + (STEEPEST - 1 / STEEPEST) * progress
            found = gradients(weights, X[rows], y[rows], slope, free, self.thrift)
            # Equation 2: what earlier tasks have claimed stays as it is.
            found["U"] *= free[:, None]
            found["b"] *= free
            found["embedding"] *= compensation(weights["embedding"], slope)
            for name, gradient in found.items():
                weights[name] -= self.learning_rate * gradient
            weights["embedding"] = weights["embedding"].clip(-MAX_EMBEDDING, MAX_EMBEDDING)
        self.mask = gates(weights["embedding"], STEEPEST)
        self.claimed = np.maximum(self.claimed, self.mask)

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        return [hidden(self.weights, X) * self.mask]

    def parts(self) -> list[Part]:
        numbers = np.arange(len(self.mask)) + 1
        return [Part(self.weights["U"], self.weights["b"], self.weights["V"] * self.mask, units=numbers)]

    @property
    def parameters(self) -> int:
        return sum(self.weights[name].size for name in "UbVc") + len(self.mask)


HAT.settings_class.fixed = (*HAT.settings_class.fixed, "units")


def gates(embedding: np.ndarray, slope: float) -> np.ndarray:
    """Equation 1."""
    return 1 / (1 + np.exp(-(slope * embedding).clip(-MAX_INPUT, MAX_INPUT)))


def gradients(
    weights: Weights, X: np.ndarray, y: np.ndarray, slope: float, free: np.ndarray, thrift: float
) -> Weights:
    """Of the cross-entropy, plus `thrift` times the share of the free units that the mask takes."""
    mask, h = gates(weights["embedding"], slope), hidden(weights, X)
    gated = weights["V"] * mask
    error = output_error(h @ gated.T + weights["c"], y)
    found = layer_gradients({"V": gated}, X, h, error)
    by_mask = (found["V"] * weights["V"]).sum(axis=0) + thrift * free / max(free.sum(), 1e-9)
    return found | {"V": found["V"] * mask, "embedding": by_mask * slope * mask * (1 - mask)}


def compensation(embedding: np.ndarray, slope: float) -> np.ndarray:
    """Section 2.5. A steep gate has almost no gradient, so it is given that of a gentle one."""
    steep = np.cosh((slope * embedding).clip(-MAX_INPUT, MAX_INPUT))
    return STEEPEST * (steep + 1) / (slope * (np.cosh(embedding) + 1))
