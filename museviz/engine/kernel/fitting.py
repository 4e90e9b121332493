"""Growing to fit: a layer gets units by how far they bend its border."""

import math
from typing import Any

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import argmax, dot
from museviz.engine.kernel.arrays import Net, Work
from museviz.muse import constants as k
from museviz.runs.recording.record import GROWTH, PRUNING


@inlined
def read_fit(net: Net, config: Any, work: Work, layer: int, label: int) -> None:
    """Set both gauges from the bend: how often, of late, a straight border answers otherwise."""
    state, answer = net.layers[layer], argmax(work.logits)
    differs = _follow_with_straight_border(net, work, layer, answer)
    state.bend += max(k.SLOW_RATE, 1 / (state.trained + 20)) * (differs - state.bend)
    covered = min(len(work.x), k.COVERED_FEATURES)
    base = k.BASE_UNITS + k.UNITS_PER_CLASS * (len(work.p) - 2) + int(k.UNITS_PER_FEATURE * covered)
    need = base + k.UNITS_PER_BEND * state.bend
    if config.steady_growth:  # In older files rounding decides when the need is a whole number.
        need = math.floor(need * k.NEED_STEPS + 0.5) / k.NEED_STEPS
    grow, prune = net.gauges[layer, GROWTH], net.gauges[layer, PRUNING]
    grow.level, grow.limit, grow.armed = need, state.units + 1, config.grow_units
    prune.level, prune.limit, prune.armed = state.units, k.SPARE * need, config.prune_units
    grow.waiting = answer == label
    for which in range(2):
        gauge = net.gauges[layer, which]
        gauge.value, gauge.layer, gauge.read, gauge.fit, gauge.restart = state.bend, layer, True, True, True


@inlined
def _follow_with_straight_border(net: Net, work: Work, layer: int, answer: int) -> bool:
    """Whether a linear stand-in for the units changes the answer; if it does, the stand-in moves."""
    x, logits, straight = work.x, work.q, net.straight[layer]
    for c in range(len(logits)):
        logits[c] = work.linked[c] + straight[c, 0] + dot(straight[c, 1:], x, len(x))
    other = argmax(logits)
    if other == answer:
        return False
    step = k.FOLLOW * (logits[other] - logits[answer] + k.MARGIN) / (1 + dot(x, x, len(x)))
    for c, signed in ((answer, step), (other, -step)):
        straight[c, 0] += signed
        slopes = straight[c, 1:]
        for j in range(len(x)):
            slopes[j] += signed * x[j]
    return True


@inlined
def aim_unit(net: Net, config: Any, work: Work, layer: int, i: int) -> None:
    """Turn a freshly drawn unit towards the next feature in turn, and lay its hyperplane through the row."""
    U = net.U[layer, i]
    for j in range(len(U)):
        U[j] *= k.TILT * k.STEEPNESS
    if len(U):
        U[(i + config.seed) % len(U)] += k.STEEPNESS
    net.inverse_norm[layer, i] = 1 / math.sqrt(1 + dot(U, U, len(U)))
    # The feedback term of a new unit is 1.
    net.b[layer, i] = config.hyperplane / net.clock[0].S - dot(U, work.x, len(U))
