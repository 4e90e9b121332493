"""Keyframes of a run, for the browser to play. The model's equations stay in Python."""

from __future__ import annotations

import base64
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from museviz.plots.stream import layout
from museviz.plots.stream.tiles import unit_tiles
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import Planes
from museviz.runs.measuring import metrics
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.run import Run

MAX_POINTS, RECENT_POINTS = 6000, 140
# A unit's picture is sent again when its shades have moved by this much on average, out of 255.
TILE_CHANGE = 5
MOST_PICTURED_PARTS = 12
Json = dict[str, Any]


def rounded(values: Any, digits: int = 3) -> list[Any]:
    return np.nan_to_num(np.asarray(values, float)).round(digits).tolist()


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def packed(values: np.ndarray) -> str:
    return base64.b64encode(values.tobytes()).decode()


class SharedItems:
    """Things that many frames share, such as a frozen layer. Each is made and sent once."""

    def __init__(self) -> None:
        self.things: list[Any] = []
        self._places: dict[Hashable, int] = {}

    def place(self, key: Hashable, make: Callable[..., Any], *arguments: Any) -> int:
        if key not in self._places:
            self.things.append(make(*arguments))
            self._places[key] = len(self.things) - 1
        return self._places[key]


class Camera:
    """Takes the frames of one film. Without `parts` it takes the surface alone.

    A `brief` frame has only what is on the screen while nothing is pointed at.
    """

    def __init__(self, run: Run, planes: Planes | None, grid: int, parts: bool, brief: bool) -> None:
        self.run, self.planes, self.grid, self.parts, self.brief = run, planes, grid, parts, brief
        self.sketches, self.surfaces = SharedItems(), SharedItems()
        self.tiles: list[np.ndarray] = []
        self._latest: dict[tuple[int, int], int] = {}  # each unit's last tile

    def frame(self, model: Snapshot, row: int) -> Json:
        at = self.planes.index(row) if self.planes else 0
        plane = self.planes.planes[at] if self.planes else None
        layers = [
            self.sketches.place((index, at, model.stamp(index)), self._sketch, model, index, plane)
            for index in range(len(model.sizes) * (model.has_parts and self.parts))
        ]
        frame = {"row": row, "winner": model.winner + 1, "scores": rounded(model.scores), "layers": layers}
        if plane:
            learned = row - model.waiting, at, model.winner
            frame["surface"] = self.surfaces.place(learned, self._surface, model, plane)
            # What a frozen layer remembers is drawn once, not each time that the scaler moves.
            frame["memories"] = [
                None
                if index == model.winner or self.brief
                else self.surfaces.place(sketch, self._memory, model, index, plane)
                for index, sketch in enumerate(layers)
            ]
        return frame | {"plane": at, "size": sum(model.sizes), "time": self.run.time_at(row)}

    def _surface(self, model: Snapshot, plane: Plane) -> Json:
        lines = [] if plane.bends or not self.parts else rounded(model.unit_lines(model.winner, plane))
        return {"cells": cells(model.surface(plane, self.grid)), "lines": lines}

    def _memory(self, model: Snapshot, index: int, plane: Plane) -> Json | None:
        p = model.part_surface(index, plane, self.grid)
        return None if p is None else {"cells": cells(p), "lines": []}

    def _sketch(self, model: Snapshot, index: int, plane: Plane | None) -> Json:
        run, part = self.run, model.part(index)
        inputs, outputs = (
            layout.by_node(part.incoming, len(run.feature_names)),
            layout.by_node(part.outgoing.T, len(run.classes)),
        )
        edges = np.hstack([127 * side / (np.abs(side).max() or 1) for side in (inputs, outputs)])
        has_links = part.direct is not None and part.direct.size
        too_small = self.brief and len(model.sizes) > MOST_PICTURED_PARTS
        tiles = None if too_small else unit_tiles(run, model, index, part, plane)
        return {
            "units": part.units.tolist(),
            "activations": rounded(part.mean_activations, 2),
            "sizes": rounded(np.linalg.norm(part.outgoing, axis=0), 2),
            "inputs": rounded(np.abs(inputs).mean(axis=0)),
            "outputs": rounded(np.abs(outputs).mean(axis=0)),
            "edges": packed(edges.round().astype(np.int8)),
            "feedback": layout.feedback_strength(part),
            "direct": round(float(np.abs(np.asarray(part.direct)).mean()), 3) if has_links else None,
            "tiles": self._tiles_of(index, part, tiles),
        }

    def _tiles_of(self, index: int, part: Part, tiles: np.ndarray | None) -> list[int] | None:
        if tiles is None or len(tiles) != len(part.units):
            return None
        keys = [(index, unit) for unit in part.units.tolist()]
        before = np.array(
            [
                self.tiles[self._latest[key]] if key in self._latest else ~tile
                for key, tile in zip(keys, tiles, strict=True)
            ]
        )
        moved = np.abs(tiles.astype(np.int16) - before).mean(axis=(1, 2)) > TILE_CHANGE
        for key, tile, fresh in zip(keys, tiles, moved, strict=True):
            if fresh or key not in self._latest:
                self._latest[key] = len(self.tiles)
                self.tiles.append(tile)
        return [self._latest[key] for key in keys]


