"""Taking a model through a data set while keeping a trace and checkpoints."""

from __future__ import annotations

from collections.abc import Iterator

from museviz.muse import protocol
from museviz.muse.replay import Checkpoints, stretch_of
from museviz.muse.source import Source
from museviz.muse.state import State
from museviz.muse.trace import Record, Tracer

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
        said = protocol.feed(state, *source.rows(row, stop), chunk_size, tracer)
        protocol.settle(state, tracer)
        checkpoints.offer(state)
        yield tracer.record(said, len(state.net.layers))
