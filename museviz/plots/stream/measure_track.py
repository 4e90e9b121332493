"""The first track: how well the model is doing, by any measure, beside the baselines and other runs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, MUTED, WARN
from museviz.plots.stream.places_in_words import add_notes
from museviz.runs.explaining.rivals import Rival
from museviz.runs.measuring import metrics
from museviz.runs.measuring.metrics import MEASURES, Measure
from museviz.runs.measuring.signals import Signals
from museviz.runs.run import Run

# A measure that weighs a rare class needs more rows than accuracy does, and each point costs more.
MIN_SPAN, MAX_POINTS = 500, 150
# The scale leaves out this share of the worst points, which are mostly the first rows.
OFF_SCALE = 0.01
_BASELINES = {"no_change": ("─ no-change", WARN, "solid"), "majority": ("┈ majority", MUTED, "dotted")}


def measure_track(signals: Signals, name: str, others: Sequence[Rival]) -> Drawing:
    measure, stride, span = MEASURES[name], signals.stride, signals.span
    if name != "accuracy":
        stride = max(stride, -(-(signals.stop - signals.start) // MAX_POINTS))
        span = max(MIN_SPAN, 2 * stride)
    stops = np.minimum(np.arange(signals.start, signals.stop, stride) + stride, signals.stop)
    own = _along(signals.run, name, stops, span)
    baselines = {} if measure.needs_probabilities else _BASELINES
    guessed = {guess: _along(signals.run, name, stops, span, guess) for guess in baselines}
    beside = [_along(other.run, name, stops, span) for other in others]
    low, high = _scale(measure, pd.concat([own, *beside]).dropna().to_numpy())
    ticks = {at: f"{at:.0%}" if measure.percent else f"{at:.3g}" for at in (low, high)}
    drawing = Drawing(f"{measure.title}, last {span:,} rows", low, high, ticks)
    drawing.key("━ model", ACCENT)
    for other, values in zip(others, beside, strict=True):
        drawing.line(values.index, values.clip(upper=high), other.colour, width=1.2)
        drawing.key(f"━ {other.title[:28]}", other.colour)
    for guess, (key, colour, dash) in baselines.items():
        values = guessed[guess]
        drawing.line(values.index, values, colour, dash, 1)
        if values.mean() < low:
            in_view = _along(signals.run, name, stops[-1:], signals.stop - signals.start, guess)
            key = f"{key} ({measure.text(in_view.mean())}, below)"
        drawing.key(key, colour)
    drawing.line(own.index, own.clip(upper=high), ACCENT, width=2)
    if signals.stop - signals.start <= 120:
        drawing.mark(own.index, own, ACCENT, "circle", 3)
    titles = ["model", *(other.title for other in others), *(key[2:] for key, _, _ in baselines.values())]
    table = np.transpose([one.reindex(own.index) for one in (own, *beside, *guessed.values())]).tolist()
    texts = ("\n".join(map("{} {}".format, titles, map(measure.text, line))) for line in table)
    add_notes(drawing, signals, own.index, texts, stride)
    return drawing


def _along(run: Run, name: str, stops: np.ndarray, span: int, guess: str = "predicted") -> pd.Series:
    """The measure over the `span` rows before each of `stops` that the run has."""
    stops = stops[(run.rows.start < stops) & (stops <= run.rows.stop)]
    if not len(stops):
        return pd.Series(dtype=float)
    first, last = max(int(stops[0]) - span, run.rows.start), int(stops[-1])
    rows, ends = run.record.between(first, last), stops - first
    starts = np.maximum(ends - span, 0)
    if name == "accuracy":
        return pd.Series(metrics.rate(rows, guess, starts, ends), stops - 1)
    p = run.replay.known_probabilities(first, last) if MEASURES[name].needs_probabilities else None
    return pd.Series(metrics.by_stretch(rows, p, starts, ends, [name], guess)[name], stops - 1)


def _scale(measure: Measure, values: np.ndarray) -> tuple[float, float]:
    if not len(values):
        return 0, 1
    if measure.lower_is_better:
        return 0, max(math.ceil(20 * np.quantile(values, 1 - OFF_SCALE, method="higher")), 1) / 20
    return min(math.floor(20 * np.quantile(values, OFF_SCALE, method="lower")), 19) / 20, 1
