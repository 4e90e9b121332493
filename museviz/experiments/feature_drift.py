"""Which features drifted? Each feature's discriminability, window by window."""

from __future__ import annotations

import numpy as np
import pandas as pd

from museviz.datasets import Dataset
from museviz.ial import discriminability

MIN_WINDOW = 250
MAX_WINDOWS = 120
MAX_SAMPLE = 2000


def discriminability_by_window(data: Dataset, start: int, stop: int) -> pd.DataFrame:
    """AD by window (indexed by its interval of rows) and feature; NaN where a window has a single class."""
    size = MIN_WINDOW * -(-(stop - start) // (MIN_WINDOW * MAX_WINDOWS))
    borders = np.append(np.arange(start - start % size, stop, size), min(stop + -stop % size, len(data)))
    windows = pd.IntervalIndex.from_breaks(borders, closed="left")
    values = [sampled_discriminability(data, window.left, window.right) for window in windows]
    return pd.DataFrame(values, index=windows, columns=data.feature_names)


def sampled_discriminability(data: Dataset, start: int, stop: int) -> np.ndarray:
    rows = slice(start, stop, -(-(stop - start) // MAX_SAMPLE))
    labelled = data.codes[rows] >= 0
    X, codes = data.X[rows][labelled], data.codes[rows][labelled]
    return discriminability(X, codes) if len(np.unique(codes)) > 1 else np.full(X.shape[1], np.nan)
