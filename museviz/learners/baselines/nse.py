"""Learn++.NSE: a tree for each batch, each voting by its recent errors.

R. Elwell and R. Polikar, "Incremental Learning of Concept Drift in Nonstationary Environments", 2011.
"""

from __future__ import annotations

import numpy as np
import scipy

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines.answers import Answers
from museviz.learners.baselines.tree import Tree
from museviz.runs.recording.protocol import Protocol

MIN_BATCH = 500  # Labels that come sooner are collected first.
SLOPE, CROSSING = 0.5, 10  # The sigmoid by which a member's older errors fade.
MAX_MEMBERS = 200  # The oldest goes after that, so that time grows only in step with the stream.


def voting_weight(betas: list[float]) -> float:
    """From a member's normalised error on each batch since its birth."""
    fading = scipy.special.expit(SLOPE * (np.arange(len(betas)) - CROSSING))
    return float(-np.log(max(fading @ betas / fading.sum(), 1e-9)))


def learn_nse(data: Dataset, protocol: Protocol, seed: int, progress: Progress) -> Answers:
    batch, delay = -(-MIN_BATCH // protocol.chunk_size) * protocol.chunk_size, protocol.delay
    members: list[tuple[Tree, list[float]]] = []
    shares, times = np.zeros((len(data), len(data.classes))), _repeats(data, protocol)

    def vote(X: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        guesses, votes = [tree.predict(X) for tree, _ in members], np.zeros((len(X), len(data.classes)))
        for guess, (_, betas) in zip(guesses, members, strict=True):
            votes[np.arange(len(X)), guess] += voting_weight(betas)
        return guesses, votes

    for start in range(0, len(data), batch):
        progress(start, len(data))
        part = slice(start, start + batch)
        X, codes = data.X[part], data.codes[part]
        guesses, votes = vote(X)
        # These members answer until this batch's labels arrive.
        ahead = slice(start + delay, start + batch + delay)
        shares[ahead] = vote(data.X[ahead])[1] if delay else votes

        if not (labelled := times[part] > 0).any():
            continue
        # Rows that the ensemble got right count for less when its members are judged.
        right = votes.argmax(axis=1) == codes
        error = max(1 - right[labelled].mean(), 1 / len(X)) if members else 1.0
        weights = np.where(right, error, 1.0) * times[part]
        members.append((Tree(X.repeat(times[part], axis=0), codes.repeat(times[part])), []))
        guesses.append(members[-1][0].predict(X))
        for guess, (_, betas) in zip(guesses, members, strict=True):
            own_error = min(weights @ (guess != codes) / weights.sum(), 0.5)
            betas.append(own_error / (1 - own_error))
        del members[:-MAX_MEMBERS]
    return Answers(shares.argmax(axis=1), shares)


def _repeats(data: Dataset, protocol: Protocol) -> np.ndarray:
    """A tree takes no weights, so it is shown each row about as often as it weighs."""
    weights = protocol.weights(data.codes, data.classes)
    totals = np.cumsum((data.codes >= 0) * (1 if weights is None else weights))
    return np.diff(np.floor(totals + 0.5).astype(int), prepend=0)
