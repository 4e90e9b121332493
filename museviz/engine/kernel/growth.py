"""Growing and pruning the winning layer's units."""

import math
from typing import Any

import numpy as np

from museviz._compiled import inlined, outlined
from museviz.engine.kernel.arithmetic import copy_into, dot, uniform
from museviz.engine.kernel.arrays import Net, Work
from museviz.engine.kernel.fitting import aim_unit
from museviz.engine.kernel.forward import activate
from museviz.engine.kernel.kalman import hand_over, saliency
from museviz.engine.kernel.significance import fires
from museviz.engine.kernel.tracing import new_event
from museviz.muse.constants import CANDIDATES, TIE
from museviz.runs.recording.forks import FORBID, FORCE
from museviz.runs.recording.record import GROW, GROWTH, PRUNE, PRUNING, UNIT_CAP, VETO
from museviz.runs.recording.tracer import Trace


@inlined
def may_reshape(net: Net, layer: int) -> bool:
    """A cheap test, so that most rows need no call to `reshape`."""
    grows = fires(net.gauges[layer, GROWTH]) and not net.layers[layer].capped
    return grows or fires(net.gauges[layer, PRUNING]) or len(net.orders) > 0


@outlined
def reshape(net: Net, config: Any, work: Work, trace: Trace, layer: int, row: int) -> bool:
    """Grow or prune as the gauges, or a fork's orders, say. Returns whether `work` was disturbed."""
    state = net.layers[layer]
    # A new layer may learn from rows older than itself; what it does then is dated at its birth.
    row = max(row, state.born)
    for gauge, kind in ((GROWTH, GROW), (PRUNING, PRUNE)):
        verdict = _take_order(net, row, kind)
        if verdict != FORCE and not fires(net.gauges[layer, gauge]):
            continue
        full = kind == GROW and state.units == config.max_units
        if (full and state.capped and verdict != FORCE) or (kind == PRUNE and state.units == 1):
            continue
        event = new_event(net, trace, row, layer, gauge)
        event.forced = verdict == FORCE
        if full:
            event.kind, state.capped = UNIT_CAP, True
            continue
        # A vetoed test restarts too, or it would fire again on the very next row.
        net.gauges[layer, gauge].restart = True
        if verdict == FORBID:
            event.kind, event.source = VETO, kind
        elif kind == GROW:
            _grow(net, config, work, layer, event)
        else:
            _prune(net, config, work, layer, event)
        event.units = state.units
        return True
    return False


@inlined
def _take_order(net: Net, row: int, kind: int) -> int:
    for n in range(len(net.orders)):
        order = net.orders[n]
        if order.row == row and order.kind == kind:
            if order.verdict == FORCE:
                order.row = -1
            return order.verdict
    return 0


@inlined
def _grow(net: Net, config: Any, work: Work, layer: int, event: Any) -> None:
    """Keep the first candidate that raises the Gini index on this row, or else the best one."""
    state, clock = net.layers[layer], net.clock[0]
    new = state.units
    event.gini_before, event.gini_after, event.candidates = _gini(work.H, new), -1.0, 0
    state.units += 1
    best_draw = onward = clock.random
    settled = False
    while True:
        draw = clock.random
        draw_unit(net, config, layer, new)
        if config.grow_to_fit:
            aim_unit(net, config, work, layer, new)
        if settled:
            break
        activate(net, config, work, layer)
        gini = _gini(work.H, new + 1)
        event.candidates += 1
        # Units laid through the row tie, and the first is kept. In older files rounding picks one.
        if gini > event.gini_after + TIE * config.steady_growth:
            best_draw, event.gini_after = draw, gini
        if gini > event.gini_before or event.candidates == CANDIDATES:
            # Wind the random generator back, so that one more pass draws the best candidate again.
            onward, clock.random, settled = clock.random, best_draw, True
    clock.random = onward
    unit = net.units[layer, new]
    unit.id, unit.born, unit.seen, unit.activation_sum = state.next_unit, event.row, 0, 0.0
    unit.gradient_squares = 0.0
    state.next_unit += 1
    event.kind, event.unit = GROW, unit.id


@inlined
def draw_unit(net: Net, config: Any, layer: int, i: int) -> None:
    U = net.U[layer, i]
    for j in range(len(U)):
        U[j] = uniform(net) / math.sqrt(len(U))
    net.inverse_norm[layer, i] = 1 / math.sqrt(1 + dot(U, U, len(U)))
    net.b[layer, i] = uniform(net)
    for k in range(net.V.shape[1]):
        net.V[layer, k, i] = 0.0 if config.kalman else uniform(net)
        net.R[layer, k, i] = 1.0


@inlined
def _gini(H: np.ndarray, units: int) -> float:
    total = 0.0
    for i in range(units):
        total += H[i]
    return 1 - dot(H, H, units) / max(total * total, 1e-300)


@inlined
def _prune(net: Net, config: Any, work: Work, layer: int, event: Any) -> None:
    """Remove the least active unit, or under the Kalman read-out the least salient, and make up for it."""
    state = net.layers[layer]
    weakest: Any = np.int64(0)  # A plain 0 would have Numba compile what it is passed to twice.
    lowest = np.inf
    for i in range(state.units):
        unit = net.units[layer, i]
        activation = unit.activation_sum / max(unit.seen, 1)
        worth = saliency(net, layer, i) if config.kalman else activation
        if worth < lowest:
            weakest, lowest, event.activation = i, worth, activation
    event.kind, event.unit = PRUNE, net.units[layer, weakest].id
    event.saliency = lowest if config.kalman else np.nan
    if config.kalman:
        hand_over(net, work, layer, weakest)
    else:
        for k in range(net.c.shape[1]):
            net.c[layer, k] += net.V[layer, k, weakest] * event.activation
    state.units -= 1
    state.capped = False
    _move_unit(net, layer, state.units, weakest)


@inlined
def _move_unit(net: Net, layer: int, source: int, target: int) -> None:
    net.units[layer, target] = net.units[layer, source]
    copy_into(net.U[layer, target], net.U[layer, source], net.U.shape[2])
    net.inverse_norm[layer, target] = net.inverse_norm[layer, source]
    net.b[layer, target] = net.b[layer, source]
    for k in range(net.V.shape[1]):
        net.R[layer, k, target] = net.R[layer, k, source]
        net.V[layer, k, target] = net.V[layer, k, source]
