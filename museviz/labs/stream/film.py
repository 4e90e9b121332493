"""Keyframes of a run, for the browser to play. The model's equations stay in Python."""

from __future__ import annotations

import base64
import functools
import itertools
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from museviz.plots.stream import layout
from museviz.plots.stream.tiles import Tiles, unit_tiles
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import Planes
from museviz.runs.measuring import metrics
from museviz.runs.measuring.health import dormant_in, recent_activations
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.recording.wiring import INPUTS, Links
from museviz.runs.run import Run

MAX_POINTS, RECENT_POINTS = 6000, 140
# A unit's picture is sent again when its shades have moved by this much on average, out of 255.
TILE_CHANGE = 5
MOST_PICTURED_PARTS = 12
# The units that a film of stored keyframes may show, over all its frames. A huge net gets fewer frames.
MOST_UNITS, FEWEST_FRAMES = 40_000, 4
# Pixels between the input nodes and the classes.
CANVASES, WIDE_CANVASES = ((260, 250), (320, 180)), ((600, 230), (950, 200))
DEEP, WIDE = 4, 1000  # A stack of this many layers, or of more units than this, gets the page's whole width.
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
        self.sketches, self.surfaces, self.layouts = SharedItems(), SharedItems(), SharedItems()
        # The page keeps its shape through the run, so the net's last size decides it.
        self.is_deep = run.replay.end.stacked and (run.layers >= DEEP or run.units > WIDE)
        self.tiles = bytearray()
        self._parts: dict[int, Part] = {}  # by the place of its sketch
        self._latest: dict[tuple[int, int], tuple[int, np.ndarray]] = {}  # each unit's last tile, and where

    def frame(self, model: Snapshot, row: int) -> Json:
        at = self.planes.index(row) if self.planes else 0
        plane = self.planes.planes[at] if self.planes else None
        recent = functools.cache(lambda: recent_activations(self.run, model, row))
        layers = [
            self.sketches.place((index, at, model.stamp(index)), self._sketch, model, index, plane, recent)
            for index in range(len(model.sizes) * (model.has_parts and self.parts))
        ]
        frame = {"row": row, "winner": model.winner + 1, "scores": rounded(model.scores), "layers": layers}
        if self.parts:
            shape = layout.Shape.of(self.run, model, [self._parts[sketch] for sketch in layers])
            frame["layout"] = self.layouts.place(shape, _layouts, shape, self.is_deep)
            frame["stacked"] = shape.stacked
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

    def _sketch(
        self, model: Snapshot, index: int, plane: Plane | None, recent: Callable[[], list[np.ndarray]]
    ) -> Json:
        run, part, stacked = self.run, model.part(index), model.stacked
        self._parts[len(self.sketches.things)] = part
        if not len(part.units):
            return {"units": []}
        inputs, outputs, has_signs = layout.node_weights(run, model, part)
        edges = np.hstack([_in_127ths(side) for side in (inputs, outputs)])
        has_links = part.direct is not None and part.direct.size
        too_small = self.brief and len(model.sizes) > MOST_PICTURED_PARTS
        tiles = None if too_small else unit_tiles(run, model, index, part, plane)
        return {
            "units": part.units.tolist(),
            "activations": rounded(part.mean_activations, 2 if part.mean_activations.max() > 0.3 else 5),
            "dormant": np.flatnonzero(dormant_in(part, recent()[index] if recent() else None)).tolist(),
            "sizes": None if stacked else rounded(np.linalg.norm(part.outgoing, axis=0), 2),
            "inputs": rounded(np.abs(inputs).mean(axis=0)),
            "outputs": rounded(np.abs(outputs).mean(axis=0)),
            "edges": packed(edges) if edges.any() else "",
            "has_signs": has_signs,
            "links": [_packed_links(one) for one in model.links(index)] if stacked else [],
            "feedback": layout.feedback_strength(part),
            "direct": round(float(np.abs(np.asarray(part.direct)).mean()), 3) if has_links else None,
            "tiles": tiles and self._tiles_of(index, part, tiles),
        }

    def _tiles_of(self, index: int, part: Part, tiles: Tiles) -> Json:
        """Where each unit's picture starts among the film's bytes."""
        keys, shape = [(index, unit) for unit in part.units.tolist()], tiles.shades.shape[1:]
        known = np.array([key in self._latest and self._latest[key][1].shape == shape for key in keys])
        before = tiles.shades.copy()
        if known.any():
            before[known] = [self._latest[key][1] for key in itertools.compress(keys, known)]
        moved = np.abs(tiles.shades.astype(np.int16) - before).mean(axis=(1, 2)) > TILE_CHANGE
        for at in np.flatnonzero(moved | ~known):
            self._latest[keys[at]] = len(self.tiles), tiles.shades[at]
            self.tiles += tiles.shades[at].tobytes()
        return {
            "starts": [self._latest[key][0] for key in keys],
            "shape": shape,
            "weights": tiles.are_weights,
        }


