"""Each unit as a small picture: what it answers over the plane, or its weights where the rows are images."""

from __future__ import annotations

import numpy as np

from museviz.runs.explaining.plane import Plane
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.run import Run

SIDE = 12
# Activations that span less than this are not stretched, so that a layer that hardly responds looks flat.
LEAST_SPAN = 0.4


def image_shape(run: Run) -> tuple[int, int] | None:
    shape = run.data.image_shape if run.data is not None else None
    return shape if shape and shape[0] * shape[1] == len(run.feature_names) else None


def answer_tiles(model: Snapshot, index: int, plane: Plane, size: int = SIDE) -> np.ndarray:
    """(units, size, size) bytes, top row first, on one scale for the whole part."""
    answers = np.nan_to_num(model.unit_answers(index, plane, size))[:, ::-1]
    low, high = (answers.min(), answers.max()) if answers.size else (0, 0)
    return (255 * (0.5 + (answers - (low + high) / 2) / max(high - low, LEAST_SPAN))).round().astype(np.uint8)


def weight_tiles(part: Part, shape: tuple[int, int]) -> np.ndarray:
    """(units, height, width) bytes, where 128 is a weight of 0. Each unit has its own scale."""
    weights = np.nan_to_num(part.incoming)
    scale = 3 * np.sqrt((weights**2).mean(axis=1, keepdims=True)) + 1e-12
    return (128 + 127 * (weights / scale).clip(-1, 1)).round().astype(np.uint8).reshape(-1, *shape)


def unit_tiles(run: Run, model: Snapshot, index: int, part: Part, plane: Plane | None) -> np.ndarray | None:
    if shape := image_shape(run):
        return weight_tiles(part, shape) if part.incoming.shape[1] == len(run.feature_names) else None
    return answer_tiles(model, index, plane) if plane else None
