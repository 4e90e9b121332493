"""Two guesses that read no feature. Before any label has arrived they say nothing: -1."""

from __future__ import annotations

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset


def no_change(data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    latest = np.maximum.accumulate(np.where(data.codes >= 0, np.arange(len(data)), 0))
    return _delayed(data.codes[latest], chunk_size)


def majority(data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    leader, most = np.full(len(data), -1), np.zeros(len(data), np.int64)
    for code in range(len(data.classes)):
        count = (data.codes == code).cumsum()
        leader[count > most] = code
        most = np.maximum(most, count)
    return _delayed(leader, chunk_size)


def _delayed(after_row: np.ndarray, chunk_size: int) -> np.ndarray:
    """For each row, the guess that held at the end of the chunk before it."""
    return np.append(-1, after_row)[np.arange(len(after_row)) // chunk_size * chunk_size]
