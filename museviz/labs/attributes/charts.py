"""The lab's charts. Each place's are made when it is first shown."""

from __future__ import annotations

from typing import Any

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
    "ranking": (170,),
}
# The browser moves the x axis of these, with its cursor and zoom.
_BY_FEATURE = ("tracks", "order")


def column_of(place: str, figures: list[Figure]) -> tuple[list[NamedChart], Column]:
    axis, heights = row_range(1, figures[0].last + 1), HEIGHTS[place]
    charts = [NamedChart(axis, height, at == len(heights)) for at, height in enumerate(heights, 1)]
    for chart, figure in zip(charts, figures, strict=True):
        chart.show_figure(figure)
    return charts, Column(children=[chart.plot for chart in charts], sizing_mode="stretch_width")


class Charts:
    def __init__(self, player: AttributePlayer) -> None:
        self._player = player
        self._charts: dict[str, list[NamedChart]] = {}
        self._figures: dict[str, list[Figure]] = {}

    def show(self, place: str, figures: list[Figure]) -> None:
        self._figures[place] = figures
        if charts := self._charts.get(place):
            for chart, figure in zip(charts, figures, strict=True):
                chart.show_figure(figure)
            if place not in _BY_FEATURE:
                set_rows(charts[0].plot.x_range, 1, figures[0].last + 1)  # type: ignore[arg-type]
            return
        self._charts[place], column = column_of(place, figures)
        self._player.host(place, pn.pane.Bokeh(column, sizing_mode="stretch_width", margin=0))
        self._player.plots = {**self._player.plots, place: [chart.plot.id for chart in self._charts[place]]}

    def to_save(self, place: str, steps: tuple[int, int] | None) -> list[Any]:
        """The plots of a place, zoomed to `steps`. They are made afresh, since the page's may change."""
        if place not in self._figures:
            return []
        charts, _ = column_of(place, self._figures[place])
        if steps and place in _BY_FEATURE:
            set_rows(charts[0].plot.x_range, *steps)  # type: ignore[arg-type]
        return [chart.plot for chart in charts]
