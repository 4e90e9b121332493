"""One row through one layer: `work.x` and `work.y_prev` in; `work.d`, `work.H` and logits out."""

import math
from typing import Any

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import bounded_exp, dot
from museviz.engine.kernel.arrays import Net, Work
from museviz.muse.equations import MIN_DISTANCE


@inlined
def activate(net: Net, config: Any, work: Work, layer: int) -> None:
    for i in range(net.layers[layer].units):
        work.d[i] = net.b[layer, i] + dot(net.U[layer, i], work.x, len(work.x))
    activate_sums(net, config, work, layer)


@inlined
def activate_sums(net: Net, config: Any, work: Work, layer: int) -> None:
    """Go on from b + U x in `work.d`."""
    d, H, units = work.d, work.H, net.layers[layer].units
    if not config.hyperplane:
        for i in range(units):
            H[i] = 1 / (1 + math.exp(-d[i]))
        return
    _to_distances(net, config, work, layer)
    slope = -config.eta / max(abs(d[farthest(d, units)]), MIN_DISTANCE)
    for i in range(units):
        H[i] = bounded_exp(slope * (abs(d[i]) if config.ridge_units else d[i]))


@inlined
def _to_distances(net: Net, config: Any, work: Work, layer: int) -> None:
    units = net.layers[layer].units
    d, inverse_norm, S = work.d, net.inverse_norm[layer], net.clock[0].S
    printed_term = 0.0 if config.learned_feedback else 1.0
    for i in range(units):
        d[i] = (printed_term - S * d[i]) * inverse_norm[i]
    for k in range(len(work.y_prev)):
        share, R = work.y_prev[k], net.R[layer, k]
        if config.learned_feedback and share != 0:
            for i in range(units):
                d[i] += share * R[i] * inverse_norm[i]


@inlined
def farthest(d: np.ndarray, units: int) -> int:
    far, reach = 0, -1.0
    for i in range(units):
        if abs(d[i]) > reach:
            far, reach = i, abs(d[i])
    return far


@inlined
def read_out(net: Net, layer: int, H: np.ndarray, logits: np.ndarray) -> None:
    for k in range(len(logits)):
        logits[k] = net.c[layer, k] + dot(net.V[layer, k], H, net.layers[layer].units)
