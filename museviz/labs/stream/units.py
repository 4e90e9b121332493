"""One unit, as the player is sent it: its weights and its answer, and what the net would do without it."""

from __future__ import annotations

import numpy as np

from museviz.labs.stream.film import Json, cells, packed, rounded
from museviz.plots.stream.tiles import answer_tiles
from museviz.runs.explaining.planes import Planes
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.recording.wiring import INPUTS
from museviz.runs.run import Run

GRID = 48
RECENT_ROWS = 200


def unit(run: Run, planes: Planes | None, row: int, layer: int, number: int) -> Json | None:
    """A unit once `row` is dealt with, or None if it is not there."""
    model = run.replay.at(run.checked_row(row) + 1)
    if planes is None or not _has(model, layer, number):
        return None
    part = model.part(layer - 1)
    at = part.units.tolist().index(number)
    return {
        "layer": layer,
        "unit": number,
        "row": row,
        "reads": None if tuple(part.reads) == (INPUTS,) else _column_names(run, model, part),
        "U": rounded(part.incoming[at], 4),
        "R": [] if part.feedback is None else rounded(part.feedback[at]),
        "V": rounded(part.outgoing[:, at]),
        "b": round(float(part.bias[at]), 3),
        "answer": packed(answer_tiles(model, layer - 1, planes.at(row), GRID)[at]),
    }


def without(run: Run, planes: Planes | None, row: int, layer: int, number: int) -> Json | None:
    """The unit's layer with that unit switched off: its surface, and its accuracy on the latest rows."""
    model = run.replay.at(run.checked_row(row) + 1)
    if planes is None or not _has(model, layer, number):
        return None
    if (surface := model.part_surface(layer - 1, planes.at(row), GRID, number)) is None:
        return None
    rows = range(max(run.rows.start, row + 1 - RECENT_ROWS), row + 1)
    X, labels = run.replay.source.rows(rows.start, rows.stop)
    # Each row is put to the layer as it stood before that row's label, so this is a fair test too.
    hits = [
        [then.part_answer(layer - 1, x, off) == label for off in (None, number)]
        for then, x, label in zip(run.replay.snapshots(rows), X, labels, strict=True)
        if label >= 0 and _has(then, layer, number)
    ]
    return {
        "layer": layer,
        "unit": number,
        "row": row,
        "surface": {"cells": cells(surface), "lines": []},
        "rows": len(hits),
        "accuracies": np.mean(hits, axis=0).tolist() if hits else None,
    }


def _column_names(run: Run, model: Snapshot, part: Part) -> list[str]:
    """What each incoming weight of a stacked part comes from."""
    names = [f"input {at + 1}" for at in range(part.incoming.shape[1])]
    for source, first, width, _ in model.feeds(part):
        units = () if source == INPUTS else model.part(source).units
        names[first : first + width] = [f"L{source + 1} unit {unit}" for unit in units] or run.feature_names
    return names


def _has(model: Snapshot, layer: int, number: int) -> bool:
    return model.has_parts and 1 <= layer <= len(model.sizes) and number in model.part(layer - 1).units
