"""What a run leaves behind: collected by a Tracer while it goes, kept as a Record."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from museviz.muse.drift import DriftCheck
from museviz.muse.engine.batches import join_records, stack
from museviz.muse.kernel.arrays import EVENT, GAUGE, Trace

CHECK = np.dtype(
    [("row", "i8"), ("first", "i8"), ("cut_row", "i8")]
    + [(name, "i8" if name in ("state", "rows", "cut") else "f8") for name in DriftCheck._fields]
)


@dataclass(frozen=True)
class Record:
    """Ten bytes a row, a bounded number of bins, and every event. Rows count from the model's first."""

    first: int
    rows: np.ndarray  # ROWs
    bins: np.ndarray  # the first row of each bin
    scores: np.ndarray  # (bins, layers) mean scores; NaN before a layer was there
    gauges: np.ndarray  # (bins, 2) GAUGE
    events: np.ndarray  # EVENTs, in the order in which they happened
    checks: np.ndarray  # CHECKs, one for each drift test

    @staticmethod
    def join(parts: list[Record]) -> Record:
        return Record(
            first=parts[0].first,
            bins=np.concatenate([part.bins for part in parts]),
            scores=stack([part.scores for part in parts], parts[-1].scores.shape[1], np.nan),
            **{
                name: join_records([getattr(part, name) for part in parts])
                for name in ("rows", "gauges", "events", "checks")
            },
        )


class Tracer:
    """Collects the signals of `rows` rows from `first` on, and the events that happen meanwhile."""

    def __init__(self, first: int, rows: int, stride: int, max_layers: int) -> None:
        bins = -(-rows // stride)
        self.checks: list[tuple[Any, ...]] = []
        self.arrays = Trace(
            first,
            stride,
            np.zeros((bins, max_layers)),
            np.zeros((bins, max_layers)),
            np.zeros((bins, 2), GAUGE),
            np.zeros(1, EVENT),
            np.zeros(1, np.int64),
        )

    def reserve(self, events: int) -> Trace:
        """The arrays, with room for that many more events."""
        count = int(self.arrays.event_count[0])
        if count + events >= len(self.arrays.events):
            roomier = np.zeros(2 * (count + events) + 1, EVENT)
            roomier[:count].view(np.uint8)[:] = self.arrays.events[:count].view(np.uint8)
            self.arrays = self.arrays._replace(events=roomier)
        return self.arrays

    def add_event(self, **fields: Any) -> None:
        arrays = self.reserve(1)
        event = arrays.events[arrays.event_count[0]]
        for name, value in {"layer": -1, "unit": -1, **fields}.items():
            event[name] = value
        arrays.event_count[0] += 1

    def add_check(self, row: int, first: int, cut_row: int, check: DriftCheck) -> None:
        self.checks.append((row, first, cut_row, *check))

    def record(self, rows: np.ndarray, layers: int) -> Record:
        arrays = self.arrays
        scored = arrays.scored[:, :layers]
        return Record(
            first=arrays.first,
            rows=rows,
            bins=arrays.first + arrays.stride * np.arange(len(scored)),
            scores=arrays.scores[:, :layers] / np.where(scored > 0, scored, np.nan),
            gauges=arrays.gauges,
            events=join_records([arrays.events[: arrays.event_count[0]]]),
            checks=np.array(self.checks, CHECK),
        )


class NoTracer(Tracer):
    """Keeps nothing."""

    def __init__(self) -> None:
        super().__init__(0, 0, 1, 1)

    def reserve(self, events: int) -> Trace:
        return self.arrays

    def add_event(self, **fields: Any) -> None:
        pass

    def add_check(self, row: int, first: int, cut_row: int, check: DriftCheck) -> None:
        pass
