"""Growing to fit: a layer gets units by how far they bend its border."""

import math
from typing import Any

from museviz._compiled import inlined
from museviz.muse.kernel import constants as k
from museviz.muse.kernel.arithmetic import dot, uniform
from museviz.muse.kernel.arrays import BIAS, VARIANCE, Net, Work


@inlined
def read_fit(net: Net, config: Any, work: Work, layer: int, label: int) -> None:
    """Set both gauges from the bend: the share of recent rows on which the units overrule the links."""
    state, answer, straight, best = net.layers[layer], 0, 0, -math.inf
    departure = work.gradient
    for i in range(state.units):
        departure[i] = work.H[i] - net.units[layer, i].recent_activation
    for c in range(len(work.p)):
        logit = work.logits[c] - dot(net.V[layer, c], departure, state.units)
        if logit > best:
            straight, best = c, logit
        if work.logits[c] > work.logits[answer]:
            answer = c
    state.bend += max(k.SLOW_RATE, 1 / (state.trained + 20)) * ((answer != straight) - state.bend)
    need = k.BASE_UNITS + k.UNITS_PER_CLASS * (len(work.p) - 2) + k.UNITS_PER_BEND * state.bend
    grow, prune = net.gauges[layer, BIAS], net.gauges[layer, VARIANCE]
    grow.level, grow.limit, grow.armed = need, state.units + 1, config.grow_units
    prune.level, prune.limit, prune.armed = state.units, k.SPARE * need, config.prune_units
    grow.waiting = answer == label
    for which in range(2):
        gauge = net.gauges[layer, which]
        gauge.value, gauge.layer, gauge.read, gauge.fit, gauge.restart = state.bend, layer, True, True, True


@inlined
def aim_unit(net: Net, config: Any, work: Work, layer: int, i: int) -> None:
    """Turn a freshly drawn unit towards one feature, and lay its hyperplane through the row."""
    U = net.U[layer, i]
    for j in range(len(U)):
        U[j] *= k.TILT * k.STEEPNESS
    if len(U):
        U[int((uniform(net) + 1) / 2 * len(U))] += k.STEEPNESS
    net.inverse_norm[layer, i] = 1 / math.sqrt(1 + dot(U, U, len(U)))
    # The feedback term of a new unit is 1.
    net.b[layer, i] = config.hyperplane / net.clock[0].S - dot(U, work.x, len(U))
