"""The Plane: the slice through the space of rows over which a model's answers are drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Range = tuple[float, float]


class Bends(NamedTuple):
    """A flat slice passes near few of many classes. So near each class's rows, it bends to their mean."""

    centres: np.ndarray  # (classes, 2) where each class lies
    spreads: np.ndarray  # (classes, 2, 2) the inverse of its covariance there
    heights: np.ndarray  # (classes,) the logarithm of its density at its centre
    lifts: np.ndarray  # (classes, features) from the flat slice to its mean

    def at(self, points: np.ndarray) -> np.ndarray:
        gaps = points[:, None] - self.centres
        # Twice the logarithm of each density, so that one class soon gives way to the next.
        nearness = 2 * self.heights - np.einsum("nki,kij,nkj->nk", gaps, self.spreads, gaps)
        weights = np.exp(nearness - nearness.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True) @ self.lifts


@dataclass(frozen=True, eq=False)
class Plane:
    """Its corners are (0, 0) and (1, 1). Any row has a point on it, and any point stands for a row."""

    names: tuple[str, str]  # of the axes
    corner: np.ndarray  # (features,) the row at (0, 0), with NaN for a feature that stays at its mean
    sides: np.ndarray  # (2, features) how the row changes along each axis
    reading: np.ndarray  # (2, features) the weights that take a row, less the corner, to its point
    features: tuple[int, int] | None = None  # if the axes are two features
    bends: Bends | None = None

    @staticmethod
    def of_features(names: list[str], features: tuple[int, int], ranges: tuple[Range, Range]) -> Plane:
        corner, sides = np.full(len(names), np.nan), np.zeros((2, len(names)))
        reading = sides.copy()
        for axis, (feature, (low, high)) in enumerate(zip(features, ranges, strict=True)):
            corner[feature], reading[axis, feature] = low, 1 / (high - low)
            # With one feature, both axes are that one, and only the first moves the row.
            sides[axis, feature] = (high - low) * (not axis or feature != features[0])
        return Plane((names[features[0]], names[features[1]]), corner, sides, reading, features)

    @property
    def ranges(self) -> tuple[Range, Range]:
        """The values at the ends of each axis."""
        if self.features is None:
            return (0, 1), (0, 1)
        across, up = (
            (float(self.corner[at]), float(self.corner[at] + 1 / self.reading[axis, at]))
            for axis, at in enumerate(self.features)
        )
        return across, up

    def rows(self, points: np.ndarray, width: int) -> np.ndarray:
        """The row that each point stands for, in the first `width` features."""
        flat = self.corner[:width] + points @ self.sides[:, :width]
        return flat + self.bends.at(points)[:, :width] if self.bends else flat

    def points(self, X: np.ndarray) -> np.ndarray:
        """Where rows lie. A missing value is taken as usual, but a row that lacks an axis has no place."""
        used = self.reading.any(axis=0)
        offsets = X[:, used] - self.corner[used]
        if self.features is None:
            offsets = np.where(np.isnan(offsets), self.sides[:, used].mean(axis=0), offsets)
        return offsets @ self.reading[:, used].T

    @staticmethod
    def grid(size: int) -> np.ndarray:
        """The middles of size × size cells, the bottom row first."""
        cells = (np.arange(size) + 0.5) / size
        return np.column_stack([np.tile(cells, size), np.repeat(cells, size)])

    @staticmethod
    def lines(sums: np.ndarray) -> np.ndarray:
        """What `Snapshot.unit_lines` gives, from the units' sums at the CORNERS."""
        lines = np.column_stack([sums[0] - sums[2], sums[1] - sums[2], sums[2]])
        slope = np.hypot(lines[:, :1], lines[:, 1:2])
        return np.divide(lines, slope, out=np.zeros_like(lines), where=slope > 1e-9)


CORNERS = np.array([[1.0, 0], [0, 1], [0, 0]])
