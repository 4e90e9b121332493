"""Progressive neural networks. A. A. Rusu and others, arXiv:1606.04671, 2016."""

from __future__ import annotations

import numpy as np

from museviz._settings import setting
from museviz.learners.networks.tasks import TaskNetwork, Weights, hidden, layer_gradients, output_error
from museviz.muse.equations import softmax
from museviz.runs.recording.snapshot import Part


class PNN(TaskNetwork):
    """A progressive neural network: each task gets a new column of units, and the older columns are frozen.

    The new column reads the frozen columns' units through an adapter, which is a small layer of its own.
    Once there are `max_columns`, each new column takes the place of the oldest. It is a `museviz.Network`.

    Parameters
    ----------
    **settings
        `seed`, `task_rows`, `epochs`, `learning_rate`, and the others of `PNN().settings`.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.learners.networks import PNN
    >>> run = mv.prequential(PNN(task_rows=100, epochs=2), mv.datasets.compose("line20-200"))
    >>> len(run.rows)
    200
    """

    part_name = "Column"
    column_units = setting(16, "Units in a column", "Its adapter has as many.", bounds=(1, 256))
    max_columns = setting(8, "Column cap", "Then a new column replaces the oldest.", bounds=(1, 64))

    def start(self, features: int, classes: int) -> None:
        self.columns = [self.new_layer(features, self.column_units, classes)]
        self.numbers = [np.arange(self.column_units) + 1]  # of each column's units
        self.latest = 0
        self.frozen = {"U": np.zeros((0, features)), "b": np.zeros(0)}  # the other columns' units, stacked

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(forward(self.columns[self.latest], X, hidden(self.frozen, X))[0])

    def learn_task(self, X: np.ndarray, y: np.ndarray) -> None:
        """Train the newest column on this task's rows."""
        if self.tasks:
            self.add_column()
        column, lateral = self.columns[self.latest], hidden(self.frozen, X)
        for rows, _ in self.batches(len(y)):
            for name, gradient in gradients(column, X[rows], lateral[rows], y[rows]).items():
                column[name] -= self.learning_rate * gradient

    def add_column(self) -> None:
        """Freeze the columns so far, and start one that can read them."""
        features, classes, units = self.frozen["U"].shape[1], len(self.columns[0]["c"]), self.column_units
        column, numbers = self.new_layer(features, units, classes), np.arange(units) + 1
        self.reason = f"Task {self.tasks + 1:,} gets a column of its own."
        if len(self.columns) < self.max_columns:
            self.latest = len(self.columns)
            self.columns.append(column)
            self.numbers.append(numbers)
        else:
            self.latest = (self.latest + 1) % len(self.columns)
            self.columns[self.latest] = column
            self.numbers[self.latest] = self.numbers[self.latest][-1] + numbers
            self.reason += f" It replaces the oldest, as the net is at its cap of {self.max_columns}."
        if others := [other for other in self.columns if other is not column]:
            self.frozen = {name: np.concatenate([other[name] for other in others]) for name in "Ub"}
            # The paper's equation 2: a scale for each frozen unit, a projection, and the lateral links.
            column["scale"] = self.random.uniform(0.1, 0.5, len(self.frozen["b"]))
            column["projection"] = self.random_weights(units, len(self.frozen["b"]))
            column["links"] = np.zeros((classes, units))

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        return [hidden(column, X) for column in self.columns]

    def parts(self) -> list[Part]:
        return [
            Part(column["U"], column["b"], column["V"], units=numbers)
            for column, numbers in zip(self.columns, self.numbers, strict=True)
        ]

    @property
    def winner(self) -> int:
        return self.latest

    @property
    def parameters(self) -> int:
        return sum(array.size for column in self.columns for array in column.values())


PNN.settings_class.fixed = (*PNN.settings_class.fixed, "max_columns")


def forward(column: Weights, X: np.ndarray, lateral: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The outputs, the column's units and its adapter's. `lateral` holds the values of the frozen units."""
    h = hidden(column, X)
    outputs = h @ column["V"].T + column["c"]
    if "links" not in column:
        return outputs, h, lateral
    adapted = np.maximum((lateral * column["scale"]) @ column["projection"].T, 0)
    return outputs + adapted @ column["links"].T, h, adapted


def gradients(column: Weights, X: np.ndarray, lateral: np.ndarray, y: np.ndarray) -> Weights:
    """Of the cross-entropy. None of it goes back into the frozen columns."""
    outputs, h, adapted = forward(column, X, lateral)
    error = output_error(outputs, y)
    found = layer_gradients(column, X, h, error)
    if "links" in column:
        back = ((error @ column["links"]) * (adapted > 0)).T @ lateral
        found["links"] = error.T @ adapted
        found["projection"] = back * column["scale"]
        found["scale"] = (back * column["projection"]).sum(axis=0)
    return found
