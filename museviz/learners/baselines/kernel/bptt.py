"""An Elman network, h = tanh(W [x, h, 1]) and p = softmax(V [h, 1]), trained through time by Adam."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from museviz._compiled import compiled, inlined
from museviz.engine.kernel.scaling import standardise, update_scaler

# The planes of W and V.
VALUE, GRADIENT, MOMENT, SQUARE = range(4)


class Elman(NamedTuple):
    W: np.ndarray  # (4, units, features + units + 1)
    V: np.ndarray  # (4, classes, units + 1)
    inputs: np.ndarray  # (depth, features + units + 1): [x, previous h, 1] for each row of a block
    hidden: np.ndarray  # (depth, units + 1)
    errors: np.ndarray  # (depth, classes): p less the one-hot label
    deltas: np.ndarray  # (depth, units): the loss's derivative by each unit's sum
    # Predicting runs ahead of training, so it has a state of its own.
    live_input: np.ndarray
    live_hidden: np.ndarray
    live_output: np.ndarray
    scaler: np.ndarray


@inlined
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@inlined
def _add(target: np.ndarray, factor: float, values: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] += factor * values[j]


@inlined
def _forward(net: Elman, z: np.ndarray, h: np.ndarray, p: np.ndarray) -> int:
    """Fill `h` and `p` from `z`, and return the likeliest class."""
    for i in range(len(h) - 1):
        h[i] = math.tanh(_dot(net.W[VALUE, i], z))
    best = 0
    for k in range(len(p)):
        p[k] = _dot(net.V[VALUE, k], h)
        best = k if p[k] > p[best] else best
    highest, total = p[best], 0.0
    for k in range(len(p)):
        p[k] = math.exp(p[k] - highest)
        total += p[k]
    for k in range(len(p)):
        p[k] /= total
    return best


@inlined
def _carry(h: np.ndarray, z: np.ndarray) -> None:
    for i in range(len(h)):
        z[len(z) - len(h) + i] = h[i]


@compiled
def block_gradient(net: Elman, labels: np.ndarray, weights: np.ndarray) -> float:
    """The cross-entropy of the block in `net.inputs`. Its gradient is added to the GRADIENT planes."""
    depth, units = net.deltas.shape
    features, loss = net.inputs.shape[1] - units - 1, 0.0
    for t in range(depth):
        if t:
            _carry(net.hidden[t - 1], net.inputs[t])
        _forward(net, net.inputs[t], net.hidden[t], net.errors[t])
        if labels[t] >= 0:
            loss -= weights[t] * math.log(net.errors[t, labels[t]])
            net.errors[t, labels[t]] -= 1
            _add(net.errors[t], weights[t] - 1, net.errors[t])
        else:
            _add(net.errors[t], -1.0, net.errors[t])
    for t in range(depth - 1, -1, -1):
        delta = net.deltas[t]
        for i in range(units):
            delta[i] = 0.0
        for k in range(net.errors.shape[1]):
            _add(net.V[GRADIENT, k], net.errors[t, k], net.hidden[t])
            _add(delta, net.errors[t, k], net.V[VALUE, k])
        if t + 1 < depth:
            for i in range(units):
                _add(delta, net.deltas[t + 1, i], net.W[VALUE, i, features:])
        for i in range(units):
            delta[i] *= 1 - net.hidden[t, i] ** 2
            _add(net.W[GRADIENT, i], delta[i], net.inputs[t])
    return loss


@inlined
def _adam(planes: np.ndarray, rate: float, step: int) -> None:
    """Kingma and Ba's step, with their constants. It clears the gradient."""
    rate *= math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    for i in range(planes.shape[1]):
        value, gradient = planes[VALUE, i], planes[GRADIENT, i]
        moment, square = planes[MOMENT, i], planes[SQUARE, i]
        for j in range(len(value)):
            # The tiny terms keep an idle weight's averages from decaying into slow subnormal numbers.
            moment[j] = 0.9 * moment[j] + 0.1 * gradient[j] + 1e-30
            square[j] = 0.999 * square[j] + 0.001 * gradient[j] ** 2 + 1e-30
            value[j] -= rate * moment[j] / (math.sqrt(square[j]) + 1e-8)
            gradient[j] = 0.0


@compiled
def predict_and_learn(
    net: Elman,
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    said: np.ndarray,
    shares: np.ndarray,
    start: int,
    chunk_size: int,
    delay: int,
    rate: float,
) -> None:
    """Fill `said` and `shares` from row `start` on. A block is learned once all its labels have arrived."""
    depth, features = len(net.inputs), X.shape[1]
    for row in range(start, start + len(said)):
        standardise(net.scaler, X[row], net.live_input[:features])
        said[row - start] = _forward(net, net.live_input, net.live_hidden, net.live_output)
        _carry(net.live_hidden, net.live_input)
        for k in range(shares.shape[1]):
            shares[row - start, k] = net.live_output[k]
        due = row + 1 - delay
        if due <= 0 or due % chunk_size:
            continue
        for block in range((due - chunk_size) // depth, due // depth):
            _carry(net.hidden[depth - 1], net.inputs[0])
            for t in range(depth):
                update_scaler(net.scaler, X[block * depth + t])
                standardise(net.scaler, X[block * depth + t], net.inputs[t, :features])
            first, stop = block * depth, (block + 1) * depth
            block_gradient(net, labels[first:stop], weights[first:stop])
            _adam(net.W, rate / math.sqrt(features), block + 1)
            _adam(net.V, rate / math.sqrt(net.deltas.shape[1]), block + 1)
