"""Streams that are made, not downloaded."""

from __future__ import annotations

import numpy as np

from museviz._settings import Setting
from museviz.datasets import limits
from museviz.datasets.composer import SEED, Segment, compose
from museviz.datasets.dataset import Dataset

ROWS = Setting("rows", 1, "Rows", "How many rows to take.", bounds=(1, limits.MAX_ROWS))


def lines() -> Dataset:
    return compose([Segment("line20", 4000, 0.02), Segment("line140", 4000, 0.02)] * 3)


def shapes() -> Dataset:
    return compose([Segment("xor", 10_000), Segment("disc", 10_000)] * 3)


def markov() -> Dataset:
    """Nine times in ten the next class of the cycle, else any; the features are a noisy one-hot label."""
    rows, rng = 30_000, np.random.default_rng(0)
    y = np.cumsum(np.where(rng.random(rows) < 0.9, 1, rng.integers(3, size=rows))) % 3
    return Dataset(np.eye(3)[y] + rng.standard_normal((rows, 3)), y)


def sea(seed: int = 0) -> Dataset:
    """Street and Kim's concepts, twice over. As in the MUSE-RNN authors' file, the noise ends halfway."""
    block, rng = 12_500, np.random.default_rng(seed)
    threshold = np.repeat([0.8, 0.9, 0.7, 0.95] * 2, block)
    X = rng.random((len(threshold), 3))
    y = X[:, 0] + X[:, 1] > threshold
    for start in range(0, 4 * block, block):
        y[start + rng.choice(block, round(0.0952 * block), replace=False)] ^= True
    return Dataset(X, y.astype(np.int64), drifts=range(block, len(y), block))


def hyperplane() -> Dataset:
    """MOA's gradual change between two fixed hyperplanes, draw for draw as in the MUSE-RNN authors' file."""
    rows, middle, width = 120_000, 50_000, 10_000
    chance_of_second = 1 / (1 + np.exp(-4 * (np.arange(1, rows + 1) - middle) / width))
    from_first = _java_doubles(_java_states(1, 2 * rows)) > chance_of_second
    X, y = np.empty((rows, 4)), np.empty(rows, dtype=np.int64)
    for seed, chosen in ((1, from_first), (13, ~from_first)):
        # Four doubles of two states each for the weights; then, a row, four doubles and three integers.
        states = _java_states(seed, 8 + 11 * int(chosen.sum()))
        weights, draws = _java_doubles(states[:8]), states[8:].reshape(-1, 11)
        X[chosen] = points = _java_doubles(draws[:, :8])
        y[chosen] = (points @ weights >= weights.sum() / 2) ^ ((draws[:, 8] >> 17) % 100 < 5)
    return Dataset(X.round(6), y, drifts=[middle])


def _java_states(seed: int, count: int) -> np.ndarray:
    """The first states of `java.util.Random`: state k is aᵏ s + c (aᵏ⁻¹ + … + 1), modulo 2⁴⁸."""
    a, c = 0x5DEECE66D, 11
    powers = np.cumprod(np.full(count, a, dtype=np.uint64))
    return (powers * (seed ^ a) + c * (np.cumsum(powers) - powers + 1)) & (2**48 - 1)


def _java_doubles(states: np.ndarray) -> np.ndarray:
    return ((states[..., 0::2] >> 22 << 27) + (states[..., 1::2] >> 21)) / 2**53


def stationary(rows: int, seed: int = 0) -> Dataset:
    """A stream as wide as SUSY, for benchmarks: 18 float32 features, a noisy curved border and no drift.

    Parameters
    ----------
    rows : int
        Its length. A longer stream begins with the rows of a shorter one.
    seed : int, default 0
        Decides the rows and the noise.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.stationary(1000)
    <Dataset 'stationary': 1,000 rows, 18 features, 2 classes>
    """
    rows, seed = ROWS.check(rows), SEED.check(seed)
    X = np.random.default_rng([seed, 0]).standard_normal((rows, 18), dtype=np.float32)
    slope = X[:, :12] @ np.linspace(0.5, -0.3, 12, dtype=np.float32)
    curve = 0.7 * X[:, 0] * X[:, 12] + np.sin(2 * X[:, 13]) + 0.5 * (X[:, 14] ** 2 - 1)
    X.flags.writeable = False  # So that it is not copied.
    noise = 0.6 * np.random.default_rng([seed, 1]).standard_normal(rows, dtype=np.float32)
    return Dataset(X, (slope + curve + noise > 0).astype(np.int64), classes=[0, 1], name="stationary")
