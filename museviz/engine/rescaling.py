"""The sturdy scaler's second half: now and then, give a feature a new scale if the old one no longer fits."""

from __future__ import annotations

import numpy as np

from museviz.engine import batches
from museviz.engine.kernel.arrays import COUNT, INVERSE_SD, MEAN, SQUARES
from museviz.engine.state import State
from museviz.muse.tuned_equations import misfits
from museviz.runs.recording.record import RESCALE
from museviz.runs.recording.tracer import Tracer

# The scales are checked after this many rows, and sooner at the start, when one value can still set them.
EVERY, EARLY = 2000, (40, 200, 1000)
# A check reads a sample of the latest rows. The step is prime, so that it meets no usual cycle.
SPAN, STEP = 1000, 13


def next_check(row: int) -> int:
    """The end of the first stretch that is checked after `row`."""
    return next((end for end in EARLY if end > row), (row // EVERY + 1) * EVERY)


def oldest_needed(state: State) -> int:
    wanted = state.settings.sturdy_scaler or any(later.sturdy_scaler for _, later in state.changes)
    return state.learned // SPAN * SPAN if wanted else state.learned


def check_scales(state: State, tracer: Tracer, end: int) -> None:
    scaler = state.net.scaler
    rows = batches.sample(state.recent, end - SPAN, end, 1 if end < SPAN else STEP, scaler.shape[1])
    features, mean, sd = misfits(rows, scaler[MEAN], scaler[INVERSE_SD])
    if not len(features):
        return
    first = features[0]
    tracer.add_event(
        row=end - 1,
        effective=state.row,
        kind=RESCALE,
        source=first,
        candidates=len(features),
        old_scale=(scaler[MEAN, first], np.sqrt(scaler[SQUARES, first] / max(scaler[COUNT, first], 1))),
        new_scale=(mean[0], sd[0]),
    )
    scaler[COUNT, features], scaler[SQUARES, features] = len(rows), len(rows) * sd**2
    scaler[MEAN, features], scaler[INVERSE_SD, features] = mean, 1 / sd
