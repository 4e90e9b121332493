"""Is a net still able to learn? The three signs that the work on loss of plasticity watches.

G. Sokar, R. Agarwal, P. S. Castro and U. Evci, "The dormant neuron phenomenon in deep reinforcement
learning", ICML 2023. S. Dohare and others, "Loss of plasticity in deep continual learning", Nature 632, 2024.
"""

from __future__ import annotations

import threading
import weakref
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from cachetools import cached

from museviz.runs.recording.record import HEALTH
from museviz.runs.recording.snapshot import Part, Snapshot

if TYPE_CHECKING:
    from museviz.runs.run import Run

DORMANT = 0.025  # Sokar's tau: a dormant unit has at most this share of its layer's mean activity.
RECENT_ROWS, FEWEST_ROWS = 200, 20  # A net is tried on its latest rows, unless it has met too few.
FEWEST_KEYFRAMES, MOST_KEYFRAMES = 4, 24


def dormant_units(activity: np.ndarray) -> np.ndarray:
    """Which units are dormant, given the mean absolute activation of each unit of a layer."""
    return activity <= DORMANT * activity.sum() / max(len(activity), 1)


def effective_rank(activations: np.ndarray) -> float:
    """The exponential of the entropy of a (rows, units) table's singular values, as shares of their sum."""
    table = np.asarray(activations[:, activations.any(axis=0)], float)
    if not np.isfinite(table).all():
        return np.nan
    if not table.size:
        return 0.0
    # These are the squared singular values, and several times quicker to find.
    squares = np.linalg.eigvalsh(table.T @ table if len(table) > table.shape[1] else table @ table.T)
    values = np.sqrt(squares[squares > 1e-13 * squares[-1]])
    shares = values / values.sum()
    return float(np.exp(-shares @ np.log(shares)))


def weight_norm(incoming: np.ndarray) -> float:
    """The mean absolute weight, which does not rise just because a layer has grown."""
    return float(np.abs(incoming).mean()) if incoming.size else np.nan


def recent_activations(run: Run, model: Snapshot, row: int) -> list[np.ndarray]:
    """What each part of `model` makes of the rows up to `row`. It is empty if there are too few, or none."""
    start = max(run.rows.start, row + 1 - RECENT_ROWS)
    if run.data is None or row + 1 - start < FEWEST_ROWS:
        return []
    return model.activations(run.replay.source.rows(start, row + 1)[0][:, : len(model.means)])


def dormant_in(part: Part, activations: np.ndarray | None) -> np.ndarray:
    """Which units are dormant, by their `recent_activations`, or else as a stored keyframe says."""
    if activations is not None:
        return dormant_units(np.abs(activations).mean(axis=0))
    return getattr(part, "dormant", np.zeros(len(part.units), bool))


class Census(NamedTuple):
    """The numbers of one layer's units at one keyframe, and of those among them that were dormant."""

    row: int
    layer: int
    units: np.ndarray
    dormant: np.ndarray


class Checkup(NamedTuple):
    records: np.ndarray  # HEALTH
    censuses: list[Census]


@cached(weakref.WeakKeyDictionary(), key=lambda run: run, lock=threading.Lock())
def checkup_of(run: Run) -> Checkup:
    end, records, censuses = run.replay.end, [], []
    rows = _keyframe_rows(run) if end.has_parts else []
    for row, model in zip(rows, run.replay.keyframes(rows), strict=False):
        activations = recent_activations(run, model, row - 1)
        for index in np.flatnonzero(model.sizes).tolist():
            part, signs = model.part(index), (np.nan, np.nan)
            dormant = dormant_in(part, activations[index] if activations else None)
            if activations:
                signs = dormant.mean(), effective_rank(activations[index])
            records.append((row, index, len(part.units), *signs, weight_norm(part.incoming)))
            censuses.append(Census(row, index, part.units.copy(), part.units[dormant]))
    return Checkup(np.array(records, HEALTH) if end.health is None else end.health, censuses)


def _keyframe_rows(run: Run) -> list[int]:
    """The checkpoints cost nothing to reach. A run that has few is short, and is replayed."""
    first, stop, rows = run.rows.start, run.rows.stop, run.replay.checkpoint_rows
    if run.data is None:
        return [*rows, stop]
    if len(rows) <= FEWEST_KEYFRAMES:
        rows = np.linspace(first, stop, MOST_KEYFRAMES // 2 + 1, dtype=int).tolist()
    rows = [row for row in rows if row >= first + FEWEST_ROWS]
    return sorted({*rows[:: -(-len(rows) // MOST_KEYFRAMES) or 1], stop})


def health_table(run: Run) -> pd.DataFrame:
    table = pd.DataFrame(checkup_of(run).records)
    return table.assign(layer=table["layer"] + 1)
