"""A Bokeh chart on Matplotlib's axes: its glyphs, scales, title and legend."""

from __future__ import annotations

import itertools
import textwrap
from typing import Any

import numpy as np
from bokeh import models
from matplotlib import ticker
from matplotlib.axes import Axes

from museviz.plots.paper.fonts import add_fallback_fonts, text_width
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
# In points: what a slanted name needs along its axis, a line of keys, and the gap between two keys.
_SLANTED_NAME, _KEY_LINE, _KEY_GAP = 12, 10, 7
_BESIDE_THE_FRAME = 45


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
    title, raised = _text_of(plot.title and plot.title.text), _draw_heading(plot, axes)
    axes.set_title(title, loc="left", fontsize=9, fontweight="bold", pad=6 + raised)
    for bar in plot.select(models.ColorBar):
        key = axes.figure.colorbar(colour_scale(bar.color_mapper), ax=axes, label=bar.title)
        key.outline.set_visible(False)
        if key.solids:
            key.solids.set(rasterized=False, edgecolor="face")
    items = [item for legend in plot.select(models.Legend) if legend.visible for item in legend.items]
    named = {item.label.value: handles[one] for item in items for one in item.renderers if one in handles}
    if named:
        axes.legend(named.values(), named, loc="upper left", bbox_to_anchor=(1, 1))
    add_fallback_fonts(axes)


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
        _draw_names(axis, {at: name for at, name in enumerate(names, 1) if limits.start < at < limits.end})
    elif isinstance(own.ticker, models.FixedTicker):
        ticks, labels = list(own.ticker.ticks), own.major_label_overrides
        axis.set_ticks(ticks, [_text_of(labels.get(at, f"{at:g}")).strip() for at in ticks])
    else:
        if getattr(own.ticker, "min_interval", 0) >= 1:
            axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda at, _: f"{at:,.10g}".replace("-", "−"))
        axis.set_minor_formatter(ticker.NullFormatter())


def _frame_width(axes: Axes) -> float:
    """About how many points wide the frame will be, once the figure is laid out."""
    cell = axes.get_subplotspec()
    share = len(cell.colspan) / cell.get_gridspec().ncols if cell else 1
    return max(20, 72 * share * axes.figure.bbox.width / axes.figure.dpi - _BESIDE_THE_FRAME)


def _draw_names(axis: Any, names: dict[int, str]) -> None:
    """Names stand level if they fit, perhaps on two lines. Otherwise they slant, and some may be left out."""
    room = _frame_width(axis.axes) / max(len(names), 1)
    for letters in (99, 12):
        lines = [textwrap.wrap(name, letters, break_long_words=False) for name in names.values()]
        widths = [max((text_width(line, 8) for line in name), default=0) for name in lines]
        # Names are centred on their ticks, so half of each of two neighbours has to fit between them.
        fit = all(left + right < 2 * room for left, right in itertools.pairwise(widths))
        if fit and all(len(name) <= 2 for name in lines):
            axis.set_ticks(list(names), ["\n".join(name) for name in lines])
            return
    step = int(np.ceil(_SLANTED_NAME / room))
    look = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(list(names)[::step], list(names.values())[::step], **look)


def _draw_heading(plot: Any, axes: Axes) -> float:
    """A track has its title and its keys along the top of its frame.

    If they need more than one line, the first lines stand above the frame. Returns by how many points.
    """
    raised = 0
    for title in plot.select(models.Label):
        lines: list[list[tuple[str, dict[str, Any]]]] = [[(title.text, {"fontweight": "bold"})]]
        used = text_width(title.text, 9)
        for keys in plot.select(models.LabelSet):
            for text, colour in zip(keys.source.data["text"], keys.source.data["colour"], strict=True):
                width = _KEY_GAP + text_width(text, 7)
                if used + width > _frame_width(axes):
                    lines.append([])
                    used = 0
                lines[-1].append((text, {"color": colour, "fontsize": 7}))
                used += width
        raised = _KEY_LINE * (len(lines) - 1)
        look: dict[str, Any] = {"textcoords": "offset points", "va": "top", "zorder": 100}
        for number, ((first, style), *others) in enumerate(lines):
            place = (0, raised - _KEY_LINE * number - 1)
            last = axes.annotate(first, (0, 1), place, "axes fraction", **style, **look)
            for text, style in others:
                last = axes.annotate(text, (1, 1), (_KEY_GAP, 0), last, **style, **look)
                last.set_in_layout(False)
    return raised
