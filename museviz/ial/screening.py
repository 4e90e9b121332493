"""What can be said of columns without a network: which repeat each other, and what each tells alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz.datasets import Dataset
from museviz.ial.chance import independence
from museviz.ial.rows import Split
from museviz.ial.wilks import standardised

# A column looks like a leak when alone it makes at most this share of the mistakes of a blind guess, and
# chance would let one of the columns do so less often than the level.
LEAK_SHARE, LEAK_LEVEL = 0.1, 0.01
# Two columns say the same when one explains this share of the other's variance. The second is a mere copy's.
SAME_SHARE, COPY_SHARE = 0.9, 0.9999
_LANDMARKS = np.linspace(0, 1, 7)[1:-1]


class Screening:
    """Each column on its own, judged on the held-out `test` rows of each of the `splits` in turn."""

    def __init__(self, data: Dataset, columns: dict[str, range], splits: list[Split]) -> None:
        X, codes, names = data.X, data.codes, list(columns)
        self.blind = 100 * (1 - np.bincount(codes).max() / len(codes))
        self.likeness = pd.DataFrame(likeness(X, list(columns.values())), names, names)
        self.wrong: dict[str, np.ndarray] = {}  # Each column's mistakes on the held-out rows, split by split.
        truth, facts = codes[np.concatenate([split.test for split in splits])], {}
        known = [(np.concatenate(split[:2]), split.test) for split in splits]
        for name, places in columns.items():
            block = X[:, places]
            guesses = np.concatenate([guesses_from(block, codes, *rows) for rows in known])
            self.wrong[name] = guesses != truth
            # A blank counts as a value, so a column that has one value or none is not constant.
            constant = bool(((block == block[0]) | (np.isnan(block) & np.isnan(block[0]))).all())
            alone = self.blind if constant else 100 * float(self.wrong[name].mean())
            leak = alone <= LEAK_SHARE * self.blind and independence(
                guesses == np.bincount(codes).argmax(), truth
            ) < LEAK_LEVEL / len(columns)
            same = [
                other for other in self.likeness.index[self.likeness[name] >= SAME_SHARE] if other != name
            ]
            facts[name] = {"alone": alone, "same_as": same, "leak": leak, "constant": constant}
        self.table = pd.DataFrame.from_dict(facts, orient="index")


def likeness(X: np.ndarray, columns: Sequence[range]) -> np.ndarray:
    """(columns, columns): the larger share of its variance that either owes to the other."""
    # By their ranks, a column and its logarithm are the same.
    ranks = pd.DataFrame(X).rank()
    # Where the only value is sometimes blank, being blank is all that the column says.
    Z = standardised(np.where(ranks.min() == ranks.max(), np.isnan(X), ranks))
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
