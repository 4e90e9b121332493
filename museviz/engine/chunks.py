"""Test, then train, chunk by chunk. The compiled step takes each stretch in which only units can change."""

from __future__ import annotations

import numpy as np

from museviz.engine import batches, rescaling, window_end
from museviz.engine.kernel.arrays import Batch
from museviz.engine.kernel.phases import HOLD, PREDICT, SCORE, TEST_THEN_TRAIN, TRAIN
from museviz.engine.state import State
from museviz.runs.recording.tracer import Tracer


def feed(
    state: State,
    X: np.ndarray,
    labels: np.ndarray,
    chunk_size: int,
    tracer: Tracer,
    delay: int = 0,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Predict rows, learn from each chunk whose labels arrive meanwhile, and return the rows' ROW records."""
    batch = begin_batch(state, X, labels)
    if weights is not None:
        batch.weights[:] = weights
    advance(state, batch, batches.end_of(batch), chunk_size, tracer, delay)
    return batch.rows


def begin_batch(state: State, X: np.ndarray, labels: np.ndarray) -> Batch:
    batch = state.new_batch(X, labels)
    oldest = min(window_end.oldest_needed(state), rescaling.oldest_needed(state))
    kept = (batches.part_of(old, oldest, batch.first) for old in state.recent)
    state.recent = (*(old for old in kept if len(old.rows)), batch)
    return batch


def advance(state: State, batch: Batch, end: int, chunk_size: int, tracer: Tracer, delay: int = 0) -> None:
    """Go on through the latest batch, up to row `end`. A chunk's labels arrive `delay` rows after its end."""
    while (row := state.row) < end:
        if row - state.learned >= chunk_size + delay:
            settle(state, tracer, delay)
        stop = min(apply_changes(state, end), _admit_features(state, batch, end))
        if state.learned + delay != row or not _take_whole_chunks(state, batch, stop, chunk_size, tracer):
            arrival = state.learned + chunk_size + delay
            state.step(batches.part_of(batch, row, min(stop, arrival)), PREDICT, tracer)
            if stop >= arrival:
                settle(state, tracer, delay)


def _take_whole_chunks(state: State, batch: Batch, stop: int, chunk_size: int, tracer: Tracer) -> bool:
    """As many as bring no new class, up to the first that calls for a decision. False if there is none."""
    row, first = state.row, state.learned
    # The rows to learn must be a view of the batch that is being predicted, or else lie wholly before it.
    limit = min(first + stop - row, batch.first if first < batch.first else stop)
    available = (_next_new_class(state, limit) - first) // chunk_size
    quiet = (window_end.next_decision(state) - first) // chunk_size
    if not (rows := min(available, quiet + 1) * chunk_size):
        return False
    ahead = batches.part_of(batch, row, row + rows)
    due = ahead if first == row else state.gather(first, first + rows)
    state.step(ahead, TEST_THEN_TRAIN | HOLD * (available > quiet), tracer, chunk_size, due)
    if state.learned < first + rows:
        finish_chunk(state, due, chunk_size, tracer)
    return True


def finish_chunk(state: State, due: Batch, chunk_size: int, tracer: Tracer) -> None:
    """Decide, and then train on the chunk of `due` that the compiled step has only scored."""
    start = state.learned
    window_end.decide(state, tracer, start + chunk_size)
    state.step(batches.part_of(due, start, start + chunk_size), TRAIN, tracer)


def settle(state: State, tracer: Tracer, delay: int = 0) -> None:
    """The labels of the waiting rows arrive, but for the last `delay`: score, check for drift, then train."""
    if (stop := state.row - delay) <= state.learned:
        return
    chunk = state.gather(state.learned, stop)
    state.widen(state.net.U.shape[2], max(len(state.net.feedback), int(chunk.rows["label"].max()) + 1))
    state.step(chunk, SCORE, tracer)
    finish_chunk(state, chunk, len(chunk.rows), tracer)


def apply_changes(state: State, end: int) -> int:
    """Take up a fork's settings when their row has come, and return the row up to which they hold."""
    while state.changes and state.changes[0][0] <= state.row:
        state.change(state.changes[0][1])
        state.changes = state.changes[1:]
    return min(end, state.changes[0][0]) if state.changes else end


def _admit_features(state: State, batch: Batch, end: int) -> int:
    """Widen the net for the features that this row is the first to have; return the next such row."""
    known = state.net.U.shape[2]
    if known == batch.X.shape[1]:
        return end
    present = ~np.isnan(batches.part_of(batch, state.row, end).X[:, known:])
    added = int(np.flatnonzero(present[0]).max(initial=-1)) + 1
    state.widen(known + added, len(state.net.feedback))
    later = np.flatnonzero(present[:, added:].any(axis=1))
    return state.row + int(later[0]) if len(later) else end


def _next_new_class(state: State, end: int) -> int:
    """The first row, of those up to `end` that are still to be learned, whose class the net lacks."""
    known = len(state.net.feedback)
    if known == len(state.classes):
        return end
    later = np.flatnonzero(batches.rows_of(state.recent, state.learned, end)["label"] >= known)
    return state.learned + int(later[0]) if len(later) else end
