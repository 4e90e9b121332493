"""Where a column's correlation with a class changes.

The rows are cut into short chunks, and each chunk gives one correlation. A column's level and spread then
play no part, and rows that follow one another closely do not count as so many separate witnesses.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from museviz.runs.explaining.change_points import ChangePoint, distinct, peaks_of

LEAST_RELATION = 0.2  # the smallest change in correlation that is reported
SHORTEST_CHUNK, LONGEST_CHUNK = 32, 128
LEAST_CHUNKS = 4  # on each side of a change
MOST_CLASSES = 10


class RelationChange(NamedTuple):
    row: int
    code: int  # the class whose correlation changed most there
    before: float
    after: float


class Relations:
    """One stream's labels, made ready to be set against each of its columns."""

    def __init__(self, codes: np.ndarray) -> None:
        labelled = np.flatnonzero(codes >= 0)
        self.chunk = int(np.clip(len(labelled) // 128, SHORTEST_CHUNK, LONGEST_CHUNK))
        self._rows = labelled[: len(labelled) // self.chunk * self.chunk].reshape(-1, self.chunk)
        present, counts = np.unique(codes[labelled], return_counts=True)
        # Of two classes, the second says all that there is to say.
        examined = present[1:] if len(present) <= 2 else present[np.argsort(-counts)[:MOST_CLASSES]]
        self._classes = {int(code): _standardised(codes[self._rows] == code) for code in examined}
        self._shares = {code: (codes[self._rows] == code).mean(axis=1) for code in self._classes}

    def changes(self, column: np.ndarray, alpha: float) -> list[RelationChange]:
        """`alpha` is about the chance of any false one. Of those at one place, only the largest is kept."""
        values = column[self._rows]
        present = ~np.isnan(values)
        counts, standardised = present.sum(axis=1), _standardised(values)
        found = []
        for code, in_class in self._classes.items():
            # A chunk that has only one side of the class, or is mostly blank, says nothing.
            telling = (in_class[:, 0] != 0) & (2 * counts > self.chunk)
            products = (standardised * in_class)[telling] * (self.chunk / counts[telling, None])
            for at, before, after in _changes_in(
                products, self._shares[code][telling], alpha / len(self._classes)
            ):
                found.append(RelationChange(int(self._rows[telling].flat[at]), code, before, after))
        kept: list[RelationChange] = []
        for one in sorted(found, key=lambda one: -abs(one.after - one.before)):
            if all(abs(one.row - other.row) >= LEAST_CHUNKS * self.chunk for other in kept):
                kept.append(one)
        return kept


def _changes_in(products: np.ndarray, shares: np.ndarray, alpha: float) -> Iterator[tuple[int, float, float]]:
    """Each change's place in the flattened (chunks, rows) `products`, and the correlations on its sides.

    `shares` is the class's share of each chunk. A correlation falls as a class gets rare or common, though
    the rule is the same. The biserial correlation does not, so a change must show in that too.
    """
    correlations, chunk = products.mean(axis=1).clip(-1, 1), products.shape[1]
    if len(correlations) < 2 * LEAST_CHUNKS or np.ptp(correlations) < LEAST_RELATION:
        return
    widths = [LEAST_CHUNKS * 2**step for step in range(int(np.log2(len(correlations) / LEAST_CHUNKS)) + 1)]
    points = distinct(
        point for width in widths for point in _at_width(correlations, width, alpha / len(widths))
    )
    density = np.exp(-(scipy.special.ndtri(shares) ** 2) / 2) / np.sqrt(2 * np.pi)
    to_biserial = np.sqrt(shares * (1 - shares)) / density
    biserial = correlations * to_biserial
    places = [0, *(point.at for point in points), len(correlations)]
    for previous, (at, span, rise), following in zip(places, points, places[2:], strict=False):
        if min(at - previous, following - at) < 2:
            continue
        first, second = slice(max(at - span, previous), at), slice(at, min(at + span, following))
        before, after = float(correlations[first].mean()), float(correlations[second].mean())
        rises = np.array([after - before, biserial[second].mean() - biserial[first].mean()]) * np.sign(rise)
        # A side that has only a handful of the class's rows says little about it.
        error = np.sqrt(
            sum(np.mean(to_biserial[side] ** 2) / products[side].size for side in (first, second))
        )
        if rises.min() >= LEAST_RELATION and rises[1] >= 2 * error:
            # The row is where the products have run furthest to the old side of the two correlations.
            near = products[at - 2 : at + 2].ravel() - (before + after) / 2
            yield (at - 2) * chunk + int(np.argmin(np.sign(rise) * np.cumsum(near[:-1]))) + 1, before, after


def _at_width(correlations: np.ndarray, width: int, alpha: float) -> Iterator[ChangePoint]:
    """Two tests must pass: a t-test between the two sides, and a z-test by the noise of the whole series."""
    places = np.arange(LEAST_CHUNKS, len(correlations) - LEAST_CHUNKS + 1)
    ends = np.array([places - width, places, places + width]).clip(0, len(correlations))
    counts = np.diff(ends, axis=0)
    sums, squares = (np.diff(np.append(0, np.cumsum(correlations**power))[ends], axis=0) for power in (1, 2))
    rises, freedom = sums[1] / counts[1] - sums[0] / counts[0], counts.sum(axis=0) - 2
    within = np.maximum((squares - sums**2 / counts).sum(axis=0) / freedom, 1e-12)
    scaled = rises / np.sqrt((1 / counts).sum(axis=0))
    chance = alpha / len(places) / 2
    noise = np.sqrt(np.mean(np.diff(correlations) ** 2) / 2)
    large = (np.abs(scaled) >= -scipy.special.ndtri(chance) * noise) & (np.abs(rises) >= LEAST_RELATION)
    for peak in peaks_of(np.where(large, scaled, 0), 0):
        start, at, stop = ends[:, peak]
        variance = within[peak] * _persistence(correlations[start:at], correlations[at:stop])
        if abs(scaled[peak]) >= -scipy.special.stdtrit(freedom[peak], chance) * np.sqrt(variance):
            yield ChangePoint(int(at), width, float(rises[peak]))


def _persistence(before: np.ndarray, after: np.ndarray) -> float:
    """The factor on a mean's variance when each chunk's correlation follows the last one's. At least 1."""
    left = np.concatenate([before - before.mean(), after - after.mean()])
    lagged = np.clip(left[1:] @ left[:-1] / max(left @ left, 1e-12), 0, 0.9)
    return float((1 + lagged) / (1 - lagged))


def _standardised(chunks: np.ndarray) -> np.ndarray:
    """Each chunk by its own mean and deviation. A blank, and all of a constant chunk, is 0."""
    present = ~np.isnan(chunks)
    counts = np.maximum(present.sum(axis=1, keepdims=True), 1)
    # Taking off each chunk's least value keeps a constant chunk exactly 0.
    chunks = chunks.astype(np.float32 if chunks.dtype == bool else float)
    centred = np.where(present, chunks - np.fmin.reduce(chunks, axis=1, keepdims=True), 0)
    centred = np.where(present, centred - centred.sum(axis=1, keepdims=True) / counts, 0)
    deviations = np.sqrt((centred**2).sum(axis=1, keepdims=True) / counts)
    return centred / np.where(deviations > 0, deviations, 1)
