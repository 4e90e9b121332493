"""The Learner: what a model must offer to be run, recorded and replayed.

There are two kinds. The compiled MUSE-RNN takes thousands of rows in one call, and `recorder.PythonLearner`
takes a model that is written in Python through them one by one. A learner counts rows from its own first.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from museviz._errors import InputError
from museviz.runs.recording.snapshot import Snapshot
from museviz.runs.recording.tracer import Tracer

if TYPE_CHECKING:
    from museviz.runs.explaining.explanation import Explainer


class Learner(Snapshot):
    """All that a model is at one moment. A copy of it carries on exactly as the original does.

    On a live stream `features` and `classes` may run ahead of `width`. The model then makes room for a
    feature at the first row that has it, and for a class when its first label arrives.
    """

    explainer: Explainer
    slow_to_copy = False

    @property
    @abstractmethod
    def row(self) -> int:
        """The next row to predict."""

    @property
    def learned(self) -> int:
        """The first row that is still waiting for its label, or else the next to predict."""
        return self.row - self.waiting

    @property
    def class_counts(self) -> np.ndarray:
        """How many labels of each class have arrived."""
        return np.zeros(0, int)

    @property
    def waiting_labels(self) -> np.ndarray:
        """The labels that are on their way to it, with -1 for a row that has none."""
        return np.zeros(0, int)

    def labels_so_far(self) -> tuple[int, ...]:
        """How many labels of each class have arrived or are on their way."""
        waiting, arrived = self.waiting_labels, self.class_counts
        counts = np.bincount(waiting[waiting >= 0], minlength=len(arrived))
        counts[: len(arrived)] += arrived
        return tuple(counts.tolist())

    @property
    @abstractmethod
    def width(self) -> tuple[int, int]:
        """How many of the features, and of the classes, the model has room for."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Bytes that a copy keeps alive, beyond the data."""

    @property
    def window(self) -> int:
        """Rows in each line of `Run.windows`."""
        return 1000

    @property
    def max_parts(self) -> int:
        return 1

    @property
    def stretch(self) -> int:
        """Rows between two checkpoints: few enough to replay at once."""
        return 250

    @abstractmethod
    def copy(self) -> Self: ...

    @abstractmethod
    def widen(self, features: int, classes: int) -> None:
        """Make room for that many features and classes."""

    @abstractmethod
    def feed(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        chunk_size: int,
        tracer: Tracer,
        delay: int = 0,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        """Predict rows, and return their ROW records. A chunk is learned `delay` rows after it ends."""

    @abstractmethod
    def settle(self, tracer: Tracer) -> None:
        """Learn from the rows that are waiting, though their labels are not due yet."""

    @abstractmethod
    def hand_back(self, model: Any) -> None:
        """Make the user's own `model` what this learner has become."""

    def go_live(self) -> None:
        """Get ready for a live stream, which may bring features and classes at any time."""

    def detach(self) -> None:
        """Stop sharing memory with the data, so that holding this learner does not hold a whole data set."""

    def catch_up(self) -> None:
        """Take up a fork's settings if their row has come."""

    def schedule(self, row: int, settings: Any | None, orders: list[tuple[int, int]]) -> None:
        """Plan a fork: other `settings` from `row` on, and a (kind, verdict) for each event ordered there."""
        raise InputError(f"A run of {self.title} cannot be forked.")
