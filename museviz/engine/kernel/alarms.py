"""The quick drift test: the loops of `tuned_equations.quick_test`, on a ring of running counts."""

import math
from typing import Any

from museviz._compiled import inlined, outlined
from museviz.engine.kernel.arrays import Net
from museviz.muse import constants as k
from museviz.muse.drift import DRIFT, STABLE, WARNING, WARNING_FACTOR


@inlined
def alarmed(net: Net) -> bool:
    return len(net.reading) > 0 and net.reading[0].state == DRIFT


@inlined
def watch(net: Net, config: Any, row: int, wrong: bool, weight: float) -> None:
    """Count a labelled row. Every tenth one ends a tally, and is tested."""
    if len(net.reading) and not alarmed(net):
        clock = net.clock[0]
        if clock.watched % k.TALLY == 0:
            tally = _tally(net, clock.watched // k.TALLY)
            tally.first, tally.mistakes_before = row, clock.mistakes
            tally.repeats_before = clock.repeats
            tally.weights_before, tally.weight_squares_before = clock.weights, clock.weight_squares
        clock.watched += 1
        clock.mistakes += wrong
        clock.repeats += clock.last_wrong * wrong
        clock.last_wrong = wrong
        clock.weights += weight
        clock.weight_squares += weight * weight
        if clock.watched % k.TALLY == 0:
            _test(net, config, row)


@inlined
def _tally(net: Net, number: int) -> Any:
    return net.tallies[number % k.TALLIES]


@outlined
def _test(net: Net, config: Any, row: int) -> None:
    """Keep in `net.reading` the test that has come nearest to firing."""
    for length in k.STRETCHES:
        cut = net.clock[0].watched // k.TALLY - length
        # The first half of the rows since the last drift is left out, as the net was still learning then.
        first = max(min(cut // 2, cut - k.LEAST_BEFORE), cut - k.MOST_BEFORE, 0)
        if cut - first >= max(k.LEAST_BEFORE, length):
            _compare(net, config, row, first, cut, length)


@inlined
def _compare(net: Net, config: Any, row: int, first: int, cut: int, length: int) -> None:
    clock, reading, alpha = net.clock[0], net.reading[0], config.alpha / k.TESTS
    early, late, mistakes = k.TALLY * (cut - first), k.TALLY * length, _tally(net, cut).mistakes_before
    before = (mistakes - _tally(net, first).mistakes_before) / early
    after = (clock.mistakes - mistakes) / late
    if reading.rows and after <= before:
        return
    rise, variance = _scaled(config, after) - _scaled(config, before), (1 / early + 1 / late) / 2
    if reading.rows and rise <= clock.nearness * math.sqrt(variance):
        return
    bunching = _burstiness(net, first, cut, before)
    if config.cautious_alarms:
        bunching = max(bunching, _run_factor(net, first, cut, before) ** k.RUN_POWER)
        variance *= _weight_factor(net, first, early + late)
    variance *= bunching
    if reading.rows and rise <= clock.nearness * math.sqrt(variance):
        return
    clock.nearness = rise / math.sqrt(variance)
    reading.row, reading.first, reading.cut_row = row, _tally(net, first).first, _tally(net, cut).first
    reading.rows, reading.cut = early + late, early
    reading.error_before, reading.error_after, reading.gap = before, after, after - before
    reading.warning_bound = _bound(config, before, variance, WARNING_FACTOR * alpha)
    reading.drift_bound = _bound(config, before, variance, alpha)
    warns = WARNING if reading.gap > reading.warning_bound else STABLE
    reading.state = DRIFT if reading.gap > reading.drift_bound else warns


@inlined
def _scaled(config: Any, error: float) -> float:
    return math.asin(math.sqrt(error)) if config.burst_test else error


@inlined
def _bound(config: Any, before: float, variance: float, alpha: float) -> float:
    """How far the error may rise by chance."""
    limit = _scaled(config, before) + math.sqrt(variance * math.log(1 / alpha))
    return max((math.sin(min(limit, math.pi / 2)) ** 2 if config.burst_test else limit) - before, 1e-9)


@inlined
def _run_factor(net: Net, first: int, cut: int, error: float) -> float:
    rows = k.TALLY * (cut - first)
    repeats = _tally(net, cut).repeats_before - _tally(net, first).repeats_before
    rho = (repeats / rows - error * error) / max(error * (1 - error), 1e-9) - 1 / math.sqrt(rows)
    rho = min(max(rho, 0.0), k.MOST_CORRELATION)
    return (1 + rho) / (1 - rho)


@inlined
def _weight_factor(net: Net, first: int, rows: int) -> float:
    clock, tally = net.clock[0], _tally(net, first)
    total, squares = clock.weights - tally.weights_before, clock.weight_squares - tally.weight_squares_before
    return max(rows * squares / (total * total), 1.0) if total * total > 0 else 1.0


@inlined
def _burstiness(net: Net, first: int, cut: int, error: float) -> float:
    expected, squares = k.BURST * k.TALLY * error, 0.0
    for at in range(first, cut - k.BURST + 1):
        count = _tally(net, at + k.BURST).mistakes_before - _tally(net, at).mistakes_before
        squares += (count - expected) ** 2
    return max(squares / (cut - first - k.BURST + 1) / max(expected * (1 - error), 1e-9) - k.BURST_SLACK, 1.0)
