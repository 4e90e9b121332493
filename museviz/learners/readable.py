"""`Algorithm` and `Tuned`, the MUSE-RNNs that are written to be read, as a Learner."""

from __future__ import annotations

import copy
import dataclasses
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.engine.debugger.sentences import MuseExplainer
from museviz.engine.model import Layer
from museviz.learners.blended import BlendedSnapshot
from museviz.learners.recorded_algorithm import Journal, record, restore
from museviz.learners.widening import widen, wider_row
from museviz.muse import tuned_equations
from museviz.muse.algorithm import Algorithm, Row
from museviz.muse.settings import paper_settings
from museviz.muse.tuned import Tuned
from museviz.muse.tuned_parts import Blend
from museviz.runs.recording.record import KINDS
from museviz.runs.recording.recorder import Lesson, PythonLearner
from museviz.runs.recording.tracer import Tracer

# A trained model carries its stream's names and place under this attribute, so that a second call goes on.
_PLACE = "_place_in_stream"


class AlgorithmLearner(BlendedSnapshot, PythonLearner):
    explainer = MuseExplainer()

    def __init__(self, net: Algorithm, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(features, classes)
        self.net, self.title = record(net), type(net).__name__
        self._changes: list[tuple[int, Any]] = []  # a fork's settings, each from its row on
        if not hasattr(net, "journal"):
            self.net.journal = Journal(
                {test for test in ("grow", "prune") if self.overrides(f"should_{test}")}
            )

    @staticmethod
    def resumed(model: Algorithm) -> AlgorithmLearner | None:
        if not hasattr(model, _PLACE):
            return None
        learner = AlgorithmLearner(copy.deepcopy(model), (), ())
        vars(learner).update(vars(learner.net).pop(_PLACE))
        return learner

    @staticmethod
    def fresh(model: Algorithm, features: tuple[str, ...], classes: tuple[Any, ...]) -> AlgorithmLearner:
        if not hasattr(model, "settings"):
            raise InputError(f"{type(model).__name__}.__init__ must call super().__init__(**settings).")
        learner = AlgorithmLearner(copy.deepcopy(model), features, classes)
        learner.net.start(len(features), len(classes))
        return learner

    def overrides(self, step: str) -> bool:
        ours = Tuned if isinstance(self.net, Tuned) else Algorithm
        return getattr(self.net.original, step) is not getattr(ours, step)

    @property
    def check_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.net.journal.check_names

    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray, Row]:
        row = self.net.test(x.copy())
        return row.prediction, self.net.y_prev, row

    def learn(self, chunk: list[Lesson], tracer: Tracer) -> None:
        journal, silent = self.net.journal, self.net.journal.tracer
        journal.tracer, journal.effective = tracer, self.row
        try:
            self.net.learn([dataclasses.replace(row, label=y, weight=w) for row, y, w in chunk])
        finally:
            journal.tracer = silent

    def copy(self) -> AlgorithmLearner:
        # A row does not change once it has its label, so copies share the thousands that the model holds.
        return copy.deepcopy(self, {id(row): row for row in self.net.recent})

    def model(self) -> Algorithm:
        place = dict(vars(self.copy()))
        net = restore(place.pop("net"))
        setattr(net, _PLACE, place)
        return net

    def hand_back(self, model: Algorithm) -> None:
        vars(model).update(vars(self.model()))

    def widen(self, features: int, classes: int) -> None:
        super().widen(features, classes)
        widen(self.net, features, classes)
        waiting = self.position.waiting
        waiting[:] = [one._replace(kept=wider_row(one.kept, features, classes)) for one in waiting]

    def plan(self) -> tuple[list[tuple[int, Any]], list[tuple[int, str, int]]]:
        return self._changes, [(*where, verdict) for where, verdict in self.net.journal.orders.items()]

    def schedule(self, row: int, settings: Any | None, orders: list[tuple[int, int]]) -> None:
        if settings is not None:
            if not isinstance(self.net, Tuned):
                paper_settings(
                    type(settings), **settings.as_dict()
                )  # Raises for a change of the tuned model.
            self._changes = [*(change for change in self._changes if change[0] < row), (row, settings)]
        self.net.journal.orders |= {(row, KINDS[kind]): verdict for kind, verdict in orders}

    def catch_up(self) -> None:
        while self._changes and self._changes[0][0] <= self.row:
            self.net.settings = self._changes.pop(0)[1]

    @property
    def settings(self) -> Any:  # type: ignore[override]
        return self.net.settings

    @property
    def window(self) -> int:
        return self.settings.window

    @property
    def max_parts(self) -> int:
        return self.settings.max_layers

    @property
    def call(self) -> str:
        return repr(self.net)

    @property
    def winner(self) -> int:
        return self.net.winner.index

    @property
    def scores(self) -> list[float]:
        return [layer.score for layer in self.net.layers]

    @property
    def sizes(self) -> list[int]:
        return [len(layer.units) for layer in self.net.layers]

    @property
    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        sd = self.net.scaler.sd
        return self.net.scaler.mean, 1 / np.where(sd > 0, sd, np.inf)

    @property
    def y_prev(self) -> np.ndarray:
        return self.net.y_prev

    @property
    def class_counts(self) -> np.ndarray:
        return np.array([self.position.class_counts[code] for code in range(self.width[1])], int)

    def layer(self, index: int) -> Layer:
        layer = self.net.layers[index]
        numbers, born, activations = zip(
            *((unit.number, unit.born, unit.mean_activation) for unit in layer.units), strict=True
        )
        units = np.array(numbers) + 1, self.row - np.array(born), np.array(activations)
        weights = layer.weights
        if isinstance(self.net, Tuned):
            weights = tuned_equations.reading(weights, self.net.tested_memory)
        return Layer(index + 1, layer.score, index == self.winner, weights, *units)

    @property
    def _blend(self) -> Blend | None:
        return self.net.blend if isinstance(self.net, Tuned) else None

    @property
    def blend_weights(self) -> np.ndarray:
        return self._blend.weights if self._blend else np.zeros(0)

    def opinions(self, raw: np.ndarray) -> np.ndarray:
        assert self._blend
        x = self.net.scale(raw[: self.width[0]])
        own = tuned_equations.logits(self.layer(self.winner).weights, x, self.y_prev, self.settings)
        return self._blend.opinions(own, x, self.row, self.settings)

    def near_rows(self) -> tuple[np.ndarray, np.ndarray]:
        assert self._blend
        return self._blend.rows, self._blend.labels

    def backup(self) -> tuple[np.ndarray, int] | None:
        blend = self._blend
        if blend is None or blend.backup is None or blend.last_label < 0:
            return None
        return blend.backup, self.row - blend.labelled_row
