"""Which features drifted? Each feature's discriminability, window by window."""

from __future__ import annotations

import numpy as np
import pandas as pd

from museviz.datasets import Dataset
from museviz.datasets.wording import listed
from museviz.ial import discriminability
from museviz.ial.wilks import Scatter
from museviz.runs.explaining.shifts import sides_of
from museviz.runs.run import Run

MIN_WINDOW = 250
MAX_WINDOWS = 120
MAX_SAMPLE = 2000
MIN_SIDE = 30  # labelled rows on each side of a drift
MIN_CHANGE = 0.08  # in the share of a feature's scatter that the classes explain
NAMED = 2
SHARES = "These are the shares of a feature’s scatter that the classes explain."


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


def ranking_table(run: Run, row: int) -> pd.DataFrame | None:
    """The share of each feature's scatter that the classes explain, before and after the drift at `row`.

    It is None if either side has too few rows, or a single class.
    """
    start, cut, stop = sides_of(run, row)
    shares = {}
    for side, ends in (("before", (start, cut)), ("after", (cut, stop))):
        X, codes = run.replay.source.rows(*ends)
        if (codes >= 0).sum() < MIN_SIDE or len(np.unique(codes[codes >= 0])) < 2:
            return None
        shares[side] = 1 - Scatter(X[codes >= 0].astype(float), codes[codes >= 0]).ratios()
    table = pd.DataFrame(shares, pd.Index(run.feature_names, name="feature"))
    return table.join(table.rank(ascending=False, method="first").astype(int).add_prefix("rank_"))


def ranking_sentence(run: Run, row: int) -> str:
    """Which features gained and which lost, as tellers of the class, at the drift found at `row`."""
    if (table := ranking_table(run, row)) is None:
        return ""
    gains = table["after"] - table["before"]

    def told(verb: str, changes: pd.Series) -> str:
        lines = table.loc[changes[changes >= MIN_CHANGE].nlargest(NAMED).index].itertuples()
        return "; ".join(
            f"{one.Index} {verb}, from {one.before:.0%} (rank {one.rank_before}) to {one.after:.0%} "
            f"(rank {one.rank_after})"
            for one in lines
        )

    if not (changes := "; ".join(filter(None, [told("gained", gains), told("lost", -gains)]))):
        best = listed(table["after"].nlargest(1).index.tolist())
        return f"No feature tells the class much better or worse than before the drift. The best is {best}."
    return f"The features now tell the class differently: {changes}. {SHARES}"
