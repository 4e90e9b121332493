"""What can be said of columns without a network: which repeat each other, and what each tells alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz.ial.wilks import standardised

_LANDMARKS = np.linspace(0, 1, 7)[1:-1]


def likeness(X: np.ndarray, columns: Sequence[range]) -> np.ndarray:
    """(columns, columns): the larger share of its variance that either owes to the other."""
    # By their ranks, a column and its logarithm are the same.
    Z = standardised(pd.DataFrame(X).rank().to_numpy())
    # A text column's values weigh by their rows, so that its rare ones do not decide.
    spread = Z.any(axis=0).astype(float)
    for places in (places for places in columns if len(places) > 1):
        spread[places] = np.nan_to_num(X[:, places]).var(axis=0)
    starts = [places.start for places in columns]
    weights = np.add.reduceat(spread, starts)
    shares = np.zeros((len(columns), len(columns)))
    for share, places in zip(shares, columns, strict=True):
        basis, sizes, _ = np.linalg.svd(Z[:, places], full_matrices=False)
        basis = basis[:, sizes > 1e-8]
        # A column with many values explains much of any other by chance, and that is taken off.
        if (free := len(Z) - 1 - basis.shape[1]) > len(Z) / 2:
            explained = 1 - (1 - ((basis.T @ Z) ** 2).sum(axis=0)) * (len(Z) - 1) / free
            share[:] = np.add.reduceat(explained * spread, starts) / np.where(weights > 0, weights, 1)
    np.fill_diagonal(shares, 1)
    return np.maximum(shares, shares.T)


def guesses_from(block: np.ndarray, codes: np.ndarray, known: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For the `asked` rows, the commonest class among the `known` rows with a like value in this column.

    A missing value is a value of its own, since a gap can give the label away too.
    """
    missing = np.isnan(block).any(axis=1)
    if block.shape[1] > 1:
        cells = np.nan_to_num(block).argmax(axis=1)
    else:
        # Each class has landmarks among its own values, so that a rare class gets cells too.
        values, present = block[:, 0], known[~missing[known]]
        by_class = (values[present[codes[present] == code]] for code in np.unique(codes[present]))
        marks = np.unique([np.quantile(each, _LANDMARKS, method="nearest") for each in by_class])
        cells = np.searchsorted(marks[:-1] / 2 + marks[1:] / 2, values)
    cells = np.where(missing, 0, cells + 1)
    votes = np.zeros((cells.max() + 1, codes.max() + 1))
    np.add.at(votes, (cells[known], codes[known]), 1)
    # An empty cell, or a tie, goes to the commoner class.
    return (votes + votes.sum(axis=0) / (len(known) + 1)).argmax(axis=1)[cells[asked]]
