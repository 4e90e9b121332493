"""What is left of a model whose code is not in the file: pictures of it, and the words for its events."""

from __future__ import annotations

import types
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import numpy as np

from museviz._errors import InputError
from museviz.learners.outside_words import doubts_at
from museviz.runs.explaining.explanation import Explainer, Explanation, Reason
from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.snapshot import Part
from museviz.runs.recording.wiring import Links
from museviz.runs.run import Run

GRID, UNIT_GRID = 32, 12


class StoredSettings(types.SimpleNamespace):
    """The values of settings whose class is not at hand."""

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class StoredReasons(Explainer):
    """`reasons` has one for each event of the record."""

    def __init__(self, reasons: list[Reason]) -> None:
        self.reasons = reasons
        self._places: dict[Hashable, int] = {}

    def reason(self, run: Run, event: np.void) -> Reason:
        names = ["row", "effective", "kind", "layer", "unit", "units"]
        if not self._places:
            self._places = {key: at for at, key in enumerate(run.record.events[names].tolist())}
        return self.reasons[self._places[event[names].item()]]

    def explain(self, run: Run, row: int) -> Explanation:
        happened = np.flatnonzero(run.record.events["row"] == row)
        # The events of one step of a watched net share one sentence.
        reasons = {self.reasons[at].sentence: self.reasons[at] for at in happened}
        return Explanation(row, list(reasons.values()), doubts_at(run, row, reasons), run)

    def inspect(self, run: Run, row: int) -> NoReturn:
        raise InputError(run.replay.end.without_data)


@dataclass(frozen=True, kw_only=True)
class StoredPart(Part):
    answers: np.ndarray  # (units, side, side) activations over the plane; the side is 0 if none were kept
    shares: np.ndarray | None  # its own surface, as in a StoredKeyframe, if parts answer alone
    dormant: np.ndarray  # (units,) whether each is
    # A watched net is too large to keep whole. These two then stand in for its `incoming` weights.
    links: list[Links] | None = None
    pictures: np.ndarray | None = None

    @property
    def size(self) -> int:
        arrays = [*vars(self).values(), *(array for links in self.links or () for array in links)]
        return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


@dataclass(frozen=True)
class StoredKeyframe:
    """A model at one row."""

    row: int
    waiting: int
    winner: int
    scores: list[float]
    sizes: list[int]
    parts: list[StoredPart]
    shares: np.ndarray  # (GRID, GRID, classes) probabilities over the plane, in 255ths
    lines: np.ndarray  # the winner's units on the plane

    @property
    def size(self) -> int:
        """In bytes."""
        return 1 + self.shares.nbytes + sum(part.size for part in self.parts)


def resized(grid: np.ndarray, size: int) -> np.ndarray:
    cells = (2 * np.arange(size) + 1) * len(grid) // (2 * size)
    return grid[np.ix_(cells, cells)]


def in_255ths(p: np.ndarray) -> np.ndarray:
    return (255 * np.nan_to_num(p).clip(0, 1)).round().astype(np.uint8)


def _of_picture(name: str) -> Any:
    return property(lambda self: getattr(self.picture, name))


class Still(Learner):
    """`facts` gives the attributes that are the same at every row, such as `title` and `planes`."""

    row, waiting, winner = _of_picture("row"), _of_picture("waiting"), _of_picture("winner")
    scores, sizes = _of_picture("scores"), _of_picture("sizes")
    call, window, stacked, watched = "", 0, False, False
    parameter_counts: dict[tuple[int, int], int]  # by parts and units, for the sizes that the windows end on

    def __init__(self, picture: StoredKeyframe, **facts: Any) -> None:
        self.picture = picture
        vars(self).update(facts)

    @property
    def without_data(self) -> str:
        if self.watched:
            return (
                f"{self.title} was watched in its own training loop. The run holds its record and keyframes, "
                "but not the model or its rows, so it cannot replay a row or fork."
            )
        return (
            f"This file holds the record and keyframes of a run of {self.title}, but not the model. It shows "
            "measures, events, tracks and those pictures. It cannot replay a row, fork or go on learning."
        )

    @property
    def width(self) -> tuple[int, int]:
        return len(self.features), len(self.classes)

    @property
    def size(self) -> int:
        return self.picture.size

    def part(self, index: int) -> Part:
        return self.picture.parts[index]

    def links(self, index: int) -> list[Links]:
        kept = self.picture.parts[index].links
        return super().links(index) if kept is None else kept

    def weight_pictures(self, index: int) -> np.ndarray | None:
        return self.picture.parts[index].pictures

    def stamp(self, index: int) -> Hashable:
        return id(self.picture.parts[index])

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        return np.vectorize(lambda *size: self.parameter_counts.get(size, 0))(parts, units)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        return resized(self.picture.shares, size) / 255

    def part_surface(
        self, index: int, plane: Plane, size: int, without: int | None = None
    ) -> np.ndarray | None:
        shares = self.picture.parts[index].shares
        return None if shares is None else resized(shares, size) / 255

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        """They are given no finer than they were kept."""
        answers = self.picture.parts[index].answers
        return (resized(answers.T, size).T if size < answers.shape[1] else answers).astype(float)

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        return self.picture.lines

    def copy(self) -> Self:
        return self

    def _refuse(self, *_: Any) -> NoReturn:
        raise InputError(self.without_data)

    model = widen = feed = settle = hand_back = _refuse  # type: ignore[assignment]
