"""The tuned model in plain NumPy: `Algorithm`, with a short override for each change.

Each override names the setting that switches it on, and otherwise leaves the step to the paper. The formulas
are in `tuned_equations`, and the parts that keep a state of their own are in `tuned_parts`. Ridge units and
direct links are in the forward pass of `equations`. `museviz.MuseRNN.tuned()` is this model compiled, and the
tests hold it to this one.
"""

import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from museviz.muse import constants as k
from museviz.muse import drift, equations, tuned_equations
from museviz.muse.algorithm import Algorithm, Layer, Rise, Row, Unit
from museviz.muse.check import Check
from museviz.muse.layout import Layout
from museviz.muse.settings import TunedSettings
from museviz.muse.tuned_parts import Blend, KalmanFilter, QuickTest, StraightBorder, SturdyScaler


@dataclass
class BlendedRow(Row):
    opinions: np.ndarray = field(kw_only=True)  # (S, OPINIONS) what its prediction was made from


@dataclass(kw_only=True)
class TunedLayer(Layer):
    filter: KalmanFilter
    straight: StraightBorder
    trained: int = 0  # rows that it has learned from
    gradient_squares: np.ndarray = field(default_factory=lambda: np.zeros(1))  # a running mean for each unit


class Tuned(Algorithm):
    """The tuned model in NumPy, to be read and subclassed. `museviz.prequential` runs it.

    Parameters
    ----------
    **settings
        The keywords of `museviz.MuseRNN.tuned()`. A fork cannot change those that add or remove weights.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.muse.tuned import Tuned
    >>> data = mv.datasets.load("lines")[:200]
    >>> readable, compiled = (mv.prequential(model, data) for model in (Tuned(), mv.MuseRNN.tuned()))
    >>> readable.accuracy == compiled.accuracy
    True
    """

    settings_class = TunedSettings
    winner: TunedLayer
    scaler: SturdyScaler

    def __init__(self, **settings: Any) -> None:
        self.settings = self.settings_class().changed(**settings)

    def start(self, features: int, classes: int) -> None:
        """The paper's first layer, with direct links of weight 0, and the parts around it."""
        super().start(features, classes)
        settings, layout = self.settings, Layout.of(self.settings, features, classes)
        self.winner.weights = layout.with_links(self.winner.weights, np.zeros((classes, layout.links)))
        straight = StraightBorder(np.zeros((classes, layout.straight)))
        self.winner = TunedLayer(**vars(self.winner), filter=KalmanFilter(layout), straight=straight)
        self.layers = [self.winner]
        self.scaler = SturdyScaler(features)
        # Training lags behind testing when labels are late, so each has its own memory of the inputs.
        self.tested_memory = self.trained_memory = np.zeros(layout.recent)
        blends = settings.same_again or settings.near_rows or settings.linear_backup
        self.blend = Blend(settings, features, classes) if blends else None
        self.quick_test = QuickTest() if settings.quick_test and not self.detector else None

    # `input_memory`, `same_again`, `near_rows` and `linear_backup`: more goes into an answer.

    def test(self, raw: np.ndarray) -> Row:
        """The layers also read the input memory, and the winner's answer is blended with three others."""
        x = self.scale(raw)
        for layer in self.layers:
            layer.weights = tuned_equations.reading(layer.weights, self.tested_memory)
        row = super().test(raw)
        self.tested_memory = tuned_equations.remember(self.tested_memory, x, self.settings.input_memory)
        if not self.blend:
            return row
        own = tuned_equations.logits(self.winner.weights, x, row.y_prev, self.settings)
        opinions = self.blend.opinions(own, x, row.number, self.settings)
        self.y_prev = equations.softmax(opinions @ self.blend.weights)
        row.prediction = int(self.y_prev.argmax()) if len(own) else -1
        return BlendedRow(**vars(row), opinions=opinions.astype(np.float32))

    def feed_back(self, row: Row) -> None:
        """The blend learns from the opinions as they were when the row was predicted, however long ago."""
        super().feed_back(row)
        if self.blend and isinstance(row, BlendedRow) and row.label >= 0:
            self.blend.note_label(row.label, row.number)
            if self.counts(row):
                self.blend.learn(row.opinions, self.one_hot(row.label), row.weight)

    def with_only(self, layer: Layer) -> Self:
        """The trial needs a blend of its own, since feeding it labels changes that."""
        trial = super().with_only(layer)
        trial.blend = copy.deepcopy(self.blend)
        return trial

    def take_in(self, row: Row, is_new: bool) -> np.ndarray:
        """`sturdy_scaler` learns from a row only after scaling it, and with wild values pulled in."""
        x = super().take_in(row, is_new and not self.settings.sturdy_scaler)
        self.winner.weights = tuned_equations.reading(self.winner.weights, self.trained_memory)
        self.trained_memory = tuned_equations.remember(self.trained_memory, x, self.settings.input_memory)
        if is_new and self.settings.sturdy_scaler:
            self.scaler.add(tuned_equations.limit_pull(row.raw, self.scaler.mean, self.scaler.sd))
        if is_new and self.blend:
            self.blend.keep_row(x, row.label)
            if row.number + 1 < self.rows_seen:
                self.blend.train_backup(x, self.one_hot(row.label), row.weight)
        return x

    # `sturdy_scaler`: a feature whose level or unit has changed gets a new scale.

    def oldest_needed(self, row: int) -> int:
        """The check of the scales reads earlier rows too."""
        return min(super().oldest_needed(row), row // k.SCALE_SPAN * k.SCALE_SPAN)

    def check_scales(self, end: int, latest: Row) -> None:
        """Rescale what no longer fits the rows before `end`. Its input memory starts again from `latest`."""
        sampled = tuned_equations.sampled_rows(end)
        rows = np.array([row.raw for row in self.between(sampled.start, end)[:: sampled.step]])
        old_mean, old_sd = self.scaler.mean.copy(), self.scaler.sd.copy()
        features = self.scaler.refit(rows, patient=self.settings.patient_scaler and end > k.SCALE_SPAN)
        if not len(features):
            return
        first = features[0]
        old, new = (old_mean[first], old_sd[first]), (self.scaler.mean[first], self.scaler.sd[first])
        self.report("rescale", end - 1, source=first, candidates=len(features), old_scale=old, new_scale=new)
        if self.settings.patient_scaler and len(self.tested_memory):
            x, rescaled = self.scale(latest.raw), np.isin(np.arange(len(latest.raw)), features)
            self.tested_memory = np.where(rescaled, x, self.tested_memory)
            self.trained_memory = np.where(rescaled, x, self.trained_memory)

    # `burst_test` and `quick_test`: a quick learner has recovered by the end of the window.

    def watch_for_drift(self, chunk: list[Row]) -> None:
        """The quick test hears every label. The scales are checked now and then, before training too."""
        for row in chunk:
            if self.quick_test and self.counts(row):
                self.quick_test.add(row.number, row.prediction != row.label, row.weight, self.settings)
        super().watch_for_drift(chunk)
        if self.quick_test and self.quick_test.has_fired:
            self.meet_quick_alarm(self.quick_test, chunk)
        end = tuned_equations.next_scale_check(chunk[0].number)
        while self.settings.sturdy_scaler and end <= chunk[-1].number + 1:
            self.check_scales(end, chunk[-1])
            end = tuned_equations.next_scale_check(end)

    def compare_errors(self, rows: list[Row], end: int) -> drift.DriftCheck | None:
        """`burst_test` compares the window's worst tenth with all before it."""
        settings = self.settings
        if not settings.burst_test:
            return super().compare_errors(rows, end)
        length, earlier = (
            max(settings.window // 10, 10),
            sum(row.number < end - settings.window for row in rows),
        )
        if len(rows) < 2 * length or earlier == len(rows):
            return None
        errors = np.array([row.prediction != row.label for row in rows])
        weights = np.array([row.weight for row in rows])
        return drift.check_burst(errors, length, earlier, settings.alpha, weights, settings.cautious_alarms)

    def test_for_drift(self, end: int) -> tuple[int, Rise | None]:
        """Under `quick_test`, a window's verdict is that of the quick test that came nearest to firing."""
        if not self.quick_test:
            return super().test_for_drift(end)
        reading = self.quick_test.take_reading(before=end)
        if reading is None:
            return drift.STABLE, None
        self.report("drift test", end - 1, first=reading.first, cut_row=reading.cut_row, check=reading.check)
        return reading.check.state, None

    def meet_quick_alarm(self, test: QuickTest, chunk: list[Row]) -> None:
        """Find the row at which the errors rose, and meet the drift. The test then starts from nothing."""
        assert test.reading
        row, first, cut_row, check = test.reading
        self.report("drift test", row, first=first, cut_row=cut_row, check=check)
        self.quick_test = QuickTest()
        window, untrained = self.settings.window, chunk[0].number
        stretch = self.between(max(cut_row, super().oldest_needed(untrained)), row + 1)
        midway = check.error_before + check.gap / 2
        surplus = np.array([self.counts(one) * ((one.prediction != one.label) - midway) for one in stretch])
        onset = stretch[int((surplus.cumsum() - surplus).argmin())].number
        # So few rows make a wide bound, which a layer that guesses would meet. Half the rise is stricter.
        margin = max(check.gap / 2, k.LEAST_MARGIN)
        start = untrained // window * window
        warned = self.between(start - self.warned_windows * window, start)
        self.meet_drift(
            row, warned, Rise(self.between(onset, chunk[-1].number + 1), check.error_before, margin)
        )
        self.warned_windows = 0

    # `reuse_layers`: a layer is added to keep the old concept, and only if none fits the new one.

    def choose_winner(self) -> None:
        """A challenger must lead by two answers, so that near twins do not split the training."""
        lead = k.LEAD * self.settings.epsilon * self.settings.reuse_layers
        if max(layer.score for layer in self.layers) > self.winner.score + lead + k.TIE:
            super().choose_winner()

    def close_window(self, end: int) -> None:
        """The layer to keep is the winner at the end of the latest window that gave no warning."""
        latest = self.between(end - self.settings.window, end)
        if self.quick_test and self.quick_test.has_fired:  # That alarm is met after the chunk.
            self.remember_best(latest)
            return
        super().close_window(end)
        accuracy = self.accuracy(latest)
        if self.settings.reuse_layers and not self.warned_windows and accuracy is not None:
            self.best = copy.deepcopy(self.winner), accuracy

    def remember_best(self, window: list[Row]) -> None:
        """The most accurate window matters only to the paper's rule."""
        if not self.settings.reuse_layers:
            super().remember_best(window)

    def meet_drift(self, row: int, warned: list[Row], rise: Rise | None) -> None:
        """After a quick alarm the kept copy holds a concept that has ended, so it is let go."""
        super().meet_drift(row, warned, rise)
        if self.settings.reuse_layers and self.quick_test and rise:
            self.best = None

    def adapt(self, row: int, warned: list[Row], rise: Rise | None) -> None:
        """Hand over to the layer that erred least since the rise, if its answers would have shown none."""
        if not self.settings.reuse_layers:
            super().adapt(row, warned, rise)
            return
        if rise:
            errors = [self.error_of(layer, rise.rows) for layer in self.layers]
            layer, error = self.layers[int(np.argmin(errors))], min(errors)
            if error <= rise.error_before + rise.margin and self.reuse(row, layer, error, rise.margin):
                return
        self.add_layer(row)

    def error_of(self, layer: Layer, rows: list[Row]) -> float:
        """A layer that fits only because it has relearned has lost its concept, so its kept copy is asked."""
        if self.best and self.best[0].index == layer.index:
            return float(self.frozen_errors(self.best[0], rows).mean())
        at, counted = layer.index, [row for row in rows if self.counts(row)]
        return float(np.mean([at >= len(row.answers) or row.answers[at] != row.label for row in counted]))

    def reuse(self, row: int, layer: Any, error: float, margin: float) -> bool:
        """The layer takes over, with the highest score. Returns whether it did."""
        self.winner, layer.score = layer, max(one.score for one in self.layers)
        kept = self.best[0].index if self.best else -1
        facts = {"layer": layer.index, "units": len(layer.units), "score": 1 - error, "margin": margin}
        self.report("reuse", row, source=kept, **facts)
        return True

    def add_layer(self, row: int) -> bool:
        """The copy is there to keep the old concept, so it waits with no score while the winner goes on."""
        winner = self.winner
        added = super().add_layer(row)
        if added and self.settings.reuse_layers:
            self.winner, self.layers[-1].score = winner, 0.0
        return added

    # `grow_to_fit`: a layer gets units by how far its border is from straight.

    def measure(self, layer: Any, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        """Let a straight border imitate the layer, and note how often it cannot."""
        if not self.settings.grow_to_fit:
            super().measure(layer, x, y_prev, y)
            return
        answer = int(tuned_equations.logits(layer.weights, x, y_prev, self.settings).argmax())
        layer.straight.follow(answer, x, equations.direct(layer.weights, x, y_prev), layer.trained)

    def should_grow(self, layer: Any, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """While a layer has fewer units than its bend calls for, each mistake grows one."""
        if not self.settings.grow_to_fit:
            return super().should_grow(layer, x, y_prev, y)
        bend = layer.straight.bend
        wrong = bool(tuned_equations.logits(layer.weights, x, y_prev, self.settings).argmax() != y.argmax())
        need = tuned_equations.units_needed(bend, len(x), len(y))
        return Check("units needed", need, len(layer.units) + 1, armed=wrong, numbers={"bend": bend})

    def should_prune(self, layer: Any, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> Check:
        """A layer is pruned once it has half as many units again as it needs."""
        if not self.settings.grow_to_fit:
            return super().should_prune(layer, x, y_prev, y)
        bend = layer.straight.bend
        need = tuned_equations.units_needed(bend, len(x), len(y))
        return Check("units", len(layer.units), k.SPARE * need, numbers={"bend": bend})

    def make_unit(self, weights: equations.Weights, x: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """A later unit lies through the row, mostly across one feature. The filter finds its V from 0."""
        settings, place = self.settings, len(weights.b)
        U = self.random.draw(len(x)) / np.sqrt(len(x))
        b = self.random.draw(1)[0]
        V = np.zeros(len(weights.c)) if settings.kalman else self.random.draw(len(weights.c))
        if settings.grow_to_fit and place:
            U = U * k.TILT * k.STEEPNESS
            if len(x):
                U[(place + settings.seed) % len(x)] += k.STEEPNESS
            b = settings.hyperplane / weights.S - U @ x  # A new unit's feedback term is 1.
        return U, b, V

    # `kalman` and `normalised_step`: each weight steps as far as suits it.

    def grow(self, layer: Any, row: int, x: np.ndarray, y_prev: np.ndarray) -> None:
        """The new unit also gets a place in the covariance and in the running gradients."""
        super().grow(layer, row, x, y_prev)
        layer.gradient_squares = np.append(layer.gradient_squares, 0.0)
        if self.settings.kalman:
            layer.filter.add_unit()

    def prune(self, layer: Any) -> None:
        """The unit of least saliency goes, once the other weights have made up for it."""
        if not self.settings.kalman:
            super().prune(layer)
            return
        saliencies = layer.filter.saliencies(layer.weights)
        at = int(saliencies.argmin())
        gone = self.remove_unit(layer, at)
        self.report(
            "prune", self.now, unit=gone.number, activation=gone.mean_activation, saliency=saliencies[at]
        )

    def remove_unit(self, layer: Any, at: int) -> Unit:
        """The unit also gives up its place in the covariance and in the running gradients."""
        if self.settings.kalman:
            layer.weights = layer.filter.hand_over(layer.weights, at)
        layer.gradient_squares[at] = layer.gradient_squares[-1]
        layer.gradient_squares = layer.gradient_squares[:-1]
        return super().remove_unit(layer, at)

    def move_weights(
        self, layer: Any, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray, passed: equations.Forward
    ) -> None:
        """The filter moves the output weights, and the gradient the rest. A sure row is passed over."""
        settings, old = self.settings, layer.weights
        layer.trained += 1
        if not settings.kalman or passed.p @ y < k.SURE:
            gradient = equations.gradients(old, x, y_prev, y, settings, passed)
            if settings.normalised_step:
                gradient = self.normalised(layer, gradient)
            layer.weights = equations.sgd_step(old, gradient, settings.learning_rate * self.weight)
            if settings.kalman:
                phi = tuned_equations.regressors(old, x, y_prev, passed.H)
                filtered = layer.filter.step(old, phi, passed.p, y, self.weight)
                layer.weights = replace(filtered, U=layer.weights.U, b=layer.weights.b, R=layer.weights.R)
        if settings.kalman:
            layer.filter.forget(passed.p - y, layer.trained, settings.forgetting)

    def normalised(self, layer: TunedLayer, gradient: equations.Weights) -> equations.Weights:
        """Each unit's gradient, divided by its running RMS, and by more for wide inputs and old units."""
        weights, hyperplane = layer.weights, self.settings.hyperplane
        ages = np.array([unit.rows for unit in layer.units])
        along_distance = gradient.b * equations.norm(weights) / weights.S if hyperplane else gradient.b
        squares = (self.weight * along_distance) ** 2
        layer.gradient_squares += np.maximum(k.SLOW_RATE, 1 / ages) * (squares - layer.gradient_squares)
        pace = tuned_equations.pace(
            layer.gradient_squares, ages, weights.U.shape[1], weights.S if hyperplane else 1
        )
        return replace(
            gradient, U=pace[:, None] * gradient.U, b=pace * gradient.b, R=pace[:, None] * gradient.R
        )
