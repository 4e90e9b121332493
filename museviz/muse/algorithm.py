"""MUSE-RNN in plain NumPy: the paper's Algorithm 1, one method a step. "Line n" is that algorithm's line.

Read `test` and `learn` first; every other method is one of their steps. The formulas are in `equations`.
`museviz.MuseRNN` is the same model compiled, and the tests hold it to this one.
"""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from museviz._settings import Configurable
from museviz.muse import drift, equations
from museviz.muse.settings import MuseSettings, paper_settings
from museviz.runs.explaining.explanation import Check
from museviz.runs.recording.journal import Journal


@dataclass
class Row:
    number: int
    raw: np.ndarray
    y_prev: np.ndarray  # the feedback that it was tested with
    answers: np.ndarray  # each layer's class
    prediction: int
    label: int = -1  # -1 until the label arrives, and for a row that has none
    weight: float = 1.0  # how much it counts in training


@dataclass
class Unit:
    number: int
    born: int
    rows: int = 0
    mean_activation: float = 0.0


@dataclass
class Layer:
    index: int
    weights: equations.Weights
    units: list[Unit]
    score: float  # ψ
    born: int
    units_made: int
    bias: equations.Gauge = field(default_factory=equations.Gauge)
    variance: equations.Gauge = field(default_factory=equations.Gauge)


