"""The net as it stands once a row is dealt with: its diagram, and its decision surface."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import panel as pn
from bokeh import models
from bokeh.colors import RGB

from museviz._errors import InputError
from museviz.drawings.palette import MUTED, class_colour, layer_colour
from museviz.learners.keyframes import choose_plane
from museviz.plots.charts.named_chart import shortened
from museviz.plots.charts.plain_chart import add_legend, plain_plot
from museviz.plots.stream import layout
from museviz.runs.run import Run
from museviz.runs.snapshot import Part, Plane, Snapshot

GRID = 96
RECENT_POINTS = 200
MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle")
# The diagram, in pixels: where the inputs, the layers' two sides and the classes stand.
WIDTH, INPUTS, LEFT, RIGHT, OUTPUTS = 620, 110, 190, 450, 530
CELL, PER_LINE, HEADING, GAP = 24, 10, 26, 10


def surface(run: Run, row: int, features: Sequence[str | int] | None = None) -> pn.pane.Bokeh:
    """The winning layer's answers after `row`, with a line for each unit and the latest rows as points.

    `features` is two names or positions, by default the most telling. The others stay at their mean.
    """
    model = _model_after(run, row)
    plane = choose_plane(run, *_positions(run, features))
    assert plane is not None
    (left, right), (bottom, top) = plane.x_range, plane.y_range
    who = f"{model.part_name} {model.winner + 1}" if model.scores else model.title
    title = f"{who} after row {row:,}"
    plot = plain_plot(title, frame_width=260, frame_height=260, x_range=plane.x_range, y_range=plane.y_range)
    plot.grid.visible = False
    plot.xaxis.axis_label = models.PlainText(run.feature_names[plane.x])
    plot.yaxis.axis_label = models.PlainText(run.feature_names[plane.y])
    shades = _shades(model.surface(plane, GRID))
    plot.image_rgba([shades], x=left, y=bottom, dw=right - left, dh=top - bottom)

    a, b, c = model.unit_lines(model.winner, plane).T[:, :, None]
    along = (np.abs(c) + 2) * [-1, 1]
    xs, ys = left + (b * along - a * c) * (right - left), bottom - (a * along + b * c) * (top - bottom)
    lines = plot.multi_line(xs.tolist(), ys.tolist(), color=MUTED, alpha=0.5)
    add_legend(plot, [*_add_points(plot, run, plane, row + 1), *[("a unit", [lines])] * model.has_parts])
    return pn.pane.Bokeh(plot)


def network(run: Run, row: int) -> pn.pane.Bokeh:
    """The layers and their units after `row`. Larger units and wider lines have larger weights."""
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
            *layout.strengths(layer.incoming, len(run.feature_names)),
            layout.feedback_strength(layer) or 0,
        ]
        outward = layout.strengths(layer.outgoing.T, len(run.classes))
        look = {"color": layer_colour(index + 1), "alpha": 0.6 if index == model.winner else 0.15}
        _add_edges(plot, look, (INPUTS, sources), (LEFT, top, bottom), np.array(inward[: len(inputs)]))
        _add_edges(plot, look, (OUTPUTS, targets), (RIGHT, top, bottom), outward)
        _add_card(plot, model, index, layer, top, bottom)
    return pn.pane.Bokeh(plot)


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
        colours = [RGB.from_hex_string(class_colour(index)) for index in range(p.shape[2])]
        image[..., :3] = np.array([(one.r, one.g, one.b) for one in colours])[p.argmax(axis=2)]
        image[..., 3] = 8 + 107 * np.diff(np.sort(p, axis=2)[..., -2:])[..., 0]
    return image.view(np.uint32)[..., 0]


def _add_points(plot: Any, run: Run, plane: Plane, stop: int) -> list[tuple[str, list[Any]]]:
    record, source = run.record, run.replay.source
    rows = np.arange(max(record.first, stop - RECENT_POINTS), stop) - record.first
    x, y, said = source.column(plane.x)[rows], source.column(plane.y)[rows], record.rows[rows]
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


def _add_card(plot: Any, model: Snapshot, index: int, layer: Part, top: float, bottom: float) -> None:
    number, is_winner = index + 1, index == model.winner
    colour, presence = layer_colour(number), 1 if is_winner else 0.45
    plot.quad(LEFT, RIGHT, top, bottom, color=colour, fill_alpha=0.1, line_alpha=presence, border_radius=9)
    _add_text(
        plot,
        [LEFT + 10],
        [top + 14],
        [f"{model.part_name} {number} {'★' if is_winner else '· frozen'}"],
        "left",
    )
    if model.scores:
        _add_text(plot, [RIGHT - 10], [top + 14], [f"score {model.scores[index]:.2f}"], "right")
    lines, places = np.divmod(np.arange(len(layer.units)), PER_LINE)
    order = np.argsort(layer.units)
    sizes, activations = np.linalg.norm(layer.outgoing, axis=0)[order], layer.mean_activations[order]
    units = {
        "x": LEFT + GAP + CELL * (places + 0.5),
        "y": top + HEADING + CELL * (lines + 0.5),
        "size": CELL * (0.48 + 0.4 * np.sqrt(sizes / (sizes.max() or 1))),
        "fill": presence * (0.15 + 0.85 * (activations / (activations.max() or 1)) ** 2),
        "unit": layer.units[order],
        "activation": activations,
    }
    dots = plot.scatter(
        "x", "y", size="size", fill_alpha="fill", color=colour, line_alpha=presence, source=units
    )
    plot.add_tools(
        models.HoverTool(renderers=[dots], tooltips="unit @unit, mean activation @activation{0.00}")
    )


def _add_text(plot: Any, xs: Any, ys: Any, texts: list[str], align: str) -> None:
    plot.text(
        xs, ys, texts, text_align=align, text_baseline="middle", text_font_size="12px", text_color=MUTED
    )
