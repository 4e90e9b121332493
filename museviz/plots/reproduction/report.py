"""A reproduction as one HTML page, which needs no server and no network."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import holoviews as hv
import jinja2
import pandas as pd
from bokeh.embed import components
from bokeh.resources import Resources
from bokeh.themes import Theme

from museviz import datasets
from museviz._errors import InputError
from museviz.drawings import palette
from museviz.experiments import MODELS, Reproduction
from museviz.experiments.models import WHOLE
from museviz.experiments.papers import quoted, verdicts
from museviz.experiments.papers.plan import PROTOCOL, RETENTION_LABELS
from museviz.experiments.statistics import SIGNIFICANCE
from museviz.ial import APPROACHES
from museviz.learners.baselines import nse, rnn, tree
from museviz.plots.charts.named_chart import plot_of
from museviz.plots.comparison import retention_map
from museviz.plots.reproduction import figures
from museviz.plots.saving import save

# Clear grounds and grey ink, so that one figure serves a light page and a dark one.
_INK = palette.MUTED
_THEME = {
    "Plot": {"background_fill_color": None, "border_fill_color": None, "outline_line_color": None},
    "Axis": {
        **{f"{part}_text_color": _INK for part in ("axis_label", "major_label")},
        **{f"{part}_line_color": _INK for part in ("axis", "major_tick")},
        "minor_tick_line_color": None,
        "axis_label_text_font_style": "normal",
    },
    "Legend": {
        "background_fill_alpha": 0,
        "border_line_color": None,
        "label_text_color": _INK,
        "margin": 0,
        "spacing": 12,
    },
}


def reproduction_report(result: Reproduction) -> str:
    """The HTML of the page that `museviz reproduce` writes. It needs no server and no network.

    Parameters
    ----------
    result : Reproduction
        What `museviz.experiments.reproduce` returns.

    Examples
    --------
    >>> import museviz as mv
    >>> "Verdicts" in mv.plots.reproduction_report(mv.experiments.reproduce("quick", data=[]))
    True
    """
    if not isinstance(result, Reproduction):
        raise InputError(f"Give what museviz.experiments.reproduce returns, not {type(result).__name__}.")
    titles = datasets.catalogue().set_index("name")["title"].to_dict()
    drawn = _charts(result, titles)
    script, places = components(drawn, theme=Theme(json={"attrs": _THEME})) if drawn else ("", {})
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(number=_number, p_value=_p_value, rows=_rows, groups=_groups)
    return pages.get_template("report.html").render(
        **result.tables,
        result=result,
        titles={**titles, **MODELS, **APPROACHES},
        marks={verdicts.HOLDS: "holds", verdicts.FAILS: "fails", verdicts.UNTESTED: "untested"},
        printed=quoted.PRINTED_SETTINGS,
        protocol=PROTOCOL,
        retention_labels=RETENTION_LABELS,
        whole=WHOLE,
        significance=SIGNIFICANCE,
        baselines={"rnn": rnn, "nse": nse, "tree": tree},
        palette=palette,
        figures=places,
        # Not `render_js`, which would link to the scripts of any Panel component that has been imported.
        libraries=Resources("inline", components=["bokeh"]).js_raw if drawn else [],
        script=script,
    )


def save_figures(result: Reproduction, folder: Path) -> None:
    """Each of the report's figures as a PDF that fits a column of a paper."""
    titles = datasets.catalogue().set_index("name")["title"].to_dict()
    folder.mkdir(exist_ok=True)
    for key, chart in _charts(result, titles).items():
        save(chart, folder / f"{key.replace(' ', '-')}.pdf", size=(5, 2.6))


def _charts(result: Reproduction, titles: dict[str, str]) -> dict[str, Any]:
    drawn = {key: _rendered(figure) for key, figure in _figures(result.tables, titles).items()}
    for (data, split), steps in _groups(result.tables["ial_figures_3_8"], ["data", "split"]):
        drawn[f"steps {data} {split}"] = plot_of(figures.first_pass(steps), 180)
    return drawn


def _figures(tables: dict[str, pd.DataFrame], titles: dict[str, str]) -> dict[str, hv.Dimensioned]:
    drawn, sizes = {}, tables["muse_sizes"].set_index("data")
    for data, growth in _groups(tables["muse_figures_4_5"], "data"):
        drawn[f"layers {data}"] = figures.layers_over_time(growth, sizes["quoted_layers"].get(data))
        for model, own in _groups(growth, "model"):
            units = sizes["quoted_units_a_layer"].get(data) if model == "paper" else None
            drawn[f"units {data} {model}"] = figures.units_over_time(own, units)
    matrices = tables["muse_retention_matrices"]
    shown = matrices[matrices["labels"] == RETENTION_LABELS[-1]]
    for (data, model, variant), squares in _groups(shown, ["data", "model", "variant"]):
        drawn[f"retention {data} {model} {variant.lower()}"] = retention_map(
            squares.rename(columns={"accuracy": "mean"}), key=False
        )
    for model, shapes in _groups(tables["muse_figure_6"], "model"):
        drawn[f"parameters {model}"] = figures.parameters_against_deep_rnn(shapes, titles)
    return drawn


def _rendered(figure: hv.Dimensioned) -> Any:
    figure = figure.opts(responsive=True, height=220, toolbar=None, default_tools=[], active_tools=[])
    plot = hv.render(figure, backend="bokeh", theme=Theme(json={}))
    plot.toolbar.tools = []
    return plot


def _groups(table: pd.DataFrame, by: str | list[str]) -> list[tuple[Any, pd.DataFrame]]:
    return [] if table.empty else list(table.groupby(by, sort=False))


def _rows(table: pd.DataFrame, **values: Any) -> list[dict]:
    return [row for row in table.to_dict("records") if all(row[k] == v for k, v in values.items())]


def _number(value: float, digits: int = 0, sign: str = "") -> str:
    return "" if math.isnan(value) else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else _number(p, 3)
