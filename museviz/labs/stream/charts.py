"""The lab's charts, as the browser gets them: blank ones, and the drawings to put in them.

They are the charts of `museviz.plots`, but no visitor's document holds them: making and walking their
Bokeh models would take most of the server's time for each page.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bokeh.embed import json_item
from bokeh.models import Column
from cachetools import cached

from museviz.labs.stream.film import Json
from museviz.plots.charts.track_chart import TrackChart, row_range, stacked
from museviz.plots.stream.details import draw_features, draw_lives
from museviz.plots.stream.figures import NAME_MARGIN
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.explaining.rivals import Rival
from museviz.runs.run import Run

CHART_TABS = ("tracks", "lives", "features")
TRACK_HEIGHT = 68
TAB_HEIGHT = 350


@dataclass(frozen=True)
class OtherRuns:
    """The runs that are drawn with the main one: one `behind` it, called by its `role`, and its `rivals`."""

    behind: Run | None = None
    role: str = ""
    rivals: Sequence[Rival] = ()


def charts(
    tab: str,
    run: Run,
    other_runs: OtherRuns,
    start: int,
    stop: int,
    measure: str = "accuracy",
    points: int = 400,
) -> Json:
    if tab == "tracks":
        drawings = draw_tracks(
            run, other_runs.behind, start, stop, points, other_runs.role, measure, other_runs.rivals
        )
    else:
        drawings = [(draw_lives if tab == "lives" else draw_features)(run, start, stop)]
    blanks, item = blank(tab, len(drawings))
    changes = [
        change for chart, drawing in zip(blanks, drawings, strict=True) for change in chart.changes(drawing)
    ]
    return {
        "tab": tab,
        "blank": item,
        "plots": [chart.plot.id for chart in blanks],
        "scales": [[drawing.title, drawing.low, drawing.high] for drawing in drawings],
        "changes": [[model.id, values] for model, values in changes],
    }


# A page knows the models by their ids, so there must only ever be one set.
@cached({}, lock=threading.Lock())
def blank(tab: str, count: int) -> tuple[list[TrackChart], Any]:
    rows = row_range(0, 1)
    if tab == "tracks":
        blanks, column = stacked(rows, count, TRACK_HEIGHT)
    else:
        blanks = [TrackChart(rows, TAB_HEIGHT, axis=True, margin=NAME_MARGIN if tab == "features" else 46)]
        column = Column(children=[blanks[0].plot], sizing_mode="stretch_width")
    return blanks, json_item(column)
