"""Dynamically expandable networks. J. Yoon, E. Yang, J. Lee and S. J. Hwang, ICLR 2018."""

from __future__ import annotations

import numpy as np

from museviz._settings import setting
from museviz.datasets.wording import counted
from museviz.learners.networks.tasks import TaskNetwork, Weights, hidden, layer_gradients, output_error
from museviz.muse.equations import softmax
from museviz.runs.recording.snapshot import Part


class DEN(TaskNetwork):
    """A dynamically expandable network: it retrains only the units that a task needs, and adds what it lacks.

    If the loss stays above `loss_limit`, it tries new units, and keeps those that survive a group penalty.
    A unit that moves further than `drift_limit` is split into its old self and a copy. Beyond `max_units`,
    the units that have been unused for longest are removed. It is a `museviz.Network`.

    Parameters
    ----------
    **settings
        `seed`, `task_rows`, `epochs`, `learning_rate`, and the others of `DEN().settings`.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.learners.networks import DEN
    >>> run = mv.prequential(DEN(task_rows=100, epochs=2), mv.datasets.compose("line20-200"))
    >>> len(run.rows)
    200
    """

    new_units = setting(16, "New units", "It starts with these, and tries as many more (k).", bounds=(1, 256))
    max_units = setting(64, "Unit cap", "Then the longest unused units go.", bounds=(1, 1024))
    loss_limit = setting(0.2, "Loss limit", "A higher loss brings new units (τ).", bounds=(0, 10))
    drift_limit = setting(0.5, "Drift limit", "A unit that moves further is split (σ).", bounds=(0, 100))
    sparsity = setting(0.002, "Sparsity", "The L1 penalty on the output weights (μ).", bounds=(0, 1))
    group_sparsity = setting(0.06, "Group sparsity", "The penalty on each new unit (γ).", bounds=(0, 10))
    stiffness = setting(0.05, "Stiffness", "The pull back to the last task's weights (λ).", bounds=(0, 0.5))

    def start(self, features: int, classes: int) -> None:
        self.weights = self.new_layer(features, min(self.new_units, self.max_units), classes)
        self.born = len(self.weights["b"])
        self.numbers = np.arange(self.born) + 1
        self.last_used = np.zeros(self.born, int)  # the task, for each unit

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(hidden(self.weights, X) @ self.weights["V"].T + self.weights["c"])

    def learn_task(self, X: np.ndarray, y: np.ndarray) -> None:
        """The paper's Algorithm 1."""
        if not self.tasks:
            self.descend(X, y, np.ones(self.born, bool))
            return
        before = {name: self.weights[name].copy() for name in "Ub"}
        selected = self.retrain_selectively(X, y)
        loss = -np.log(self.probabilities(X)[np.arange(len(y)), y] + 1e-12).mean()
        self.reason = f"Task {self.tasks + 1:,} had a loss of {loss:.2f} on {counted(selected, 'old unit')}."
        if loss > self.loss_limit:
            kept = self.expand(X, y)
            self.reason += f" As that is over {self.loss_limit:g}, it tried {self.new_units} and kept {kept}."
        if copies := self.split(X, y, before):
            self.reason += f" It split {counted(copies, 'unit')} that moved by over {self.drift_limit:g}."
        if removed := self.keep_to_cap(X, y):
            self.reason += f" The cap of {self.max_units} removed the {removed} least used."

    def retrain_selectively(self, X: np.ndarray, y: np.ndarray) -> int:
        """Algorithm 2. A new, sparse output layer selects units, and only those are retrained."""
        weights, h = self.weights, hidden(self.weights, X)
        V, c = np.zeros_like(weights["V"]), np.zeros_like(weights["c"])
        for rows, _ in self.batches(len(y)):
            step = self.learning_rate * output_error(h[rows] @ V.T + c, y[rows])
            V, c = shrunk(V - step.T @ h[rows], self.learning_rate * self.sparsity), c - step.sum(axis=0)
        weights["V"], weights["c"] = V, c
        self.descend(X, y, selected := self.in_use())
        return int(selected.sum())

    def expand(self, X: np.ndarray, y: np.ndarray) -> int:
        """Algorithm 3. Only the new units learn, and the group penalty takes the useless ones to zero."""
        old = len(self.weights["b"])
        self.append(self.new_layer(X.shape[1], self.new_units, len(self.weights["c"])))
        is_new = np.arange(old + self.new_units) >= old
        self.descend(X, y, is_new, group_penalty=self.group_sparsity)
        self.keep(~is_new | (self.weights["U"].any(axis=1) & self.in_use()))
        return len(self.weights["b"]) - old

    def split(self, X: np.ndarray, y: np.ndarray, before: Weights) -> int:
        """Algorithm 4. A unit that strays, though it is pulled back, leaves its new work to a copy."""
        weights, old = self.weights, len(before["b"])
        self.descend(X, y, self.in_use(), anchor=before)
        drift = lengths(weights["U"][:old] - before["U"], weights["b"][:old] - before["b"])
        strayed = np.flatnonzero(drift > self.drift_limit)
        if len(strayed):
            self.append(units_of(weights, strayed))
            weights["U"][strayed], weights["b"][strayed] = before["U"][strayed], before["b"][strayed]
            weights["V"][:, strayed] = 0
            self.descend(X, y, self.in_use(), anchor=before)
        return len(strayed)

    def keep_to_cap(self, X: np.ndarray, y: np.ndarray) -> int:
        """Ours, as a stream has no last task. It also numbers the units that this task has added."""
        added = len(self.weights["b"]) - len(self.numbers)
        self.numbers = np.append(self.numbers, self.born + 1 + np.arange(added))
        self.born += added
        self.last_used = np.where(self.in_use(), self.tasks, np.pad(self.last_used, (0, added)))
        if (excess := len(self.numbers) - self.max_units) <= 0:
            return 0
        worth = np.linalg.norm(self.weights["V"], axis=0) * hidden(self.weights, X).std(axis=0)
        kept = np.sort(np.lexsort((worth, self.last_used))[excess:])
        lost_work = np.delete(self.in_use(), kept).any()
        self.keep(kept)
        self.numbers, self.last_used = self.numbers[kept], self.last_used[kept]
        if lost_work:
            self.descend(X, y, self.in_use(), anchor={name: self.weights[name] for name in "Ub"})
        return excess

    def descend(
        self,
        X: np.ndarray,
        y: np.ndarray,
        chosen: np.ndarray,
        anchor: Weights | None = None,
        group_penalty: float = 0.0,
    ) -> None:
        """Train the `chosen` units. Each step ends with the penalties' shrinking, which gives exact zeros."""
        weights, rate = self.weights, self.learning_rate
        part, others = units_of(weights, chosen), units_of(weights, ~chosen & self.in_use())
        rest = hidden(others, X) @ others["V"].T
        held = {name: old[chosen[: len(old)]] for name, old in (anchor or {}).items()}
        for rows, _ in self.batches(len(y)):
            found = gradients(part, X[rows], y[rows], rest[rows], held, self.stiffness)
            for name, gradient in found.items():
                part[name] -= rate * gradient
            part["V"] = shrunk(part["V"], rate * self.sparsity)
            if group_penalty:
                shrink_units(part, rate * group_penalty)
        weights["U"][chosen], weights["b"][chosen] = part["U"], part["b"]
        weights["V"][:, chosen], weights["c"] = part["V"], part["c"]

    def in_use(self) -> np.ndarray:
        """Whether the latest task's output layer reads each unit."""
        return np.asarray(self.weights["V"].any(axis=0))

    def append(self, units: Weights) -> None:
        """Add these units to the hidden layer."""
        for name, axis in (("U", 0), ("b", 0), ("V", 1)):
            self.weights[name] = np.concatenate([self.weights[name], units[name]], axis)

    def keep(self, which: np.ndarray) -> None:
        """Drop every unit but these."""
        self.weights.update(units_of(self.weights, which))

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        return [hidden(self.weights, X)]

    def parts(self) -> list[Part]:
        return [Part(self.weights["U"], self.weights["b"], self.weights["V"], units=self.numbers)]

    @property
    def parameters(self) -> int:
        return sum(array.size for array in self.weights.values())


