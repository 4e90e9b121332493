"""Keyframes of a run, for the browser to play. The model's equations stay in Python."""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any

import numpy as np

from museviz.plots.stream import layout
from museviz.runs import metrics
from museviz.runs.run import Run
from museviz.runs.snapshot import Part, Plane, Snapshot

MAX_POINTS = 6000
Json = dict[str, Any]


def rounded(values: Any, digits: int = 3) -> list[Any]:
    return np.nan_to_num(np.asarray(values, float)).round(digits).tolist()


def film(run: Run, plane: Plane | None, rows: list[int], grid: int, check: Callable[[], None]) -> Json:
    """The net that predicted each of `rows`. A frame shows at the row before, once that row is dealt with."""
    made: Json = {"grid": grid, "frames": [], "sketches": [], "surfaces": []}
    sketches: dict[tuple[Any, ...], int] = {}
    surfaces: dict[tuple[int, int], int] = {}
    ends = np.array(rows) - run.record.first
    so_far = metrics.rates(run.record.rows, np.zeros_like(ends), ends)
    for at, model in enumerate(run.replay.keyframes(rows)):
        check()
        shown = []
        for index in range(len(model.sizes) * model.has_parts):
            # Frozen layers are sent once.
            key = (index, model.stamp(index))
            if key not in sketches:
                sketches[key] = len(made["sketches"])
                made["sketches"].append(_sketch(run, model.part(index)))
            shown.append(sketches[key])
        view = (shown[model.winner] if shown else -1, rows[at] - model.waiting)
        if plane and view not in surfaces:
            surfaces[view] = len(made["surfaces"])
            made["surfaces"].append(_surface(model, plane, grid))
        accuracy, no_change = so_far["accuracy"][at], so_far["no_change"][at]
        figures = (accuracy, no_change, metrics.kappa(accuracy, no_change))
        made["frames"].append(
            {
                "row": rows[at] - 1,
                "winner": model.winner + 1,
                "scores": rounded(model.scores),
                "layers": shown,
                "surface": surfaces.get(view),
                "figures": [None if np.isnan(value) else round(float(value), 4) for value in figures],
            }
        )
    made["points"] = _points(run, plane, rows[0], rows[-1]) if plane and run.data is not None else []
    return made


def _sketch(run: Run, part: Part) -> Json:
    has_links = part.direct is not None and part.direct.size
    return {
        "units": part.units.tolist(),
        "activations": rounded(part.mean_activations, 2),
        "sizes": rounded(np.linalg.norm(part.outgoing, axis=0), 2),
        "inputs": rounded(layout.strengths(part.incoming, len(run.feature_names))),
        "outputs": rounded(layout.strengths(part.outgoing.T, len(run.classes))),
        "feedback": layout.feedback_strength(part),
        "direct": round(float(np.abs(np.asarray(part.direct)).mean()), 3) if has_links else None,
    }


def _surface(model: Snapshot, plane: Plane, grid: int) -> Json:
    """Two bytes a cell: the likeliest class, and its lead over the next."""
    p = model.surface(plane, grid).reshape(grid * grid, -1)
    cells = np.zeros((2, len(p)), np.uint8)
    if p.shape[1] > 1:
        top = np.sort(p, axis=1)
        cells[0], cells[1] = p.argmax(axis=1), 255 * (top[:, -1] - top[:, -2])
    lines = rounded(model.unit_lines(model.winner, plane))
    return {"cells": base64.b64encode(cells.tobytes()).decode(), "lines": lines}


def _points(run: Run, plane: Plane, start: int, stop: int) -> list[list[float]]:
    """Columns of row, u, v, class and mistake, for some rows up to `stop`, from a little before `start`."""
    record, source = run.record, run.replay.source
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
