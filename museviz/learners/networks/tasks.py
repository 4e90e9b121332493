"""What PNN, DEN and HAT share: a stream cut into tasks, and layers that learn by gradient descent."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from museviz._settings import setting
from museviz.muse.equations import softmax
from museviz.runs.recording.network import Network

BATCH_ROWS = 64
# Arrays by name. U and b lead from the features to the units, and V and c from the units to the classes.
Weights = dict[str, np.ndarray]


class TaskNetwork(Network):
    """It keeps labelled rows until they make a task. The net of the latest task answers for the next rows."""

    task_rows = setting(
        1000,
        "Rows in a task",
        "It learns when at least this many labelled rows have gathered.",
        bounds=(1, 10**6),
        slider=(100, 5000, 100),
    )
    epochs = setting(10, "Epochs", "Passes over a task's rows.", bounds=(1, 1000), slider=(1, 50, 1))
    learning_rate = setting(
        0.2, "Learning rate", "The size of a step of descent.", bounds=(0.0001, 1), slider=(0.01, 0.5, 0.01)
    )

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.tasks = 0  # that it has learned
        self._X: list[np.ndarray] = []
        self._y: list[int] = []

    @abstractmethod
    def learn_task(self, X: np.ndarray, y: np.ndarray) -> None: ...

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        self._X.append(X)
        self._y += y.tolist()
        if len(self._y) >= self.task_rows:
            X, y, self._X, self._y = np.vstack(self._X), np.array(self._y), [], []
            self.learn_task(X, y)
            self.tasks += 1

    def batches(self, rows: int) -> Iterator[tuple[np.ndarray, float]]:
        """The rows of each step, and how far through its epoch that step is, from 0 to 1."""
        count = -(-rows // BATCH_ROWS)
        for _ in range(self.epochs):
            shuffled = np.array_split(self.random.permutation(rows), count)
            yield from zip(shuffled, np.linspace(0, 1, count) if count > 1 else [1.0], strict=True)

    def random_weights(self, units: int, inputs: int) -> np.ndarray:
        """Random weights for that many units, scaled to their number of inputs."""
        return self.random.normal(0, max(inputs, 1) ** -0.5, (units, inputs))

    def new_layer(self, features: int, units: int, classes: int) -> Weights:
        """Random units, under an output layer of zeros."""
        U, V = self.random_weights(units, features), np.zeros((classes, units))
        return {"U": U, "b": np.zeros(units), "V": V, "c": np.zeros(classes)}


def hidden(weights: Weights, X: np.ndarray) -> np.ndarray:
    return np.maximum(X @ weights["U"].T + weights["b"], 0)


def output_error(outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of the mean cross-entropy, with respect to the outputs that go into the softmax."""
    error = softmax(outputs)
    error[np.arange(len(y)), y] -= 1
    return error / len(y)


def layer_gradients(weights: Weights, X: np.ndarray, h: np.ndarray, error: np.ndarray) -> Weights:
    """Backpropagate `output_error` through the units, whose values were `h`."""
    back = (error @ weights["V"]) * (h > 0)
    return {"U": back.T @ X, "b": back.sum(axis=0), "V": error.T @ h, "c": error.sum(axis=0)}
