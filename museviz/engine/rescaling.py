"""The sturdy scaler's second half: now and then, give a feature a new scale if the old one no longer fits."""

from __future__ import annotations

import numpy as np

from museviz.engine import batches
from museviz.engine.kernel.arrays import COUNT, INVERSE_SD, MEAN, SQUARES
from museviz.engine.state import State
from museviz.muse import tuned_equations
from museviz.muse.constants import SCALE_SPAN
from museviz.muse.equations import standardise
from museviz.runs.recording.record import RESCALE
from museviz.runs.recording.tracer import Tracer


def oldest_needed(state: State) -> int:
    wanted = state.settings.sturdy_scaler or any(later.sturdy_scaler for _, later in state.changes)
    return state.learned // SCALE_SPAN * SCALE_SPAN if wanted else state.learned


def check_scales(state: State, tracer: Tracer, end: int, scored: int) -> None:
    """The check that is due at row `end`, made once the rows up to `scored` have their labels."""
    scaler, patient = state.net.scaler, state.settings.patient_scaler
    width, sampled = scaler.shape[1], tuned_equations.sampled_rows(end)
    rows = batches.sample(state.recent, sampled.start, end, sampled.step, width)
    flat_checks = np.array(state.flat_checks + (0,) * (width - len(state.flat_checks)), int)
    features, mean, sd, flat_checks = tuned_equations.misfits(
        rows, scaler[MEAN], scaler[INVERSE_SD], flat_checks, patient and end > SCALE_SPAN
    )
    state.flat_checks = tuple(flat_checks.tolist())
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
    if patient and state.net.recent.size:
        latest = state.gather(scored - 1, scored).X[0, features]
        state.net.recent[:, features] = standardise(latest, mean, sd)
