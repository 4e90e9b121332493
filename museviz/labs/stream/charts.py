"""The lab's charts as the browser gets them: the Drawings of `museviz.plots`, which it paints on a canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from museviz.drawings.drawing import Drawing
from museviz.labs.stream.film import Json, packed
from museviz.plots.stream.details import draw_features, draw_lives
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.explaining.rivals import Rival
from museviz.runs.run import Run

CHART_TABS = ("tracks", "lives", "features")
POINTS = 400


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
    points: int = POINTS,
    notes: bool = True,
    slow_parts: bool = True,
) -> Json:
    """A tab's charts for some rows. `notes` and `slow_parts` may be left out, as in `draw_tracks`."""
    if tab == "tracks":
        behind, role, rivals = other_runs.behind, other_runs.role, other_runs.rivals
        drawings = draw_tracks(run, behind, start, stop, points, role, measure, rivals, notes, slow_parts)
    elif tab == "lives":
        drawings = [draw_lives(run, start, stop)]
    else:
        drawings = [draw_features(run, start, stop, shifts=slow_parts)]
    return {
        "tab": tab,
        "start": start,
        "stop": stop,
        "measure": measure,
        "points": points,
        "has_notes": notes,
        "drawings": [_as_message(drawing, start, notes) for drawing in drawings],
    }


def _as_message(drawing: Drawing, start: int, notes: bool) -> Json:
    parts = {name: columns for name, columns in drawing.parts.items() if notes or name != "notes"}
    lines = parts["lines"]
    # Single precision would round a long stream's row numbers, so they are counted from the first in view.
    xs = [packed((rows - start).astype(np.float32)) for rows in lines["xs"]]
    return {
        "title": drawing.title,
        "low": drawing.low,
        "high": drawing.high,
        "ticks": list(drawing.ticks.items()),
        "axis_label": drawing.axis_label,
        **parts,
        "lines": lines | {"xs": xs, "ys": [packed(values) for values in lines["ys"]]},
    }
