"""What a picture of the net needs: the rows to show, the surface, and each unit's line and place."""

from __future__ import annotations

import dataclasses
import heapq
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from museviz.muse import equations
from museviz.muse.engine.state import State
from museviz.muse.equations import Weights
from museviz.muse.kernel.arrays import INVERSE_SD, MEAN
from museviz.muse.settings import MuseSettings
from museviz.runs.run import Run

# Rows × (features + 10) that replay in about half a second.
REPLAY_BUDGET = 2_500_000
MAX_NODES = 10


class Plane(NamedTuple):
    """Two features and their ranges. The other features stay at their running mean."""

    x: int
    y: int
    x_range: tuple[float, float]
    y_range: tuple[float, float]


def plane_of(run: Run, x: int, y: int) -> Plane:
    source = run._replayer.source
    starts = np.linspace(source.first, max(source.first, source.end - 100), 20, dtype=int)
    sample = np.concatenate([source.rows(start, start + 100)[0][:, [x, y]] for start in starts])
    return Plane(x, y, _usual_range(sample[:, 0]), _usual_range(sample[:, 1]))


def _usual_range(values: np.ndarray) -> tuple[float, float]:
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.005, 0.995]).tolist() if len(values) else (0.0, 0.0)
    margin = 0.03 * (high - low) or max(abs(low), 1.0)
    return low - margin, high + margin


def keyframe_rows(run: Run, start: int, stop: int, count: int) -> list[int]:
    """Model rows whose states sum up a stretch: evenly spaced and after events, or else the checkpoints."""
    if (stop - start) * (len(run.feature_names) + 10) > REPLAY_BUDGET or count <= 2:
        kept = [state.row for state in run._checkpoints.states if start < state.row < stop]
        return sorted({start, stop, *kept[:: -(-len(kept) // max(count, 16)) or 1]})
    effective = np.unique(run._record.events["effective"])
    effective = effective[(start < effective) & (effective < stop)]
    even = np.linspace(start, stop, count, dtype=int)
    return np.union1d(even, effective[:: -(-2 * len(effective) // count) or 1]).tolist()


def _inputs(state: State, plane: Plane, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Standardised rows for points of the plane, whose corners are (0, 0) and (1, 1)."""
    scaler = state.net.scaler
    x = np.zeros((len(u), scaler.shape[1]), np.float32)
    for feature, (low, high), share in ((plane.y, plane.y_range, v), (plane.x, plane.x_range, u)):
        if feature < x.shape[1]:
            x[:, feature] = (low + share * (high - low) - scaler[MEAN, feature]) * scaler[INVERSE_SD, feature]
    return x


def _neutral_feedback(state: State) -> np.ndarray:
    """The class shares, so that the picture does not flip with every label."""
    counts = state.net.class_counts + 1
    return (counts / counts.sum()).astype(np.float32)


def surface(state: State, weights: Weights, plane: Plane, size: int) -> np.ndarray:
    """(size, size, classes) probabilities over the plane, its bottom row first."""
    cells = (np.arange(size) + 0.5) / size
    x = _inputs(state, plane, np.tile(cells, size), np.repeat(cells, size))
    # Single precision halves the time, and is plenty for colours.
    arrays = {name: a.astype(np.float32) for name, a in vars(weights).items() if isinstance(a, np.ndarray)}
    layer = dataclasses.replace(weights, **arrays)  # type: ignore[arg-type]
    y_prev = np.broadcast_to(_neutral_feedback(state), (len(x), len(weights.c)))
    with np.errstate(all="ignore"):
        p = equations.forward(layer, x.clip(-equations.CLIP, equations.CLIP), y_prev, state.settings).p
    return np.nan_to_num(p).reshape(size, size, len(weights.c))


def unit_lines(state: State, weights: Weights, plane: Plane) -> np.ndarray:
    """(units, 3): each hyperplane meets the plane where a·u + b·v + c = 0, with a² + b² = 1; else zeros."""
    corners = _inputs(state, plane, np.array([1.0, 0, 0]), np.array([0.0, 1, 0]))
    if state.settings.hyperplane:
        d = equations.distance(weights, corners, _neutral_feedback(state), state.settings.learned_feedback)
    else:
        d = equations.forward(weights, corners, _neutral_feedback(state), state.settings).d
    lines = np.column_stack([d[0] - d[2], d[1] - d[2], d[2]])
    slope = np.hypot(lines[:, :1], lines[:, 1:2])
    return np.divide(lines, slope, out=np.zeros_like(lines), where=slope > 1e-9)


def places(lives: pd.DataFrame) -> np.ndarray:
    """A place in its layer for each unit: the first that was free at its birth."""
    free: dict[int, list[int]] = defaultdict(list)
    leaving: dict[int, list[tuple[float, int]]] = defaultdict(list)
    found = []
    for layer, born, pruned in zip(
        lives["layer"], lives["born"], lives["pruned"].to_numpy(float, na_value=np.inf), strict=True
    ):
        while leaving[layer] and leaving[layer][0][0] < born:
            heapq.heappush(free[layer], heapq.heappop(leaving[layer])[1])
        found.append(heapq.heappop(free[layer]) if free[layer] else len(leaving[layer]))
        heapq.heappush(leaving[layer], (pruned, found[-1]))
    return np.array(found)


def _node_starts(count: int) -> list[int]:
    """The first input, or class, of each node of the diagram. The last node stands for all the rest."""
    return list(range(count if count <= MAX_NODES else MAX_NODES - 2 if count <= 40 else 1))


def node_names(names: list[str], noun: str) -> list[str]:
    shown = len(_node_starts(len(names))) - 1
    rest = len(names) - shown
    return names if rest == 1 else [*names[:shown], f"{rest:,} {'more' if shown else noun}"]


def strengths(weights: np.ndarray, count: int) -> np.ndarray:
    """The mean size of a table's weights for each node, where its columns are `count` inputs or classes."""
    sizes = np.pad(np.abs(weights).mean(axis=0), (0, count - weights.shape[1]))
    starts = _node_starts(count)
    return np.add.reduceat(sizes, starts) / np.diff([*starts, count])


def feedback(weights: Weights, settings: MuseSettings) -> float | None:
    """Only differences between the classes' weights carry anything from one row to the next."""
    recurs = settings.hyperplane and settings.learned_feedback and weights.R.size
    return round(float(weights.R.std(axis=1).mean()), 3) if recurs else None
