"""The Tracer collects a run's signals and events while it goes, and makes a Record of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from museviz.runs.recording.record import CHECK, EVENT, GAUGE, Record, join_records, stack


class Trace(NamedTuple):
    """A tracer's arrays, in bins of `stride` rows from `first` on. Compiled code writes straight to them."""

    first: int
    stride: int
    scores: np.ndarray  # (bins, max_layers) sums
    scored: np.ndarray  # (bins, max_layers) how many scores each sum holds
    gauges: np.ndarray  # (bins, 2) GAUGE, on the row where it came nearest to firing
    events: np.ndarray  # EVENTs
    event_count: np.ndarray  # one int
    first_predicted: int
    probabilities: np.ndarray  # (rows, classes) from that row on; no rows if they are not kept


class Tracer:
    """Collects the signals of `rows` rows from `first` on, and the events that happen meanwhile."""

    def __init__(self, first: int, rows: int, stride: int, max_layers: int) -> None:
        bins = -(-rows // stride)
        self.checks: list[tuple[Any, ...]] = []
        self._nearest: dict[tuple[int, int], tuple[bool, float]] = {}
        self.arrays = Trace(
            first,
            stride,
            np.zeros((bins, max_layers)),
            np.zeros((bins, max_layers)),
            np.zeros((bins, 2), GAUGE),
            np.zeros(1, EVENT),
            np.zeros(1, np.int64),
            first,
            np.zeros((0, 0)),
        )

    def predicting(self, first: int, rows: int, classes: int) -> Tracer:
        """Also keep the probabilities of `rows` rows, which may be none.

        `first` is the first row to be predicted. When labels come late, it lies after the first bin.
        """
        self.arrays = self.arrays._replace(first_predicted=first, probabilities=np.zeros((rows, classes)))
        return self

    def add_probabilities(self, row: int, p: np.ndarray) -> None:
        if 0 <= (at := row - self.arrays.first_predicted) < len(self.arrays.probabilities):
            self.arrays.probabilities[at, : len(p)] = p

    def reserve(self, events: int) -> Trace:
        """The arrays, with room for that many more events."""
        count = int(self.arrays.event_count[0])
        if count + events >= len(self.arrays.events):
            roomier = np.zeros(2 * count + events + 100, EVENT)
            roomier[:count].view(np.uint8)[:] = self.arrays.events[:count].view(np.uint8)
            self.arrays = self.arrays._replace(events=roomier)
        return self.arrays

    def add_event(self, **fields: Any) -> None:
        arrays = self.reserve(1)
        event = arrays.events[arrays.event_count[0]]
        for name, value in {"layer": -1, "unit": -1, **fields}.items():
            event[name] = value
        arrays.event_count[0] += 1

    def add_check(self, row: int, first: int, cut_row: int, check: tuple[Any, ...]) -> None:
        self.checks.append((row, first, cut_row, *check))

    def add_scores(self, row: int, scores: Sequence[float]) -> None:
        if (at := self._bin(row)) is not None:
            self.arrays.scores[at, : len(scores)] += scores
            self.arrays.scored[at, : len(scores)] += 1

    def wants(self, row: int, which: int, nearness: tuple[bool, float]) -> bool:
        """A bin keeps the reading that came nearest to firing: an armed one, with the greatest margin."""
        return (at := self._bin(row)) is not None and (
            (at, which) not in self._nearest or nearness > self._nearest[at, which]
        )

    def add_gauge(self, row: int, which: int, gauge: np.void) -> None:
        if (at := self._bin(row)) is not None:
            self.arrays.gauges[at, which] = gauge
            self._nearest[at, which] = bool(gauge["armed"]), float(gauge["level"] - gauge["limit"])

    def _bin(self, row: int) -> int | None:
        at = (row - self.arrays.first) // self.arrays.stride
        return at if 0 <= at < len(self.arrays.scores) else None

    def record(self, rows: np.ndarray, layers: int, learned: int | None = None) -> Record:
        """The bins end at row `learned`, if the rows from there on still wait for their labels."""
        arrays = self.arrays
        bins = slice(None if learned is None else max(-(-(learned - arrays.first) // arrays.stride), 0))
        # A learner with no scores of its own may have more parts than there are columns for.
        sums, scored = (stack([table[bins, :layers]], layers, 0) for table in (arrays.scores, arrays.scored))
        return Record(
            first=arrays.first_predicted,
            rows=rows,
            bins=arrays.first + arrays.stride * np.arange(len(scored)),
            scores=sums / np.where(scored > 0, scored, np.nan),
            gauges=arrays.gauges[bins],
            events=join_records([arrays.events[: arrays.event_count[0]]]),
            checks=np.array(self.checks, CHECK),
            probabilities=arrays.probabilities if len(arrays.probabilities) else None,
        )


class NoTracer(Tracer):
    """Keeps nothing."""

    def __init__(self) -> None:
        super().__init__(0, 0, 1, 1)

    def reserve(self, events: int) -> Trace:
        return self.arrays

    def add_event(self, **fields: Any) -> None:
        pass

    def add_check(self, row: int, first: int, cut_row: int, check: tuple[Any, ...]) -> None:
        pass
