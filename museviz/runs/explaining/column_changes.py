"""The lasting changes in a data set's columns: in level, in spread, and in how each relates to the label."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from museviz.datasets import Dataset
from museviz.runs.explaining.change_points import LEAST_SIDE, ChangePoint, change_points
from museviz.runs.explaining.relations import LEAST_RELATION, Relations

LEVEL, SPREAD, RELATION = "level", "spread", "relation"
ALPHA = 0.01  # about the chance of any false shift in a whole stream, however many columns it has
# The smallest shifts that are reported: in deviations, and as a ratio of deviations.
LEAST_LEVEL, LEAST_SPREAD = 0.5, 1.4
LEAST_STEPS = 0.3  # what such a change of spread does to the steps between rows, in their deviations
MOST_PIXELS = 50
# Of a stream with more rows or values than these, evenly spaced rows are read.
MOST_ROWS, MOST_VALUES = 200_000, 10_000_000
# A column that jumps more often than this, and than once in so many rows, does so by habit, as a lamp does.
HABIT_JUMPS, HABIT_ROWS = 8, 5000


@dataclass(frozen=True)
class Shift:
    """`before` and `after` are the column's mean, its deviation, or its correlation with class `label`."""

    row: int
    feature: str
    kind: str
    before: float
    after: float
    size: float  # as a multiple of the smallest shift of its kind that is reported
    label: Any = None


def column_changes(data: Dataset, check: Callable[[], None]) -> list[Shift]:
    """In the order of their rows. `check` is called before each column, and may raise to cancel."""
    columns = _examined_columns(data)
    step = max(-(-len(data) // MOST_ROWS), -(-len(data) * len(columns) // MOST_VALUES), 1)
    relations = Relations(data.codes[::step])
    # The level and the spread get their share whether or not there are labels, so labels cannot alter them.
    alpha = ALPHA / 3 / max(len(columns), 1)
    found: list[Shift] = []
    for column in columns:
        check()
        whole, name = data.X[::step, column].astype(float), data.feature_names[column]
        rows = np.flatnonzero(~np.isnan(whole))
        if len(rows) < LEAST_SIDE or is_clock(values := whole[rows]):
            continue
        levels = list(_levels(name, rows, values, alpha))
        found += [*levels, *_spreads(name, rows, values, alpha)]
        for row, code, before, after in relations.changes(whole.clip(*_fences(values)), alpha):
            # A change of level close by is the same event, and its row is known more exactly.
            row = next((level.row for level in levels if abs(level.row - row) < relations.chunk), row)
            size = abs(after - before) / LEAST_RELATION
            found.append(Shift(row, name, RELATION, before, after, size, data.classes[code]))
    return sorted((replace(shift, row=shift.row * step) for shift in found), key=lambda shift: shift.row)


def is_clock(values: np.ndarray) -> bool:
    """Whether a column counts: it steps one way, but for now and then starting again."""
    steps = np.diff(values)
    back, forward = sorted((-steps[steps < 0], steps[steps > 0]), key=len)
    if len(forward) < 3 * max(len(back), 1):
        return False
    # A few uneven steps the same way may as well be a setting that was turned up.
    return len(forward) >= 20 or bool(np.ptp(forward) <= 0.1 * forward.mean())


def _examined_columns(data: Dataset) -> list[int]:
    """All of them; but of an image, whose pixels change together, only those that vary most."""
    if data.image_shape is None:
        return list(range(data.X.shape[1]))
    variances = np.nan_to_num(data.X[:: len(data) // 2000 + 1]).var(axis=0)
    return sorted(np.argsort(-variances, kind="stable")[:MOST_PIXELS].tolist())


def _levels(name: str, rows: np.ndarray, values: np.ndarray, alpha: float) -> Iterator[Shift]:
    points = _beyond_habit(change_points(_tamed(values), alpha, LEAST_LEVEL), len(values))
    for at, first, second in _sides(points):
        before, after = _tamed(values[first]), _tamed(values[second])
        rise, deviation = after.mean() - before.mean(), np.sqrt((before.var() + after.var()) / 2)
        size = abs(rise) / deviation / LEAST_LEVEL if deviation else np.inf
        if rise and size >= 1:
            yield Shift(int(rows[at]), name, LEVEL, float(before.mean()), float(after.mean()), float(size))


def _spreads(name: str, rows: np.ndarray, values: np.ndarray, alpha: float) -> Iterator[Shift]:
    """They are found in the steps from row to row, which a change of level leaves as they were."""
    if np.isin(values, (values.min(), values.max())).all():
        return  # The level of a column of two values fixes its spread.
    steps = _tamed(np.sqrt(np.abs(np.diff(values, prepend=values[0]))))
    for at, first, second in _sides(_beyond_habit(change_points(steps, alpha, LEAST_STEPS), len(values))):
        before, after = _deviation(values[first]), _deviation(values[second])
        smaller, larger = sorted((before, after))
        size = np.log(larger / smaller) / np.log(LEAST_SPREAD) if smaller else np.inf
        if larger and size >= 1 and (after - before) * (steps[second].mean() - steps[first].mean()) > 0:
            yield Shift(int(rows[at]), name, SPREAD, before, after, float(size))


def _sides(points: list[ChangePoint]) -> Iterator[tuple[int, slice, slice]]:
    """Each change's place, and the stretches before and after it, up to the neighbouring changes."""
    places = [0, *(point.at for point in points), np.iinfo(int).max]
    for previous, (at, span, _), following in zip(places, points, places[2:], strict=False):
        before, after = (max(min(span, room), LEAST_SIDE) for room in (at - previous, following - at))
        yield at, slice(at - before, at), slice(at, at + after)


def _beyond_habit(points: list[ChangePoint], length: int) -> list[ChangePoint]:
    """Of a column that often jumps, only the jumps that are twice the size of its habitual ones."""
    if len(points) <= (allowed := max(HABIT_JUMPS, length // HABIT_ROWS)):
        return points
    habit = sorted((abs(point.rise) for point in points), reverse=True)[allowed]
    return [point for point in points if abs(point.rise) >= 2 * habit]


def _tamed(values: np.ndarray) -> np.ndarray:
    """With wild values pulled in, so that a few of them can neither make a change nor hide one."""
    return values.clip(*_fences(values))


def _fences(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, (0.05, 0.95))
    return (2 * low - high, 2 * high - low) if low < high else (-np.inf, np.inf)


def _deviation(values: np.ndarray) -> float:
    """Taking off the first value makes that of a constant stretch exactly 0."""
    return float((_tamed(values) - values[0]).std())