def _in_127ths(weights: np.ndarray) -> np.ndarray:
    weights = np.nan_to_num(weights, posinf=0, neginf=0)
    return (127 * (weights / (np.abs(weights).max(initial=0) or 1))).round().astype(np.int8)


def _packed_links(links: Links) -> Json:
    """The strongest come first. Layers are numbered from 1."""
    order = np.argsort(-np.abs(links.weights), kind="stable")
    order = order[np.maximum(links.starts, links.ends)[order] < 2**16]
    return {
        "from": links.source + 1,
        "starts": packed(links.starts[order].astype("<u2")),
        "ends": packed(links.ends[order].astype("<u2")),
        "weights": packed(_in_127ths(links.weights[order])),
        "largest": finite(np.abs(links.weights).max(initial=0)),
    }


def _layouts(shape: layout.Shape, is_deep: bool) -> Json:
    """The layout for a few shapes of canvas. The browser stretches the one that is nearest to its own."""

    def sent(one: layout.Layout) -> Json:
        cards = {
            index + 1: [rounded(card.box, 1), rounded(card.inner, 1), card.columns, card.rows, card.is_tall]
            for index, card in one.cards.items()
        }
        nodes = {
            "inputs": rounded(one.inputs, 1),
            "outputs": rounded(one.outputs, 1),
            "feedback": one.feedback,
        }
        return {"width": one.width, "height": one.height, "cards": cards, **nodes}

    made = [layout.lay_out(shape, *size) for size in (*CANVASES, *WIDE_CANVASES * is_deep)]
    ends = {INPUTS: "inputs", layout.CLASSES: "classes"}
    joins = [
        [ends.get(start, start + 1), ends.get(end, end + 1), skips] for start, end, skips in made[0].joins
    ]
    return {"joins": joins, "sizes": list(map(sent, made))}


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
    scored = np.searchsorted(np.flatnonzero(metrics.scored(run.record.rows[: ends.max()])), ends).tolist()
    most = max(MOST_UNITS // max(run.units, 1), FEWEST_FRAMES) if run.data is None else len(rows)
    wanted = set(np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int).tolist())
    for at, model in enumerate(run.replay.keyframes(rows)):
        check()
        if at not in wanted:
            continue
        accuracy, no_change = so_far["accuracy"][at], so_far["no_change"][at]
        figures = (accuracy, no_change, metrics.kappa(accuracy, no_change))
        frames.append(camera.frame(model, rows[at] - 1))
        frames[-1]["figures"] = [None if np.isnan(value) else round(float(value), 4) for value in figures]
        frames[-1]["scored"] = scored[at]
    return {
        "frames": frames,
        "sketches": camera.sketches.things,
        "surfaces": camera.surfaces.things,
        "tiles": packed(np.frombuffer(camera.tiles, np.uint8)),
        "deep": camera.is_deep,
        "layouts": camera.layouts.things,
        "not_drawn": run.replay.end.not_drawn,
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
            else [[]] * 6,
        }
        for (at, start), end in zip(starts.items(), [*list(starts.values())[1:], stop], strict=True)
    }


def _points(run: Run, plane: Plane, start: int, stop: int, step: int) -> list[list[float]]:
    """Columns of row, u, v, class, the model's answer and the layer that gave it."""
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
        (said["winner"][kept] + 1).tolist(),
    ]
