"""MUSE-RNN in plain NumPy: the paper's Algorithm 1, one method a step. "Line n" is that algorithm's line.

Read `test` and `learn` first; every other method is one of their steps. The formulas are in `equations`.
`museviz.MuseRNN` is the same model compiled, and the tests hold it to this one.
"""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from museviz._settings import Configurable
from museviz.muse import drift, equations
from museviz.muse.check import Check
from museviz.muse.constants import BUFFERED_WINDOWS, CANDIDATES, SMALL_LAYER_ROWS, TIE
from museviz.muse.settings import MuseSettings, paper_settings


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


class Rise(NamedTuple):
    """What a drift test found: the rows since the error rose, the error before, and what chance may add."""

    rows: list[Row]
    error_before: float
    margin: float


class Algorithm(Configurable):
    """The paper's model in NumPy, to be read and subclassed. `museviz.prequential` runs it.

    Parameters
    ----------
    **settings
        The keywords of `museviz.MuseRNN()`, but not those that belong to the tuned model.

    Examples
    --------
    >>> import numpy as np
    >>> from museviz.muse.algorithm import Algorithm
    >>> model = Algorithm(learning_rate=0.1)
    >>> model.start(features=2, classes=2)
    >>> for x in np.random.default_rng(0).normal(size=(500, 2)):
    ...     row = model.test(x)
    ...     row.label = int(x[0] > 0)
    ...     model.learn([row])
    >>> model.test(np.array([2.0, 0.0])).prediction
    1
    """

    settings_class = MuseSettings
    weight = 1.0  # of the row that is being learned
    now = 0  # the row at which a change of units is dated

    def __init__(self, **settings: Any) -> None:
        self.settings = paper_settings(self.settings_class, **settings)

    def report(self, kind: str, row: int, **facts: Any) -> None:
        """The method calls this with each thing that happens. Override it to listen."""

    def start(self, features: int, classes: int) -> None:
        """Lines 1-4: one layer of one unit, which is the winner l_W."""
        self.random = equations.SplitMix(self.settings.seed)
        self.scaler = equations.Moments(features)
        empty = equations.no_units(features, classes)
        weights = equations.with_unit(empty, *self.make_unit(empty, np.zeros(features)))
        self.winner = Layer(0, weights, [Unit(0, born=0)], score=1.0, born=0, units_made=1)
        self.layers = [self.winner]
        self.best: tuple[Layer, float] | None = None  # l_M and its accuracy
        self.y_prev = np.full(classes, 1 / max(classes, 1))
        self.last_label = -1
        self.rows_seen = 0
        self.recent: list[Row] = []  # the rows of the last few windows
        self.warned_windows = 0  # how many of the latest windows gave a warning
        self.watch_from = self.settings.window  # The drift test leaves out the first window.
        self.detector = self.settings.new_watch()  # Another detector may take that test's place.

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
        self.keep(chunk)
        for row in chunk:
            if self.counts(row):
                self.score(row.answers == row.label)
            self.feed_back(row)
            self.report("scores", row.number, scores=[layer.score for layer in self.layers])
        self.choose_winner()
        self.watch_for_drift(chunk)
        self.train(chunk)
        self.last_label = chunk[-1].label

    # Rows

    def scale(self, raw: np.ndarray) -> np.ndarray:
        """The row, standardised by the rows learned so far."""
        return equations.standardise(raw, self.scaler.mean, self.scaler.sd)

    def one_hot(self, label: int) -> np.ndarray:
        """A 1 for the label's class, and a 0 for each of the others."""
        return (np.arange(len(self.y_prev)) == label).astype(float)

    def counts(self, row: Row) -> bool:
        """Whether the row counts in the scores and in the drift test."""
        return row.label >= 0 and (row.weight > 0 or not self.settings.cautious_alarms)

    def feed_back(self, row: Row) -> None:
        """A label that comes before the next row takes the place of the guess. A late one is of no use."""
        if row.label >= 0 and row.number + 1 == self.rows_seen:
            self.y_prev = self.one_hot(row.label)

    def keep(self, chunk: list[Row]) -> None:
        """Add the chunk to the recent rows, and drop those that nothing will read again."""
        self.recent += chunk
        del self.recent[: max(self.oldest_needed(chunk[0].number) - self.recent[0].number, 0)]

    def oldest_needed(self, row: int) -> int:
        """The first row that can still be tested, or learned again, once `row` has its label."""
        window = self.settings.window
        return (row // window - max(self.warned_windows, 1)) * window

    def between(self, start: int, stop: int) -> list[Row]:
        """The recent rows from `start` up to `stop`."""
        first = self.recent[0].number
        return self.recent[max(start - first, 0) : max(stop - first, 0)]

    # Layers

    def score(self, right: np.ndarray) -> None:
        """Line 18: reward each layer that was right, and penalise the others."""
        layers = self.layers[: len(right)]  # One that was born while the label was on its way gave no answer.
        scores = equations.rescore(np.array([one.score for one in layers]), right, self.settings.epsilon)
        for layer, score in zip(layers, scores.tolist(), strict=True):
            layer.score = score

    def choose_winner(self) -> None:
        """Line 36: the highest score wins. The winner keeps its place in a tie."""
        for layer in self.layers:
            if layer.score > self.winner.score + TIE:
                self.winner = layer

    def watch_for_drift(self, chunk: list[Row]) -> None:
        """Lines 22-35 happen at the end of each window."""
        for row in chunk:
            if (row.number + 1) % self.settings.window == 0:
                self.close_window(row.number + 1)
            if self.detector:
                self.ask_detector(row, untrained=chunk[0].number)

    def close_window(self, end: int) -> None:
        """Test for drift. A window that gives a warning is kept for the layer that may follow."""
        window = self.settings.window
        self.remember_best(self.between(end - window, end))
        state, rise = self.test_for_drift(end)
        if state == drift.WARNING and self.warn(end - 1):
            self.warned_windows = min(self.warned_windows + 1, BUFFERED_WINDOWS)
            return
        if state == drift.DRIFT:
            warned = self.between(end - (self.warned_windows + 1) * window, end - window)
            self.meet_drift(end - 1, warned, rise)
        self.warned_windows = 0

    def accuracy(self, rows: list[Row]) -> float | None:
        """The share of the rows that were predicted rightly, or None if none of them counts."""
        wrong = [row.prediction != row.label for row in rows if self.counts(row)]
        return 1 - sum(wrong) / len(wrong) if wrong else None

    def remember_best(self, window: list[Row]) -> None:
        """Line 34: l_M is the winner as it stood at the end of the most accurate window."""
        accuracy = self.accuracy(window)
        if accuracy is not None and accuracy >= (self.best[1] if self.best else 0):
            self.best = copy.deepcopy(self.winner), accuracy

    def test_for_drift(self, end: int) -> tuple[int, Rise | None]:
        """Line 23: has the error risen within the last two windows?"""
        rows = self.between(max(end - 2 * self.settings.window, self.watch_from), end)
        counted = [row for row in rows if self.counts(row)]
        check = None if self.detector else self.compare_errors(counted, end)
        if check is None:
            return drift.STABLE, None
        if check.state == drift.DRIFT and self.settings.cautious_alarms and not self.confirms(rows, check):
            check = check._replace(state=drift.WARNING)
        cut_row = counted[check.cut].number
        self.report("drift test", end - 1, first=rows[0].number, cut_row=cut_row, check=check)
        return check.state, Rise(self.between(cut_row, end), check.error_before, check.drift_bound)

    def compare_errors(self, rows: list[Row], end: int) -> drift.DriftCheck | None:
        """Algorithm 2, if there are enough rows for it."""
        if len(rows) < 2:
            return None
        errors = np.array([row.prediction != row.label for row in rows])
        weights = np.array([row.weight for row in rows])
        return drift.check_drift(errors, self.settings.alpha, weights, self.settings.cautious_alarms)

    def confirms(self, rows: list[Row], check: drift.DriftCheck) -> bool:
        """Not in the paper: the winner or l_M, frozen, must also find that the rows differ at the cut."""
        layers = [self.winner, self.best[0]] if self.best else [self.winner]
        errors = (self.frozen_errors(layer, rows)[: check.rows] for layer in layers)
        return any(drift.confirms(one, check.cut) for one in errors)

    def frozen_errors(self, layer: Layer, rows: list[Row]) -> np.ndarray:
        """Whether a layer that learns nothing gets each counted row wrong, when it is fed the true labels."""
        trial, errors = self.with_only(layer), []
        for row in rows:
            said = trial.test(row.raw)
            said.label = row.label
            trial.feed_back(said)
            if self.counts(row):
                errors.append(said.answers[0] != row.label)
        return np.array(errors)

    def with_only(self, layer: Layer) -> Self:
        """A model of this one layer, which can be tested without disturbing the real one."""
        trial = copy.copy(self)
        trial.winner = copy.copy(layer)
        trial.winner.index = 0
        trial.layers = [trial.winner]
        return trial

    def ask_detector(self, row: Row, untrained: int) -> None:
        """Not in the paper: another detector's alarms take the place of Algorithm 2's."""
        assert self.detector
        label, end = row.label if self.counts(row) else -1, row.number + 1
        for alarm in self.detector.hear(row.number, [label], [row.prediction]):
            check, window = alarm.check, self.settings.window
            self.report("drift test", alarm.row, first=alarm.first, cut_row=alarm.cut_row, check=check)
            if check.state == drift.WARNING:
                self.warn(alarm.row)
                continue
            warned = self.between(alarm.warned_from, min(alarm.row + 1, untrained))
            since = self.between(max(alarm.cut_row, (end // window - 1) * window), end)
            self.meet_drift(alarm.row, warned, Rise(since, check.error_before, check.drift_bound))

    def warn(self, row: int) -> bool:
        """A rise in error that is not yet a drift. Returns whether the warning stands."""
        self.report("warning", row)
        return True

    def meet_drift(self, row: int, warned: list[Row], rise: Rise | None) -> None:
        """Line 24. The rows so far are not tested again, or they would show the same drift."""
        self.report("drift", row)
        self.watch_from = (row // self.settings.window + 1) * self.settings.window
        if self.settings.grow_layers:
            self.adapt(row, warned, rise)

    def adapt(self, row: int, warned: list[Row], rise: Rise | None) -> None:
        """Lines 25-32: a new layer takes over, and first learns from the rows that gave a warning."""
        if self.add_layer(row):
            self.train(warned, again=True)

    def add_layer(self, row: int) -> bool:
        """Lines 26-30: the new layer is a copy of l_M, with l_M's accuracy as its score."""
        if len(self.layers) == self.settings.max_layers:
            self.report("layer cap", row)
            return False
        source, score = self.best or (self.winner, 1.0)
        layer = copy.deepcopy(source)
        layer.index, layer.score, layer.born = len(self.layers), score, row
        layer.bias, layer.variance = equations.Gauge(), equations.Gauge()
        layer.units = [Unit(n, row, unit.rows, unit.mean_activation) for n, unit in enumerate(layer.units)]
        layer.units_made = len(layer.units)
        self.layers.append(layer)
        self.winner = layer
        accuracy = score if self.best else np.nan
        self.report(
            "layer", row, layer=layer.index, units=len(layer.units), source=source.index, score=accuracy
        )
        return True

    # Units

    def train(self, rows: list[Row], again: bool = False) -> None:
        """Lines 37-39: only the winner learns. Its feedback is the true label of the row before."""
        labels_before = [-1 if again else self.last_label, *(row.label for row in rows)]
        for before, row in zip(labels_before, rows, strict=False):
            teaches = row.label >= 0 and row.weight > 0
            x = self.take_in(row, is_new=teaches and not again)
            if not teaches:
                continue
            layer, y = self.winner, self.one_hot(row.label)
            y_prev = self.one_hot(before) if before >= 0 else row.y_prev
            self.weight, self.now = row.weight, max(row.number, layer.born)
            # A new layer's gauges have seen so little that they would grow a unit on row after row.
            keeps_size = self.settings.steady_growth and (again or row.number < layer.born)
            if keeps_size:
                layer.bias.restart()
                layer.variance.restart()
            if len(y) > 1:
                self.measure(layer, x, y_prev, y)
                if not keeps_size:
                    self.reshape(layer, -1 if again else row.number, x, y_prev, y)
            self.descend(layer, x, y_prev, y)

    def take_in(self, row: Row, is_new: bool) -> np.ndarray:
        """The row, scaled for training. The scaler first learns from it, if it has not done so before."""
        if is_new:
            self.scaler.add(row.raw)
        return self.scale(row.raw)

    def measure(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Add the layer's bias and variance to its gauges. They are taken at the mean input, which is 0."""
        weights = layer.weights
        _, H = equations.hidden(weights, np.zeros(len(x)), y_prev, self.settings)
        linked = 0.0 if weights.direct_y is None else weights.direct_y @ y_prev
        bias, variance = equations.significance(weights, H, y, linked)
        # The deviation of the first few readings is near 0, and would stay the minimum for ever.
        if layer.bias.count < 2:
            layer.bias.restart()
        if layer.variance.count < len(x) + 1:
            layer.variance.restart()
        layer.bias.add(bias)
        layer.variance.add(variance)

    def confidence(self, gauge: equations.Gauge) -> float:
        """π of the bias, or χ of the variance: from the running mean, or else from this row's value."""
        return equations.confidence(float(gauge.mean) if self.settings.steady_growth else gauge.value)

    def fewest_units(self) -> int:
        """The farthest unit's activation is fixed, so telling S classes apart takes S units."""
        return len(self.y_prev) if self.settings.steady_growth else 2

    def should_grow(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """From its third row on, a layer grows when its bias has risen: it is underfitting."""
        bias, pi = layer.bias, self.confidence(layer.bias)
        is_too_small = bias.count > SMALL_LAYER_ROWS and len(layer.units) < self.fewest_units()
        if is_too_small and self.settings.steady_growth:
            pi = 0.0  # Its bias is high and steady, so it would wait for ever for a rise.
        limit = bias.min_mean + pi * bias.min_sd
        return Check("bias", float(bias.mean + bias.sd), limit, bool(bias.count > 2), bias.numbers(pi))

    def should_prune(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """After D + 1 rows, a layer that can spare a unit loses one when its variance has risen."""
        variance, chi = layer.variance, self.confidence(layer.variance)
        limit = variance.min_mean + 2 * chi * variance.min_sd
        armed = bool(variance.count > len(x) + 1) and len(layer.units) > self.fewest_units()
        return Check("variance", float(variance.mean + variance.sd), limit, armed, variance.numbers(2 * chi))

    def calls_for(self, change: str, check: Check | bool, switched_on: bool) -> bool:
        """Whether the test for a change, "grow" or "prune", has fired. A rule may say just yes or no."""
        return switched_on and (check.fires if isinstance(check, Check) else bool(check))

    def reshape(self, layer: Layer, row: int, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Line 37: grow a unit, or else prune one. The test that fired starts its minima again."""
        grows = self.calls_for("grow", self.should_grow(layer, x, y_prev, y), self.settings.grow_units)
        prunes = self.calls_for("prune", self.should_prune(layer, x, y_prev, y), self.settings.prune_units)
        if grows and len(layer.units) == self.settings.max_units:
            self.report("unit cap", self.now)
            grows = False
        if grows:
            self.grow(layer, self.now, x, y_prev)
            layer.bias.restart()
        elif prunes and len(layer.units) > 1:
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
        for _ in range(CANDIDATES):
            trial = equations.with_unit(old, *self.make_unit(old, x))
            if (gini := equations.gini(equations.forward(trial, x, y_prev, self.settings).H)) > after + TIE:
                layer.weights, after = trial, gini
            if after > before:
                break
        layer.units.append(Unit(layer.units_made, born=row))
        layer.units_made += 1
        self.report("grow", row, unit=layer.units[-1].number, gini_before=before, gini_after=after)

    def prune(self, layer: Layer) -> None:
        """The least active unit goes, and the output's bias makes up for it."""
        at = int(np.argmin([unit.mean_activation for unit in layer.units]))
        gone = self.remove_unit(layer, at)
        self.report("prune", self.now, unit=gone.number, activation=gone.mean_activation)

    def remove_unit(self, layer: Layer, at: int) -> Unit:
        """Take out the unit at that place, which the last unit then fills."""
        gone, layer.units[at] = layer.units[at], layer.units[-1]
        layer.units.pop()
        layer.weights = equations.without_unit(layer.weights, at, gone.mean_activation)
        return gone

    def descend(self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Lines 38-39: learn from the row, and keep each unit's mean activation for pruning."""
        passed = equations.forward(layer.weights, x, y_prev, self.settings)
        for unit, activation in zip(layer.units, passed.H.tolist(), strict=True):
            unit.rows += 1
            unit.mean_activation += (activation - unit.mean_activation) / unit.rows
        self.move_weights(layer, x, y_prev, y, passed)

    def move_weights(
        self, layer: Layer, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray, passed: equations.Forward
    ) -> None:
        """One step of gradient descent on the cross-entropy."""
        gradient = equations.gradients(layer.weights, x, y_prev, y, self.settings, passed)
        layer.weights = equations.sgd_step(layer.weights, gradient, self.settings.learning_rate * self.weight)
