"""Test, then train: the one way into the compiled step.

Runs are chaotic, so a replay is exact only if it goes through the very same machine code. That is why a
single function does every phase, whether Python asks for one phase or for thousands of whole chunks.
"""

import functools
from typing import Any

import numpy as np

from museviz._compiled import compiled, inlined
from museviz.engine.kernel.alarms import alarmed, watch
from museviz.engine.kernel.arithmetic import argmax, copy_into, set_one_hot, softmax
from museviz.engine.kernel.arrays import TESTING, TRAINING, Batch, Net, Work
from museviz.engine.kernel.blending import blend, keep_row, learn_backup, learn_blend
from museviz.engine.kernel.fitting import read_fit
from museviz.engine.kernel.forward import activate, read_out
from museviz.engine.kernel.growth import draw_unit, may_reshape, reshape
from museviz.engine.kernel.learning import descend
from museviz.engine.kernel.links import gather_links, read_links, remember
from museviz.engine.kernel.phases import BEGIN, HOLD, PREDICT, REHEARSE, SCORE, TRAIN
from museviz.engine.kernel.scaling import limit_pull, standardise, update_scaler
from museviz.engine.kernel.scoring import choose_winner, rescore, update_baselines
from museviz.engine.kernel.significance import read_gauges
from museviz.engine.kernel.tracing import trace_gauges, trace_probabilities, trace_scores
from museviz.muse import constants
from museviz.runs.recording.tracer import Trace


@functools.partial(compiled, constants=constants)
def advance(
    net: Net,
    settings: np.ndarray,
    work: Work,
    batch: Batch,
    due: Batch,
    trace: Trace,
    chunk_size: int,
    phases: int,
) -> None:
    """Predict each chunk of `batch`, then learn that chunk of `due`. They differ when labels come late."""
    config, clock, rehearsing = settings[0], net.clock[0], phases == REHEARSE
    # The sturdy scaler moves after a row is learned, so a row whose label comes at once needs no second pass.
    at_once = phases & PREDICT and chunk_size == 1 and due.first == batch.first
    reuses_passes = at_once and config.sturdy_scaler and config.grow_to_fit
    if phases & BEGIN:
        first: Any = np.int64(0)
        draw_unit(net, config, first, first)
    for start in range(0, len(batch.rows), chunk_size):
        stop = min(start + chunk_size, len(batch.rows))
        for i in range(start, stop if phases & PREDICT else start):
            _predict(net, config, work, batch, i)
            # The probabilities are the next row's feedback, unless the label takes their place.
            softmax(net.feedback)
            trace_probabilities(net, trace, batch.first + i)
        if phases & SCORE:
            _score(net, config, work, due, trace, start, stop)
        if (phases & HOLD and stop == len(batch.rows)) or (phases & TRAIN and alarmed(net)):
            break
        # Numba optimises a function again in each of its callers, so the big steps are called from the top.
        for i in range(start, stop if phases & (TRAIN | REHEARSE) else start):
            layer, label, row = clock.winner, due.rows[i].label, due.first + i
            pass_in_work = reuses_passes and layer == due.rows[i].winner
            if not pass_in_work:
                _prepare_row(net, config, work, due, start, i, rehearsing)
            _remember_row(net, config, work, due, i, rehearsing)
            if label < 0 or due.weights[i] == 0:
                continue
            # While there is one class there is no bias to measure.
            measured = len(work.p) > 1
            keeps_size = config.steady_growth and (rehearsing or row < net.layers[layer].born)
            if measured and not config.grow_to_fit:
                read_gauges(net, config, work, layer, label, keeps_size)
            if not pass_in_work:
                _forward(net, config, work, layer, work.logits)
            if measured and config.grow_to_fit:
                read_fit(net, config, work, layer, label)
            if measured and not (rehearsing or keeps_size):
                trace_gauges(net, trace, layer, row)
            may_change = measured and not keeps_size and may_reshape(net, layer)
            if may_change and reshape(net, config, work, trace, layer, row):
                _forward(net, config, work, layer, work.logits)
            descend(net, config, work, layer, label, due.weights[i])
        if phases & TRAIN:
            clock.learned, clock.taught = due.first + stop, due.rows[stop - 1].label + 1


