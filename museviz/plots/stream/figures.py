"""The stream lab's charts, each one call from a Run."""

from __future__ import annotations

import panel as pn

from museviz.drawings.drawing import Drawing
from museviz.plots.charts.track_chart import TrackChart, row_range, stacked
from museviz.plots.stream.details import draw_features, draw_lives
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.drift_drawing import draw_drift_test
from museviz.runs.run import Run

NAME_MARGIN = 112


def tracks(
    run: Run, other: Run | None = None, *, start: int | None = None, stop: int | None = None
) -> pn.pane.Bokeh:
    """Accuracy, size, scores, drift and significance on one axis. Any `other` run is drawn behind."""
    start, stop = _stretch(run, start, stop)
    drawings = draw_tracks(run, other, start, stop, points=800)
    charts, column = stacked(row_range(start, stop), len(drawings), height=92)
    for chart, drawing in zip(charts, drawings, strict=True):
        chart.show(drawing)
    return pn.pane.Bokeh(column, sizing_mode="stretch_width")


def lives(run: Run, *, start: int | None = None, stop: int | None = None) -> pn.pane.Bokeh:
    """A bar for each unit from birth to pruning, by layer, shaded by mean activation."""
    start, stop = _stretch(run, start, stop)
    return _single(draw_lives(run, start, stop), start, stop, 320)


def feature_drift(run: Run, *, start: int | None = None, stop: int | None = None) -> pn.pane.Bokeh:
    """Each feature's discriminability (AD), window by window."""
    start, stop = _stretch(run, start, stop)
    drawing = draw_features(run, start, stop)
    return _single(drawing, start, stop, min(400, 60 + 30 * len(drawing.ticks)), NAME_MARGIN)


def drift_test(run: Run, row: int) -> pn.pane.Bokeh:
    """The latest drift test at or before `row`: the errors of its windows, the cut and both bounds."""
    drawing = draw_drift_test(run.record, run.checked_row(row))
    bars = drawing.parts["bands"]
    return _single(drawing, bars["left"][0], bars["right"][-1], 200)


def _stretch(run: Run, start: int | None, stop: int | None) -> tuple[int, int]:
    checked = run.signals(start, stop, points=1)
    return checked.start, checked.stop


def _single(drawing: Drawing, start: int, stop: int, height: int, margin: int = 46) -> pn.pane.Bokeh:
    chart = TrackChart(row_range(start, stop), height, axis=True, margin=margin)
    chart.show(drawing)
    return pn.pane.Bokeh(chart.plot, sizing_mode="stretch_width")
