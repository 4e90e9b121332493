"""The recorder for learners that are written in Python. It replays from deep copies of the model."""

from __future__ import annotations

import copy
import gc
import sys
import types
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from museviz.runs.recording.learner import Learner
from museviz.runs.recording.record import ROW
from museviz.runs.recording.tracer import Tracer

_CODE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


class Lesson(NamedTuple):
    """A row whose label is on its way."""

    kept: Any  # what `predict` kept of it
    label: int  # -1 for none
    weight: float


@dataclass
class Position:
    """How far through its stream a model is, and what the two baselines have seen."""

    width: tuple[int, int]
    row: int = 0
    waiting: list[Lesson] = field(default_factory=list)
    class_counts: Counter[int] = field(default_factory=Counter)
    last_label: int = -1
    majority: int = -1

    def count(self, label: int) -> None:
        self.last_label = label
        self.class_counts[label] += 1
        if self.class_counts[label] > self.class_counts[self.majority]:
            self.majority = label


class PythonLearner(Learner):
    """A subclass says how its model predicts one row, and how it learns from a chunk.

    An error in either keeps its own traceback, and gains the attribute `rows`: those that it was raised on.
    """

    slow_to_copy = True

    def __init__(self, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        self.features, self.classes = features, classes
        self.position = Position((len(features), len(classes)))

    @abstractmethod
    def predict(self, x: np.ndarray) -> tuple[int, np.ndarray, Any]:
        """A row's class, or -1 for none; its probabilities; and what `learn` will need. It gets no label."""

    @abstractmethod
    def learn(self, chunk: list[Lesson], tracer: Tracer) -> None:
        """Learn from the rows just before `learned`, whose labels have arrived."""

    @property
    def row(self) -> int:
        return self.position.row

    @property
    def waiting(self) -> int:
        return len(self.position.waiting)

    @property
    def class_counts(self) -> np.ndarray:
        return np.array([self.position.class_counts[code] for code in range(self.width[1])], int)

    @property
    def waiting_labels(self) -> np.ndarray:
        return np.array([lesson.label for lesson in self.position.waiting], int)

    @property
    def width(self) -> tuple[int, int]:
        return self.position.width

    @property
    def size(self) -> int:
        return footprint(self)

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def widen(self, features: int, classes: int) -> None:
        self.position.width = features, classes

    def feed(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        chunk_size: int,
        tracer: Tracer,
        delay: int = 0,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        position, said = self.position, []
        if len(position.waiting) >= chunk_size + delay:
            self.settle(tracer, delay)
        counts = [1.0] * len(X) if weights is None else weights.tolist()
        for x, label, weight in zip(np.asarray(X, float), labels.tolist(), counts, strict=True):
            self.catch_up()
            features, classes = position.width
            if features < len(x) and len(present := np.flatnonzero(~np.isnan(x[features:]))):
                self.widen(features + int(present[-1]) + 1, classes)
            try:
                predicted, p, kept = self.predict(x[: position.width[0]])
            except Exception as error:
                error.rows = range(position.row, position.row + 1)  # type: ignore[attr-defined]
                raise
            said.append((label, predicted, self.winner, position.last_label, position.majority))
            tracer.add_probabilities(position.row, p)
            position.row += 1
            position.waiting.append(Lesson(kept, label, weight))
            if len(position.waiting) == chunk_size + delay:
                self.settle(tracer, delay)
        return np.array(said, ROW)

    def settle(self, tracer: Tracer, delay: int = 0) -> None:
        position = self.position
        if (due := len(position.waiting) - delay) <= 0:
            return
        if (highest := max(one.label for one in position.waiting[:due])) >= position.width[1]:
            self.widen(position.width[0], highest + 1)
        chunk = position.waiting[:due]
        del position.waiting[:due]
        for _, label, _ in chunk:
            if label >= 0:
                position.count(label)
        try:
            self.learn(chunk, tracer)
        except Exception as error:
            error.rows = range(self.learned - due, self.learned)  # type: ignore[attr-defined]
            raise


def footprint(thing: Any) -> int:
    """The bytes that a deep copy takes: those of all that `thing` refers to, but for code."""
    seen, total, found = set[int](), 0, [thing]
    while found:
        fresh = {id(one): one for one in found if id(one) not in seen and not isinstance(one, _CODE)}
        seen.update(fresh)
        total += sum(map(sys.getsizeof, fresh.values()))
        found = gc.get_referents(*fresh.values())
    return total