def film(
    run: Run,
    planes: Planes | None,
    rows: list[int],
    grid: int,
    check: Callable[[], None],
    parts: bool = True,
    dots: int = MAX_POINTS,
    brief: bool = False,
) -> Json:
    """The net that predicted each of `rows`. A frame shows at the row before, once that row is dealt with.

    With 0 `dots`, the film holds no single row of the data.
    """
    camera, frames = Camera(run, planes, grid, parts, brief), []
    ends = np.array(rows) - run.record.first
    so_far = metrics.rates(run.record.rows, np.zeros_like(ends), ends)
    for at, model in enumerate(run.replay.keyframes(rows)):
        check()
        accuracy, no_change = so_far["accuracy"][at], so_far["no_change"][at]
        figures = (accuracy, no_change, metrics.kappa(accuracy, no_change))
        frames.append(camera.frame(model, rows[at] - 1))
        frames[-1]["figures"] = [None if np.isnan(value) else round(float(value), 4) for value in figures]
    return {
        "frames": frames,
        "sketches": camera.sketches.things,
        "surfaces": camera.surfaces.things,
        "tiles": packed(np.array(camera.tiles)),
        "tile_shape": camera.tiles[0].shape if camera.tiles else None,
        "planes": _planes(run, planes, frames, dots) if planes else {},
    }


def cells(p: np.ndarray) -> str:
    """Two bytes for each cell of a surface: the likeliest class, and its lead over the next."""
    p = p.reshape(len(p) ** 2, -1)
    found = np.zeros((2, len(p)), np.uint8)
    if p.shape[1] > 1:
        top = np.partition(p, -2, axis=1)
        found[0], found[1] = p.argmax(axis=1), 255 * (top[:, -1] - top[:, -2])
    return packed(found)


def _planes(run: Run, planes: Planes, frames: list[Json], dots: int) -> dict[int, Json]:
    """The axes of each plane that the frames use, and the rows to dot on it while they do."""
    starts = {frame["plane"]: frame["row"] + 1 for frame in reversed(frames)}
    starts, stop = dict(sorted(starts.items())), frames[-1]["row"] + 1
    step = -(-(stop - frames[0]["row"]) // max(dots, 1))
    return {
        at: {
            "names": (plane := planes.planes[at]).names,
            "features": plane.features,
            "ranges": plane.ranges,
            "points": _points(run, plane, max(run.rows.start, start - RECENT_POINTS * step), end, step)
            if dots and run.data is not None
            else [[]] * 5,
        }
        for (at, start), end in zip(starts.items(), [*list(starts.values())[1:], stop], strict=True)
    }


def _points(run: Run, plane: Plane, start: int, stop: int, step: int) -> list[list[float]]:
    """Columns of row, u, v, class and the model's answer."""
    points, said = (
        plane.points(run.replay.source.rows(start, stop, step)[0]),
        run.record.between(start, stop)[::step],
    )
    kept = (np.abs(points - 0.5) <= 0.5).all(axis=1)
    return [
        np.arange(start, stop, step)[kept].tolist(),
        *rounded(points[kept].T),
        said["label"][kept].tolist(),
        said["predicted"][kept].tolist(),
    ]
