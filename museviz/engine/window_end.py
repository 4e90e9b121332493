"""What happens at the end of a window: the best-layer memory, the drift test and layer growth."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np

from museviz.engine import batches, rescaling
from museviz.engine.kernel.arrays import Batch
from museviz.engine.kernel.phases import PREDICT, REHEARSE, SCORE
from museviz.engine.net import LayerArrays, copy_layer, copy_net, restart_quick_test, with_layer
from museviz.engine.state import BestLayer, State
from museviz.muse.constants import BUFFERED_WINDOWS, LEAST_MARGIN
from museviz.muse.detectors import PACE, Watch
from museviz.muse.drift import DRIFT, WARNING, DriftCheck, check_burst, check_drift, confirms
from museviz.muse.tuned_equations import next_scale_check
from museviz.runs.recording.forks import FORBID, FORCE
from museviz.runs.recording.record import DRIFTED, LAYER_CAP, NEW_LAYER, REUSE, VETO, WARNED
from museviz.runs.recording.tracer import NoTracer, Tracer


class _Found(NamedTuple):
    check: DriftCheck
    cut_row: int
    margin: float  # how far above the error before a layer's may be, for it to fit the rows since


def next_decision(state: State) -> int:
    """The next row whose label calls for `decide`."""
    ends = [(state.learned // every + 1) * every - 1 for every in _periods(state)]
    if state.settings.sturdy_scaler:
        ends.append(next_scale_check(state.learned) - 1)
    return min([*ends, *(row for row, _ in _forced(state))])


def decide(state: State, tracer: Tracer, scored: int) -> None:
    """Close each window that ends by row `scored`, ask any detector, and do what a fork forces."""
    start, stop = state.learned + 1, scored + 1
    ends = {end for every in _periods(state) for end in range(-(-start // every) * every, stop, every)}
    for end in sorted(ends):
        if end % state.settings.window == 0:
            _close_window(state, tracer, end)
        if state.watch and end % PACE == 0:
            _ask_detector(state, tracer, state.watch, end)
    if _alarmed(state):
        _meet_alarm(state, tracer, scored)
    end = state.learned
    while state.settings.sturdy_scaler and (end := next_scale_check(end)) <= scored:
        rescaling.check_scales(state, tracer, end, scored)
    for row, kind in _forced(state):
        if row < scored and kind == DRIFTED:
            state.warned_windows = 0
            _meet_drift(state, tracer, row, row + 1, None, range(0))
        elif row < scored:
            _add_layer(state, tracer, row, forced=True)


def oldest_needed(state: State) -> int:
    """No row before this one will be tested or rehearsed again."""
    window = state.settings.window
    return (state.learned // window - max(state.warned_windows, 1)) * window


def _periods(state: State) -> tuple[int, ...]:
    return (state.settings.window, PACE) if state.watch else (state.settings.window,)


def _forced(state: State) -> list[tuple[int, int]]:
    """The row and kind of each drift and layer that is still to be forced."""
    return sorted(
        (row, kind)
        for row, kind, verdict in state.net.orders.tolist()
        if verdict == FORCE and kind in (DRIFTED, NEW_LAYER) and row >= state.learned
    )


def _alarmed(state: State) -> bool:
    return DRIFT in state.net.reading["state"].tolist()


def _meet_alarm(state: State, tracer: Tracer, scored: int) -> None:
    """The quick test has fired. It starts anew after the chunk, whose other rows the same net predicted."""
    row, first, cut_row, *numbers = state.net.reading.item()
    tracer.add_check(row, first, cut_row, check := DriftCheck(*numbers))
    restart_quick_test(state.net)
    if not _vetoed(state, tracer, row, DRIFTED):
        window = state.settings.window
        start = state.learned // window * window
        # So few rows make a wide bound, which a layer that guesses would meet. Half the rise is stricter.
        margin = max(check.gap / 2, LEAST_MARGIN)
        found = _Found(check, _onset(state, max(cut_row, oldest_needed(state)), row, check), margin)
        _meet_drift(state, tracer, row, scored, found, range(start - state.warned_windows * window, start))
        if state.settings.reuse_layers:
            state.best = None  # It holds a concept that has ended.
    state.warned_windows = 0


def _onset(state: State, start: int, last: int, check: DriftCheck) -> int:
    """The row at which the errors rose. A tested stretch may begin before it."""
    rows, _ = state.judged(start, last + 1)
    wrong, midway = rows["predicted"] != rows["label"], check.error_before + check.gap / 2
    surplus = (wrong - midway) * (rows["label"] >= 0)
    return start + int((surplus.cumsum() - surplus).argmin())


def _take_reading(state: State, tracer: Tracer, end: int) -> _Found | None:
    """The quick test that came nearest to firing in the window."""
    row, first, cut_row, *numbers = state.net.reading.item()
    if not (check := DriftCheck(*numbers)).rows or row >= end:
        return None
    state.net.reading[:] = 0
    tracer.add_check(end - 1, first, cut_row, check)
    return _Found(check, cut_row, check.drift_bound)


def _ask_detector(state: State, tracer: Tracer, watch: Watch, end: int) -> None:
    rows, _ = state.judged(end - PACE, end)
    for alarm in watch.hear(end - PACE, rows["label"].tolist(), rows["predicted"].tolist()):
        tracer.add_check(alarm.row, alarm.first, alarm.cut_row, alarm.check)
        kind = DRIFTED if alarm.check.state == DRIFT else WARNED
        if _vetoed(state, tracer, alarm.row, kind):
            continue
        if kind == WARNED:
            tracer.add_event(row=alarm.row, effective=state.row, kind=WARNED)
        else:
            window = state.settings.window
            found = _Found(
                alarm.check, max(alarm.cut_row, (end // window - 1) * window), alarm.check.drift_bound
            )
            warned = range(alarm.warned_from, min(alarm.row + 1, state.learned))
            _meet_drift(state, tracer, alarm.row, end, found, warned)


def _vetoed(state: State, tracer: Tracer, row: int, kind: int) -> bool:
    if (row, kind, FORBID) not in state.net.orders.tolist():
        return False
    tracer.add_event(row=row, effective=state.row, kind=VETO, source=kind)
    return True


def _close_window(state: State, tracer: Tracer, end: int) -> None:
    row, window, reusing = end - 1, state.settings.window, state.settings.reuse_layers
    testing = state.watch_from < end and not state.watch and not len(state.net.reading)
    first = max(end - 2 * window, state.watch_from) if testing else end - window
    rows, weights = state.judged(min(first, end - window), end)
    errors = batches.mistakes(rows)
    labelled = window if len(errors) == len(rows) else np.count_nonzero(rows["label"][-window:] >= 0)
    latest = errors[len(errors) - labelled :]
    accuracy = 1 - np.count_nonzero(latest) / len(latest) if len(latest) else None
    if accuracy is not None and not reusing and (state.best is None or accuracy >= state.best.accuracy):
        _remember_winner(state, accuracy)
    if _alarmed(state):
        return
    if len(state.net.reading):
        found = _take_reading(state, tracer, end)
    else:
        found = _test(state, tracer, rows, errors, weights, len(latest), end) if testing else None
    if found and found.check.state == WARNING and not _vetoed(state, tracer, row, WARNED):
        tracer.add_event(row=row, effective=state.row, kind=WARNED)
        state.warned_windows = min(state.warned_windows + 1, BUFFERED_WINDOWS)
        return
    if found and found.check.state == DRIFT and not _vetoed(state, tracer, row, DRIFTED):
        warned = range(end - (state.warned_windows + 1) * window, end - window)
        _meet_drift(state, tracer, row, end, found, warned)
    state.warned_windows = 0
    if accuracy is not None and reusing:
        _remember_winner(state, accuracy)


def _remember_winner(state: State, accuracy: float) -> None:
    state.best = BestLayer(copy_layer(state.net, state.winner), float(accuracy), state.winner)


def _test(
    state: State,
    tracer: Tracer,
    rows: np.ndarray,
    errors: np.ndarray,
    weights: np.ndarray | None,
    latest: int,
    end: int,
) -> _Found | None:
    """The drift test over `rows`, if enough have labels. The last window holds `latest` of the `errors`."""
    first, window = end - len(rows), state.settings.window
    length = max(window // 10, 10) if state.settings.burst_test else 1
    if len(errors) < 2 * length or (length > 1 and not latest):
        return None
    how = state.settings.alpha, weights, state.settings.cautious_alarms
    check = (
        check_burst(errors, length, len(errors) - latest, *how) if length > 1 else check_drift(errors, *how)
    )
    if check.state == DRIFT and state.settings.cautious_alarms and not _confirmed(state, rows, end, check):
        check = check._replace(state=WARNING)
    cut = check.cut if len(errors) == len(rows) else int(np.flatnonzero(rows["label"] >= 0)[check.cut])
    tracer.add_check(end - 1, first, first + cut, check)
    return _Found(check, first + cut, check.drift_bound)


def _confirmed(state: State, rows: np.ndarray, end: int, check: DriftCheck) -> bool:
    """Whether the winner or the best layer, frozen, also finds that the tested rows differ at the cut."""
    tested, labels = state.gather(end - len(rows), end), rows["label"]
    frozen = [copy_layer(state.net, state.winner), *([state.best.arrays] if state.best else [])]
    errors = ((_answers(state, layer, tested) != labels)[labels >= 0] for layer in frozen)
    return any(confirms(one[: check.rows], check.cut) for one in errors)


def _meet_drift(
    state: State, tracer: Tracer, row: int, end: int, found: _Found | None, warned: range
) -> None:
    """A drift at `row`, once the rows up to `end` are scored. A forced one has nothing `found`."""
    settings = state.settings
    tracer.add_event(row=row, effective=state.row, kind=DRIFTED, forced=found is None)
    state.watch_from = -(-end // settings.window) * settings.window
    if not settings.grow_layers:
        return
    if settings.reuse_layers and found and _reuse_layer(state, tracer, found, row, end):
        return
    if _add_layer(state, tracer, row) and warned and not settings.reuse_layers:
        state.step(state.gather(warned.start, warned.stop), REHEARSE, tracer)


def _reuse_layer(state: State, tracer: Tracer, found: _Found, row: int, end: int) -> bool:
    """Hand over to the layer that erred least after the cut, if its answers would have shown no drift."""
    since = state.gather(found.cut_row, end)
    votes, labels = (
        since.votes[:, : len(state.net.layers)].copy(),
        state.judged(found.cut_row, end)[0]["label"],
    )
    if state.best:
        # A layer that fits only because it has since relearned has lost its concept: ask its earlier self.
        votes[:, state.best.layer] = _answers(state, state.best.arrays, since)
    errors = (votes != labels[:, None])[labels >= 0].mean(axis=0)
    layer = int(errors.argmin())
    if errors[layer] > found.check.error_before + found.margin or _vetoed(state, tracer, row, REUSE):
        return False
    layers = state.net.layers
    state.net.clock["winner"], layers["score"][layer] = layer, layers["score"].max()
    tracer.add_event(
        row=row,
        effective=state.row,
        kind=REUSE,
        layer=layer,
        units=layers["units"][layer],
        source=state.best.layer if state.best else -1,
        score=1 - errors[layer],
        margin=found.margin,
    )
    return True


def _answers(state: State, layer: LayerArrays, rows: Batch) -> np.ndarray:
    """What a layer that learns nothing says to these rows, when it is told each label at once."""
    trial = dataclasses.replace(state, net=copy_net(state.net._replace(**layer)))
    trial.net.clock["winner"] = 0
    batch = trial.new_batch(rows.X, rows.rows["label"])
    trial.step(batch, PREDICT | SCORE, NoTracer(), 1)
    return batch.votes[:, 0]


def _add_layer(state: State, tracer: Tracer, row: int, forced: bool = False) -> bool:
    when = {"row": row, "effective": state.row, "forced": forced}
    count, winner = len(state.net.layers), state.winner
    if count == state.settings.max_layers:
        tracer.add_event(kind=LAYER_CAP, **when)
        return False
    if _vetoed(state, tracer, row, NEW_LAYER):
        return False
    # A layer may be asked for before a window has ended, since the start or since the last quick alarm.
    best = state.best or BestLayer(copy_layer(state.net, winner), 1.0, winner)
    state.net = with_layer(state.net, best.arrays, best.accuracy, row)
    if state.settings.reuse_layers:
        # The copy is there to keep the old concept, so it waits with no score while the winner goes on.
        state.net.clock["winner"], state.net.layers["score"][count] = winner, 0.0
    tracer.add_event(
        kind=NEW_LAYER,
        layer=count,
        units=state.net.layers["units"][count],
        source=best.layer,
        score=best.accuracy if state.best else np.nan,
        candidates=count * state.settings.reuse_layers,
        **when,
    )
    return True
