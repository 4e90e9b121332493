"""The chart that shows a Drawing.

It is plain Bokeh, not HoloViews, because the lab redraws five of them at every zoom: swapping a source's
columns takes milliseconds, where rendering an overlay takes a good part of a second.
"""

from __future__ import annotations

from typing import Any

from bokeh import models
from bokeh.model import Model

from museviz.drawings.drawing import COLUMNS, Drawing
from museviz.drawings.palette import MUTED

HEADER = 19
AXIS = 36
_TEXT: dict[str, Any] = {"text_baseline": "middle"}
_AXIS_LOOK: dict[str, Any] = {
    "axis_line_color": None,
    "major_tick_line_color": None,
    "minor_tick_line_color": None,
    "major_label_text_color": MUTED,
    "major_label_text_font_size": "11px",
    "major_label_standoff": 0,
}


def row_range(start: int, stop: int) -> models.Range1d:
    """An x axis for charts to share. Row r is drawn at r, so its cell reaches half a row to each side."""
    rows = models.Range1d(min_interval=1)
    set_rows(rows, start, stop)
    return rows


def set_rows(rows: models.Range1d, start: int, stop: int) -> None:
    low, high = start - 0.5, stop - 0.5
    rows.update(start=low, end=high, reset_start=low, reset_end=high)


class TrackChart:
    def __init__(self, rows: models.Range1d, height: int, axis: bool = False, margin: int = 46) -> None:
        self._height = height
        self._sources = {
            part: models.ColumnDataSource({c: [] for c in cols}) for part, cols in COLUMNS.items()
        }
        self._ticker = models.FixedTicker(ticks=[])
        self._y_axis = models.LinearAxis(ticker=self._ticker, **_AXIS_LOOK)
        self._y_range = models.Range1d(0, 1)
        header: dict[str, Any] = {"y": height - HEADER / 2, "x_units": "screen", "y_units": "screen", **_TEXT}
        self._title = models.Label(
            x=0, text_font_size="12px", text_font_style="bold", text_color=MUTED, **header
        )
        self.plot = models.Plot(
            x_range=rows,
            y_range=self._y_range,
            frame_height=height,
            height=height + 4 + (AXIS if axis else 0),
            sizing_mode="stretch_width",
            min_border_left=margin,
            min_border_right=16,
            min_border_top=2,
            min_border_bottom=2,
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color=None,
            toolbar_location=None,
        )
        self.plot.add_layout(self._y_axis, "left")
        self.plot.add_layout(
            models.Grid(dimension=1, ticker=self._ticker, grid_line_color=MUTED, grid_line_alpha=0.18)
        )
        self.plot.add_layout(self._title)
        keys = self._sources["keys"]
        self.plot.add_layout(
            models.LabelSet(
                x="x", text="text", text_color="colour", text_font_size="11px", source=keys, **header
            )
        )
        if axis:
            formatter = models.NumeralTickFormatter(format="0,0")
            ticker = models.BasicTicker(min_interval=1)
            look = {**_AXIS_LOOK, "axis_label_text_color": MUTED, "axis_label_text_font_style": "normal"}
            look |= {"axis_label_text_font_size": "11px", "axis_label_standoff": 2}
            self.plot.add_layout(
                models.LinearAxis(axis_label="row", ticker=ticker, formatter=formatter, **look), "below"
            )
        self._add_glyphs()

    def show(self, drawing: Drawing) -> None:
        for model, values in self.changes(drawing):
            model.update(**values)

    def changes(self, drawing: Drawing) -> list[tuple[Model, dict[str, Any]]]:
        """What must be set on which model to show a drawing."""
        # The frame is taller than the values, to leave room for the title and the legend.
        per_pixel = (drawing.high - drawing.low) / (self._height - HEADER - 8)
        limits = {"start": drawing.low - 4 * per_pixel, "end": drawing.high + (HEADER + 4) * per_pixel}
        # Text that starts with dollar signs would be set as TeX, and this may be the user's own.
        labels = {at: f" {text}" for at, text in drawing.ticks.items()}
        return [
            *((source, {"data": dict(drawing.parts[part])}) for part, source in self._sources.items()),
            (self._y_range, limits),
            (self._ticker, {"ticks": list(drawing.ticks)}),
            (self._y_axis, {"major_label_overrides": labels}),
            (self._title, {"text": drawing.title}),
            *((axis, {"axis_label": drawing.axis_label}) for axis in self.plot.below),
        ]

    def _add_glyphs(self) -> None:
        box: dict[str, Any] = {
            "left": "left",
            "right": "right",
            "bottom": "bottom",
            "top": "top",
            "line_color": None,
        }
        stroke: dict[str, Any] = {"line_color": "colour", "line_dash": {"field": "dash"}}
        glyphs = {
            "bands": models.Quad(fill_color="colour", fill_alpha="alpha", **box),
            "rules": models.Segment(x0="x", x1="x", y0="bottom", y1="top", line_alpha=0.7, **stroke),
            "lines": models.MultiLine(xs="xs", ys="ys", line_width="width", line_alpha="alpha", **stroke),
            "marks": models.Scatter(
                x="x",
                y="y",
                marker="marker",
                size="size",
                fill_color="colour",
                fill_alpha="fill",
                line_color="colour",
            ),
            "notes": models.Quad(fill_color=None, **box),
        }
        renderers = {part: self.plot.add_glyph(self._sources[part], glyph) for part, glyph in glyphs.items()}
        tooltip = "<div style='white-space: pre; font-size: 12px'>@text</div>"
        hover = models.HoverTool(
            renderers=[renderers["notes"]], tooltips=tooltip, point_policy="follow_mouse", limit=1
        )
        box_zoom = models.BoxZoomTool(dimensions="width")
        wheel = models.WheelZoomTool(dimensions="width", modifiers={"ctrl": True}, maintain_focus=False)
        self.plot.add_tools(hover, box_zoom, wheel)
        self.plot.toolbar.update(active_drag=box_zoom, active_scroll=wheel)


def stacked(rows: models.Range1d, count: int, height: int) -> tuple[list[TrackChart], models.Column]:
    """Charts above one another, with one x axis below the last."""
    charts = [TrackChart(rows, height, axis=index == count - 1) for index in range(count)]
    return charts, models.Column(children=[chart.plot for chart in charts], sizing_mode="stretch_width")
