"""The Kalman read-out: the loops of `tuned_equations.kalman_step`.

The output weights are in the order of φ = [links, 1, H]. The first links may be too many for a covariance:
they keep a variance each, in `net.variances`. The rest share `net.covariance`.
"""

import math
from typing import Any

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import dot
from museviz.engine.kernel.arrays import Net, Work
from museviz.muse import constants as k


@inlined
def filter_output(net: Net, work: Work, layer: int, label: int, times: float) -> None:
    """One step on the error in `work.p`, from a row that counts that many `times`."""
    phi, gain, errors = work.phi, work.gain, work.p
    links, units, classes = net.direct.shape[2], net.layers[layer].units, len(work.p)
    phi[links], of_units = 1.0, phi[links + 1 :]
    for i in range(units):
        of_units[i] = work.H[i] - k.CENTRE
    variances = net.variances[layer]
    solo, size = len(variances), links + 1 + units
    for j in range(solo):
        gain[j] = variances[j] * phi[j]
    _multiply(net.covariance[layer], phi[solo:], gain[solo:], size - solo)
    squared = dot(errors, errors, classes)
    doubt = max(-2 * errors[label] - squared, 0.0)  # 1 - sum p², from the error p - y
    weight = doubt + k.ERROR_WEIGHT * (squared - doubt)
    step = 1 / (1 + weight * dot(phi, gain, size))
    if times != 1:
        step = times * step / (times + (1 - times) * step)  # 1 / (1 / times + weight φᵀ P φ)
    _correct(net, work, layer, step, step * weight / math.sqrt(max(classes - 1, 1)))


@inlined
def _multiply(P: np.ndarray, phi: np.ndarray, gain: np.ndarray, size: int) -> None:
    """Four rows at a time, since a row alone is too short to pay for its loop."""
    for i in range(0, size, 4):
        second, third, fourth = min(i + 1, size - 1), min(i + 2, size - 1), min(i + 3, size - 1)
        A, B, C, D = P[i], P[second], P[third], P[fourth]
        a = b = c = d = 0.0
        for j in range(size):
            a += A[j] * phi[j]
            b += B[j] * phi[j]
            c += C[j] * phi[j]
            d += D[j] * phi[j]
        gain[i], gain[second], gain[third], gain[fourth] = a, b, c, d


@inlined
def _correct(net: Net, work: Work, layer: int, step: float, shrink: float) -> None:
    """W -= step · work.p gainᵀ and P -= shrink · gain gainᵀ."""
    gain, links, units = work.gain, net.direct.shape[2], net.layers[layer].units
    of_units, centring = gain[links + 1 :], 0.0
    for i in range(units):
        centring += k.CENTRE * of_units[i]
    for c in range(len(work.p)):
        amount, direct, V = step * work.p[c], net.direct[layer, c], net.V[layer, c]
        if abs(amount) > 1e-12:
            for j in range(links):
                direct[j] -= amount * gain[j]
            net.c[layer, c] -= amount * (gain[links] - centring)
            for i in range(units):
                V[i] -= amount * of_units[i]
    variances, root = net.variances[layer], math.sqrt(shrink)
    for j in range(len(variances)):
        variances[j] -= shrink * gain[j] * gain[j]
    # Both halves of P lose the very same product, so it stays symmetric to the last bit.
    joint, size = gain[len(variances) :], links + 1 + units - len(variances)
    for i in range(size):
        joint[i] *= root
    for i in range(size):
        row, factor = net.covariance[layer, i], joint[i]
        for j in range(size):
            row[j] -= factor * joint[j]


@inlined
def forget(net: Net, config: Any, work: Work, layer: int) -> None:
    """Add process noise, and more of it while the error in `work.p` is above its long-run mean."""
    state, squared = net.layers[layer], dot(work.p, work.p, len(work.p))
    state.fast_error += max(k.FAST_RATE, 1 / state.trained) * (squared - state.fast_error)
    state.slow_error += max(k.SLOW_RATE, 1 / state.trained) * (squared - state.slow_error)
    rise = (state.fast_error - state.slow_error) / (state.slow_error + k.SURPRISE_FLOOR)
    share = min(config.forgetting * (1 + k.SURPRISE_GAIN * max(rise - k.SURPRISE_START, 0.0) ** 2), 1.0)
    variances, P, priors = net.variances[layer], net.covariance[layer], net.priors
    for j in range(len(variances)):
        variances[j] += share * priors[j] * (variances[j] < priors[j])
    joint = priors[len(variances) :]
    for i in range(first_unit(net) + state.units):
        P[i, i] += share * joint[i] * (P[i, i] < joint[i])


@inlined
def first_unit(net: Net) -> int:
    """Where the units begin in the covariance."""
    return net.direct.shape[2] + 1 - net.variances.shape[1]


@inlined
def saliency(net: Net, layer: int, i: int) -> float:
    """How far a unit's output weights are from 0, in squared standard deviations."""
    at, squares = first_unit(net) + i, 0.0
    for c in range(net.V.shape[1]):
        squares += net.V[layer, c, i] ** 2
    return squares / net.covariance[layer, at, at]


@inlined
def hand_over(net: Net, work: Work, layer: int, i: int) -> None:
    """Take a unit's output weights to 0 while the other weights make up for it, as in Optimal Brain Surgeon.

    The last unit then takes its place in the covariance, and a fresh one is left in the place of the last.
    """
    P, solo = net.covariance[layer], net.variances.shape[1]
    at, last = first_unit(net) + i, first_unit(net) + net.layers[layer].units - 1
    for j in range(solo + last + 1):
        work.gain[j] = P[at, j - solo] if j >= solo else 0.0
    for c in range(len(work.p)):
        work.p[c] = net.V[layer, c, i]
    _correct(net, work, layer, 1 / P[at, at], 1 / P[at, at])
    for j in range(last):
        P[at, j] = P[j, at] = P[last, last if j == at else j]
    for j in range(last):
        P[last, j] = P[j, last] = 0.0
    P[last, last] = net.priors[-1]
