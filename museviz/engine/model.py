"""The MUSE-RNN model, as users hold it."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.engine.net import weights_of
from museviz.engine.state import State
from museviz.muse.equations import Weights, learned
from museviz.muse.settings import TUNED, MuseSettings
from museviz.runs.recording.source import Source, labels_of


@dataclass(frozen=True)
class Layer:
    """A copy of one layer. Layers, and the units of each, are numbered from 1 in order of birth."""

    number: int
    score: float
    is_winner: bool
    weights: Weights
    units: np.ndarray  # the number of each row of the weights
    ages: np.ndarray  # rows since each unit was born
    mean_activations: np.ndarray


def layer_of(state: State, index: int) -> Layer:
    layer = state.net.layers[index]
    units = state.net.units[index, : layer["units"]]
    return Layer(
        number=index + 1,
        score=float(layer["score"]),
        is_winner=index == state.winner,
        weights=weights_of(state.net, index),
        units=units["id"] + 1,
        ages=state.row - units["born"],
        mean_activations=units["activation_sum"] / np.maximum(units["seen"], 1),
    )


def count_parameters(
    like: Weights, settings: MuseSettings, layers: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """How many learned weights a net has with that many layers and units, if its layers are like this one."""
    features, classes = like.U.shape[1], len(like.c)
    feedback = classes if settings.hyperplane and settings.learned_feedback else 0
    links = sum(array.size for name, array in learned(like).items() if name.startswith("direct"))
    return units * (features + 1 + feedback + classes) + layers * (classes + links)


class MuseRNN:
    """A recurrent stream classifier that grows and prunes its units, and adds a layer on drift.

    `MuseRNN()` is the paper's model, and `MuseRNN.tuned()` is a more accurate one. `museviz.prequential`
    trains either.

    Parameters
    ----------
    **settings
        Chiefly `eta`, `epsilon`, `learning_rate` and `seed`; the list of settings has them all. `detector`
        takes one of River's drift detectors, or its name, in place of the paper's test.

    Examples
    --------
    >>> import museviz as mv
    >>> model = mv.MuseRNN(learning_rate=0.05)
    >>> run = mv.prequential(model, mv.datasets.load("lines")[:1000])
    >>> model.rows_seen, len(model.layers)
    (1000, 1)
    """

    def __init__(self, **settings: Any) -> None:
        self._initial = MuseSettings().changed(**settings)
        self._state: State | None = None

    @classmethod
    def tuned(cls, **settings: Any) -> MuseRNN:
        """The same model with our changes switched on. It takes the same keywords."""
        return cls(**TUNED.changed(**settings).as_dict())

    @classmethod
    def _of(cls, state: State) -> MuseRNN:
        model = cls(**state.settings.as_dict())
        model._state = state
        return model

    @property
    def settings(self) -> MuseSettings:
        """The value of each keyword of the constructor, as attributes."""
        return self._state.settings if self._state else self._initial

    @property
    def classes(self) -> list[Any]:
        """The labels that it knows, in the order of `predict_proba`'s columns."""
        return list(self._state.classes[: len(self._state.net.feedback)]) if self._state else []

    @property
    def feature_names(self) -> list[str]:
        """The features that it knows, in the order in which it reads them."""
        return list(self._state.features[: self._state.net.U.shape[2]]) if self._state else []

    @property
    def rows_seen(self) -> int:
        """How many rows it has been given so far."""
        return self._state.row if self._state else 0

    @property
    def layers(self) -> list[Layer]:
        """Empty until the model has met data."""
        state = self._state
        return [layer_of(state, index) for index in range(len(state.net.layers))] if state else []

    @property
    def parameters(self) -> int:
        """The number of learned weights."""
        if self._state is None:
            return 0
        units = self._state.net.layers["units"]
        return int(
            count_parameters(weights_of(self._state.net, 0), self.settings, np.array(len(units)), units.sum())
        )

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities of `classes` for the next rows, each fed the prediction before it.

        Nothing is learned or remembered, so each call starts from the same place in the stream. Pass
        consecutive rows in one call: the tuned model compares each row with those just before it.
        """
        if self._state is None or not self.classes:
            raise InputError("The model has not seen a label yet. Train it with museviz.prequential first.")
        data = X if isinstance(X, Dataset) else Dataset(X, [None] * len(X), classes=self.classes)
        rows, _ = Source(data, self._state.features, self._state.classes, 0).rows(0, len(data))
        return self._state.probabilities(rows)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest label of each of the next rows; see `predict_proba`."""
        return labels_of(self.predict_proba(X).argmax(axis=1), self.classes)

    def copy(self) -> MuseRNN:
        """An independent model with the same settings and all that this one has learned."""
        return MuseRNN._of(self._state.copy()) if self._state else MuseRNN(**self.settings.as_dict())

    def save(self, path: str | PathLike[str], *, data: bool = True) -> None:
        """Write the model to a file that `museviz.load` opens.

        With `data=False` the file holds no row of features. That model predicts and goes on learning, but it
        has forgotten its latest rows, so its vote of near rows starts empty and waiting labels are lost.
        """
        from museviz import storage

        storage.save(self, path, data=data)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        # joblib may hand back read-only arrays, and the compiled step writes in place.
        self._state = self._state and self._state.copy()

    def __repr__(self) -> str:
        presets = {"MuseRNN": MuseSettings(), "MuseRNN.tuned": TUNED}
        maker = min(presets, key=lambda name: len(self.settings.differences(presets[name])))
        changed = self.settings.differences(presets[maker])
        call = f"{maker}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"
        if self._state is None:
            return call
        units = " + ".join(map(str, self._state.net.layers["units"]))
        return f"<{call} after {self.rows_seen:,} rows: {units} units>"
