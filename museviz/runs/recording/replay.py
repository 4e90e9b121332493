"""Time travel: going over any stretch of a run again, from its checkpoints.

This is the one file that knows of two row numberings. A learner counts rows from the first that it ever saw,
and a run counts them as its data does. They differ when a trained model is given more data. All that enters
or leaves a Replay is in the run's numbering.
"""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.runs.measuring.metrics import normalised
from museviz.runs.measuring.recalls import with_recalls
from museviz.runs.recording.forks import Fork, planned
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.record import Record, join_records
from museviz.runs.recording.snapshot import Snapshot
from museviz.runs.recording.source import Source
from museviz.runs.recording.tracer import NoTracer, Tracer
from museviz.runs.recording.training import Recording, Teacher, Training, chunk_border, stretch_of

DIFFERS = (
    "Replaying this run here gives other predictions than it recorded: it was made on another machine or "
    "version, and rounding differences grow; or its model draws random numbers that it does not hold itself. "
    "Its record is as it was; replayed details are not exact."
)


class Replay:
    """`rows_before` is how many rows the learner had seen before the run's row 0."""

    def __init__(self, recording: Recording, rows_before: int | None = None) -> None:
        self.recording = recording
        self.rows_before = recording.record.first if rows_before is None else rows_before
        record = self._renumbered(recording.record)
        self.record = with_recalls(record) if recording.end.scores else record
        self.explainer = recording.end.explainer
        self.differs = False  # whether a replay has been seen to part from the record

    @property
    def start(self) -> Snapshot:
        """The model before the run's first row. It needs no data."""
        return self.recording.checkpoints.kept[0]

    @property
    def end(self) -> Snapshot:
        """The model after the run's last row. It needs no data."""
        return self.recording.end

    @property
    def checkpoint_rows(self) -> list[int]:
        """The rows whose snapshots cost nothing."""
        return [learner.row - self.rows_before for learner in self.recording.checkpoints.kept]

    @cached_property
    def forks(self) -> list[Fork]:
        """The row of each fork that made this run, and what it changed."""
        rows = range(self.record.first, self.record.first + len(self.record.rows))
        found = ((row - self.rows_before, changes) for row, changes in planned(self.start))
        return [(row, changes) for row, changes in found if row in rows]

    @property
    def window_borders(self) -> np.ndarray:
        """Where each window starts, and where the last one stops."""
        window, first, stop = self.recording.end.window, self.recording.record.first, self.recording.end.row
        return np.unique([first, *range(-(-first // window) * window, stop, window), stop]) - self.rows_before

    @property
    def size(self) -> int:
        """Bytes that the run keeps alive, with its data."""
        record, data = self.record, self.recording.data
        held = [record.rows, record.gauges, record.scores, record.events, *([data.X] if data else [])]
        held += [] if record.probabilities is None else [record.probabilities]
        return sum(array.nbytes for array in held) + sum(one.size for one in self.recording.checkpoints.kept)

    @cached_property
    def source(self) -> Source:
        """The run's rows, with features and classes in the model's order."""
        return self._source.starting_at(self.record.first)

    def at(self, row: int) -> Snapshot:
        """The model that predicted `row`; one past the last row, the final one."""
        return next(self.snapshots([row]))

    def snapshots(self, rows: Iterable[int]) -> Iterator[Snapshot]:
        """The model at each of some rising rows. Each is good only until the next is asked for."""
        learner = None
        for row in rows:
            learner = self._learner_at(row + self.rows_before, learner)
            yield learner

    def keyframes(self, rows: Iterable[int]) -> Iterable[Snapshot]:
        """As `snapshots`. A run without data has only those of `checkpoint_rows` and of its end."""
        recording = self.recording
        return (
            [*recording.checkpoints.kept, recording.end] if recording.data is None else self.snapshots(rows)
        )

    def detail(self, start: int, stop: int, stride: int) -> Record:
        """The record of a stretch, in bins of `stride` rows."""
        start, stop = start + self.rows_before, stop + self.rows_before
        learner = self._learner_at(start)
        tracer = Tracer(start, stop - start, stride, learner.max_parts)
        self._go(learner, self._labels_arrive(stop - 1), tracer)
        return self._renumbered(tracer.record(self.recording.record.between(start, stop), len(learner.sizes)))

    def probabilities(self, start: int, stop: int) -> np.ndarray:
        """(rows, classes) for a stretch. A row on which the model had no opinion gets equal shares."""
        if (kept := self.record.probabilities) is not None:
            p = kept[start - self.record.first : stop - self.record.first]
        else:
            first = start + self.rows_before
            tracer = NoTracer().predicting(first, stop - start, len(self.end.classes))
            self._go(self._learner_at(first), stop + self.rows_before, tracer)
            p = tracer.arrays.probabilities
        return normalised(p)

    def known_probabilities(self, start: int, stop: int) -> np.ndarray | None:
        """As `probabilities`, or None for a saved run that has neither them nor its data."""
        lost = self.record.probabilities is None and self.recording.data is None
        return None if lost else self.probabilities(start, stop)

    def told(self, row: int) -> bool:
        """Whether the model was given that row's label."""
        own = row + self.rows_before
        arrived = own < self.recording.end.learned and not self.recording.protocol.withheld(own, own + 1)[0]
        return arrived and self.record.rows["label"][row - self.record.first] >= 0

    def fork(
        self, row: int, settings: Any | None, orders: list[tuple[int, int]], progress: Progress | None
    ) -> Replay:
        """Train again from the start, with what `Learner.schedule` plans for `row`."""
        learner = self._resume(self.recording.checkpoints.kept[0])
        learner.schedule(row + self.rows_before, settings, orders)
        training = Training(learner, self._source, self.recording.protocol, progress)
        return Replay(training.finish(), self.rows_before)

    @cached_property
    def _source(self) -> Source:
        data, end = self.recording.data, self.recording.end
        if data is None:
            raise InputError(end.without_data)
        return Source(data, end.features, end.classes, self.recording.record.first)

    @cached_property
    def _teacher(self) -> Teacher:
        return Teacher(self._source, self.recording.protocol)

    def _resume(self, checkpoint: Learner) -> Learner:
        learner = checkpoint.copy()
        learner.features, learner.classes = self._source.features, self._source.classes
        return learner

    def _learner_at(self, row: int, earlier: Learner | None = None) -> Learner:
        checkpoint = self.recording.checkpoints.before(row)
        learner = self._resume(checkpoint) if earlier is None or checkpoint.row > earlier.row else earlier
        self._go(learner, row, NoTracer())
        return learner

    def _labels_arrive(self, row: int) -> int:
        """The first row that is predicted once the label of `row` has arrived."""
        protocol = self.recording.protocol
        size, due = protocol.chunk_size, row + protocol.delay
        border = chunk_border(self.recording.checkpoints.kept[0], protocol)
        return min(due + size - (due - border) % size, self._source.end)

    def _go(self, learner: Learner, stop: int, tracer: Tracer) -> None:
        source, recording = self._source, self.recording
        while (row := learner.row) < stop:
            end = min(stop, row + stretch_of(learner, source))
            said = self._teacher.feed(learner, end, tracer)
            if end == source.end and not recording.end.waiting:
                # A live stream's last short chunk is learned at once, as all late labels were in format 2.
                learner.settle(tracer)
            recorded = recording.record.between(row, end)
            if not self.differs and not np.array_equal(said["predicted"], recorded["predicted"]):
                self.differs = True
                warnings.warn(DIFFERS, RuntimeWarning, stacklevel=2)
            # A run opened from a file starts with one checkpoint, and gains the rest as it is replayed.
            if end < stop:
                recording.checkpoints.offer(learner)
        learner.catch_up()

    def _renumbered(self, record: Record) -> Record:
        if not (shift := self.rows_before):
            return record
        events, checks = join_records([record.events]), record.checks.copy()
        for table, names in ((events, ("row", "effective")), (checks, ("row", "first", "cut_row"))):
            for name in names:
                table[name] -= shift
        return dataclasses.replace(
            record, first=record.first - shift, bins=record.bins - shift, events=events, checks=checks
        )
