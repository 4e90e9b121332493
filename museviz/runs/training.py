"""Taking a learner through a data set, while keeping its record and checkpoints."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.runs.checkpoints import Checkpoints
from museviz.runs.learner import Learner
from museviz.runs.record import Record
from museviz.runs.source import Source
from museviz.runs.tracer import Tracer

MAX_BINS = 16_384
MIN_STRIDE = 32


@dataclass(frozen=True)
class Recording:
    """All that a stretch of training leaves behind."""

    data: Dataset | None  # None in a run that was saved without it
    chunk_size: int
    record: Record
    checkpoints: Checkpoints  # the first is the learner before the first row
    end: Learner


class Training:
    """A run under way. Iterating trains the learner, and pauses often so that `recording` can be read."""

    def __init__(
        self, learner: Learner, source: Source, chunk_size: int, progress: Progress | None = None
    ) -> None:
        self._learner, self._source, self._chunk_size, self._progress = learner, source, chunk_size, progress
        self._parts: list[Record] = []
        self._checkpoints = Checkpoints([learner.copy()])

    def __iter__(self) -> Iterator[None]:
        learner, source, chunk_size = self._learner, self._source, self._chunk_size
        stride = max(MIN_STRIDE, -(-len(source.data) // MAX_BINS))
        stretch = -(-stretch_of(learner, source) // chunk_size) * chunk_size
        while (row := learner.row) < source.end:
            stop = min(chunk_start(learner, chunk_size) + stretch, source.end)
            tracer = Tracer(row, stop - row, stride, learner.max_parts)
            said = learner.feed(*source.rows(row, stop), chunk_size, tracer)
            learner.settle(tracer)
            self._checkpoints.offer(learner)
            self._parts.append(tracer.record(said, len(learner.sizes)))
            if self._progress:
                self._progress(stop - source.first, len(source.data))
            yield

    def recording(self) -> Recording:
        """What there is so far."""
        record, whole = Record.join(self._parts), self._source.data
        data = whole if len(record.rows) == len(whole) else whole[: len(record.rows)]
        checkpoints = Checkpoints(list(self._checkpoints.kept))
        return Recording(data, self._chunk_size, record, checkpoints, self._learner.copy())

    def cut_short(self, error: Exception) -> Recording | None:
        """What there is before the rows on which a model raised `error`. The error gains a note on them."""
        rows, source = getattr(error, "rows", None), self._source
        if not isinstance(rows, range):
            return None
        first, last = max(rows[0] - source.first, 0), rows[-1] - source.first
        where = f"row {first:,}" if first == last else f"the chunk of rows {first:,} to {last:,}"
        error.add_note(f"{self._learner.title} raised this on {where}.")
        if not first:
            return None
        # The learner stopped half-way through a step, so those rows are gone over again.
        self._learner, self._progress = self._checkpoints.before(rows[0]).copy(), None
        self._parts = [part for part in self._parts if part.first < self._learner.row]
        self._source = Source(source.data[:first], source.features, source.classes, source.first)
        with contextlib.suppress(Exception):  # A model that is not repeatable may now fail earlier.
            return self.finish()
        return None

    def finish(self) -> Recording:
        for _ in self:
            pass
        return self.recording()


def stretch_of(learner: Learner, source: Source) -> int:
    """Rows between two checkpoints. A very long stream gets about 500 of them."""
    return max(learner.stretch, len(source.data) // 512_000 * 1000)


def chunk_start(learner: Learner, chunk_size: int) -> int:
    """The first row of the chunk that the learner's next row belongs to."""
    return learner.row - (learner.waiting if learner.waiting < chunk_size else 0)
