"""One HTML file that replays a run with no server and no network."""

from __future__ import annotations

import jinja2
from bokeh.embed import json_item
from bokeh.models import Column
from bokeh.resources import Resources

from museviz.labs.shared import assets
from museviz.labs.stream import scene
from museviz.labs.stream.charts import CHART_TABS, Charts, draw
from museviz.labs.stream.player import STYLES
from museviz.muse.model import MuseRNN
from museviz.muse.run import Run
from museviz.plots.stream_net import choose_plane
from museviz.plots.track_chart import set_rows


def report_html(run: Run, pinned: Run | None = None) -> str:
    charts = Charts()
    set_rows(charts.rows, run.rows.start, run.rows.stop)
    tabs = [tab for tab in CHART_TABS if run.data is not None or tab != "features"]
    items = {}
    for tab in tabs:
        # Each tab is a Bokeh document of its own, so it needs an axis of its own.
        charts.rows = charts.rows.clone()
        layout = charts.open(tab)
        charts.show(tab, draw(tab, run, pinned, run.rows.start, run.rows.stop, points=1500))
        items[tab] = json_item(Column(children=[layout], sizing_mode="stretch_width"))
    contents = {
        "scene": scene.scene(run, choose_plane(run), keyframes=400, reasons=3000),
        "facts": {"pinned": pinned and scene.finite(pinned.accuracy)},
        "charts": items,
        "plots": charts.plot_ids(),
    }
    model = MuseRNN(**run.settings.as_dict())
    template = (assets.LABS / "stream/web/report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=run.name,
        about=f"{model!r}, {len(run.rows):,} rows, labels every {run.chunk_size:,}",
        styles="\n".join(assets.styles(*STYLES)),
        bokeh=Resources(mode="inline", components=["bokeh"]).render_js(),
        script=assets.script("stream/web/report.js"),
        # No text of the user's can then close the script element that holds it.
        contents=scene.to_json(contents).replace("<", "\\u003c"),
    )
