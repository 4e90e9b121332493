"""One step of gradient descent on the winning layer."""

import math
from typing import Any

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import copy_into, dot, softmax
from museviz.engine.kernel.arrays import Net, Work
from museviz.engine.kernel.forward import farthest
from museviz.engine.kernel.kalman import filter_output, forget
from museviz.engine.kernel.links import move_links
from museviz.muse.constants import ANNEALING_ROWS, SLOW_RATE, SURE, TIE
from museviz.muse.equations import MIN_DISTANCE


@inlined
def descend(net: Net, config: Any, work: Work, layer: int, label: int, weight: float) -> None:
    """Learn from the row whose forward pass is in `work`."""
    copy_into(work.p, work.logits, len(work.p))
    softmax(work.p)
    work.p[label] -= 1
    _count_row(net, work, layer)
    if not config.kalman or work.p[label] < SURE - 1:
        _back_to_units(net, work, layer)
        if config.kalman:
            filter_output(net, work, layer, label, weight)
        else:
            _move_output(net, work, layer, config.learning_rate * weight)
            move_links(net, work, layer, config.learning_rate * weight)
        if weight != 1:
            for i in range(net.layers[layer].units):
                work.gradient[i] *= weight
        _through_activation(config, work, net.layers[layer].units)
        if config.normalised_step:
            _normalise(net, config, work, layer)
        _move_units(net, config, work, layer)
    if config.kalman:
        forget(net, config, work, layer)


@inlined
def _count_row(net: Net, work: Work, layer: int) -> None:
    state = net.layers[layer]
    state.trained += 1
    for i in range(state.units):
        unit = net.units[layer, i]
        unit.seen += 1
        unit.activation_sum += work.H[i]


@inlined
def _back_to_units(net: Net, work: Work, layer: int) -> None:
    """Leave dL/dH in `work.gradient`."""
    gradient, units = work.gradient, net.layers[layer].units
    for i in range(units):
        gradient[i] = 0.0
    for k in range(len(work.p)):
        error, V = work.p[k], net.V[layer, k]
        for i in range(units):
            gradient[i] += error * V[i]


@inlined
def _move_output(net: Net, work: Work, layer: int, rate: float) -> None:
    for k in range(len(work.p)):
        step, V = rate * work.p[k], net.V[layer, k]
        net.c[layer, k] -= step
        for i in range(net.layers[layer].units):
            V[i] -= step * work.H[i]


@inlined
def _through_activation(config: Any, work: Work, units: int) -> None:
    """Turn dL/dH into dL/dd."""
    d, H, gradient = work.d, work.H, work.gradient
    if not config.hyperplane:
        for i in range(units):
            gradient[i] *= H[i] * (1 - H[i])
        return
    far = farthest(d, units)
    slope = -config.eta / max(abs(d[far]), MIN_DISTANCE)
    # A row on a ridge counts as above it. In older files rounding picks the side.
    on_ridge = -TIE * config.steady_growth
    for i in range(units):
        gradient[i] *= (-slope if config.ridge_units and d[i] < on_ridge else slope) * H[i]
    if abs(d[far]) > MIN_DISTANCE:
        gradient[far] -= dot(gradient, d, units) / d[far]


@inlined
def _normalise(net: Net, config: Any, work: Work, layer: int) -> None:
    """Divide each unit's gradient by its running RMS, and by more for wide inputs and old units."""
    width = (1 + len(work.x) / 8) * (net.clock[0].S ** 2 if config.hyperplane else 1.0)
    for i in range(net.layers[layer].units):
        unit, gradient = net.units[layer, i], work.gradient[i]
        unit.gradient_squares += max(SLOW_RATE, 1 / unit.seen) * (gradient**2 - unit.gradient_squares)
        age = 1 + unit.seen / ANNEALING_ROWS
        work.gradient[i] = gradient / math.sqrt((unit.gradient_squares + 1e-16) * width * age)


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
            along, keep = -step, 1.0
        net.b[layer, i] += along
        U, squares = net.U[layer, i], 1.0
        for j in range(len(x)):
            weight = keep * U[j] + along * x[j]
            U[j] = weight
            squares += weight * weight
        inverse_norm[i] = squares
    for i in range(net.layers[layer].units):
        inverse_norm[i] = 1 / math.sqrt(inverse_norm[i])
