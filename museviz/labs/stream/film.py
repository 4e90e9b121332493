"""Keyframes of a run, for the browser to play. The model's equations stay in Python."""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any

import numpy as np

from museviz.muse.debugger import snapshot
from museviz.muse.debugger.snapshot import Plane
from museviz.muse.engine.state import State
from museviz.muse.equations import Weights
from museviz.muse.model import layer_of
from museviz.runs import metrics
from museviz.runs.run import Run

MAX_POINTS = 6000
Json = dict[str, Any]


def rounded(values: Any, digits: int = 3) -> list[Any]:
    return np.nan_to_num(np.asarray(values, float)).round(digits).tolist()


def film(run: Run, plane: Plane | None, rows: list[int], grid: int, check: Callable[[], None]) -> Json:
    """The net at each of the model's `rows`. A frame shows at the row before, once that row is dealt with."""
    made: Json = {"grid": grid, "frames": [], "sketches": [], "surfaces": []}
    sketches: dict[tuple[Any, ...], int] = {}
    surfaces: dict[tuple[int, int], int] = {}
    ends = np.array(rows) - run._record.first
    so_far = metrics.rates(run._record.rows, np.zeros_like(ends), ends)
    states = run._replayer.states_at(rows) if run.data is not None else [run._start, run._end]
    for at, state in enumerate(states):
        check()
        net, shown = state.net, []
        for index in range(len(net.layers)):
            # Frozen layers are sent once.
            key = (index, net.c[index].tobytes(), net.b[index].tobytes(), int(net.layers["units"][index]))
            if key not in sketches:
                sketches[key] = len(made["sketches"])
                made["sketches"].append(_sketch(run, state, index))
            shown.append(sketches[key])
        view = (shown[state.winner], state.learned)
        if plane and view not in surfaces:
            surfaces[view] = len(made["surfaces"])
            made["surfaces"].append(_surface(state, plane, grid))
        accuracy, no_change = so_far["accuracy"][at], so_far["no_change"][at]
        figures = (accuracy, no_change, metrics.kappa(accuracy, no_change))
        made["frames"].append(
            {
                "row": state.row - 1 - run._shift,
                "winner": state.winner + 1,
                "scores": rounded(net.layers["score"]),
                "layers": shown,
                "surface": surfaces.get(view),
                "figures": [None if np.isnan(value) else round(float(value), 4) for value in figures],
            }
        )
    made["points"] = _points(run, plane, rows[0], rows[-1]) if plane else []
    return made


def _sketch(run: Run, state: State, index: int) -> Json:
    layer, features, classes = layer_of(state, index), len(run._end.features), len(run._end.classes)
    weights = layer.weights
    return {
        "units": layer.units.tolist(),
        "activations": rounded(layer.mean_activations, 2),
        "sizes": rounded(np.linalg.norm(weights.V, axis=0), 2),
        "inputs": rounded(snapshot.strengths(weights.U, features)),
        "outputs": rounded(snapshot.strengths(weights.V.T, classes)),
        "feedback": snapshot.feedback(weights, state.settings),
        "direct": _direct_strength(weights),
    }


def _direct_strength(weights: Weights) -> float | None:
    links = [
        a.ravel()
        for name, a in vars(weights).items()
        if name.startswith("direct") and a is not None and a.size
    ]
    return round(float(np.abs(np.concatenate(links)).mean()), 3) if links else None


def _surface(state: State, plane: Plane, grid: int) -> Json:
    """Two bytes a cell: the likeliest class, and its lead over the next."""
    layer = layer_of(state, state.winner)
    p = snapshot.surface(state, layer.weights, plane, grid).reshape(grid * grid, -1)
    cells = np.zeros((2, len(p)), np.uint8)
    if p.shape[1] > 1:
        top = np.sort(p, axis=1)
        cells[0], cells[1] = p.argmax(axis=1), 255 * (top[:, -1] - top[:, -2])
    lines = rounded(snapshot.unit_lines(state, layer.weights, plane))
    return {"cells": base64.b64encode(cells.tobytes()).decode(), "lines": lines}


def _points(run: Run, plane: Plane, start: int, stop: int) -> list[list[float]]:
    """Columns of row, u, v, class and mistake, for some rows up to `stop`, from a little before `start`."""
    record, source = run._record, run._replayer.source
    start = max(record.first, start - 200)
    rows = np.arange(start, stop, -(-(stop - start) // MAX_POINTS) or 1) - record.first
    said = record.rows[rows]
    u, v = (
        (source.column(feature)[rows] - low) / (high - low)
        for feature, (low, high) in ((plane.x, plane.x_range), (plane.y, plane.y_range))
    )
    kept = (np.abs(u - 0.5) <= 0.5) & (np.abs(v - 0.5) <= 0.5)
    wrong = (said["predicted"] != said["label"]) & (said["label"] >= 0)
    return [
        (rows[kept] + run.rows.start).tolist(),
        rounded(u[kept]),
        rounded(v[kept]),
        said["label"][kept].tolist(),
        wrong[kept].astype(int).tolist(),
    ]