@inlined
def _predict(net: Net, config: Any, work: Work, batch: Batch, i: int) -> None:
    clock, said, classes = net.clock[0], batch.rows[i], len(net.feedback)
    standardise(net.scaler, batch.X[i], work.x)
    copy_into(work.y_prev, net.feedback, classes)
    copy_into(batch.feedback[i], net.feedback, classes)
    gather_links(net, work, net.recent[TESTING])
    remember(config, work, net.recent[TESTING])
    # The winner goes last, so that its pass is left in `work`.
    for turn in range(clock.winner + 1, clock.winner + 1 + len(net.layers)):
        layer = turn - len(net.layers) * (turn >= len(net.layers))
        _forward(net, config, work, layer, work.logits)
        batch.votes[i, layer] = argmax(work.logits)
    copy_into(net.feedback, work.logits, classes)
    if len(net.blend):
        blend(net, config, work, batch.opinions[i], net.feedback)
    said.predicted, said.winner = argmax(net.feedback), clock.winner
    said.no_change, said.majority = clock.last_label, clock.majority
    clock.predicted += 1


@inlined
def _forward(net: Net, config: Any, work: Work, layer: int, logits: np.ndarray) -> None:
    activate(net, config, work, layer)
    read_out(net, layer, work.H, logits)
    read_links(net, work, layer, logits)


@inlined
def _score(net: Net, config: Any, work: Work, batch: Batch, trace: Trace, start: int, stop: int) -> None:
    for i in range(start, stop):
        label = batch.rows[i].label
        if label >= 0:
            update_baselines(net, batch.first + i, label)
        if label >= 0 and (batch.weights[i] > 0 or not config.cautious_alarms):
            rescore(net, config, batch.votes[i], label)
            watch(net, config, batch.first + i, batch.rows[i].predicted != label, batch.weights[i])
            if len(net.blend):
                learn_blend(net, work, batch.opinions[i], label, batch.weights[i])
        trace_scores(net, trace, batch.first + i)
    choose_winner(net, config)
    # A label that comes late is not the previous row's, so it is not fed back.
    if batch.rows[stop - 1].label >= 0 and batch.first + stop == net.clock[0].predicted:
        set_one_hot(net.feedback, batch.rows[stop - 1].label)


@inlined
def _prepare_row(
    net: Net, config: Any, work: Work, batch: Batch, start: int, i: int, rehearsing: bool
) -> None:
    """Lay out a row for training."""
    # Teacher forcing: the true previous label, or else the feedback that the row was predicted with.
    previous = batch.rows[i - 1].label if i > start else -1 if rehearsing else net.clock[0].taught - 1
    if previous >= 0:
        set_one_hot(work.y_prev, previous)
    else:
        copy_into(work.y_prev, batch.feedback[i], len(work.y_prev))
    if not config.sturdy_scaler and _is_new(batch, i, rehearsing):
        update_scaler(net.scaler, batch.X[i])
    standardise(net.scaler, batch.X[i], work.x)
    gather_links(net, work, net.recent[TRAINING])


@inlined
def _is_new(batch: Batch, i: int, rehearsing: bool) -> bool:
    return batch.rows[i].label >= 0 and batch.weights[i] > 0 and not rehearsing


@inlined
def _remember_row(net: Net, config: Any, work: Work, batch: Batch, i: int, rehearsing: bool) -> None:
    remember(config, work, net.recent[TRAINING])
    if _is_new(batch, i, rehearsing):
        keep_row(net, work, batch.rows[i].label)
        if net.backup.shape[1] and batch.first + i + 1 < net.clock[0].predicted:  # The label came late.
            learn_backup(net, work, batch.rows[i].label, batch.weights[i])
        if config.sturdy_scaler:
            limit_pull(net.scaler, batch.X[i], work.limited)
            update_scaler(net.scaler, work.limited)
