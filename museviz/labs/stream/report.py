"""One HTML file that replays a run with no server and no network."""

from __future__ import annotations

import jinja2

from museviz.labs.shared import assets
from museviz.labs.shared.encoding import to_json
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, OtherRuns, charts
from museviz.labs.stream.mistakes import mistakes_in
from museviz.labs.stream.player import STYLES
from museviz.runs.explaining.planes import planes_of
from museviz.runs.recording.forks import describe_forks
from museviz.runs.run import Run


def has_private_rows(run: Run) -> bool:
    return run.data is not None and not run.data.is_public


def report_html(
    run: Run, other_runs: OtherRuns | None = None, title: str = "", with_rows: bool = False
) -> str:
    """The page for a run, with any other runs. The run behind it goes by its `title` in the headline.

    The page is made to be sent to others, so it dots the rows of a user's own table only `with_rows`.
    """
    other_runs, ends = other_runs or OtherRuns(), (run.rows.start, run.rows.stop)
    tabs = [tab for tab in CHART_TABS if run.data is not None or tab != "features"]
    staged = scene.StagedRun(run, planes_of(run), other_runs.rivals, with_rows or not has_private_rows(run))
    contents = {
        "scene": scene.scene(staged, keyframes=400, reasons=3000),
        "facts": {"behind": scene.behind(other_runs.behind, title), "play": True},
        "charts": [charts(tab, run, other_runs, *ends, points=1500) for tab in tabs],
        "mistakes": mistakes_in(run, *ends, staged.with_rows),
    }
    about = f"{run.replay.start.call}, {len(run.rows):,} rows, {run.protocol}"
    template = (assets.LABS / "stream/web/report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=run.name,
        about="; ".join([about, *describe_forks(run.replay.forks)]),
        styles="\n".join(assets.styles(*STYLES)),
        script=assets.script("stream/web/report.js"),
        # No text of the user's can then close the script element that holds it.
        contents=to_json(contents).replace("<", "\\u003c"),
    )
