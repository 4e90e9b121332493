"""What the stream lab's stage may ask about a run, answered in advance."""

from __future__ import annotations

from collections.abc import Sequence

from museviz.labs.guide.telling import Runs
from museviz.labs.shared.state import State
from museviz.labs.site.files import Files
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, OtherRuns, charts
from museviz.labs.stream.film import Json
from museviz.labs.stream.lineup import DisplayedRuns, Lineup
from museviz.labs.stream.mistakes import headline, mistakes_in
from museviz.labs.stream.place import Place, cursor_of, view_of
from museviz.runs.explaining.planes import planes_of
from museviz.runs.measuring.metrics import MEASURE
from museviz.runs.run import Run

MOST_STOPS = 3  # of a step's stops at events, how many get their exact values and their what-ifs
_BEST_PLANE = (None, None)
View = tuple[int, int] | None


def key_rows(run: Run, place: Place) -> list[int]:
    """Where a step stands, and where it first stops."""
    row, events = cursor_of({"row": place.get("start", 0), **place}, run), run.events
    stops = events["row"][events["kind"].isin(place.get("halt", "").split(",")) & (events["row"] > row)]
    return [row, *stops.unique()[:MOST_STOPS].tolist()]


def record_runs(lineup: Lineup, runs: Runs, places: Sequence[Place], with_rows: bool, files: Files) -> Json:
    """The main file's content. It names a file for each other plane and each other view of the `places`."""
    shown = DisplayedRuns(State(lineup), runs.run, runs.behind)

    def on_plane(axes: tuple[int | None, int | None]) -> Json:
        here = [place for place in places if _axes(place) == axes]
        staged = scene.StagedRun(runs.run, planes_of(runs.run, *axes), shown.beside, with_rows)
        return _recording(shown, staged, here, files)

    others = {_axes(place) for place in places} - {_BEST_PLANE}
    planes = {_key(*axes): files.add(on_plane(axes)) for axes in sorted(others, key=str)}
    return on_plane(_BEST_PLANE) | {"planes": planes}


def _axes(place: Place) -> tuple[int | None, int | None]:
    return place.get("x"), place.get("y")


def _key(*parts: object) -> str:
    """As JavaScript's `join("-")` writes them."""
    return "-".join("" if part is None else str(part) for part in parts)


def _recording(shown: DisplayedRuns, staged: scene.StagedRun, places: Sequence[Place], files: Files) -> Json:
    run = shown.run
    rows = {row for place in places for row in key_rows(run, place)}
    rows |= {fork.row for fork in shown.state.recipe.main.forks}
    # A student can always zoom out, so each measure also has the whole run.
    wanted = {
        _key(*(view or (0, 0)), measure): (view, measure)
        for place in places
        for view in (view_of(place, run), None)
        if (measure := place.get("measure", MEASURE.default)) != MEASURE.default or view
    }
    return {
        "scene": scene.scene(staged, scene.KEYFRAMES),
        "behind": scene.behind(shown.behind, shown.behind_title),
        "moments": {row: _moment(staged, row) for row in sorted(rows)},
        "whole": _view(shown, staged, None, MEASURE.default),
        "views": {key: files.add(_view(shown, staged, *one)) for key, one in wanted.items()},
    }


def _moment(staged: scene.StagedRun, row: int) -> Json:
    """A row's label is a cell of the table too, and the reasons for its answer quote its values."""
    return scene.moment(staged, row) | (
        {} if staged.with_rows else dict.fromkeys(("label", "prediction", "answer"))
    )


def _view(shown: DisplayedRuns, staged: scene.StagedRun, view: View, measure: str) -> Json:
    run, other_runs = shown.run, OtherRuns(shown.behind, shown.behind_role)
    ends, points = view or (run.rows.start, run.rows.stop), 400 if view else 800
    return {
        "stretch": view and scene.stretch(staged, *view, lambda: None),
        "charts": {tab: charts(tab, run, other_runs, *ends, measure, points) for tab in CHART_TABS},
        "mistakes": mistakes_in(run, *ends, staged.with_rows),
        "measured": headline(run, shown.behind, measure, *ends),
    }
