"""A model at one moment, as tables, figures and labs see it. They show whatever is on offer here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.wiring import INPUTS, Feed, Links, feeds_of, links_of

if TYPE_CHECKING:
    from museviz.runs.explaining.planes import Planes


def _nothing() -> np.ndarray:
    return np.zeros(0)


@dataclass(frozen=True)
class Part:
    """A group of units that the pages draw as one card, such as a hidden layer.

    A `Network` returns one for each of its layers. Parts that all read the inputs are drawn side by side,
    and parts that read each other are drawn from left to right.

    Parameters
    ----------
    incoming : array of shape (units, columns)
        The weights into the units. It has a column for each feature or unit that the part reads.
    bias : array of shape (units,)
    outgoing : array of shape (classes, units), optional
        The weights from the units to the classes. Leave it out if only other parts read these units.
    units : array of shape (units,), optional
        Each unit's number, from 1 in order of birth. Without it, units are recognised by their weights.
    reads : sequence of int or "inputs", default ("inputs",)
        What the part reads: the features, or other parts by their places in `Network.parts()`, from 0.
        Several may be laid end to end in the columns of `incoming`, or added together.
    output_bias : array of shape (classes,), optional
        The biases of the classes. They are only counted among the parameters.
    ages, mean_activations, feedback, recurs, direct
        museviz fills these in.

    Examples
    --------
    >>> import museviz as mv
    >>> import numpy as np
    >>> first = mv.Part(np.ones((7, 2)), np.zeros(7))
    >>> second = mv.Part(np.ones((4, 7)), np.zeros(4), np.ones((2, 4)), reads=[0], output_bias=np.zeros(2))
    >>> first.weight_count + second.weight_count
    63
    """

    incoming: np.ndarray
    bias: np.ndarray
    outgoing: np.ndarray = field(default_factory=_nothing)
    units: np.ndarray = field(default_factory=_nothing)
    ages: np.ndarray = field(default_factory=_nothing)  # rows since each unit was born
    mean_activations: np.ndarray = field(default_factory=_nothing)
    feedback: np.ndarray | None = None  # (units, classes) weights from the previous label
    recurs: bool = False  # whether the feedback weights are in use
    direct: np.ndarray | None = None  # the weights that lead past the units, in any shape
    reads: Sequence[Any] = (INPUTS,)
    output_bias: np.ndarray = field(default_factory=_nothing)

    def __post_init__(self) -> None:
        object.__setattr__(self, "reads", tuple(INPUTS if one == "inputs" else one for one in self.reads))
        if not np.size(self.outgoing):
            object.__setattr__(self, "outgoing", np.zeros((0, len(self.bias))))

    @property
    def weight_count(self) -> int:
        """How many weights and biases this part has."""
        return self.incoming.size + self.bias.size + self.outgoing.size + self.output_bias.size


HELD_OUT = "held-out accuracy"  # the name of a watched net's first curve


class Curve(NamedTuple):
    """A number that was measured along a run, from outside its rows."""

    name: str
    rows: np.ndarray
    values: np.ndarray
    thresholds: np.ndarray  # NaN, unless the number came as a Check that was armed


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
    image_shape: tuple[int, int] | None = None  # of the rows, if they are images and the run has no data
    curves: tuple[Curve, ...] = ()  # the held-out accuracy of a watched net, and its user's own numbers
    notes: tuple[tuple[int, str], ...] = ()  # rows, each with what the recorder could not see or be sure of
    not_drawn: tuple[str, ...] = ()  # the modules that have weights, and are in no part
    health: np.ndarray | None = None  # HEALTH records for the whole run, if its rows are gone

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
    def stacked(self) -> bool:
        """Whether the parts work together as one net. If not, they stand side by side, and one wins."""
        return False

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

    def links(self, index: int) -> list[Links]:
        """The strongest weights into a part from each of the other parts that it reads."""
        part = self.part(index)
        return links_of(part.incoming, self.feeds(part))

    def feeds(self, part: Part) -> list[Feed]:
        """Which columns of a part's incoming weights belong to each thing that it reads."""
        widths = {one: len(self.features) if one == INPUTS else self.sizes[one] for one in part.reads}
        return feeds_of(widths, part.incoming.shape[1])

    def weight_pictures(self, index: int) -> np.ndarray | None:
        """(units, height, width) bytes, if the part's weights are kept only as pictures. 128 stands for 0."""
        return None

    def stamp(self, index: int) -> Hashable:
        """A value that changes whenever that part does, so that a frozen part is drawn once."""
        part = self.part(index)
        return part.bias.tobytes(), (part.incoming if self.stacked else part.outgoing).tobytes()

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

    def activations(self, X: np.ndarray) -> list[np.ndarray]:
        """For each part, the (rows, units) values of its units on raw rows."""
        return []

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
