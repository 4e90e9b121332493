"""Taking a model through a data set while keeping a trace and checkpoints."""

from __future__ import annotations

from collections.abc import Iterator

from museviz.muse.engine import chunks
from museviz.muse.engine.checkpoints import Checkpoints, stretch_of
from museviz.muse.engine.state import State
from museviz.muse.engine.tracer import Record, Tracer
from museviz.runs.source import Source

MAX_BINS = 16_384
MIN_STRIDE = 32


def record_stream(
    state: State, source: Source, chunk_size: int, checkpoints: Checkpoints
) -> Iterator[Record]:
    """Train `state` on all of `source`, yielding a record for each stretch of whole chunks."""
    stride = max(MIN_STRIDE, -(-len(source.data) // MAX_BINS))
    stretch = -(-stretch_of(source) // chunk_size) * chunk_size
    while (row := state.row) < source.end:
        border = state.learned if row - state.learned < chunk_size else row
        stop = min(border + stretch, source.end)
        tracer = Tracer(row, stop - row, stride, state.settings.max_layers)
        said = chunks.feed(state, *source.rows(row, stop), chunk_size, tracer)
        chunks.settle(state, tracer)
        checkpoints.offer(state)
        yield tracer.record(said, len(state.net.layers))
