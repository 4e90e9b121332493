"""The figure of a net: the shared layout, drawn with Bokeh."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh import models
from bokeh.colors import RGB

from museviz.drawings.palette import MUTED, NEGATIVE, POSITIVE, class_colour, layer_colour
from museviz.plots.charts.named_chart import shortened
from museviz.plots.charts.plain_chart import plain_plot
from museviz.plots.stream import layout
from museviz.plots.stream.layout import CLASSES, Card, Join, Layout
from museviz.plots.stream.tiles import Tiles, unit_tiles
from museviz.runs.explaining.plane import Plane
from museviz.runs.measuring.health import dormant_in, recent_activations
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.recording.wiring import INPUTS
from museviz.runs.run import Run

LEFT, RIGHT, FOOT = 110, 90, 20  # pixels for the names of the inputs and of the classes, and for the key
MOST_LINKS = 48  # that are drawn between two layers


def diagram(run: Run, model: Snapshot, row: int, plane: Plane | None, title: str) -> Any:
    parts = [model.part(index) for index in range(len(model.sizes))]
    shape = layout.Shape.of(run, model, parts)
    most_in_a_column = np.bincount([0, *shape.columns.values()][bool(shape.columns) :]).max()
    width = int(np.clip(130 * shape.depth + 100, 420, 900))
    height = max(
        300 if shape.stacked else 140, 80 * most_in_a_column, 22 * max(shape.inputs + 1, shape.outputs)
    )
    laid = layout.lay_out(shape, width, int(height))
    plot = plain_plot(
        title,
        frame_width=LEFT + width + RIGHT,
        frame_height=int(height) + FOOT,
        x_range=(-LEFT, width + RIGHT),
        y_range=(height + FOOT, 0),
    )
    plot.axis.visible = plot.grid.visible = False

    inputs = layout.node_names(run.feature_names, "inputs")
    outputs = layout.node_names([str(label) for label in run.classes], "classes")
    feedback = [laid.feedback] if model.scores else []
    _add_nodes(plot, [*inputs, *["y(t−1)"] * len(feedback)], 0, [*laid.inputs, *feedback], MUTED)
    _add_nodes(plot, outputs, width, laid.outputs, [class_colour(at) for at in range(len(outputs))])

    places, recent = layout.places_in(run)[0], recent_activations(run, model, row)
    centres = {at: card.centres(places[at][parts[at].units].to_numpy()) for at, card in laid.cards.items()}
    for join in laid.joins:
        if join.skips:
            _add_arc(plot, laid, join)
        elif join.source == INPUTS or join.target == CLASSES:
            _add_node_edges(plot, run, model, parts, laid, join)
        else:
            _add_links(plot, model, laid, join, centres)
    any_dormant = False
    for index, card in laid.cards.items():
        part = parts[index]
        dormant = dormant_in(part, recent[index] if recent else None)
        tiles = unit_tiles(run, model, index, part, plane) if card.cell >= layout.SMALLEST_PICTURE else None
        _add_card(plot, model, index, card, dormant)
        _add_units(plot, model, index, part, card, centres[index], tiles, dormant)
        any_dormant |= bool(dormant.any())
    key = ["grey units are dormant"] * any_dormant
    key += [f"not drawn: {shortened(', '.join(model.not_drawn), 60)}"] * bool(model.not_drawn)
    if key:
        _add_text(plot, width / 2, height + FOOT / 2 + 2, "; ".join(key), "center", 11)
    return plot


def rgb(colour: str) -> tuple[int, int, int]:
    parts = RGB.from_hex_string(colour)
    return parts.r, parts.g, parts.b


def _is_lit(model: Snapshot, index: int) -> bool:
    return model.stacked or index == model.winner


def _add_nodes(plot: Any, names: list[str], x: float, ys: list[float], colours: Any) -> None:
    plot.scatter([x] * len(ys), ys, size=10, color=colours)
    look = _text_look("left" if x else "right", 12)
    plot.text([x + (10 if x else -10)] * len(ys), ys, [shortened(name, 14) for name in names], **look)


def _add_curves(plot: Any, x0: float, y0: Any, x1: float, y1: Any, **look: Any) -> None:
    middle = (x0 + x1) / 2
    plot.bezier(x0, y0, x1, y1, middle, y0, middle, y1, level="underlay", **look)


def _add_node_edges(
    plot: Any, run: Run, model: Snapshot, parts: list[Part], laid: Layout, join: Join
) -> None:
    index = join.target if join.source == INPUTS else join.source
    part, (x, y, width, height) = parts[index], laid.cards[index].box
    inward, outward, _ = layout.node_weights(run, model, part)
    if join.source == INPUTS:
        ends, nodes, weights = (0.0, x), laid.inputs, np.abs(inward).mean(axis=0)
        if (feedback := layout.feedback_strength(part)) is not None:
            nodes, weights = [*nodes, laid.feedback], np.append(weights, feedback)
    else:
        ends, nodes, weights = (laid.width, x + width), laid.outputs, np.abs(outward).mean(axis=0)
    ports = y + height * (0.25 + 0.5 * (np.arange(len(nodes)) + 0.5) / len(nodes))
    look = {"color": layer_colour(index + 1), "alpha": 0.6 if _is_lit(model, index) else 0.15}
    widths = (0.4 + 2.6 * np.sqrt(weights)).clip(0, 6)
    _add_curves(plot, ends[0], np.array(nodes), ends[1], ports, line_width=widths, **look)


def _add_links(plot: Any, model: Snapshot, laid: Layout, join: Join, centres: dict[int, Any]) -> None:
    """The strongest weights, each at the heights of its two units. Where none is known, one plain line."""
    start, end = laid.cards[join.source].box, laid.cards[join.target].box
    links = next((one for one in model.links(join.target) if one.source == join.source), None)
    if links is None or not len(links.weights):
        heights = [start.y + start.height / 2], [end.y + end.height / 2]
        _add_curves(plot, start.x + start.width, heights[0], end.x, heights[1], color=MUTED, line_width=2)
        return
    shown = np.argsort(-np.abs(links.weights), kind="stable")[:MOST_LINKS]
    weights = np.nan_to_num(links.weights[shown] / np.abs(links.weights[shown[0]]))
    y0, y1 = centres[join.source][1][links.starts[shown]], centres[join.target][1][links.ends[shown]]
    look = {
        "color": np.where(weights < 0, NEGATIVE, POSITIVE).tolist(),
        "line_width": 0.3 + 1.7 * abs(weights),
    }
    _add_curves(plot, start.x + start.width, y0, end.x, y1, alpha=0.45, **look)


def _add_arc(plot: Any, laid: Layout, join: Join) -> None:
    nodes = {INPUTS: (0, laid.inputs[0]), CLASSES: (laid.width, laid.outputs[0])}
    tops = {index: (card.box.x + card.box.width / 2, card.box.y) for index, card in laid.cards.items()}
    (x0, y0), (x1, y1) = ((nodes | tops)[end] for end in (join.source, join.target))
    xs, ys = [x0 + 3, x0 + 3, x0 + 9, x1 - 9, x1 - 3, x1 - 3], [y0, 10, 4, 4, 10, y1]
    plot.multi_line([xs], [ys], color=MUTED, alpha=0.7, line_width=1.2, level="underlay")


def _add_card(plot: Any, model: Snapshot, index: int, card: Card, dormant: np.ndarray) -> None:
    (x, y, width, height), number = card.box, index + 1
    look = {"color": layer_colour(number), "line_alpha": 1 if _is_lit(model, index) else 0.45}
    plot.quad(x, x + width, y, y + height, fill_alpha=0.06, border_radius=int(min(9, width / 4)), **look)
    name = f"{model.part_name} {number}" if width > 60 else str(number)
    if not model.stacked:
        _add_text(plot, x + 10, y + 13, f"{name} {'★' if index == model.winner else '· frozen'}", "left")
        if model.scores:
            _add_text(plot, x + width - 10, y + 13, f"score {model.scores[index]:.2f}", "right")
        return
    _add_text(plot, x + width / 2, y + 12, name, "center")
    size = f"{len(dormant):,}" + (" units" if len(dormant) > 1 else " unit") * (width > 70)
    size += f", {dormant.sum():,} dormant" * bool(width > 140 and dormant.any())
    _add_text(plot, x + width / 2, y + height - 8, size, "center", 10 if width > 34 else 8)


def _add_units(
    plot: Any,
    model: Snapshot,
    index: int,
    part: Part,
    card: Card,
    centres: tuple[np.ndarray, np.ndarray],
    tiles: Tiles | None,
    dormant: np.ndarray,
) -> None:
    order, side, colour = np.argsort(part.units), 0.86 * card.cell, layer_colour(index + 1)
    x, y, dormant, activity = (one[order] for one in (*centres, dormant, np.abs(part.mean_activations)))
    presence, awake = 1 if _is_lit(model, index) else 0.5, np.flatnonzero(~dormant)
    if tiles and len(awake):
        corners = {"x": x[awake] - side / 2, "y": y[awake] - side / 2, "dw": side, "dh": side}
        plot.image_rgba(_coloured(tiles, order[awake], colour), global_alpha=presence, **corners)
    shade = 0 * activity if tiles else 0.5 + 0.5 * activity / (activity.max() or 1)
    units = {
        **{"x": x, "y": y, "unit": part.units[order], "activation": part.mean_activations[order]},
        "colour": np.where(dormant, MUTED, colour).tolist(),
        "shade": np.where(dormant, 0.22, presence * shade),
        "state": np.where(dormant, ", dormant", "").tolist(),
    }
    look = {
        "color": "colour",
        "fill_alpha": "shade",
        "line_alpha": 0.8 * (card.cell >= layout.SMALLEST_PICTURE),
    }
    squares = plot.rect("x", "y", side, side, source=units, **look)
    tooltip = "unit @unit, mean activation @activation{0.00}@state"
    plot.add_tools(models.HoverTool(renderers=[squares], tooltips=tooltip))


def _coloured(tiles: Tiles, chosen: np.ndarray, colour: str) -> list[np.ndarray]:
    """Pictures as Bokeh takes them. It starts at the bottom row, but the diagram's y axis runs downwards."""
    shades = tiles.shades[chosen]
    image = np.zeros((*shades.shape, 4), np.uint8)
    if tiles.are_weights:
        image[..., :3] = np.where(shades[..., None] < 128, rgb(NEGATIVE), rgb(POSITIVE))
        image[..., 3] = 2 * np.abs(shades.astype(int) - 128)
    else:
        image[..., :3], image[..., 3] = rgb(colour), shades
    return list(image.view(np.uint32)[..., 0])


def _text_look(align: str, size: int) -> dict[str, Any]:
    return {
        "text_align": align,
        "text_baseline": "middle",
        "text_font_size": f"{size}px",
        "text_color": MUTED,
    }


def _add_text(plot: Any, x: float, y: float, text: str, align: str, size: int = 12) -> None:
    plot.text([x], [y], [text], **_text_look(align, size))
