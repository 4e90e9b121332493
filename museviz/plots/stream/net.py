"""The net as it stands once a row is dealt with: its diagram, and its decision surface."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh import models

from museviz._errors import InputError
from museviz.drawings.palette import MUTED, class_colour
from museviz.plots.charts.named_chart import shortened
from museviz.plots.charts.plain_chart import add_legend, plain_plot
from museviz.plots.saving import Pane
from museviz.plots.stream import layout
from museviz.plots.stream.diagram import diagram, rgb
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import planes_of
from museviz.runs.measuring.metrics import scored
from museviz.runs.recording.snapshot import Snapshot
from museviz.runs.run import Run

GRID = 96
RECENT_POINTS = 200
MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle")


def surface(run: Run, row: int, features: Sequence[str | int] | None = None) -> Pane:
    """The net's answers after `row`, with a line for each unit and the latest rows as points.

    With more than two features, the plane is one that separates the classes near `row`, and the title gives
    the share of the points that the model answered as the background shows. A run that has no rows, such as
    a watched one, shows its latest keyframe up to `row`, with no points.

    Parameters
    ----------
    run : Run
    row : int
    features : two names or positions, optional
        Draw the plane of these two features instead, with the others at their mean.

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")[:500])
    >>> figure = mv.plots.surface(run, 499)
    """
    model, row = _model_after(run, row)
    if features is not None and run.data is None:
        raise InputError(f"Only the stored plane can be drawn. {model.without_data}")
    plane = _plane_at(run, row, *_positions(run, features))
    if plane is None:
        raise InputError(f"The rows of {model.title} are whole numbers, so there is no plane between them.")
    (left, right), (bottom, top) = plane.ranges
    who = f"{model.part_name} {model.winner + 1}" if model.scores else model.title
    p, points, said = model.surface(plane, GRID), np.zeros((0, 2)), run.record.rows[:0]
    if run.data is not None:
        start = max(run.rows.start, row + 1 - RECENT_POINTS)
        points, said = (
            plane.points(run.replay.source.rows(start, row + 1)[0]),
            run.record.between(start, row + 1),
        )
    own = said["winner"] == model.winner
    faithful = _faithfulness(p, points[own], said[own]) if len(run.feature_names) > 2 else ""
    title = f"{who} {_when(run, row)}{faithful}"
    plot = plain_plot(title, frame_width=300, frame_height=300, x_range=(left, right), y_range=(bottom, top))
    plot.grid.visible = False
    for axis, name in zip((plot.xaxis, plot.yaxis), plane.names, strict=True):
        axis.axis_label = models.PlainText(shortened(name, 48))
        if plane.features is None:
            axis.ticker = []
    shades = _shades(p)
    plot.image_rgba([shades], x=left, y=bottom, dw=right - left, dh=top - bottom)

    # On a bent plane a unit's border is no line.
    a, b, c = model.unit_lines(model.winner, plane)[: 0 if plane.bends else None].T[:, :, None]
    along = (np.abs(c) + 2) * [-1, 1]
    xs, ys = left + (b * along - a * c) * (right - left), bottom - (a * along + b * c) * (top - bottom)
    lines = plot.multi_line(xs.tolist(), ys.tolist(), color=MUTED, alpha=0.25)
    places = points * (right - left, top - bottom) + (left, bottom)
    add_legend(plot, [*_add_points(plot, run, places, said), *[("a unit", [lines])] * bool(len(a))])
    return Pane(plot)


def network(run: Run, row: int) -> Pane:
    """The layers and their units after `row`. Wider lines have larger weights.

    Layers that read the inputs stand above each other, and a stack runs from left to right. Each unit is a
    picture of what it answers over the plane of `surface`, stronger where it is more active. Where it reads
    images, it is a picture of its weights: blue if positive, and orange if negative. A dormant unit is grey.
    A run that has no rows, such as a watched one, shows its latest keyframe up to `row`.

    Parameters
    ----------
    run : Run
    row : int

    Examples
    --------
    >>> import museviz as mv
    >>> run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")[:500])
    >>> figure = mv.plots.network(run, 499)
    """
    model, row = _model_after(run, row)
    if not model.has_parts:
        raise InputError(f"{model.title} has no units to draw. Try plots.surface or plots.tracks.")
    return Pane(diagram(run, model, row, _plane_at(run, row), f"The net {_when(run, row)}"))


def _model_after(run: Run, row: int) -> tuple[Snapshot, int]:
    """The model, and the last row that it has dealt with. Without data that is a keyframe's."""
    row = run.checked_row(row)
    if run.data is not None:
        return run.replay.at(row + 1), row
    rows = [*run.replay.checkpoint_rows, run.rows.stop]
    at = bisect.bisect_right(rows, row + 1) - 1
    return list(run.replay.keyframes(rows))[at], rows[at] - 1


def _when(run: Run, row: int) -> str:
    return f"after row {row:,}" if row in run.rows else "at the start"


def _positions(run: Run, features: Any) -> list[int]:
    if features is None:
        return []
    names = run.feature_names
    known: dict[Any, int] = {
        **{at: at for at in range(len(names))},
        **{name: at for at, name in enumerate(names)},
    }
    given = list(features) if isinstance(features, list | tuple | np.ndarray) else []
    found = [known.get(one, -1) if np.isscalar(one) else -1 for one in given]
    if len(found) != 2 or -1 in found or found[0] == found[1]:
        raise InputError(
            f"features must be two different names or positions from run.feature_names, not {features!r}."
        )
    return found


def _shades(p: np.ndarray) -> np.ndarray:
    """The likeliest class's colour, fainter where its lead is small."""
    image = np.zeros((*p.shape[:2], 4), np.uint8)
    if p.shape[2] > 1:
        image[..., :3] = np.array([rgb(class_colour(index)) for index in range(p.shape[2])])[p.argmax(axis=2)]
        image[..., 3] = 8 + 107 * np.diff(np.sort(p, axis=2)[..., -2:])[..., 0]
    return image.view(np.uint32)[..., 0]


def _plane_at(run: Run, row: int, *features: int) -> Plane | None:
    planes = planes_of(run, *features)
    return planes.at(row) if planes else None


def _faithfulness(p: np.ndarray, points: np.ndarray, said: np.ndarray) -> str:
    inside = (np.abs(points - 0.5) < 0.5).all(axis=1)
    if inside.sum() < 10 or not p.size:
        return ""
    across, up = (points[inside] * len(p)).astype(int).T
    return f", {np.mean(p[up, across].argmax(axis=1) == said['predicted'][inside]):.0%} faithful"


def _add_points(plot: Any, run: Run, places: np.ndarray, said: np.ndarray) -> list[tuple[str, list[Any]]]:
    x, y = places.T
    entries = []
    for index, label in enumerate(run.classes):
        own, marker = said["label"] == index, MARKERS[index % len(MARKERS)]
        dots = plot.scatter(x[own], y[own], marker=marker, size=5, color=class_colour(index))
        entries.append((shortened(str(label), 16), [dots]))
    wrong = (said["predicted"] != said["label"]) & scored(said)
    rings = plot.scatter(x[wrong], y[wrong], size=11, fill_color=None, line_color=MUTED, line_width=1.5)
    return [*entries[: layout.MAX_NODES], *[("mistake", [rings])] * bool(len(said))]
