"""What is left of a model whose code is not in the file: pictures of it, and the words for its events."""

from __future__ import annotations

import types
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import numpy as np

from museviz._errors import InputError
from museviz.runs.explaining.explanation import Explainer, Explanation, Reason
from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.snapshot import Part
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
        return Explanation(row, [self.reasons[at] for at in happened], [], run)

    def inspect(self, run: Run, row: int) -> NoReturn:
        raise InputError(run.replay.end.without_data)


@dataclass(frozen=True, kw_only=True)
class StoredPart(Part):
    answers: np.ndarray  # (units, UNIT_GRID, UNIT_GRID) activations over the plane
    shares: np.ndarray | None  # its own surface, as in a StoredKeyframe, if parts answer alone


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


def _resized(grid: np.ndarray, size: int) -> np.ndarray:
    cells = np.arange(size) * len(grid) // size
    return grid[np.ix_(cells, cells)]


def _of_picture(name: str) -> Any:
    return property(lambda self: getattr(self.picture, name))


class Still(Learner):
    """`facts` gives the attributes that are the same at every row, such as `title` and `planes`."""

    row, waiting, winner = _of_picture("row"), _of_picture("waiting"), _of_picture("winner")
    scores, sizes = _of_picture("scores"), _of_picture("sizes")
    call, window = "", 0
    parameter_counts: dict[tuple[int, int], int]  # by parts and units, for the sizes that the windows end on

    def __init__(self, picture: StoredKeyframe, **facts: Any) -> None:
        self.picture = picture
        vars(self).update(facts)

    @property
    def without_data(self) -> str:
        return (
            f"This file holds the record and keyframes of a run of {self.title}, but not the model. It shows "
            "measures, events, tracks and those pictures. It cannot replay a row, fork or go on learning."
        )

    @property
    def width(self) -> tuple[int, int]:
        return len(self.features), len(self.classes)

    @property
    def size(self) -> int:
        return self.picture.shares.nbytes + sum(4 * part.weight_count for part in self.picture.parts)

    def part(self, index: int) -> Part:
        return self.picture.parts[index]

    def stamp(self, index: int) -> Hashable:
        return id(self.picture.parts[index])

    def parameters(self, parts: np.ndarray, units: np.ndarray) -> np.ndarray:
        return np.vectorize(lambda *size: self.parameter_counts.get(size, 0))(parts, units)

    def surface(self, plane: Plane, size: int) -> np.ndarray:
        return _resized(self.picture.shares, size) / 255

    def part_surface(
        self, index: int, plane: Plane, size: int, without: int | None = None
    ) -> np.ndarray | None:
        shares = self.picture.parts[index].shares
        return None if shares is None else _resized(shares, size) / 255

    def unit_answers(self, index: int, plane: Plane, size: int) -> np.ndarray:
        return _resized(self.picture.parts[index].answers.T, size).T

    def unit_lines(self, index: int, plane: Plane) -> np.ndarray:
        return self.picture.lines

    def copy(self) -> Self:
        return self

    def _refuse(self, *_: Any) -> NoReturn:
        raise InputError(self.without_data)

    model = widen = feed = settle = hand_back = _refuse  # type: ignore[assignment]
