"""Two guesses that read no feature. Before any label has arrived they say nothing: -1."""

from __future__ import annotations

import numpy as np
import pandas as pd

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines.answers import Answers
from museviz.runs.recording.protocol import Protocol


def no_change(data: Dataset, protocol: Protocol, seed: int, progress: Progress) -> Answers:
    return _latest(data.codes, data.codes >= 0, protocol)


def majority(data: Dataset, protocol: Protocol, seed: int, progress: Progress) -> Answers:
    """A class takes the lead when its count is a new record, so the leader keeps a tie."""
    counts = (pd.Series(data.codes).groupby(data.codes).cumcount().to_numpy() + 1) * (data.codes >= 0)
    return _latest(data.codes, np.diff(np.maximum.accumulate(counts), prepend=0) > 0, protocol)


def _latest(codes: np.ndarray, marked: np.ndarray, protocol: Protocol) -> Answers:
    """For each row, the label of the last marked row among those that have arrived."""
    rows, size = np.arange(len(codes)), protocol.chunk_size
    after_row = codes[np.maximum.accumulate(rows * marked)]
    return Answers(np.append(-1, after_row)[np.maximum(rows - protocol.delay, 0) // size * size])
