"""Where the mean of a series changes for good, in a series that may wander or repeat by itself.

The usual change-point tests take rows to be independent, so they fire all along a sensor's trace. Here a
series is its own yardstick. At each of several widths, the mean just after a row is set against the mean just
before it, and that jump must be far out among the jumps of the same width elsewhere in the series.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

LEAST_SIDE = 50  # rows that a change needs on each side
LONGEST_LASTING = 256  # a change must still be there over this many rows, or fewer in a short series
NARROWEST = 4
CANDIDATE = 2.5  # a wide jump of fewer typical jumps than this is not looked at
BEYOND_WANDERING = 2.0  # how many times the series' usual movement over the lasting rows a change must be
SHORT_MEMORY = 1.6  # wide jumps within this factor of what narrow ones foresee show a series that forgets
SAMPLE = 1024  # jumps from which their typical size is taken
_MAD_TO_SD = 1.4826
_ROUNDING = 1e-8  # the least variance of a stretch, as a share of the whole series'


class ChangePoint(NamedTuple):
    at: int  # the first place with the new mean
    span: int  # how many places on each side showed it
    rise: float  # in standard deviations of the whole series


class Series:
    """Running sums, from which the mean or variance of any stretch comes at once."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.length = (values - values.mean()) / values.std(), len(values)
        self.lasting = int(np.clip(self.length // 32, LEAST_SIDE, LONGEST_LASTING))
        steps = np.abs(np.diff(self.values, prepend=self.values[0]))
        self._sums, self._squares, self._steps = (
            np.concatenate([[0], np.cumsum(one)]) for one in (self.values, self.values**2, steps)
        )

    @cached_property
    def wandering(self) -> float:
        """The least change that the series does not often make by itself within `lasting` rows."""
        movements = self.jumps(self.lasting)[1]
        return BEYOND_WANDERING * min(_typical(movements), float(movements.std()))

    def needed_jump(self, width: int, elsewhere: float, chance: float) -> float:
        """The jump that is beyond `chance`, where the others of that width have the deviation `elsewhere`.

        Few wide jumps fit in a series, so their deviation is itself in doubt. Narrower ones make up for that.
        """
        narrow, of_narrow, of_wider = self._narrow_jumps
        if of_wider <= SHORT_MEMORY * of_narrow / 2:
            # The series soon forgets, so its jumps shrink with the square root of their width.
            foreseen = of_narrow * np.sqrt(narrow / width)
            if width > narrow and elsewhere <= SHORT_MEMORY * foreseen:
                return float(-scipy.special.ndtri(chance / 2) * max(elsewhere, foreseen))
        elif width > 4 * narrow:
            elsewhere = max(elsewhere, of_wider)
        return float(-scipy.special.stdtrit(self.length / width, chance / 2) * elsewhere)

    @cached_property
    def _narrow_jumps(self) -> tuple[int, float, float]:
        """A narrow width, the deviation of its jumps, and that of jumps four times as wide."""
        width = max(self.length // 128, NARROWEST)
        return width, _deviation(self.jumps(width)[1]), _deviation(self.jumps(4 * width)[1])

    def jumps(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Some evenly spaced places, and the jump at each. A steady trend is taken off."""
        step, sums, end = max(width // 4, 1), self._sums, self.length + 1
        jumps = sums[2 * width : end : step] - 2 * sums[width : end - width : step]
        jumps = (jumps + sums[: end - 2 * width : step]) / width
        return np.arange(width, end - width, step), jumps - np.median(_thinned(jumps))

    def sides(self, at: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Over `span` places each side of `at`: the rise, the pooled deviation, and the rise's error."""
        ends = np.array([at - span, at, at + span]).clip(0, self.length)
        counts = np.diff(ends, axis=0)
        means = np.diff(self._sums[ends], axis=0) / counts
        variances = np.maximum(np.diff(self._squares[ends], axis=0) / counts - means**2, _ROUNDING)
        return means[1] - means[0], np.sqrt(variances.mean(axis=0)), np.sqrt((variances / counts).sum(axis=0))

    def roughness(self, at: int, span: int) -> float:
        """How much larger than elsewhere the steps from row to row are, on the rougher side. At least 1."""
        ends = np.array([at - span, at, at + span]).clip(0, self.length)
        usual = np.median(np.diff(self._steps[::span])) / span
        here = (np.diff(self._steps[ends]) / np.diff(ends)).max()
        return max(here / usual, 1.0) if usual > 0 else 1.0

    def best_cut(self, at: int, span: int, sign: float) -> int:
        """The place near `at` where two flat lines fit best, with the second above if `sign` is 1."""
        start, stop = max(at - span, 0), min(at + span, self.length)
        cuts = np.arange(max(start + 1, LEAST_SIDE), min(stop, self.length - LEAST_SIDE + 1))
        before, after = cuts - start, stop - cuts
        rise = (self._sums[stop] - self._sums[cuts]) / after - (self._sums[cuts] - self._sums[start]) / before
        return int(cuts[np.argmax(sign * rise * np.sqrt(before * after))])


def change_points(values: np.ndarray, alpha: float, least: float) -> list[ChangePoint]:
    """The lasting changes in the mean of `values`, in order.

    `alpha` is about the chance of any false one. A change of less than `least` deviations is left out.
    """
    if len(values) < 4 * LEAST_SIDE or values.min() == values.max():
        return []
    series = Series(values)
    widths = [NARROWEST * 2**step for step in range(int(np.log2(len(values) / 6 / NARROWEST)) + 1)]
    # Most series have nothing that lasts, and then the narrow widths, which cost most, can be passed over.
    rises, deviations, _ = series.sides(
        np.arange(LEAST_SIDE, len(values) - LEAST_SIDE + 1, 8), series.lasting
    )
    anything_lasts = np.any(np.abs(rises) >= np.maximum(least * deviations, series.wandering / 2))
    return distinct(
        point
        for width in widths
        if anything_lasts or width > series.lasting
        for point in _at_width(series, width, alpha / len(widths) / (2 * len(values) / width), least)
    )


def distinct(points: Iterable[ChangePoint]) -> list[ChangePoint]:
    """Each change once, in order. Give the narrowest first, since a wide view sees two changes as one."""
    kept: list[ChangePoint] = []
    for point in points:
        if not any(abs(one.at - point.at) < point.span and one.rise * point.rise > 0 for one in kept):
            kept.append(point)
    return sorted(kept)


def _at_width(series: Series, width: int, chance: float, least: float) -> Iterator[ChangePoint]:
    """The jumps of one width that are beyond `chance`, and that last."""
    places, jumps = series.jumps(width)
    span, critical = max(width, series.lasting), -scipy.special.ndtri(chance / 2)
    inside = (places >= LEAST_SIDE) & (places <= series.length - LEAST_SIDE)
    # A change swells the typical size of wide jumps, so a candidate among those need not stand out as far.
    far_out = CANDIDATE * _typical(jumps) if width > series.length / 128 else critical * _deviation(jumps)
    peaks = peaks_of(np.where(inside, jumps, 0), max(far_out, series.wandering))
    rises, deviations, errors = series.sides(places[peaks], span)
    signs, soon = np.sign(jumps[peaks]), series.sides(places[peaks], LEAST_SIDE)[0]
    # A sudden change that is plain soon afterwards may be partly undone by the wandering that follows.
    wandering = np.where(soon * signs >= series.wandering, series.wandering / 2, series.wandering)
    lasts = rises * signs >= np.maximum(np.maximum(least * deviations, critical * errors), wandering)
    for peak, rise in zip(peaks[lasts], rises[lasts], strict=True):
        at, jump = int(places[peak]), abs(jumps[peak])
        elsewhere = _deviation(jumps[np.abs(places - at) >= width])
        if jump >= series.needed_jump(width, elsewhere, chance) * series.roughness(at, span):
            yield ChangePoint(series.best_cut(at, span, np.sign(rise)), span, float(rise))


def peaks_of(jumps: np.ndarray, floor: float) -> np.ndarray:
    """The place of the largest jump in each stretch of them that stays above `floor` on one side."""
    above = np.flatnonzero(np.abs(jumps) > floor)
    if not len(above):
        return above
    stretches = np.cumsum((np.diff(above, prepend=-2) > 1) | (np.diff(np.sign(jumps[above]), prepend=0) != 0))
    order = np.lexsort((-np.abs(jumps[above]), stretches))
    return above[order[np.unique(stretches, return_index=True)[1]]]


def _thinned(jumps: np.ndarray) -> np.ndarray:
    return jumps[:: len(jumps) // SAMPLE + 1]


def _typical(jumps: np.ndarray) -> float:
    """A deviation from the median size, which true changes hardly move."""
    return _MAD_TO_SD * float(np.median(np.abs(_thinned(jumps))))


def _deviation(jumps: np.ndarray) -> float:
    """The deviation of all but the far-out jumps. It varies less from series to series than `_typical`."""
    jumps = _thinned(jumps)
    return float(np.sqrt(np.mean(jumps[np.abs(jumps) <= 3.5 * _typical(jumps)] ** 2)))
