"""Learn++.NSE: a tree for each batch, each voting by its recent errors.

R. Elwell and R. Polikar, "Incremental Learning of Concept Drift in Nonstationary Environments", 2011.
"""

from __future__ import annotations

import numpy as np
import scipy

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines.tree import Tree

MIN_BATCH = 500  # Labels that come sooner are collected first.
SLOPE, CROSSING = 0.5, 10  # The sigmoid by which a member's older errors fade.
MAX_MEMBERS = 200  # The oldest goes after that, so that time grows only in step with the stream.


def voting_weight(betas: list[float]) -> float:
    """From a member's normalised error on each batch since its birth."""
    fading = scipy.special.expit(SLOPE * (np.arange(len(betas)) - CROSSING))
    return float(-np.log(max(fading @ betas / fading.sum(), 1e-9)))


def learn_nse(data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    batch = -(-MIN_BATCH // chunk_size) * chunk_size
    members: list[tuple[Tree, list[float]]] = []
    said = np.empty(len(data), np.int32)
    for start in range(0, len(data), batch):
        progress(start, len(data))
        part = slice(start, start + batch)
        X, codes = data.X[part], data.codes[part]
        guesses = [tree.predict(X) for tree, _ in members]
        votes = np.zeros((len(X), len(data.classes)))
        for guess, (_, betas) in zip(guesses, members, strict=True):
            votes[np.arange(len(X)), guess] += voting_weight(betas)
        said[part] = votes.argmax(axis=1)

        if not (labelled := codes >= 0).any():
            continue
        # Rows that the ensemble got right count for less when its members are judged.
        right = said[part] == codes
        error = max(1 - right[labelled].mean(), 1 / len(X)) if members else 1.0
        weights = np.where(right, error, 1.0) * labelled
        members.append((Tree(X[labelled], codes[labelled]), []))
        guesses.append(members[-1][0].predict(X))
        for guess, (_, betas) in zip(guesses, members, strict=True):
            own_error = min(weights @ (guess != codes) / weights.sum(), 0.5)
            betas.append(own_error / (1 - own_error))
        del members[:-MAX_MEMBERS]
    return said
