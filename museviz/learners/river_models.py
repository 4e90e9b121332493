"""Any River classifier or pipeline as a Learner."""

from __future__ import annotations

import copy
import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.learners.outside import OutsideLearner, Repeats
from museviz.learners.outside_words import OutsideExplainer
from museviz.learners.river_meter import Meter
from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.record import SHRINK, SPLIT
from museviz.runs.recording.recorder import Lesson
from museviz.runs.recording.tracer import Tracer

# River answers one row at a time, so its surface is computed on a grid of at most this many cells a side.
GRID = 32


@dataclass(frozen=True)
class GivenRows:
    """A live stream's own dicts. A pipeline may want their keys, text and dates, which numbers would lose."""

    first: int
    rows: list[dict[Any, Any] | None]

    def __deepcopy__(self, memo: dict[int, Any]) -> GivenRows:
        return self

    def nearest(self, row: int) -> dict[Any, Any] | None:
        return self.rows[min(row - self.first, len(self.rows) - 1)]


class Teaching:
    """Shows a River model a row with its weight: as `w` if the model takes that, or else by repeating it."""

    def __init__(self, net: Any) -> None:
        self._takes_weights = "w" in inspect.signature(last_step(net).learn_one).parameters
        self._repeats = Repeats()

    def __call__(self, net: Any, x: dict[Any, Any], y: Any, weight: float) -> None:
        if self._takes_weights and weight not in (0, 1):
            net.learn_one(x, y, w=weight)
        else:
            for _ in range(self._repeats(weight)):
                net.learn_one(x, y)


class RiverLearner(OutsideLearner):
    explainer = OutsideExplainer()
    unit_name = "node"
    given: GivenRows | None = None

    def __init__(self, net: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(net, features, classes)
        self.title = type(last_step(net)).__name__
        # A model for two classes knows them only as False and True.
        self._binary = is_binary(net)
        self._name_classes(len(classes))
        self._meter = Meter(last_step(net))
        self.has_detectors = hasattr(last_step(net), "drift_detector")
        self._teach = Teaching(net)
        # Most models answer with their likeliest class, and need not be asked twice.
        asked = last_step(net).predict_one.__qualname__
        self._plain = asked in ("Classifier.predict_one", "ActiveLearningClassifier.predict_one")
        # An active learner also says whether it wants the row's label, and draws a random number for that.
        self._active = hasattr(last_step(net), "_ask_for_label")

    @property
    def sizes(self) -> list[int]:
        return [self._meter.nodes] if self._meter.nodes else []

    def widen(self, features: int, classes: int) -> None:
        self._name_classes(classes)
        super().widen(features, classes)

    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray, dict[str, float] | None]:
        row = self._row(x)
        shares, wants_label = self._ask(self.net, row)
        label = (
            max(shares, key=shares.__getitem__, default=None) if self._plain else self.net.predict_one(row)
        )
        return self._codes.get(label, -1), self._as_array(shares), row if wants_label else None

    def learn(self, chunk: list[Lesson], tracer: Tracer) -> None:
        for row, (x, label, weight) in enumerate(chunk, self.learned - len(chunk)):
            if label >= 0 and weight and x is not None:
                self._teach(self.net, x, self._labels[label], weight)
                for kind, count, feature in self._meter.changes():
                    size = {"layer": 0, "units": self._meter.nodes} if kind in (SPLIT, SHRINK) else {}
                    source = self.features.index(str(feature)) if str(feature) in self.features else -1
                    tracer.add_event(
                        row=row, effective=self.row, kind=kind, candidates=count, source=source, **size
                    )

    def answers(self, X: np.ndarray) -> np.ndarray:
        net = copy.deepcopy(self.net) if self._active else self.net
        return np.array([self._as_array(self._ask(net, self._row(x))[0]) for x in X])

    def _ask(self, net: Any, row: dict[str, float]) -> tuple[dict[Any, float], bool]:
        """The probability of each label, and whether the model wants to learn from this row."""
        try:
            answer = net.predict_proba_one(row)
        except NotImplementedError:
            return {net.predict_one(row): 1.0}, True
        return answer if self._active else (answer, True)

    def _as_array(self, shares: dict[Any, float]) -> np.ndarray:
        return np.array([shares.get(label, 0.0) for label in self._labels], float)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        coarse = min(size, GRID)
        cells = np.arange(size) * coarse // size
        return super().surface(plane, coarse)[np.ix_(cells, cells)]

    def _name_classes(self, count: int) -> None:
        if self._binary and count > 2:
            raise InputError(
                f"{self.title} tells only two classes apart, and the data has {count}. "
                "Wrap it in river.multiclass.OneVsRestClassifier."
            )
        classes = self.classes[:count]
        self._labels = (False, True)[:count] if self._binary and not set(classes) <= {0, 1} else classes
        self._codes = {label: code for code, label in enumerate(self._labels)}

    def _row(self, x: np.ndarray) -> dict[Any, Any]:
        row = {name: value for name, value in zip(self.features, x.tolist(), strict=False) if value == value}
        if self.given is None or (given := self.given.nearest(self.row)) is None:
            return row
        # The stream's own row stays as it is. For a surface, its numbers move and the rest is held.
        return {
            key: row[str(key)] if str(key) in row and _differs(value, row[str(key)]) else value
            for key, value in given.items()
        }


def _differs(value: Any, number: float) -> bool:
    return not isinstance(value, str) and (value is None or float(value) != number)


def is_binary(model: Any) -> bool:
    return not getattr(model, "_multiclass", True)


def is_river_classifier(model: Any) -> bool:
    """River is not imported to find out: a model of its kind has loaded it already."""
    kinds = type(last_step(model)).__mro__
    return any(kind.__module__.startswith("river.") and kind.__name__ == "Classifier" for kind in kinds)


def last_step(model: Any) -> Any:
    steps = getattr(model, "steps", None)
    return next(reversed(steps.values())) if isinstance(steps, dict) and steps else model
