"""Small numeric loops."""

import math

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arrays import Net


@inlined
def uniform(net: Net) -> float:
    """The next draw from [-1, 1), by SplitMix64. Its state is one number of the net, so a copy replays."""
    clock = net.clock[0]
    clock.random += np.uint64(0x9E3779B97F4A7C15)
    z = clock.random
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    return float(z >> np.uint64(11)) / 2.0**52 - 1.0


@inlined
def bounded_exp(a: float) -> float:
    """exp(a) for |a| <= 10, to 11 digits. Unlike the library's exp, a loop over it vectorises."""
    t = a / 64
    e = 1 + t * (
        1
        + t
        * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720 + t * (1 / 5040 + t / 40320))))))
    )
    for _ in range(6):
        e *= e
    return e


@inlined
def dot(a: np.ndarray, b: np.ndarray, n: int) -> float:
    total = 0.0
    for j in range(n):
        total += a[j] * b[j]
    return total


@inlined
def argmax(values: np.ndarray) -> int:
    """The first of the largest; -1 if there are none."""
    best = min(0, len(values) - 1)
    for k in range(1, len(values)):
        if values[k] > values[best]:
            best = k
    return best


@inlined
def softmax(o: np.ndarray) -> None:
    top = argmax(o)
    total = 1.0
    for k in range(len(o)):
        if k != top:
            o[k] = math.exp(o[k] - o[top])
            total += o[k]
    for k in range(len(o)):
        o[k] = (1.0 if k == top else o[k]) / total


@inlined
def copy_into(target: np.ndarray, source: np.ndarray, n: int) -> None:
    for k in range(n):
        target[k] = source[k]


@inlined
def set_one_hot(target: np.ndarray, label: int) -> None:
    for k in range(len(target)):
        target[k] = 1.0 if k == label else 0.0
