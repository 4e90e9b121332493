"""A model at one moment, as tables, figures and labs see it. They show whatever is on offer here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz.runs.explaining.plane import Plane

if TYPE_CHECKING:
    from museviz.runs.explaining.planes import Planes


def _nothing() -> np.ndarray:
    return np.zeros(0)


@dataclass(frozen=True)
class Part:
    """A group of units that the pages draw as one card: a layer, in MUSE-RNN.

    A `Network` gives the first three arrays. If it removes units, it also gives `units`, so that each can be
    followed. museviz works out the ages and mean activations.
    """

    incoming: np.ndarray  # (units, features) weights
    bias: np.ndarray  # (units,)
    outgoing: np.ndarray  # (classes, units) weights
    units: np.ndarray = field(default_factory=_nothing)  # each unit's number, from 1 in order of birth
    ages: np.ndarray = field(default_factory=_nothing)  # rows since each unit was born
    mean_activations: np.ndarray = field(default_factory=_nothing)
    feedback: np.ndarray | None = None  # (units, classes) weights from the previous label
    recurs: bool = False  # whether the feedback weights are in use
    direct: np.ndarray | None = None  # the weights that lead past the units, in any shape

    @property
    def weight_count(self) -> int:
        """How many weights and biases this part has."""
        return self.incoming.size + self.bias.size + self.outgoing.size


class Snapshot(ABC):
    """Parts are counted from 0 here. A model that has none, such as a forest, keeps the defaults."""

    title: str  # the method's name
    features: tuple[str, ...]
    classes: tuple[Any, ...]
    settings: Any
    part_name = "Layer"
    unit_name = "unit"  # what `sizes` counts. Only units have weights to show.
    detector = ""  # the name of a drift detector that stands in for the method's own test
    has_detectors = False  # whether members of the model, such as a forest's trees, have their own
    check_names: tuple[str, ...] = ()  # of the checks that a user's rules have returned
    traces_rows = True  # whether a replay finds scores and checks that the record holds only in bins
    planes: Planes | None = None  # the only ones that `surface` can show, if the model itself is gone

    @property
    @abstractmethod
    def waiting(self) -> int:
        """How many rows have been predicted and are waiting for their labels."""

    @property
    def winner(self) -> int:
        """The part whose answer counts."""
        return 0

    @property
    def scores(self) -> list[float]:
        """One for each part."""
        return []

    @property
    def sizes(self) -> list[int]:
        """The number of units in each part."""
        return []

    @property
    def has_parts(self) -> bool:
        """Whether `part` gives anything."""
        return bool(self.sizes) and self.unit_name == "unit"

    @property
    def call(self) -> str:
        """How the model was made, in short: `MuseRNN.tuned(eta=1.0)`."""
        return self.title

    @property
    def without_data(self) -> str:
        """What a saved run of this model cannot do, when it has no rows."""
        return "This run was saved without its data, so it cannot replay. Save it with data=True."

    def plan(self) -> tuple[list[tuple[int, Any]], list[tuple[int, str, int]]]:
        """What forks have in store: each (row, settings), and each order as (row, kind, verdict)."""
        return [], []

    def overrides(self, step: str) -> bool:
        """Whether a user's own code has replaced that step of the method."""
        return False

    def part(self, index: int) -> Part:
        raise IndexError(index)

    def stamp(self, index: int) -> Hashable:
        """A value that changes whenever that part does, so that a frozen part is drawn once."""
        part = self.part(index)
        return part.bias.tobytes(), part.outgoing.tobytes()

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        """How many learned weights this model would have with that many parts and units."""
        return np.zeros_like(units)

    @property
    def means(self) -> np.ndarray:
        """Of each feature that the model has room for, so far."""
        raise NotImplementedError

    @property
    def deviations(self) -> np.ndarray | None:
        """What the model divides each feature by, if it is known to standardise."""
        return None

    def answers(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes) probabilities for raw rows, each taken as the next row of the stream."""
        raise NotImplementedError

    def pushes(self, raw: np.ndarray) -> dict[str, np.ndarray]:
        """The logits for the next row as a sum of named terms, each with a number for every class."""
        return {}

    @abstractmethod
    def model(self) -> Any:
        """A copy of the model, in the form in which the user gave it."""

    @abstractmethod
    def surface(self, plane: Plane, size: int) -> np.ndarray:
        """(size, size, classes) probabilities over the plane, its bottom row first."""

    def part_surface(
        self, index: int, plane: Plane, size: int, without: int | None = None
    ) -> np.ndarray | None:
        """The `surface` of one part, if parts answer alone. The unit numbered `without` is switched off."""
        return None

    def part_answer(self, index: int, x: np.ndarray, without: int | None = None) -> int | None:
        """The class that one part would give to the next row, `x`, on the same terms."""
        return None

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        """(units, size, size) activations over the plane, its bottom row first."""
        return np.zeros((0, size, size))

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        """(units, 3): a unit's border is a·u + b·v + c = 0, where the plane's corners are (0, 0) and (1, 1).

        a² + b² is 1, or all three are 0 if the border does not cross the plane.
        """
        return np.zeros((0, 3))
