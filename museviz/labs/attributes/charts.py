"""The lab's charts. Each place's are made when it is first shown."""

from __future__ import annotations

import panel as pn
from bokeh.models import Column

from museviz.labs.attributes.player import AttributePlayer
from museviz.plots.attributes.figures import IMAGE_SIDE
from museviz.plots.charts.named_chart import Figure, NamedChart
from museviz.plots.charts.track_chart import row_range, set_rows

HEIGHTS = {
    "tracks": (130, 66),
    "epochs": (100,),
    "order": (150,),
    "image": (IMAGE_SIDE + 27,),
    "approaches": (300,),
}
# The browser moves the x axis of these, with its cursor and zoom.
_BY_FEATURE = ("tracks", "order")


class Charts:
    def __init__(self, player: AttributePlayer) -> None:
        self._player = player
        self._charts: dict[str, list[NamedChart]] = {}

    def show(self, place: str, figures: list[Figure]) -> None:
        opened = place in self._charts
        if not opened:
            axis, heights = row_range(1, figures[0].last + 1), HEIGHTS[place]
            self._charts[place] = [NamedChart(axis, h, i == len(heights)) for i, h in enumerate(heights, 1)]
        charts = self._charts[place]
        for chart, figure in zip(charts, figures, strict=True):
            chart.show_figure(figure)
        if place not in _BY_FEATURE:
            set_rows(charts[0].plot.x_range, 1, figures[0].last + 1)  # type: ignore[arg-type]
        if not opened:
            column = Column(children=[chart.plot for chart in charts], sizing_mode="stretch_width")
            self._player.host(place, pn.pane.Bokeh(column, sizing_mode="stretch_width", margin=0))
            self._player.plots = {**self._player.plots, place: [chart.plot.id for chart in charts]}
