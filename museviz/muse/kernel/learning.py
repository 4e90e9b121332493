"""One step of gradient descent on the winning layer."""

import math
from typing import Any

from museviz._compiled import inlined
from museviz.muse.equations import MIN_DISTANCE
from museviz.muse.kernel.arithmetic import dot, softmax
from museviz.muse.kernel.arrays import Net, Work
from museviz.muse.kernel.forward import activate, farthest, read_out


@inlined
def descend(net: Net, config: Any, work: Work, layer: int, label: int) -> None:
    activate(net, config, work, layer, False)
    read_out(net, layer, work.H, work.p)
    softmax(work.p)
    work.p[label] -= 1
    for i in range(net.layers[layer].units):
        unit = net.units[layer, i]
        unit.seen += 1
        unit.activation_sum += work.H[i]
        work.gradient[i] = 0.0
    _move_output(net, config, work, layer)
    if config.hyperplane:
        _through_activation(config, work, net.layers[layer].units)
    _move_units(net, config, work, layer)


@inlined
def _move_output(net: Net, config: Any, work: Work, layer: int) -> None:
    """Step V and c on the error in `work.p`, and leave dL/dH in `work.gradient`."""
    H, gradient = work.H, work.gradient
    for k in range(len(work.p)):
        error, V = work.p[k], net.V[layer, k]
        step = config.learning_rate * error
        net.c[layer, k] -= step
        for i in range(net.layers[layer].units):
            gradient[i] += error * V[i]
            V[i] -= step * H[i]


@inlined
def _through_activation(config: Any, work: Work, units: int) -> None:
    """Turn dL/dH into dL/dd."""
    d, H, gradient = work.d, work.H, work.gradient
    far = farthest(d, units)
    slope = -config.eta / max(abs(d[far]), MIN_DISTANCE)
    for i in range(units):
        gradient[i] *= slope * H[i]
    if abs(d[far]) > MIN_DISTANCE:
        gradient[far] -= dot(gradient, d, units) / d[far]


@inlined
def _move_units(net: Net, config: Any, work: Work, layer: int) -> None:
    x, inverse_norm = work.x, net.inverse_norm[layer]
    for i in range(net.layers[layer].units):
        step = config.learning_rate * work.gradient[i]
        if config.hyperplane:
            step *= inverse_norm[i]
            along, keep = net.clock[0].S * step, 1 + step * work.d[i] * inverse_norm[i]
            if config.learned_feedback:
                for k in range(len(work.y_prev)):
                    net.R[layer, k, i] -= step * work.y_prev[k]
        else:
            along, keep = -step * work.H[i] * (1 - work.H[i]), 1.0
        net.b[layer, i] += along
        U, squares = net.U[layer, i], 1.0
        for j in range(len(x)):
            weight = keep * U[j] + along * x[j]
            U[j] = weight
            squares += weight * weight
        inverse_norm[i] = squares
    for i in range(net.layers[layer].units):
        inverse_norm[i] = 1 / math.sqrt(inverse_norm[i])
