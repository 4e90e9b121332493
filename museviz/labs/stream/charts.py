"""The lab's charts. They share one x axis, and each tab's are made when it is first opened."""

from __future__ import annotations

from typing import Any

from museviz.muse.run import Run
from museviz.plots.drawing import Drawing
from museviz.plots.stream import NAME_MARGIN
from museviz.plots.stream_details import draw_features, draw_lives
from museviz.plots.stream_tracks import TRACKS, draw_tracks
from museviz.plots.track_chart import TrackChart, row_range, stacked

CHART_TABS = ("tracks", "lives", "features")
TRACK_HEIGHT = 68
TAB_HEIGHT = 350


def draw(tab: str, run: Run, pinned: Run | None, start: int, stop: int, points: int = 400) -> list[Drawing]:
    if tab == "lives":
        return [draw_lives(run, start, stop)]
    if tab == "features":
        return [draw_features(run, start, stop)]
    return draw_tracks(run, pinned, start, stop, points)


class Charts:
    def __init__(self) -> None:
        self.rows = row_range(0, 1)
        self._charts: dict[str, list[TrackChart]] = {}
        self.layouts: dict[str, Any] = {}

    def open(self, tab: str) -> Any:
        """The Bokeh layout of a tab."""
        if tab == "tracks":
            self._charts[tab], self.layouts[tab] = stacked(self.rows, len(TRACKS), TRACK_HEIGHT)
        else:
            chart = TrackChart(
                self.rows, TAB_HEIGHT, axis=True, margin=NAME_MARGIN if tab == "features" else 46
            )
            self._charts[tab], self.layouts[tab] = [chart], chart.plot
        return self.layouts[tab]

    def show(self, tab: str, drawings: list[Drawing]) -> None:
        for chart, drawing in zip(self._charts[tab], drawings, strict=True):
            chart.show(drawing)

    def plot_ids(self) -> dict[str, list[str]]:
        return {tab: [chart.plot.id for chart in charts] for tab, charts in self._charts.items()}
