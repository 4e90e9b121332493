"""Taking a learner through a data set, while keeping its record and checkpoints."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.runs.recording.checkpoints import Checkpoints
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.record import Record, join_records
from museviz.runs.recording.source import Source
from museviz.runs.recording.tracer import Tracer

MAX_BINS = 16_384
MIN_STRIDE = 32
MAX_PROBABILITIES = 2**22  # A run with more than this keeps none, and replays to give them.


@dataclass(frozen=True)
class Recording:
    """All that a stretch of training leaves behind."""

    data: Dataset | None  # None in a run that was saved without it
    protocol: Protocol
    record: Record
    checkpoints: Checkpoints  # the first is the learner before the first row
    end: Learner


class Teacher:
    """Gives a learner the rows of a source, with the labels and weights that the protocol allows."""

    def __init__(self, source: Source, protocol: Protocol) -> None:
        self.source, self.protocol = source, protocol
        self._weights = None
        if protocol.class_weight != "equal" or protocol.sample_weight is not None:
            self._weights = protocol.weights(self._told(source.first, source.end), source.classes)

    def feed(self, learner: Learner, stop: int, tracer: Tracer) -> np.ndarray:
        """Take the learner up to row `stop`. The ROWs that come back hold every label, told or not."""
        source, protocol, row = self.source, self.protocol, learner.row
        X, labels = source.rows(row, stop)
        weights = None if self._weights is None else self._weights[row - source.first : stop - source.first]
        told = labels if protocol.label_share == 1 else self._told(row, stop)
        said = learner.feed(X, told, protocol.chunk_size, tracer, protocol.delay, weights)
        if told is not labels:
            said = join_records([said])  # The learner may still hold these records.
            said["label"] = labels
        return said

    def _told(self, start: int, stop: int) -> np.ndarray:
        return np.where(self.protocol.withheld(start, stop), -1, self.source.labels(start, stop))


class Training:
    """A run under way. Iterating trains the learner, and pauses often so that `recording` can be read."""

    def __init__(
        self, learner: Learner, source: Source, protocol: Protocol, progress: Progress | None = None
    ) -> None:
        self._learner, self._source, self._protocol, self._progress = learner, source, protocol, progress
        self._parts: list[Record] = []
        self._checkpoints = Checkpoints([learner.copy()])

    def __iter__(self) -> Iterator[None]:
        learner, source, protocol = self._learner, self._source, self._protocol
        teacher, chunk_size, classes = Teacher(source, protocol), protocol.chunk_size, len(source.classes)
        keeps_probabilities = len(source.data) * classes <= MAX_PROBABILITIES
        stride = max(MIN_STRIDE, -(-len(source.data) // MAX_BINS))
        stretch = -(-stretch_of(learner, source) // chunk_size) * chunk_size
        while (row := learner.row) < source.end:
            stop = min(row + stretch - (row - chunk_border(learner, protocol)) % chunk_size, source.end)
            first = max(learner.learned, source.first)
            tracer = Tracer(first, stop - first, stride, learner.max_parts)
            said = teacher.feed(
                learner, stop, tracer.predicting(row, (stop - row) * keeps_probabilities, classes)
            )
            self._checkpoints.offer(learner)
            # The next stretch makes the bins of the rows that still wait. After the last, they stay empty.
            binned = learner.learned if stop < source.end else None
            self._parts.append(tracer.record(said, len(learner.sizes), binned))
            if self._progress:
                self._progress(stop - source.first, len(source.data))
            yield

    def recording(self) -> Recording:
        """What there is so far."""
        record, whole = Record.join(self._parts), self._source.data
        data = whole if len(record.rows) == len(whole) else whole[: len(record.rows)]
        checkpoints = Checkpoints(list(self._checkpoints.kept))
        return Recording(data, self._protocol, record, checkpoints, self._learner.copy())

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
        self._learner, self._progress = self._checkpoints.before(rows[0] - 1).copy(), None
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


def chunk_border(learner: Learner, protocol: Protocol) -> int:
    """A row just before which labels arrive. They do so again after every `chunk_size` rows."""
    overdue = learner.waiting >= protocol.chunk_size + protocol.delay
    return learner.row if overdue else learner.learned + protocol.delay
