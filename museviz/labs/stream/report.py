"""One HTML file that replays a run with no server and no network."""

from __future__ import annotations

import jinja2
from bokeh.resources import Resources

from museviz.labs.shared import assets
from museviz.labs.shared.encoding import to_json
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, charts
from museviz.learners.keyframes import choose_plane
from museviz.runs.run import Run


def report_html(run: Run, pinned: Run | None = None) -> str:
    tabs = [tab for tab in CHART_TABS if run.data is not None or tab != "features"]
    contents = {
        "scene": scene.scene(run, choose_plane(run), keyframes=400, reasons=3000),
        "facts": {"pinned": pinned and scene.finite(pinned.accuracy)},
        "charts": [charts(tab, run, pinned, run.rows.start, run.rows.stop, points=1500) for tab in tabs],
    }
    template = (assets.LABS / "stream/web/report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=run.name,
        about=f"{run.replay.start.call}, {len(run.rows):,} rows, labels every {run.chunk_size:,}",
        styles="\n".join(assets.styles(*assets.STAGE_STYLES)),
        bokeh=Resources(mode="inline", components=["bokeh"]).render_js(),
        script=assets.script("stream/web/report.js"),
        # No text of the user's can then close the script element that holds it.
        contents=to_json(contents).replace("<", "\\u003c"),
    )
