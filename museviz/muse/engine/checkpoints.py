"""Time travel: checkpoints of the state, and exact replay from them."""

from __future__ import annotations

import bisect
import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from museviz.muse.engine import chunks
from museviz.muse.engine.state import State
from museviz.muse.engine.tracer import NoTracer, Record, Tracer
from museviz.runs.source import Source

CHECKPOINT_BYTES = 128 * 2**20
DIFFERS = (
    "Replaying this run here gives other predictions than it recorded: it was made on another machine or "
    "version, and rounding differences grow. Its record is as it was; replayed details are not exact."
)


def stretch_of(source: Source) -> int:
    """Rows between checkpoints: a few milliseconds of work."""
    return max(1000 if len(source.features) > 100 else 4000, len(source.data) // 512_000 * 1000)


class Checkpoints:
    """Copies of the state along a run. When they outgrow their budget, every second one goes."""

    def __init__(self, states: list[State]) -> None:
        self.states = states
        self._gap = 1

    def offer(self, state: State) -> None:
        states = self.states
        if state.row - states[-1].row >= self._gap:
            states = [*states, state.copy()]
            if len(states) > 2 and len(states) * state.size > CHECKPOINT_BYTES:
                states = states[::2]
                self._gap = states[-1].row - states[-2].row
            self.states = states

    def before(self, row: int) -> State:
        states = self.states
        return states[bisect.bisect_right(states, row, key=lambda state: state.row) - 1]


class Replayer:
    """Goes over any stretch of a run again, and checks what it finds against the recorded predictions."""

    def __init__(self, source: Source, chunk_size: int, record: Record, checkpoints: Checkpoints) -> None:
        self.source, self.checkpoints = source, checkpoints
        self._chunk_size, self._record = chunk_size, record
        self.differs = False

    def state_at(self, row: int) -> State:
        """The state that predicted `row`; at the end of the run, the final one."""
        return next(self.states_at([row]))

    def states_at(self, rows: Iterable[int]) -> Iterator[State]:
        """The state at each of some rising rows. Each is good only until the next is asked for."""
        state = None
        for row in rows:
            checkpoint = self.checkpoints.before(row)
            if state is None or checkpoint.row > state.row:
                state = checkpoint.copy()
                state.features, state.classes = self.source.features, self.source.classes
            self._go(state, row, NoTracer())
            yield state

    def detail(self, start: int, stop: int, stride: int) -> Record:
        """The record of a stretch, in bins of `stride` rows."""
        state = self.state_at(start)
        tracer = Tracer(start, stop - start, stride, state.settings.max_layers)
        self._go(state, self.labels_arrive(stop - 1), tracer)
        first = self._record.first
        return tracer.record(self._record.rows[start - first : stop - first], len(state.net.layers))

    def labels_arrive(self, row: int) -> int:
        """The end of the chunk that holds `row`."""
        start = self.checkpoints.states[0]
        border = start.learned if start.row - start.learned < self._chunk_size else start.row
        return min(row + self._chunk_size - (row - border) % self._chunk_size, self.source.end)

    def _go(self, state: State, stop: int, tracer: Tracer) -> None:
        while (row := state.row) < stop:
            end = min(stop, row + stretch_of(self.source))
            said = chunks.feed(state, *self.source.rows(row, end), self._chunk_size, tracer)
            recorded = self._record.rows[row - self._record.first : end - self._record.first]
            if not self.differs and not np.array_equal(said["predicted"], recorded["predicted"]):
                self.differs = True
                warnings.warn(DIFFERS, RuntimeWarning, stacklevel=2)
            # A run opened from a file starts with one checkpoint, and gains the rest as it is replayed.
            if end < stop:
                self.checkpoints.offer(state)
        if stop == self.source.end:
            chunks.settle(state, tracer)
        chunks.apply_changes(state, stop)
