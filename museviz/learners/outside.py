"""What the Learners of other people's models share: holding the model, and its answers over a plane."""

from __future__ import annotations

import copy
import weakref
from abc import abstractmethod
from typing import Any, Self

import numpy as np

from museviz._settings import Settings
from museviz.muse.equations import Moments
from museviz.runs.recorder import PythonLearner
from museviz.runs.snapshot import Plane

# The Learner that each trained model came from, so that a second call goes on with the same names and place.
_PLACES: dict[int, dict[str, Any]] = {}


class OutsideLearner(PythonLearner):
    """`net` is the user's model. Nothing of ours is ever stored in it."""

    settings: Any = Settings()
    traces_rows = False

    def __init__(self, net: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> None:
        super().__init__(features, classes)
        self.net, self.title = net, type(net).__name__
        self.scaler = Moments(len(features))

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
        _PLACES[id(model)] = copy.deepcopy({name: one for name, one in vars(self).items() if name != "net"})

    def widen(self, features: int, classes: int) -> None:
        for name, array in vars(self.scaler).items():
            setattr(self.scaler, name, np.pad(array, (0, features - len(array))))
        super().widen(features, classes)

    def labelled(self, chunk: list[tuple[np.ndarray, int]]) -> tuple[np.ndarray, np.ndarray]:
        """A chunk's rows that have labels, and those labels."""
        rows = [(x, label) for x, label in chunk if label >= 0]
        X = np.full((len(rows), self.width[0]), np.nan)
        for into, (x, _) in zip(X, rows, strict=True):
            into[: len(x)] = x
            self.scaler.add(into)
        return X, np.array([label for _, label in rows], int)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        cells, X = (np.arange(size) + 0.5) / size, np.tile(self.scaler.mean, (size * size, 1))
        axes = (
            (plane.y, plane.y_range, np.repeat(cells, size)),
            (plane.x, plane.x_range, np.tile(cells, size)),
        )
        for feature, (low, high), share in axes:
            if feature < X.shape[1]:
                X[:, feature] = low + share * (high - low)
        return self.answers(X).reshape(size, size, -1)
