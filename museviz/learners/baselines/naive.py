"""Two guesses that read no feature. Before any label has arrived they say nothing: -1."""

from __future__ import annotations

import numpy as np
import pandas as pd

from museviz._progress import Progress
from museviz.datasets import Dataset


def no_change(data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    return _latest(data.codes, data.codes >= 0, chunk_size)


def majority(data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    """A class takes the lead when its count is a new record, so the leader keeps a tie."""
    counts = (pd.Series(data.codes).groupby(data.codes).cumcount().to_numpy() + 1) * (data.codes >= 0)
    return _latest(data.codes, np.diff(np.maximum.accumulate(counts), prepend=0) > 0, chunk_size)


def _latest(codes: np.ndarray, marked: np.ndarray, chunk_size: int) -> np.ndarray:
    """For each row, the label of the last marked row before its chunk."""
    rows = np.arange(len(codes))
    after_row = codes[np.maximum.accumulate(rows * marked)]
    return np.append(-1, after_row)[rows // chunk_size * chunk_size]
