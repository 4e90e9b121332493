"""The Network: what a growing net of your own must offer to get the whole stage."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from museviz._settings import Configurable, Settings, setting
from museviz.runs.recording.snapshot import Part


@dataclass(frozen=True)
class NetworkSettings(Settings):
    fixed: ClassVar[tuple[str, ...]] = ("seed",)

    seed: int = setting(0, "Seed", "Decides the network's random numbers.", bounds=(0, 2**32 - 1))


class Network(Configurable, ABC):
    """Subclass this, and `museviz.prequential`, the labs and sweeps can run, draw and replay your network.

    Rows arrive standardised by the running mean and deviation of the rows learned so far, with 0 for a
    missing value. Classes are numbered from 0. Draw random numbers from `self.random`, so that a replay
    repeats them. Declare settings in the class's body with `museviz.setting`.

    museviz compares `parts()` before and after each call of `learn`. It records each new part, and each unit
    that was born, pruned or reset, as an event. Set `reason` to a sentence, and Why? gives it for those
    events. For a PyTorch model with a training loop of its own, use `museviz.watch` instead.

    Parameters
    ----------
    **settings
        `seed`, and any that the subclass declares.

    Examples
    --------
    >>> import museviz as mv
    >>> import numpy as np
    >>> from museviz.muse.equations import softmax
    >>> class RandomFeatures(mv.Network):
    ...     def start(self, features, classes):
    ...         self.U, self.V = self.random.normal(size=(5, features)), np.zeros((classes, 5))
    ...     def activations(self, X):
    ...         return [np.tanh(X @ self.U.T)]
    ...     def probabilities(self, X):
    ...         return softmax(self.activations(X)[0] @ self.V.T)
    ...     def learn(self, X, y):
    ...         error = self.probabilities(X) - np.eye(len(self.V))[y]
    ...         self.V -= 0.1 * error.T @ self.activations(X)[0]
    ...     def parts(self):
    ...         return [mv.Part(self.U, np.zeros(5), self.V)]
    >>> mv.prequential(RandomFeatures(), mv.datasets.compose("line20-200")).units
    5
    """

    settings_class = NetworkSettings
    part_name = "Layer"  # what the pages call a part
    reason = ""

    def __init__(self, **settings: Any) -> None:
        self.settings = self.settings_class().changed(**settings)
        self.random = np.random.default_rng(self.settings.seed)

    @abstractmethod
    def start(self, features: int, classes: int) -> None:
        """Make the first weights."""

    @abstractmethod
    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes) for the rows of `X`. It must change nothing."""

    @abstractmethod
    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        """Learn from the labelled rows of one chunk."""

    @abstractmethod
    def parts(self) -> list[Part]:
        """The groups of units to draw, oldest first. A part may be added, but not taken away."""

    @abstractmethod
    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        """For each part, the (rows, units) values of its units."""

    @property
    def winner(self) -> int:
        """The place in `parts()` of the one that learns. Parts that stand beside it are drawn as frozen."""
        return len(self.parts()) - 1

    @property
    def parameters(self) -> int:
        """The number of learned weights."""
        return sum(part.weight_count for part in self.parts())
