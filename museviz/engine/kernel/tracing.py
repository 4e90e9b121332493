"""Leaving signals and events in the trace."""

from typing import Any

from museviz._compiled import inlined
from museviz.engine.kernel.arrays import Net
from museviz.runs.recording.tracer import Trace


@inlined
def _bin(trace: Trace, row: int) -> int:
    """The bin of a row, or -1 if the trace does not cover it."""
    offset = row - trace.first
    return offset // trace.stride if 0 <= offset < trace.stride * len(trace.scores) else -1


@inlined
def trace_probabilities(net: Net, trace: Trace, row: int) -> None:
    at = row - trace.first_predicted
    if 0 <= at < len(trace.probabilities):
        for k in range(len(net.feedback)):
            trace.probabilities[at, k] = net.feedback[k]


@inlined
def trace_scores(net: Net, trace: Trace, row: int) -> None:
    at = _bin(trace, row)
    if at >= 0:
        for layer in range(len(net.layers)):
            trace.scores[at, layer] += net.layers[layer].score
            trace.scored[at, layer] += 1


@inlined
def trace_gauges(net: Net, trace: Trace, layer: int, row: int) -> None:
    at = _bin(trace, row)
    if at >= 0:
        for which in range(2):
            now, kept = net.gauges[layer, which], trace.gauges[at, which]
            nearer = now.level - now.limit > kept.level - kept.limit
            if not kept.read or now.armed > kept.armed or (now.armed == kept.armed and nearer):
                trace.gauges[at, which] = now


@inlined
def new_event(net: Net, trace: Trace, row: int, layer: int, gauge: int) -> Any:
    """The next event record, to be filled in. The last one is a spare, which an untraced step reuses."""
    at = trace.event_count[0]
    trace.event_count[0] = min(at + 1, len(trace.events) - 1)
    event = trace.events[at]
    event.row, event.effective = row, net.clock[0].predicted
    event.layer, event.unit, event.units = layer, -1, net.layers[layer].units
    event.gauge = net.gauges[layer, gauge]
    return event
