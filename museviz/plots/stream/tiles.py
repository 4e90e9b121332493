"""Each unit as a small picture: what it answers over the plane, or its weights where the rows are images."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.recording.wiring import INPUTS, weight_pictures
from museviz.runs.run import Run

SIDE = 12
# Activations that span less than this are not stretched, so that a layer that hardly responds looks flat.
LEAST_SPAN = 0.4


class Tiles(NamedTuple):
    shades: np.ndarray  # (units, height, width) bytes, top row first
    are_weights: bool  # If so, 128 stands for a weight of 0.


def image_shape(run: Run) -> tuple[int, int] | None:
    shape = run.data.image_shape if run.data is not None else run.replay.end.image_shape
    return shape if shape and shape[0] * shape[1] == len(run.feature_names) else None


def answer_tiles(model: Snapshot, index: int, plane: Plane, size: int = SIDE) -> np.ndarray:
    """(units, size, size) bytes, top row first, on one scale for the whole part."""
    answers = np.nan_to_num(model.unit_answers(index, plane, size))[:, ::-1]
    low, high = (answers.min(), answers.max()) if answers.size else (0, 0)
    return (255 * (0.5 + (answers - (low + high) / 2) / max(high - low, LEAST_SPAN))).round().astype(np.uint8)


def unit_tiles(run: Run, model: Snapshot, index: int, part: Part, plane: Plane | None) -> Tiles | None:
    if (kept := model.weight_pictures(index)) is not None:
        return Tiles(kept, True)
    shape = image_shape(run)
    if shape and tuple(part.reads) == (INPUTS,) and part.incoming.shape[1] == len(run.feature_names):
        return Tiles(weight_pictures(part.incoming.reshape(-1, *shape)), True)
    shades = answer_tiles(model, index, plane) if plane else np.zeros(0)
    return Tiles(shades, False) if shades.size and len(shades) == len(part.units) else None
