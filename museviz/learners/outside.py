"""What the Learners of other people's models share: holding the model, and its answers over a plane."""

from __future__ import annotations

import copy
import weakref
from abc import abstractmethod
from typing import Any, Self

import numpy as np

from museviz._settings import Settings
from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.recorder import Lesson, PythonLearner
from museviz.runs.recording.tracer import Tracer

# Where in its stream each trained model is, by its id, so that a second call goes on from there.
_PLACES: dict[int, dict[str, Any]] = {}


class Repeats:
    """How often a model that takes no weights is shown a row. What is left over goes to the next row."""

    _owed = 0.5

    def __call__(self, weight: float) -> int:
        times, self._owed = divmod(self._owed + weight, 1)
        return int(times)


class OutsideLearner(PythonLearner):
    """`net` is the user's model. Nothing of ours is ever stored in it."""

    settings: Any = Settings()
    traces_rows = False

    def __init__(self, net: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(features, classes)
        self.net, self.title = net, type(net).__name__
        self._sums = np.zeros((2, len(features)))  # of each feature's values, and of their count
        self._repeats = Repeats()

    @classmethod
    def resumed(cls, model: Any) -> Self | None:
        if (place := _PLACES.get(id(model))) is None:
            return None
        learner = cls.__new__(cls)
        vars(learner).update(copy.deepcopy(place), net=copy.deepcopy(model))
        return learner

    @classmethod
    def fresh(cls, model: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> Self:
        return cls(copy.deepcopy(model), features, classes)

    @abstractmethod
    def answers(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes) probabilities for raw rows. A model that gives none has 1 for its answer."""

    def model(self) -> Any:
        net = copy.deepcopy(self.net)
        self._remember(net)
        return net

    def hand_back(self, model: Any) -> None:
        vars(model).update(vars(copy.deepcopy(self.net)))
        self._remember(model)

    def _remember(self, model: Any) -> None:
        if id(model) not in _PLACES:
            weakref.finalize(model, _PLACES.pop, id(model))
        place = {name: one for name, one in vars(self).items() if name not in ("net", "given")}
        _PLACES[id(model)] = copy.deepcopy(place)

    def feed(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        chunk_size: int,
        tracer: Tracer,
        delay: int = 0,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        self._sums = np.pad(self._sums, ((0, 0), (0, max(X.shape[1] - self._sums.shape[1], 0))))
        self._sums[:, : X.shape[1]] += np.nansum(X, axis=0), (~np.isnan(X)).sum(axis=0)
        return super().feed(X, labels, chunk_size, tracer, delay, weights)

    @property
    def means(self) -> np.ndarray:
        """Of each feature so far. Only pictures and attributions use them."""
        return (self._sums[0] / np.maximum(self._sums[1], 1))[: self.width[0]]

    def repeated(self, chunk: list[Lesson]) -> list[Lesson]:
        """A chunk's rows that have labels, each as often as it weighs."""
        return [one for one in chunk if one.label >= 0 for _ in range(self._repeats(one.weight))]

    def labelled(self, chunk: list[Lesson]) -> tuple[np.ndarray, np.ndarray]:
        """Those rows as a table, and their labels."""
        rows = [(x, label) for x, label, _ in self.repeated(chunk)]
        X = np.full((len(rows), self.width[0]), np.nan)
        for into, (x, _) in zip(X, rows, strict=True):
            into[: len(x)] = x
        return X, np.array([label for _, label in rows], int)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        X = plane.rows(Plane.grid(size), self.width[0])
        return self.answers(np.where(np.isnan(X), self.means, X)).reshape(size, size, -1)