def units_of(weights: Weights, which: np.ndarray) -> Weights:
    """A copy that has only some of the units."""
    U, b, V, c = (weights[name] for name in "UbVc")
    return {"U": U[which], "b": b[which], "V": V[:, which], "c": c.copy()}


def gradients(
    part: Weights, X: np.ndarray, y: np.ndarray, rest: np.ndarray, anchor: Weights, stiffness: float
) -> Weights:
    """Of the cross-entropy, plus `stiffness` times the squared distance of the first units from `anchor`.

    `rest` is what the units outside `part` add to the outputs.
    """
    h = hidden(part, X)
    found = layer_gradients(part, X, h, output_error(h @ part["V"].T + part["c"] + rest, y))
    for name, old in anchor.items():
        found[name][: len(old)] += 2 * stiffness * (part[name][: len(old)] - old)
    return found


def lengths(U: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of each unit's incoming weights, with its bias."""
    return np.hypot(np.linalg.norm(U, axis=1), b)


def shrunk(weights: np.ndarray, amount: float) -> np.ndarray:
    """The proximal step of an L1 penalty: each weight moves towards zero, and stops there."""
    return weights - np.minimum(np.maximum(weights, -amount), amount)


def shrink_units(part: Weights, amount: float) -> None:
    """The same for the group penalty, in which a unit's incoming weights and bias move as one."""
    left = 1 - amount / np.maximum(lengths(part["U"], part["b"]), amount)
    part["U"] *= left[:, None]
    part["b"] *= left
