"""Where a visitor is looking in a run: the cursor, the rows in view, the surface's features and the tab."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from museviz._settings import Setting
from museviz.labs.shared.address import read_query
from museviz.labs.stream.player import TABS
from museviz.labs.stream.recipe import ROW
from museviz.runs.measuring.metrics import MEASURE
from museviz.runs.run import Run

Place = Mapping[str, Any]
PLACE_FIELDS = {
    **{name: replace(ROW, name=name) for name in ("row", "start", "stop", "x", "y")},
    # 0 leaves an image's pixels shuffled, a task's number puts them back, and -1 follows the cursor's task.
    "unshuffle": replace(ROW, name="unshuffle", default=-1, bounds=(-1, 1000)),
    "measure": MEASURE,
    "tab": Setting("tab", TABS[0], "Tab", "The open tab.", choices=TABS),
    "halt": Setting("halt", "", "Stop at", "Kinds of event at which playback stops."),
}
# These mean the same whatever the data. The rest name its rows and features.
ON_ANY_DATA = ("tab", "halt", "measure")


def read_place(query: Mapping[str, str]) -> tuple[Place, list[str]]:
    return read_query(PLACE_FIELDS.values(), query)


def for_other_data(place: Place) -> Place:
    return {name: value for name, value in place.items() if name in ON_ANY_DATA}


def as_moves(values: Place) -> Place:
    """What the player has said, with None for each field that a link need not hold."""
    moves = {name: value for name, value in values.items() if name in PLACE_FIELDS}
    if moves.get("stop") == 0:
        return {"start": None, "stop": None}
    usual = (name for name in (*ON_ANY_DATA, "unshuffle") if moves.get(name) == PLACE_FIELDS[name].default)
    return moves | dict.fromkeys(usual)


def tab_of(place: Place) -> str:
    return place.get("tab", TABS[0])


def measure_of(place: Place) -> str:
    return place.get("measure", MEASURE.default)


def rows_in_view(place: Place, run: Run) -> tuple[int, int]:
    return view_of(place, run) or (run.rows.start, run.rows.stop)


def cursor_of(place: Place, run: Run) -> int:
    return min(max(place.get("row", 0), run.rows.start), run.rows.stop - 1)


def view_of(place: Place, run: Run) -> tuple[int, int] | None:
    """The rows in view, or None for all."""
    rows = run.rows
    start, stop = max(place.get("start", 0), rows.start), min(place.get("stop", rows.stop), rows.stop)
    return (start, stop) if 0 < stop - start < len(rows) else None
