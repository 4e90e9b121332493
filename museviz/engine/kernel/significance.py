"""Network significance: the gauges of bias and variance that call for growth and pruning."""

import math
from typing import Any

from museviz._compiled import inlined
from museviz.engine.kernel.arithmetic import bounded_exp, copy_into, softmax
from museviz.engine.kernel.arrays import Net, Work
from museviz.engine.kernel.forward import activate_sums, read_out
from museviz.muse.constants import SMALL_LAYER_ROWS
from museviz.runs.recording.record import GROWTH, PRUNING


@inlined
def read_gauges(net: Net, config: Any, work: Work, layer: int, label: int, paused: bool) -> None:
    """While the tests are `paused` the gauges take readings, but their minima do not count yet."""
    state = net.layers[layer]
    state.seen += 1
    bias, variance = _bias_and_variance(net, config, work, layer, label)
    settled = state.seen > len(work.x) + 1
    _update(net.gauges[layer, GROWTH], config, bias, 1.0, state.seen, paused or state.seen <= 2)
    _update(net.gauges[layer, PRUNING], config, variance, 2.0, state.seen, paused or not settled)
    growth, fewest_units = net.gauges[layer, GROWTH], max(len(work.p), 2) if config.steady_growth else 2
    if config.steady_growth and state.seen > SMALL_LAYER_ROWS and state.units < fewest_units:
        growth.factor, growth.limit = 0.0, growth.min_mean  # With π = 0 the test always fires.
    growth.armed = config.grow_units and state.seen > 2
    net.gauges[layer, PRUNING].armed = config.prune_units and settled and state.units > fewest_units
    for gauge in range(2):
        net.gauges[layer, gauge].layer = layer


@inlined
def fires(gauge: Any) -> bool:
    return gauge.armed and not gauge.waiting and gauge.level >= gauge.limit


@inlined
def _bias_and_variance(net: Net, config: Any, work: Work, layer: int, label: int) -> tuple[float, float]:
    H, p, q, units = work.H, work.p, work.q, net.layers[layer].units
    # The mean input standardises to zero.
    copy_into(work.d, net.b[layer], units)
    activate_sums(net, config, work, layer)
    read_out(net, layer, H, p)
    for i in range(units):
        H[i] *= H[i]
    read_out(net, layer, H, q)
    for j in range(net.clock[0].y_links):
        for k in range(len(p)):
            p[k] += net.direct[layer, k, j] * work.y_prev[j]
            q[k] += net.direct[layer, k, j] * work.y_prev[j]
    softmax(p)
    softmax(q)
    bias = variance = 0.0
    for k in range(len(p)):
        bias += (p[k] - (k == label)) ** 4
        variance += (q[k] - p[k] ** 2) ** 2
    return math.sqrt(bias), math.sqrt(variance)


@inlined
def _update(gauge: Any, config: Any, value: float, strictness: float, seen: int, warming_up: bool) -> None:
    change = value - gauge.mean
    gauge.value = value
    gauge.mean += change / seen
    gauge.squares += change * (value - gauge.mean)
    gauge.sd = math.sqrt(max(gauge.squares, 0.0) / seen)
    restart = warming_up or gauge.restart
    gauge.min_mean = gauge.mean if restart else min(gauge.min_mean, gauge.mean)
    gauge.min_sd = gauge.sd if restart else min(gauge.min_sd, gauge.sd)
    gauge.factor = strictness * (1.3 * bounded_exp(-(gauge.mean if config.steady_growth else value)) + 0.7)
    gauge.level = gauge.mean + gauge.sd
    gauge.limit = gauge.min_mean + gauge.factor * gauge.min_sd
    gauge.restart = gauge.fit = gauge.waiting = False
    gauge.read = True
