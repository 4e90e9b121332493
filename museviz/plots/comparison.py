"""Figures of a sweep. Each takes its DataFrame, and gives one panel for each data set in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import holoviews as hv
import pandas as pd
from bokeh.models import NumeralTickFormatter
from bokeh.palettes import interp_palette

from museviz._errors import InputError
from museviz.experiments.statistics import spread
from museviz.plots import sweep_charts
from museviz.plots.notebook import without_output
from museviz.plots.series import RAMP, axis_label, looks, shown_scale

with without_output():
    hv.extension("bokeh", logo=False)

_FRAME = {"frame_width": 480, "frame_height": 300, "show_grid": True}
# For each element: how many of its columns are keys, the further columns that it carries, and its options.
_ELEMENTS: dict[str, tuple[int, list[str], dict[str, Any]]] = {
    "Area": (1, [], {"line_width": 0, "show_legend": False}),
    "Curve": (1, [], {"tools": ["hover"]}),
    "Scatter": (1, [], {"tools": ["hover"]}),
    "Points": (2, ["colour", "low", "high"], {"tools": ["hover"]}),
    "Segments": (4, ["colour"], {}),
}


def heat_map(
    table: pd.DataFrame, x: str = "eta", y: str = "epsilon", value: str = "accuracy"
) -> hv.Dimensioned:
    """The mean of `value` for each pair of two settings."""

    def draw(cells: pd.DataFrame) -> hv.Dimensioned:
        cells = cells.sort_values([x, y]).astype({x: str, y: str})
        cells["text"] = cells["mean"].map("{:.4g}".format if value != "accuracy" else "{:.1f}".format)
        cells["ink"] = (cells["mean"] > (cells["mean"].min() + cells["mean"].max()) / 2).map(
            {True: "black", False: "white"}
        )
        axes = [(x, axis_label(x)), (y, axis_label(y))]
        colours = hv.HeatMap(cells, axes, [("mean", axis_label(value))]).opts(
            cmap=list(interp_palette(RAMP, 256)), colorbar=True, clabel=axis_label(value), tools=["hover"]
        )
        numbers = hv.Labels(cells, axes, ["text", "ink"]).opts(text_color="ink", text_font_size="9pt")
        return colours * numbers

    return _panels(table, [x, y], value, draw)


def bands(table: pd.DataFrame, value: str = "accuracy", by: str = "model") -> hv.Dimensioned:
    """From a sweep with `windows=True`: the mean along the stream, in a band from lowest to highest."""

    def draw(points: pd.DataFrame) -> hv.Dimensioned:
        chart = sweep_charts.bands(points, value, by, looks(points[by]))
        return _overlay(chart).opts(legend_position="right", xformatter=whole_numbers())

    return _panels(table, [by, "row"], value, draw)


def side_by_side(table: pd.DataFrame, value: str = "accuracy", by: str = "model") -> hv.Dimensioned:
    """For each model, or each value of `by`, a dot at the mean and a line from the lowest to the highest."""

    def draw(rows: pd.DataFrame) -> hv.Dimensioned:
        return _overlay(sweep_charts.side_by_side(rows, value, by, looks(rows[by])))

    return _panels(table, [by], value, draw)


def speed(table: pd.DataFrame, by: str = "model") -> hv.Dimensioned:
    """Accuracy against rows a second: the best models are at the top right."""
    rates = _summaries(table, [by], "rows_per_second").set_index(["data", by])["mean"].rename("rate")

    def draw(rows: pd.DataFrame) -> hv.Dimensioned:
        chart = sweep_charts.speed(rows.join(rates, on=["data", by]), by, looks(rows[by]))
        return _overlay(chart).opts(legend_position="right", padding=0.08)

    return _panels(table, [by], "accuracy", draw)


def whole_numbers() -> NumeralTickFormatter:
    return NumeralTickFormatter(format="0,0")


def _overlay(chart: sweep_charts.Chart) -> hv.Overlay:
    elements = []
    for mark in chart.marks:
        keys, more, options = _ELEMENTS[mark.element]
        x, y, *rest = mark.columns
        dimensions = [(x, chart.x_label), (y, chart.y_label), *rest, *more]
        element = getattr(hv, mark.element)(
            mark.table, dimensions[:keys], dimensions[keys:], label=mark.label
        )
        elements.append(element.opts(**mark.style, **options))
    return hv.Overlay(elements).opts(logx=chart.log_x)


def _summaries(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    if len({"data", *by}) <= len(by):
        raise InputError("Each data set gets a panel of its own. Choose different columns, other than data.")
    summaries = spread(table, ["data", *by], value)
    if summaries.empty:
        raise InputError(f"No run in the table has a value for {value}, so there is nothing to draw.")
    summaries[["mean", "low", "high"]] *= shown_scale(value)
    return summaries


def _panels(
    table: pd.DataFrame, by: Sequence[str], value: str, draw: Callable[[pd.DataFrame], hv.Dimensioned]
) -> hv.Dimensioned:
    panels = [
        # HoloViews reads braces in a title as fields to fill.
        draw(rows).opts(title=str(name).replace("{", "{{").replace("}", "}}"), **_FRAME)
        for name, rows in _summaries(table, by, value).groupby("data", sort=False)
    ]
    return panels[0] if len(panels) == 1 else hv.Layout(panels).cols(1).opts(shared_axes=False)
