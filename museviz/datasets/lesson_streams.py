"""Two streams whose rule never changes, and which can still look like a drift."""

from __future__ import annotations

import numpy as np

from museviz.datasets.dataset import Dataset

SHIFT_ROWS, STREAKS_ROWS = 12_000, 24_000


def shift() -> Dataset:
    """The border is the diagonal all through. Halfway, the cloud of rows slides along it."""
    rng = np.random.default_rng(0)
    centre = np.repeat([-0.25, 0.25], SHIFT_ROWS // 2)
    X = centre[:, None] + 0.25 * rng.standard_normal((SHIFT_ROWS, 2))
    y = (X[:, 1] > X[:, 0]) ^ (rng.random(SHIFT_ROWS) < 0.02)
    return Dataset(X, y.astype(np.int64), classes=[0, 1])


def streaks() -> Dataset:
    """The border is the diagonal all through. A fifth of the labels are wrong, in streaks of about 15."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (STREAKS_ROWS, 2))
    # Right and wrong stretches take turns. With geometric lengths, a switch is as likely on any row.
    lengths = rng.geometric([1 / 60, 1 / 15], (STREAKS_ROWS, 2)).ravel()
    wrong = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)[:STREAKS_ROWS]
    return Dataset(X, ((X[:, 1] > X[:, 0]) ^ wrong).astype(np.int64), classes=[0, 1])
