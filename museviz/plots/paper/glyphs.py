"""Each kind of Bokeh glyph that our figures use, drawn on Matplotlib's axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.core.property.vectorization import Field, Value
from bokeh.models import ColorMapper
from matplotlib import collections, colors
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.path import Path

POINTS_A_PIXEL = 0.75
_MARKERS = {
    **{"circle": "o", "square": "s", "diamond": "d", "star": "*", "x": "x", "cross": "+", "dash": "_"},
    **{"triangle": "^", "inverted_triangle": "v"},
}
_ALIGNMENT = {"middle": "center", "alphabetic": "baseline"}


class Columns:
    """A glyph's properties, each as a list with a value for every thing that it draws."""

    def __init__(self, renderer: Any, plot: Any) -> None:
        self._data, self._given = renderer.data_source.data, renderer.glyph.properties_with_values()
        self._ranges = {"x": plot.x_range, "y": plot.y_range}
        self.count = max(map(len, self._data.values()), default=1)

    def __getitem__(self, name: str) -> list[Any]:
        given = self._given[name]
        if not isinstance(given, Field):
            return [given.value if isinstance(given, Value) else given] * self.count
        values = list(self._data[given.field])
        mapper = given.transform
        return (
            list(colour_scale(mapper).to_rgba(np.array(values)))
            if isinstance(mapper, ColorMapper)
            else values
        )

    def along(self, axis: str, name: str) -> np.ndarray:
        """Places on the "x" or "y" axis. As in Bokeh, the first category lies between 0 and 1."""
        values, factors = self[name], list(getattr(self._ranges[axis], "factors", ()))
        return np.array([factors.index(one) + 0.5 if isinstance(one, str) else one for one in values], float)

    def points(self, x: str = "x", y: str = "y") -> np.ndarray:
        return np.column_stack([self.along("x", x), self.along("y", y)])

    def colours(self, part: str) -> list[Any]:
        pairs = zip(self[f"{part}_color"], self[f"{part}_alpha"], strict=True)
        return [(0, 0, 0, 0) if colour is None else colors.to_rgba(colour, alpha) for colour, alpha in pairs]

    def stroke(self) -> dict[str, Any]:
        dashes = [
            dash if isinstance(dash, str) else "dashed" if dash else "solid" for dash in self["line_dash"]
        ]
        widths = POINTS_A_PIXEL * np.array(self["line_width"], float)
        return {"edgecolors": self.colours("line"), "linewidths": widths, "linestyles": dashes}


def colour_scale(mapper: Any) -> ScalarMappable:
    return ScalarMappable(colors.Normalize(mapper.low, mapper.high), colors.ListedColormap(mapper.palette))


def _lines(axes: Axes, glyph: Columns, lines: list[Any], **more: Any) -> Any:
    look = {name: values[: len(lines)] for name, values in glyph.stroke().items()}
    return axes.add_collection(collections.LineCollection(lines, **look, **more), autolim=not more)


def _boxes(axes: Axes, glyph: Columns, left: Any, right: Any, bottom: Any, top: Any) -> Any:
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]]).transpose(2, 0, 1)
    shapes = collections.PolyCollection(list(corners), facecolors=glyph.colours("fill"), **glyph.stroke())
    return axes.add_collection(shapes)


def _quad(axes: Axes, glyph: Columns) -> Any:
    sides = zip("xxyy", ("left", "right", "bottom", "top"), strict=True)
    return _boxes(axes, glyph, *(glyph.along(*side) for side in sides))


def _rect(axes: Axes, glyph: Columns) -> Any:
    (x, y), (across, up) = glyph.points().T, glyph.points("width", "height").T / 2
    return _boxes(axes, glyph, x - across, x + across, y - up, y + up)


def _segment(axes: Axes, glyph: Columns) -> Any:
    return _lines(axes, glyph, list(np.stack([glyph.points("x0", "y0"), glyph.points("x1", "y1")], axis=1)))


def _multi_line(axes: Axes, glyph: Columns) -> Any:
    return _lines(axes, glyph, [np.column_stack(pair) for pair in zip(glyph["xs"], glyph["ys"], strict=True)])


def _line(axes: Axes, glyph: Columns) -> Any:
    return _lines(axes, glyph, [glyph.points()])


def _v_span(axes: Axes, glyph: Columns) -> Any:
    return _lines(axes, glyph, [[(x, 0), (x, 1)] for x in glyph["x"]], transform=axes.get_xaxis_transform())


def _bezier(axes: Axes, glyph: Columns) -> Any:
    knots = np.stack([glyph.points(x, x.replace("x", "y")) for x in ("x0", "cx0", "cx1", "x1")], axis=1)
    curves = [Path(four, [Path.MOVETO, *[Path.CURVE4] * 3]) for four in knots]
    return axes.add_collection(collections.PathCollection(curves, facecolors="none", **glyph.stroke()))


def _patch(axes: Axes, glyph: Columns) -> Any:
    return axes.fill(*glyph.points().T, color=glyph.colours("fill")[0], linewidth=0)[0]


def _scatter(axes: Axes, glyph: Columns) -> Any:
    markers, areas = np.array(glyph["marker"]), (POINTS_A_PIXEL * np.array(glyph["size"], float)) ** 2
    fills, edges, points = np.array(glyph.colours("fill")), np.array(glyph.colours("line")), glyph.points()
    for marker in dict.fromkeys(markers):
        own = markers == marker
        is_open = marker in ("x", "cross", "dash")
        look: dict[str, Any] = {"c": edges[own]} if is_open else {"c": fills[own], "edgecolors": edges[own]}
        drawn = axes.scatter(
            points[own, 0], points[own, 1], s=areas[own], marker=_MARKERS[marker], linewidths=0.75, **look
        )
    return drawn


def _text(axes: Axes, glyph: Columns) -> None:
    across, up = glyph["text_align"][0], glyph["text_baseline"][0]
    for (x, y), text, colour in zip(glyph.points(), glyph["text"], glyph.colours("text"), strict=True):
        axes.text(x, y, text, color=colour, ha=across, va=_ALIGNMENT.get(up, up))


def _image_rgba(axes: Axes, glyph: Columns) -> None:
    boxes = zip(glyph.points(), glyph.points("dw", "dh"), glyph["image"], glyph["global_alpha"], strict=True)
    for (x, y), (width, height), image, alpha in boxes:
        pixels = np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape, 4) / 255 * (1, 1, 1, alpha)
        look: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
        axes.imshow(pixels, extent=(x, x + width, y, y + height), **look)


# Each returns what stands for the glyph in a legend.
PAINTERS: dict[str, Callable[[Axes, Columns], Any]] = {
    **{"Quad": _quad, "Rect": _rect, "Patch": _patch, "Scatter": _scatter, "Text": _text},
    **{"Segment": _segment, "MultiLine": _multi_line, "Line": _line, "VSpan": _v_span, "Bezier": _bezier},
    "ImageRGBA": _image_rgba,
}
