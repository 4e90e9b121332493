"""The recent rows that a model holds: those awaiting labels, and the windows that the drift test reads.

A row never changes once it is predicted, so copies of a model share these arrays, and `X` stays a view of
the data. That is what makes checkpoints cheap.
"""

from __future__ import annotations

import numpy as np

from museviz.engine.kernel.arrays import Batch
from museviz.muse.constants import OPINIONS
from museviz.runs.recording.record import ROW, join_records, stack


def new_batch(first: int, X: np.ndarray, labels: np.ndarray, classes: int, max_layers: int) -> Batch:
    rows = np.zeros(len(X), ROW)
    rows["label"] = labels
    votes = np.full((len(X), max_layers), -1, np.int16)
    opinions = np.zeros((len(X), OPINIONS * classes), np.float32)
    return Batch(first, X, rows, votes, np.zeros((len(X), classes)), np.ones(len(X)), opinions)


def end_of(batch: Batch) -> int:
    return batch.first + len(batch.rows)


def part_of(batch: Batch, start: int, stop: int) -> Batch:
    first, X, rows, votes, feedback, weights, opinions = batch
    at = slice(max(start - first, 0), max(stop - first, 0))
    return Batch(first + at.start, X[at], rows[at], votes[at], feedback[at], weights[at], opinions[at])


def _overlaps(history: tuple[Batch, ...], start: int, stop: int) -> list[tuple[Batch, slice]]:
    """Each batch that has rows of the stretch, and where in it they are."""
    return [
        (batch, slice(max(start - batch.first, 0), stop - batch.first))
        for batch in history
        if start - len(batch.rows) < batch.first < stop
    ]


def rows_of(history: tuple[Batch, ...], start: int, stop: int) -> np.ndarray:
    """The ROW records of a stretch that is not empty."""
    parts = [batch.rows[at] for batch, at in _overlaps(history, start, stop)]
    return parts[0] if len(parts) == 1 else join_records(parts)


def weights_of(history: tuple[Batch, ...], start: int, stop: int) -> np.ndarray:
    parts = [batch.weights[at] for batch, at in _overlaps(history, start, stop)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def gather(history: tuple[Batch, ...], start: int, stop: int, features: int, classes: int) -> Batch:
    """A stretch that is not empty, as one batch of the given width."""
    parts = [part_of(batch, start, stop) for batch, _ in _overlaps(history, start, stop)]
    if len(parts) == 1 and parts[0].X.shape[1] == features and parts[0].feedback.shape[1] == classes:
        return parts[0]
    return Batch(
        parts[0].first,
        stack([part.X for part in parts], features, np.nan),
        join_records([part.rows for part in parts]),
        np.concatenate([part.votes for part in parts]),
        stack([part.feedback for part in parts], classes, 0),
        np.concatenate([part.weights for part in parts]),
        stack([part.opinions for part in parts], OPINIONS * classes, 0),
    )


def sample(history: tuple[Batch, ...], start: int, stop: int, step: int, features: int) -> np.ndarray:
    """The first features of each row of a stretch whose number is a multiple of `step`."""
    picked = [
        batch.X[at][-(batch.first + at.start) % step :: step, :features]
        for batch, at in _overlaps(history, start, stop)
    ]
    return stack(picked, features, np.nan).astype(np.float64, copy=False)


def mistakes(rows: np.ndarray) -> np.ndarray:
    """Whether each labelled row was predicted wrongly."""
    labels = rows["label"]
    return (rows["predicted"] != labels)[labels >= 0]
