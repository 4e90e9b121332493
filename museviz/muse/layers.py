"""What happens at the end of a window: the best-layer memory, the drift test and layer growth."""

from __future__ import annotations

import numpy as np

from museviz.muse import history
from museviz.muse.drift import DRIFT, STABLE, WARNING, DriftCheck, check_drift
from museviz.muse.kernel.arrays import DRIFTED, FORBID, FORCE, LAYER_CAP, NEW_LAYER, REUSE, VETO, WARNED
from museviz.muse.kernel.step import REHEARSE
from museviz.muse.net import copy_layer, with_layer
from museviz.muse.state import BestLayer, State
from museviz.muse.trace import Tracer

BUFFERED_WINDOWS = 2


def next_decision(state: State) -> int:
    """The next row whose label calls for `decide`."""
    window = state.settings.window
    return min([(state.learned // window + 1) * window - 1, *_forced_rows(state)])


def decide(state: State, tracer: Tracer) -> None:
    """Close each window that the scored chunk passed, and add the layers that a what-if forces."""
    window = state.settings.window
    for end in range((state.learned // window + 1) * window, state.row + 1, window):
        _close_window(state, tracer, end)
    for row in _forced_rows(state):
        if row < state.row:
            _add_layer(state, tracer, row, forced=True)


def oldest_needed(state: State) -> int:
    """No row before this one will be tested or rehearsed again."""
    window = state.settings.window
    return (state.learned // window - max(state.warned_windows, 1)) * window


def _forced_rows(state: State) -> list[int]:
    return [
        row
        for row, kind, verdict in state.net.orders.tolist()
        if (kind, verdict) == (NEW_LAYER, FORCE) and row >= state.learned
    ]


def _vetoed(state: State, tracer: Tracer, row: int, kind: int) -> bool:
    if (row, kind, FORBID) not in state.net.orders.tolist():
        return False
    tracer.add_event(row=row, effective=state.row, kind=VETO, source=kind)
    return True


def _close_window(state: State, tracer: Tracer, end: int) -> None:
    row, window = end - 1, state.settings.window
    _remember_best(state, history.mistakes(history.rows_of(state.recent, end - window, end)))
    check, cut_row = _test(state, tracer, end)
    found = check.state if check else STABLE
    if found == WARNING and not _vetoed(state, tracer, row, WARNED):
        tracer.add_event(row=row, effective=state.row, kind=WARNED)
        state.warned_windows = min(state.warned_windows + 1, BUFFERED_WINDOWS)
        return
    if check and found == DRIFT and not _vetoed(state, tracer, row, DRIFTED):
        tracer.add_event(row=row, effective=state.row, kind=DRIFTED)
        state.watch_from = end
        reused = state.settings.reuse_layers and _reuse_layer(state, tracer, check, cut_row, end)
        added = state.settings.grow_layers and not reused and _add_layer(state, tracer, row)
        if added and state.warned_windows:
            buffer = state.gather(end - (state.warned_windows + 1) * window, end - window)
            state.step(buffer, REHEARSE, tracer)
    state.warned_windows = 0


def _remember_best(state: State, mistakes: np.ndarray) -> None:
    if len(mistakes):
        accuracy = 1 - np.count_nonzero(mistakes) / len(mistakes)
        if state.best is None or accuracy >= state.best.accuracy:
            state.best = BestLayer(copy_layer(state.net, state.winner), float(accuracy), state.winner)


def _test(state: State, tracer: Tracer, end: int) -> tuple[DriftCheck | None, int]:
    """The drift test, if there are rows for one, and the row at which it cut."""
    first = max(end - 2 * state.settings.window, state.watch_from)
    if first >= end:
        return None, end
    rows = history.rows_of(state.recent, first, end)
    labelled = np.flatnonzero(rows["label"] >= 0)
    if len(labelled) < 2:
        return None, end
    check = check_drift(history.mistakes(rows))
    cut_row = first + int(labelled[check.cut])
    tracer.add_check(end - 1, first, cut_row, check)
    return check, cut_row


def _reuse_layer(state: State, tracer: Tracer, check: DriftCheck, cut_row: int, end: int) -> bool:
    """Hand over to the layer that erred least after the cut, if its answers would have shown no drift."""
    since = state.gather(cut_row, end)
    labels = since.rows["label"]
    errors = (since.votes[:, : len(state.net.layers)] != labels[:, None])[labels >= 0].mean(axis=0)
    layer = int(errors.argmin())
    if errors[layer] - check.error_before > check.drift_bound or _vetoed(state, tracer, end - 1, REUSE):
        return False
    state.net.clock["winner"] = layer
    state.net.layers["score"][layer] = state.net.layers["score"].max()
    units = state.net.layers["units"][layer]
    tracer.add_event(
        row=end - 1, effective=state.row, kind=REUSE, layer=layer, units=units, score=1 - errors[layer]
    )
    return True


def _add_layer(state: State, tracer: Tracer, row: int, forced: bool = False) -> bool:
    when = {"row": row, "effective": state.row, "forced": forced}
    if len(state.net.layers) == state.settings.max_layers:
        tracer.add_event(kind=LAYER_CAP, **when)
        return False
    if _vetoed(state, tracer, row, NEW_LAYER):
        return False
    # Only a what-if can ask for a layer before any window has ended.
    best = state.best or BestLayer(copy_layer(state.net, state.winner), 1.0, state.winner)
    state.net = with_layer(state.net, best.arrays, best.accuracy, row)
    units = state.net.layers["units"][-1]
    tracer.add_event(
        kind=NEW_LAYER, layer=state.winner, units=units, source=best.layer, score=best.accuracy, **when
    )
    return True