class Algorithm(Configurable):
    """The paper's model. Its keywords are those of `museviz.MuseRNN()`, and `museviz.prequential` runs it."""

    settings_class = MuseSettings
    weight = 1.0  # of the row that is being learned

    def __init__(self, **settings: Any) -> None:
        self.settings = paper_settings(self.settings_class, **settings)
        self.journal = Journal()  # It is told what happens, so that a run can show it.

    def start(self, features: int, classes: int) -> None:
        """Lines 1-4: one layer of one unit, which is the winner l_W."""
        self.random, self.scaler = equations.SplitMix(self.settings.seed), equations.Moments(features)
        self.y_prev, self.last_label = np.full(classes, 1 / max(classes, 1)), -1
        empty = equations.no_units(features, classes)
        weights = equations.with_unit(empty, *self.make_unit(empty, np.zeros(features)))
        self.winner = Layer(0, weights, [Unit(0, born=0)], score=1.0, born=0, units_made=1)
        self.best: tuple[Layer, float] | None = None  # l_M and its accuracy
        self.layers, self.rows_seen, self.recent, self.warned = [self.winner], 0, list[Row](), list[Row]()
        # The drift test leaves out the first window. Another detector may take its place.
        self.watch_from, self.detector = self.settings.window, self.settings.new_watch()

    def test(self, raw: np.ndarray) -> Row:
        """Lines 8-10: every layer answers, and the winner's answer counts."""
        x = self.scale(raw)
        p = [equations.forward(layer.weights, x, self.y_prev, self.settings).p for layer in self.layers]
        answers = np.array([one.argmax() if len(one) else -1 for one in p])
        row = Row(self.rows_seen, raw, self.y_prev, answers, int(answers[self.winner.index]))
        self.rows_seen += 1
        self.y_prev = p[self.winner.index]  # Until the label comes, the next row is fed this guess.
        return row

    def learn(self, chunk: list[Row]) -> None:
        """Lines 11-39, once the labels of a chunk of tested rows have arrived."""
        for row in chunk:
            if self.counts(row):
                self.score(row.answers == row.label)
            self.journal.scores(row.number, [layer.score for layer in self.layers])
        self.choose_winner()
        for row in chunk:
            self.watch_for_drift(row)
            self.listen(row, chunk[0].number)
        self.train(chunk)
        self.last_label = chunk[-1].label
        if self.last_label >= 0 and chunk[-1].number + 1 == self.rows_seen:  # A late label is not fed back.
            self.y_prev = self.one_hot(self.last_label)

    def counts(self, row: Row) -> bool:
        return row.label >= 0 and (row.weight > 0 or not self.settings.cautious_alarms)

    def scale(self, raw: np.ndarray) -> np.ndarray:
        return equations.standardise(raw, self.scaler.mean, self.scaler.sd)

    def one_hot(self, label: int) -> np.ndarray:
        return (np.arange(len(self.y_prev)) == label).astype(float)

    def score(self, right: np.ndarray) -> None:
        """Line 18: reward each layer that was right, and penalise the others."""
        layers = self.layers[: len(right)]  # One that was born while the label was on its way gave no answer.
        scores = equations.rescore(np.array([one.score for one in layers]), right, self.settings.epsilon)
        for layer, score in zip(layers, scores.tolist(), strict=True):
            layer.score = score

    def choose_winner(self) -> None:
        """Line 36: the highest score wins. The winner keeps its place in a tie."""
        for layer in self.layers:
            if layer.score > self.winner.score + 1e-9:
                self.winner = layer

    def watch_for_drift(self, row: Row) -> None:
        """Lines 22-35, at the end of each window. A warned window is kept for the layer that may follow."""
        self.recent.append(row)
        if (row.number + 1) % (window := self.settings.window):
            return
        latest = self.recent[-window:]
        self.remember_best(latest)
        state = self.test_for_drift([one for one in self.recent if one.number >= self.watch_from])
        if state == drift.DRIFT:
            self.meet_drift(row.number, self.warned)
        warning = state == drift.WARNING and self.journal.allows("warning", row.number)
        self.recent, self.warned = latest, self.warned[-window:] + latest if warning else []

    def remember_best(self, window: list[Row]) -> None:
        """Line 34: l_M is the winner as it stood at the end of the most accurate window."""
        hits = [row.prediction == row.label for row in window if self.counts(row)]
        if hits and (accuracy := 1 - hits.count(False) / len(hits)) >= (self.best[1] if self.best else 0):
            self.best = copy.deepcopy(self.winner), accuracy

    def test_for_drift(self, rows: list[Row]) -> int:
        """Line 23, which is Algorithm 2: has the error risen within the last two windows?"""
        if len(labelled := [row for row in rows if self.counts(row)]) < 2 or self.detector:
            return drift.STABLE
        errors, weights = (
            np.array([r.prediction != r.label for r in labelled]),
            np.array([r.weight for r in labelled]),
        )
        found = drift.check_drift(errors, self.settings.alpha, weights, self.settings.cautious_alarms)
        self.journal.drift_test(rows[-1].number, rows[0].number, labelled[found.cut].number, found)
        return found.state

    def listen(self, row: Row, untrained: int) -> None:
        """Not in the paper: the alarms of another detector, and the events that a fork forces."""
        for alarm in self.journal.alarms(
            self.detector, row.number, row.label if self.counts(row) else -1, row.prediction
        ):
            warned = range(alarm.warned_from, min(alarm.row + 1, untrained))
            self.meet_drift(alarm.row, [one for one in self.recent if one.number in warned])
        if self.journal.forces("drift", row.number):
            self.meet_drift(row.number, [], forced=True)
        if self.journal.forces("layer", row.number):
            self.add_layer(row.number, forced=True)

    def meet_drift(self, row: int, warned: list[Row], forced: bool = False) -> None:
        """Lines 24-32: a new layer takes over, and first learns from the rows that gave a warning."""
        if self.journal.allows("drift", row, forced=forced):
            self.watch_from, self.warned = (row // self.settings.window + 1) * self.settings.window, []
            if self.settings.grow_layers and self.add_layer(row):
                self.train(warned, again=True)

    def add_layer(self, row: int, forced: bool = False) -> bool:
        """Lines 26-30: the new layer is a copy of l_M, with l_M's accuracy as its score."""
        (best, score), index = self.best or (self.winner, 1.0), len(self.layers)
        if index == self.settings.max_layers:
            self.journal.event("layer cap", row, forced=forced)
            return False
        facts = {"layer": index, "units": len(best.units), "source": best.index, "score": score}
        if not self.journal.allows("layer", row, forced=forced, **facts):
            return False
        units = [Unit(n, row, unit.rows, unit.mean_activation) for n, unit in enumerate(best.units)]
        self.winner = Layer(index, best.weights, units, score, born=row, units_made=len(units))
        self.layers.append(self.winner)
        return True

    def train(self, rows: list[Row], again: bool = False) -> None:
        """Lines 37-39: only the winner learns. Its feedback is the true label of the row before."""
        labels_before = [-1 if again else self.last_label, *(row.label for row in rows)]
        for before, row in zip(labels_before, rows, strict=False):
            if row.label < 0 or not row.weight:
                continue
            if not again:
                self.scaler.add(row.raw)
            y_prev = self.one_hot(before) if before >= 0 else row.y_prev
            x, y, self.weight = self.scale(row.raw), self.one_hot(row.label), row.weight
            if len(y) > 1 and (again or row.number < self.winner.born) and self.settings.steady_growth:
                self.winner.bias.restart()
                self.winner.variance.restart()
                self.measure(self.winner, x, y_prev, y)
            elif len(y) > 1:
                self.measure(self.winner, x, y_prev, y)
                self.reshape(self.winner, -1 if again else row.number, x, y_prev, y)
            self.descend(self.winner, x, y_prev, y)

    def measure(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """The layer's bias and variance at the mean input, which scales to 0. Young minima do not count."""
        _, H = equations.hidden(layer.weights, np.zeros(len(x)), y_prev, self.settings)
        bias, variance = equations.significance(layer.weights, H, y)
        if layer.bias.count < 2:
            layer.bias.restart()
        if layer.variance.count < len(x) + 1:
            layer.variance.restart()
        layer.bias.add(bias)
        layer.variance.add(variance)

    def confidence(self, gauge: equations.Gauge) -> float:
        return equations.confidence(float(gauge.mean) if self.settings.steady_growth else gauge.value)

    def should_grow(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """From its third row on, a layer grows when its bias has risen: it is underfitting."""
        bias, pi = layer.bias, self.confidence(layer.bias)
        if self.settings.steady_growth and bias.count > 30 and len(layer.units) < len(y):
            pi = 0.0
        limit = bias.min_mean + pi * bias.min_sd
        return Check("bias", float(bias.mean + bias.sd), limit, bool(bias.count > 2), bias.numbers(pi))

    def should_prune(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """After D + 1 rows, a layer of over two units is pruned when its variance has risen: it overfits."""
        variance, chi = layer.variance, self.confidence(layer.variance)
        limit = variance.min_mean + 2 * chi * variance.min_sd
        armed = bool(variance.count > len(x) + 1) and len(layer.units) > (
            len(y) if self.settings.steady_growth else 2
        )
        return Check("variance", float(variance.mean + variance.sd), limit, armed, variance.numbers(2 * chi))

    def reshape(self, layer: Layer, row: int, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Line 37: grow a unit, or else prune one. The test that fired starts its minima again."""
        grow, prune = self.should_grow(layer, x, y_prev, y), self.should_prune(layer, x, y_prev, y)
        grows = self.journal.fires("grow", row, layer, grow, self.settings.grow_units)
        prunes = self.journal.fires("prune", row, layer, prune, self.settings.prune_units)
        if grows and len(layer.units) == self.settings.max_units:
            self.journal.unit_event("unit cap")
            grows = False
        if grows:
            if not self.journal.vetoes("grow"):
                self.grow(layer, max(row, layer.born), x, y_prev)
            layer.bias.restart()
        elif prunes and len(layer.units) > 1:
            if not self.journal.vetoes("prune"):
                self.prune(layer)
            layer.variance.restart()

    def make_unit(self, weights: equations.Weights, x: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """A new unit's input weights U, bias b and output weights V."""
        U = self.random.draw(len(x)) / np.sqrt(len(x))
        return U, self.random.draw(1)[0], self.random.draw(len(weights.c))

    def grow(self, layer: Layer, row: int, x: np.ndarray, y_prev: np.ndarray) -> None:
        """Of up to ten new units, keep the first that raises the Gini index on this row, or else the best."""
        old = layer.weights
        before, after = equations.gini(equations.forward(old, x, y_prev, self.settings).H), -1.0
        for _ in range(10):
            trial = equations.with_unit(old, *self.make_unit(old, x))
            if (gini := equations.gini(equations.forward(trial, x, y_prev, self.settings).H)) > after:
                layer.weights, after = trial, gini
            if after > before:
                break
        layer.units.append(Unit(layer.units_made, born=row))
        layer.units_made += 1
        self.journal.unit_event("grow", unit=layer.units[-1].number, gini_before=before, gini_after=after)

    def prune(self, layer: Layer) -> None:
        """The least active unit goes, and the output's bias makes up for it."""
        at = int(np.argmin([unit.mean_activation for unit in layer.units]))
        gone, layer.units[at] = layer.units[at], layer.units[-1]
        layer.units.pop()
        layer.weights = equations.without_unit(layer.weights, at, gone.mean_activation)
        self.journal.unit_event("prune", unit=gone.number, activation=gone.mean_activation)

    def descend(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Lines 38-39: one step of gradient descent on the cross-entropy."""
        passed = equations.forward(layer.weights, x, y_prev, self.settings)
        for unit, activation in zip(layer.units, passed.H.tolist(), strict=True):
            unit.rows += 1
            unit.mean_activation += (activation - unit.mean_activation) / unit.rows
        gradient = equations.gradients(layer.weights, x, y_prev, y, self.settings, passed)
        layer.weights = equations.sgd_step(layer.weights, gradient, self.settings.learning_rate * self.weight)
