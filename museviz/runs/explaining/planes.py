"""The planes of a run. They depend on its data alone, so runs on the same rows share them."""

from __future__ import annotations

import bisect
import weakref
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz.datasets import Dataset
from museviz.runs.explaining.plane import Bends, Plane, Range
from museviz.runs.explaining.separation import separating_directions, separation
from museviz.runs.recording.source import Source

if TYPE_CHECKING:
    from museviz.runs.run import Run

MIN_STRETCH, MAX_STRETCHES, SAMPLE = 125, 32, 750
STILL_SHOWN = 100  # rows from before a stretch, whose dots are still on the surface
# A plane stays while it separates the classes this nearly as well as a new one, and most rows fall on it.
KEEP_WITHIN, KEEP_INSIDE = 0.05, 0.85
_FOUND: weakref.WeakKeyDictionary[Dataset, dict[Any, Planes]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Planes:
    """Each plane holds from its row in `starts` until the next."""

    starts: list[int]
    planes: list[Plane]

    def index(self, row: int) -> int:
        return max(bisect.bisect_right(self.starts, row) - 1, 0)

    def at(self, row: int) -> Plane:
        return self.planes[self.index(row)]


def planes_of(run: Run, x: int | None = None, y: int | None = None) -> Planes | None:
    """The two features asked for. Otherwise, with more than two, planes that separate the classes."""
    if run.data is None:
        return run.replay.end.planes
    source, count = run.replay.source, len(run.feature_names)
    x, y = (asked if asked is not None and asked < count else None for asked in (x, y))
    if x is None and y is None and count > 2:
        found, key = _FOUND.setdefault(source.data, {}), (source.features, source.first)
        if key not in found:
            found[key] = _separating_planes(source, run.drifts)
        return found[key]
    x = (0 if y != 0 else count - 1) if x is None else x
    y = (count - 1 if x != count - 1 else 0) if y is None else y
    return Planes([source.first], [_feature_plane(source, x, y)])


def plane_of(data: Dataset) -> Plane:
    """One plane for all the rows of a table."""
    source, count = Source(data, (), (), 0), len(data.feature_names)
    X, labels = data.X[data.codes >= 0], data.codes[data.codes >= 0]
    separating = _separating_plane(source, X, labels, None) if count > 2 and len(X) >= 10 else None
    return separating or _feature_plane(source, 0, min(count - 1, 1))


def _feature_plane(source: Source, x: int, y: int) -> Plane:
    step = -(-len(source.data) // 2000)
    across, up = (_usual_range(source.column(feature)[::step]) for feature in (x, y))
    return Plane.of_features(list(source.features), (x, y), (across, up))


def _usual_range(values: np.ndarray, tail: float = 0.005, margin: float = 0.03) -> Range:
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [tail, 1 - tail]).tolist() if len(values) else (0.0, 0.0)
    margin = margin * (high - low) or max(abs(low), 1.0)
    return low - margin, high + margin


def _stretch_borders(source: Source, drifts: list[int]) -> list[int]:
    """Multiples of a size that only doubles, which stay put as a live stream grows; and true drifts."""
    size = MIN_STRETCH
    while size * MAX_STRETCHES < len(source.data):
        size *= 2
    fixed = np.array([source.first, *drifts[:MAX_STRETCHES], source.end])
    even = range(source.first - source.first % size + size, source.end, size)
    return sorted({*fixed.tolist(), *(row for row in even if np.abs(fixed - row).min() > size / 2)})


def _separating_planes(source: Source, drifts: list[int]) -> Planes:
    starts: list[int] = []
    planes: list[Plane] = []
    borders = _stretch_borders(source, drifts)
    for start, stop in pairwise(borders):
        first = start if start in drifts else max(start - STILL_SHOWN, source.first)
        X, labels = source.rows(first, stop, -(-(stop - first) // SAMPLE))
        X, labels = X[labels >= 0], labels[labels >= 0]
        before = planes[-1] if planes else None
        if len(X) < 10 or (plane := _separating_plane(source, X, labels, before)) is None:
            continue
        if before is None or not _still_serves(before, plane, X, labels):
            starts.append(start)
            planes.append(plane)
    return Planes([source.first, *starts[1:]], planes or [_feature_plane(source, 0, 1)])


def _still_serves(old: Plane, new: Plane, X: np.ndarray, labels: np.ndarray) -> bool:
    points = old.points(X)
    if (np.abs(points - 0.5) <= 0.5).all(axis=1).mean() < KEEP_INSIDE:
        return False
    return separation(points, labels) >= separation(new.points(X), labels) - KEEP_WITHIN


def _separating_plane(
    source: Source, X: np.ndarray, labels: np.ndarray, before: Plane | None
) -> Plane | None:
    present = ~np.isnan(X)
    mean = np.where(present, X, 0).sum(axis=0, dtype=float) / np.maximum(present.sum(axis=0), 1)
    offsets = np.where(present, X - mean, 0)
    sd = offsets.std(axis=0)
    sd[sd <= 1e-9 * np.abs(mean)] = 0
    if (sd > 0).sum() < 2:
        return None
    # Pixels share one scale. Otherwise a pixel that is nearly always blank would count as much as any.
    scale = np.where(sd > 0, sd.max() if source.data.image_shape else sd, np.inf)
    Z = (offsets / scale).astype(np.float32)
    reading = separating_directions(Z, labels) / scale[:, None]
    points, many = offsets @ reading, len(np.unique(labels)) > 2
    if before is not None:
        # Of all the ways to turn or mirror the new plane, the one that moves the rows least.
        old = before.points(X)
        likeness = points.T @ ((old - old.mean(axis=0)) / (old.std(axis=0) + 1e-12))
        # Two classes keep the direction that parts them running across.
        left, _, right = np.linalg.svd(likeness if many else likeness * np.eye(2))
        reading, points = reading @ left @ right, points @ left @ right
    low, high = np.transpose([_usual_range(along, 0.01, 0.08) for along in points.T])
    # A point stands for the row that the rows around it are nearest to, by least squares.
    back = np.linalg.lstsq(points, offsets, rcond=None)[0]
    corner = np.where(present.any(axis=0), mean + low @ back, np.nan)
    across, up = (
        _axis_name(source, weights * sd, along, labels)
        for weights, along in zip(reading.T, points.T, strict=True)
    )
    bends = _bends((points - low) / (high - low), offsets, points, back, labels) if many else None
    return Plane((across, up), corner, back * (high - low)[:, None], (reading / (high - low)).T, None, bends)


def _bends(
    places: np.ndarray, offsets: np.ndarray, points: np.ndarray, back: np.ndarray, labels: np.ndarray
) -> Bends:
    members = [labels == label for label in np.unique(labels)]
    covariances = np.array([np.cov(places[own].T, bias=True) + 3e-4 * np.eye(2) for own in members])
    return Bends(
        np.array([places[own].mean(axis=0) for own in members]),
        np.linalg.inv(covariances),
        np.log(np.sum(members, axis=1) / np.sqrt(np.linalg.det(covariances))),
        np.array([offsets[own].mean(axis=0) - points[own].mean(axis=0) @ back for own in members]),
    )


def _axis_name(source: Source, weights: np.ndarray, along: np.ndarray, labels: np.ndarray) -> str:
    """The features that weigh most, with their signs. No pixel weighs much, so there the classes name it."""
    if source.data.image_shape:
        present = np.unique(labels)
        low, *_, high = sorted([*present, *present], key=lambda label: along[labels == label].mean())
        return f"pixels that tell {source.classes[low]} from {source.classes[high]}"
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:3]
    named = [at for at in heaviest if abs(weights[at]) >= 0.4 * abs(weights[heaviest[0]])]
    return " ".join(f"{'+' if weights[at] > 0 else '−'} {source.features[at]}" for at in named)
