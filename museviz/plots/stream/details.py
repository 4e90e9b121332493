"""The debugger's drawings: the lives of units, and which features drifted."""

from __future__ import annotations

import numpy as np

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import BAD, MUTED, WARN, layer_colour
from museviz.experiments.feature_drift import discriminability_by_window
from museviz.plots.stream.layout import places
from museviz.plots.stream.places_in_words import axis_label
from museviz.plots.stream.shift_marks import KEY, SHIFT_COLOUR, add_marks, shifts_between
from museviz.runs.explaining.shifts import places_of
from museviz.runs.run import Run

MAX_LIVES = 2000
MAX_FEATURES = 24
_TRUE_DRIFT = "#1fb8a4"
# From dark for a feature that tells nothing to bright for the one that tells most.
_GLOW = (
    "#1d1147",
    "#3b0f70",
    "#641a80",
    "#8c2981",
    "#b73779",
    "#de4968",
    "#f7705c",
    "#fe9f6d",
    "#fecf92",
    "#fcfdbf",
)


def draw_lives(run: Run, start: int, stop: int) -> Drawing:
    lives = run.lives.assign(
        place=places(run.lives), end=run.lives["pruned"].fillna(run.rows.stop).astype(int)
    )
    heights = lives.groupby("layer")["place"].max() + 1
    gap = max(1, int(heights.sum()) // 40)
    tops = -((heights + gap).cumsum() - heights - gap)
    ticks = {float(tops[layer] - heights[layer] / 2): f"L{layer}" for layer in heights.index}
    drawing = Drawing("Lives of units", float((tops - heights).min()), 0, ticks)
    drawing.axis_label = axis_label(run, start, stop)
    drawing.key("stronger colour: more active")
    low, high = lives["mean_activation"].quantile([0.02, 0.98])
    lives = lives[(lives["born"] < stop) & (lives["end"] >= start)]
    if len(lives) > MAX_LIVES:
        drawing.key(f"the {MAX_LIVES:,} longest of {len(lives):,}: zoom in for all")
        lives = lives.loc[(lives["end"] - lives["born"]).nlargest(MAX_LIVES).index]
    top = lives["layer"].map(tops) - lives["place"]
    # A life of a few rows still gets a visible bar.
    box = {
        "left": lives["born"],
        "right": np.maximum(lives["end"], lives["born"] + (stop - start) / 500),
        "top": top,
    }
    shade = ((lives["mean_activation"] - low) / (high - low or 1)).clip(0, 1).fillna(0.3)
    colours = [layer_colour(layer) for layer in lives["layer"]]
    drawing.add("bands", **box, bottom=top - 0.85, colour=colours, alpha=0.25 + 0.75 * shade)
    texts = [
        f"layer {life.layer}, unit {life.unit}\nborn at row {life.born:,}"
        + (f", pruned at {life.end:,}" if life.end < run.rows.stop else "")
        + ("" if np.isnan(life.mean_activation) else f"\nmean activation {life.mean_activation:.3f}")
        for life in lives.itertuples()
    ]
    drawing.add("notes", **box, bottom=top - 1, text=texts)
    pruned = lives["end"] < run.rows.stop
    drawing.mark(lives["end"][pruned], top[pruned] - 0.42, BAD, "x", 6)
    drawing.key("× pruned", BAD)
    # A unit that is reset keeps its number, so its life goes on past the mark.
    events = run.events[(run.events["kind"] == "reset") & run.events["row"].between(start, stop - 1)]
    resets = events[["row", "layer", "unit"]].merge(lives.assign(top=top)[["layer", "unit", "top"]])
    if len(resets):
        drawing.mark(resets["row"], resets["top"] - 0.42, WARN, "square", 4)
        drawing.key("■ reset", WARN)
    drawing.rule(np.array(run.drifts) - 0.5, MUTED, "dashed")
    return drawing


def draw_features(run: Run, start: int, stop: int, shifts: bool = True) -> Drawing:
    """The first search for a stream's `shifts` is slow, so a drawing that is waited for may go without."""
    offset = run.rows.start
    table = discriminability_by_window(run.replay.source.data, start - offset, stop - offset)
    total = table.shape[1]
    found = shifts_between(run, start, stop) if shifts else []
    if total > MAX_FEATURES:
        # A feature that shifted gets a line even if it never tells the classes apart.
        change = table.replace(np.inf, np.nan).std().fillna(0)
        shifted = change.index.isin([shift.feature for shift in found])
        table = table[(change + shifted * (change.max() + 1)).nlargest(MAX_FEATURES).index]
    ticks = {-k - 0.5: name if len(name) < 17 else name[:15] + "…" for k, name in enumerate(table.columns)}
    drawing = Drawing("Discriminability (AD) by window", -table.shape[1], 0, ticks)
    drawing.axis_label = axis_label(run, start, stop)
    values = table.to_numpy()
    brightest = values[np.isfinite(values)].max(initial=0) or 1.0
    drawing.key("0, tells nothing")
    for shade in _GLOW:
        drawing.key("█", shade, gap=1)
    drawing.key(f"{brightest:.2f}", gap=8)
    if total > MAX_FEATURES:
        drawing.key(f"the {MAX_FEATURES} of {total:,} features that change most")
    for k, (name, column) in enumerate(table.items()):
        known = column.dropna()
        left, right = known.index.left + offset - 0.5, known.index.right + offset - 0.5
        box = {"left": left, "top": -k - 0.04}
        # Each band reaches under its neighbour, or the page would show through the seam.
        under = np.where(np.roll(left, -1) == right, np.roll(right, -1), right)
        shades = (np.minimum(known.to_numpy() / brightest, 0.999) * len(_GLOW)).astype(int)
        drawing.add("bands", **box, right=under, bottom=-k - 0.96, colour=np.array(_GLOW)[shades], alpha=1)
        texts = [
            f"{name}\nrows {w.left + offset:,}–{w.right + offset - 1:,}\nAD {ad:.3f}"
            for w, ad in known.items()
        ]
        drawing.add("notes", **box, right=right, bottom=-k - 1, text=texts)
        if groups := places_of([shift for shift in found if shift.feature == name]):
            add_marks(drawing, run, groups, -k - 0.5, (stop - start) / 200, 0.5)
    if found:
        drawing.key(KEY, SHIFT_COLOUR)
    drawing.rule(np.array(run.drifts) - 0.5, _TRUE_DRIFT, "dashed")
    if run.drifts:
        drawing.key("┆ true drift", _TRUE_DRIFT)
    return drawing
