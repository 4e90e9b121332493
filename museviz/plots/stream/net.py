"""The net as it stands once a row is dealt with: its diagram, and its decision surface."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh import models
from bokeh.colors import RGB

from museviz._errors import InputError
from museviz.drawings.palette import MUTED, NEGATIVE, POSITIVE, class_colour, layer_colour
from museviz.plots.charts.named_chart import shortened
from museviz.plots.charts.plain_chart import add_legend, plain_plot
from museviz.plots.saving import Pane
from museviz.plots.stream import layout
from museviz.plots.stream.tiles import image_shape, unit_tiles
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import planes_of
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.run import Run

GRID = 96
RECENT_POINTS = 200
MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle")
# The diagram, in pixels: where the inputs, the layers' two sides and the classes stand.
WIDTH, INPUTS, LEFT, RIGHT, OUTPUTS = 620, 110, 190, 450, 530
CELL, PER_LINE, HEADING, GAP = 30, 8, 26, 10


def surface(run: Run, row: int, features: Sequence[str | int] | None = None) -> Pane:
    """The winning layer's answers after `row`, with a line for each unit and the latest rows as points.

    With more than two features, the plane is one that separates the classes near `row`, and the title gives
    the share of the points that the model answered as the background shows. `features`, two names or
    positions, gives their plane instead, with the other features at their mean.
    """
    model, plane = _model_after(run, row), _plane_at(run, row, *_positions(run, features))
    (left, right), (bottom, top) = plane.ranges
    who = f"{model.part_name} {model.winner + 1}" if model.scores else model.title
    start, p = max(run.rows.start, row + 1 - RECENT_POINTS), model.surface(plane, GRID)
    points, said = plane.points(run.replay.source.rows(start, row + 1)[0]), run.record.between(start, row + 1)
    title = f"{who} after row {row:,}{_faithfulness(p, points, said) if len(run.feature_names) > 2 else ''}"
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

    Each unit is a picture of what it answers over the plane of `surface`, stronger where it is more active.
    Where the rows are images, it is a picture of its weights: blue if positive, and orange if negative.
    """
    model = _model_after(run, row)
    if not model.has_parts:
        raise InputError(f"{model.title} has no units to draw. Try plots.surface or plots.tracks.")
    layers = [model.part(index) for index in range(len(model.sizes))]
    inputs = [*layout.node_names(run.feature_names, "inputs"), "y(t−1)"][: None if model.scores else -1]
    outputs = layout.node_names([str(label) for label in run.classes], "classes")
    heights = np.array([HEADING + CELL * -(-len(layer.units) // PER_LINE) + GAP for layer in layers])
    height = max(int((heights + GAP).sum()), CELL * max(len(inputs), len(outputs)))
    plot = plain_plot(
        f"The net after row {row:,}",
        frame_width=WIDTH,
        frame_height=height,
        x_range=(0, WIDTH),
        y_range=(height, 0),
    )
    plot.axis.visible = plot.grid.visible = False
    sources = _add_nodes(plot, inputs, INPUTS, [MUTED] * len(inputs), "right")
    targets = _add_nodes(plot, outputs, OUTPUTS, list(map(class_colour, range(len(outputs)))), "left")

    bottoms = np.cumsum(heights + GAP) + (height - (heights + GAP).sum() - GAP) / 2
    for index, (layer, top, bottom) in enumerate(zip(layers, bottoms - heights, bottoms, strict=True)):
        inward = [
            *np.abs(layout.by_node(layer.incoming, len(run.feature_names))).mean(axis=0),
            layout.feedback_strength(layer) or 0,
        ]
        outward = np.abs(layout.by_node(layer.outgoing.T, len(run.classes))).mean(axis=0)
        colour = layer_colour(index + 1)
        look = {"color": colour, "alpha": 0.6 if index == model.winner else 0.15}
        _add_edges(plot, look, (INPUTS, sources), (LEFT, top, bottom), np.array(inward[: len(inputs)]))
        _add_edges(plot, look, (OUTPUTS, targets), (RIGHT, top, bottom), outward)
        _add_card(plot, model, index, top, bottom)
        tiles = unit_tiles(run, model, index, layer, _plane_at(run, row))
        _add_units(plot, layer, _coloured(run, tiles, colour), colour, top, index == model.winner)
    return Pane(plot)


def _model_after(run: Run, row: int) -> Snapshot:
    return run.replay.at(run.checked_row(row) + 1)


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
        image[..., :3] = np.array([_rgb(class_colour(index)) for index in range(p.shape[2])])[
            p.argmax(axis=2)
        ]
        image[..., 3] = 8 + 107 * np.diff(np.sort(p, axis=2)[..., -2:])[..., 0]
    return image.view(np.uint32)[..., 0]


def _plane_at(run: Run, row: int, *features: int) -> Plane:
    planes = planes_of(run, *features)
    assert planes is not None
    return planes.at(row)


def _faithfulness(p: np.ndarray, points: np.ndarray, said: np.ndarray) -> str:
    inside = (np.abs(points - 0.5) < 0.5).all(axis=1)
    if not (inside.any() and p.size):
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
    wrong = (said["predicted"] != said["label"]) & (said["label"] >= 0)
    rings = plot.scatter(x[wrong], y[wrong], size=11, fill_color=None, line_color=MUTED, line_width=1.5)
    return [*entries[: layout.MAX_NODES], ("mistake", [rings])]


def _add_nodes(plot: Any, names: list[str], x: int, colours: list[str], align: str) -> np.ndarray:
    ys = plot.frame_height / 2 + CELL * (np.arange(len(names)) - (len(names) - 1) / 2)
    plot.scatter([x] * len(ys), ys, size=10, color=colours)
    _add_text(
        plot, [x + (10 if align == "left" else -10)] * len(ys), ys, [shortened(n, 14) for n in names], align
    )
    return ys


def _add_edges(
    plot: Any,
    look: dict[str, Any],
    nodes: tuple[int, np.ndarray],
    side: tuple[int, float, float],
    weights: np.ndarray,
) -> None:
    (x0, y0), (x1, top, bottom) = nodes, side
    y1, middle = np.linspace(top, bottom, len(y0) + 4)[2:-2], (x0 + x1) / 2
    widths = (3 * np.sqrt(weights)).clip(0, 6)
    plot.bezier(x0, y0, x1, y1, middle, y0, middle, y1, line_width=widths, level="underlay", **look)


def _add_card(plot: Any, model: Snapshot, index: int, top: float, bottom: float) -> None:
    number, is_winner = index + 1, index == model.winner
    colour, presence = layer_colour(number), 1 if is_winner else 0.45
    plot.quad(LEFT, RIGHT, top, bottom, color=colour, fill_alpha=0.06, line_alpha=presence, border_radius=9)
    _add_text(
        plot,
        [LEFT + 10],
        [top + 14],
        [f"{model.part_name} {number} {'★' if is_winner else '· frozen'}"],
        "left",
    )
    if model.scores:
        _add_text(plot, [RIGHT - 10], [top + 14], [f"score {model.scores[index]:.2f}"], "right")


def _coloured(run: Run, tiles: np.ndarray | None, colour: str) -> list[np.ndarray]:
    """Each unit's picture as Bokeh takes it."""
    if tiles is None:
        return []
    image, tiles = np.zeros((*tiles.shape, 4), np.uint8), tiles[:, ::-1]
    if image_shape(run):
        image[..., :3] = np.where(tiles[..., None] < 128, _rgb(NEGATIVE), _rgb(POSITIVE))
        image[..., 3] = 2 * np.abs(tiles.astype(int) - 128)
    else:
        image[..., :3], image[..., 3] = _rgb(colour), tiles
    return list(image.view(np.uint32)[..., 0])


def _rgb(colour: str) -> tuple[int, int, int]:
    parts = RGB.from_hex_string(colour)
    return parts.r, parts.g, parts.b


def _add_units(
    plot: Any, layer: Part, pictures: list[np.ndarray], colour: str, top: float, wins: bool
) -> None:
    order, side = np.argsort(layer.units), 0.86 * CELL
    lines, places = np.divmod(np.arange(len(order)), PER_LINE)
    x, y = LEFT + GAP + CELL * (places + 0.5), top + HEADING + CELL * (lines + 0.5)
    look = {"x": x - side / 2, "y": y - side / 2, "dw": side, "dh": side, "global_alpha": 1 if wins else 0.5}
    if pictures:
        # The diagram's y axis runs downwards, which turns an image over.
        plot.image_rgba([pictures[at][::-1].copy() for at in order], **look)
    units = {"x": x, "y": y, "unit": layer.units[order], "activation": layer.mean_activations[order]}
    dots = plot.rect("x", "y", side, side, fill_alpha=0, line_color=colour, source=units)
    plot.add_tools(
        models.HoverTool(renderers=[dots], tooltips="unit @unit, mean activation @activation{0.00}")
    )


def _add_text(plot: Any, xs: Any, ys: Any, texts: list[str], align: str) -> None:
    plot.text(
        xs, ys, texts, text_align=align, text_baseline="middle", text_font_size="12px", text_color=MUTED
    )
