"""A Bokeh chart on Matplotlib's axes: its glyphs, scales, title and legend."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh import models
from matplotlib import ticker
from matplotlib.axes import Axes

from museviz.plots.paper.glyphs import PAINTERS, Columns, colour_scale

INK = "#444444"
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # Names may be the user's own, with dollar signs.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    **{"xtick.major.size": 0, "ytick.major.size": 0, "xtick.minor.size": 0},
}
_MOST_NAMES = 34


def draw_chart(plot: Any, axes: Axes) -> None:
    handles = {}
    for depth, renderer in enumerate(plot.renderers):
        glyph = Columns(renderer, plot)
        is_tooltip = type(renderer.glyph) is models.Quad and renderer.glyph.fill_color is None
        if glyph.count and not is_tooltip:
            before = set(axes.get_children())
            handles[renderer] = PAINTERS[type(renderer.glyph).__name__](axes, glyph)
            for artist in set(axes.get_children()) - before:
                artist.set_zorder(1 if renderer.level == "underlay" else 2 + depth)
    if isinstance(plot.x_scale, models.LogScale):
        axes.set_xscale("log")
    axes.autoscale_view()
    _draw_axis(axes.xaxis, axes.set_xlim, plot.x_range, plot.xaxis)
    _draw_axis(axes.yaxis, axes.set_ylim, plot.y_range, plot.yaxis)
    for grid in plot.select(models.Grid):
        if grid.visible and grid.grid_line_color:
            axes.grid(axis="y" if grid.dimension else "x", color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.set_title(_text_of(plot.title and plot.title.text), loc="left", fontsize=9, fontweight="bold")
    _draw_heading(plot, axes)
    for bar in plot.select(models.ColorBar):
        key = axes.figure.colorbar(colour_scale(bar.color_mapper), ax=axes, label=bar.title)
        key.outline.set_visible(False)
        if key.solids:
            key.solids.set(rasterized=False, edgecolor="face")
    items = [item for legend in plot.select(models.Legend) if legend.visible for item in legend.items]
    named = {item.label.value: handles[one] for item in items for one in item.renderers if one in handles}
    if named:
        axes.legend(named.values(), named, loc="upper left", bbox_to_anchor=(1, 1))


def _text_of(text: Any) -> str:
    return getattr(text, "text", text) or ""


def _draw_axis(axis: Any, set_limits: Any, limits: Any, shown: list[Any]) -> None:
    factors = getattr(limits, "factors", None)
    if factors:
        set_limits(0, len(factors))
    elif isinstance(limits, models.Range1d) and np.isfinite([limits.start, limits.end]).all():
        set_limits(limits.start, limits.end)
    if not shown or not shown[0].visible:
        axis.set_ticks([])
        return
    own = shown[0]
    axis.set_label_text(_text_of(own.axis_label))
    names = getattr(own.formatter, "args", {}).get("names")
    if factors:
        axis.set_ticks(np.arange(len(factors)) + 0.5, factors)
    elif names:
        step, slanted = -(-len(names) // _MOST_NAMES), bool(own.major_label_orientation)
        look = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axis.set_ticks(range(1, len(names) + 1, step), names[::step], **look)
    elif isinstance(own.ticker, models.FixedTicker):
        ticks, labels = list(own.ticker.ticks), own.major_label_overrides
        axis.set_ticks(ticks, [_text_of(labels.get(at, f"{at:g}")).strip() for at in ticks])
    else:
        if getattr(own.ticker, "min_interval", 0) >= 1:
            axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda at, _: f"{at:,.10g}".replace("-", "−"))
        axis.set_minor_formatter(ticker.NullFormatter())


def _draw_heading(plot: Any, axes: Axes) -> None:
    """A track has its title and its keys in a line along the top of its frame."""
    for title in plot.select(models.Label):
        look: dict[str, Any] = {"textcoords": "offset points", "va": "top", "zorder": 100}
        last = axes.annotate(title.text, (0, 1), (0, -1), "axes fraction", fontweight="bold", **look)
        for keys in plot.select(models.LabelSet):
            data = keys.source.data
            for text, colour in zip(data["text"], data["colour"], strict=True):
                last = axes.annotate(text, (1, 1), (7, 0), last, color=colour, fontsize=7, **look)
                last.set_in_layout(False)
