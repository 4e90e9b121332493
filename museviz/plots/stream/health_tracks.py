"""The tracks of a net's health, of a watched net's held-out accuracy, and of its user's own numbers."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable

import numpy as np

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, BAD, GOOD, MUTED, OTHER, WARN, layer_colour
from museviz.runs.measuring.health import checkup_of
from museviz.runs.measuring.signals import Signals
from museviz.runs.recording.snapshot import HELD_OUT, Curve

Track = Callable[[Signals, Signals | None], Drawing]
MOST_LAYER_KEYS = 6
_SIGNS = {"dormant": "Dormant units", "rank": "Effective rank", "weight_norm": "Mean size of a weight"}
_MARKS = {
    "grow": ("▲ growth", GOOD, "triangle"),
    "layer": ("◆ new layer", GOOD, "diamond"),
    "prune": ("▼ pruning", BAD, "inverted_triangle"),
    "reset": ("■ reset", WARN, "square"),
}


def health_tracks(signals: Signals) -> list[Track]:
    """A stack gets a track for each sign. Any other net gets one, with all three in its tooltip."""
    model = signals.model
    if not model.has_parts or (signals.run.data is None and model.health is None):
        return []
    return [functools.partial(health_track, sign) for sign in (_SIGNS if model.stacked else ["dormant"])]


def curve_tracks(signals: Signals) -> list[Track]:
    return [functools.partial(curve_track, curve) for curve in signals.model.curves]


def health_track(sign: str, signals: Signals, other: Signals | None) -> Drawing:
    own, part = checkup_of(signals.run).records, signals.model.part_name.lower()
    behind = checkup_of(other.run).records if other else own[:0]
    values = np.concatenate([own[sign], behind[sign]])
    top = float(values[np.isfinite(values)].max(initial=0)) or 1.0
    top = 1.0 if sign == "dormant" else top
    drawing = Drawing(_SIGNS[sign], 0, top, {0: "0", top: "100%" if sign == "dormant" else _short(top)})
    for records, is_own in ((behind, False), (own, True)):
        for layer in np.unique(records["layer"]).tolist():
            points = records[records["layer"] == layer]
            colour, width = (layer_colour(layer + 1), 1.8) if is_own else (OTHER, 1)
            drawing.line(points["row"] - 1, points[sign], colour, width=width)
    for at, layer in enumerate(np.unique(own["layer"])[:MOST_LAYER_KEYS].tolist()):
        drawing.key(f"━ {layer + 1}" if at else f"━ {part} {layer + 1}", layer_colour(layer + 1))
    if sign == "dormant":
        _mark_events(drawing, signals, ["reset"])
    rows = np.unique(own["row"])
    _note_points(drawing, signals, rows - 1, (_health_text(part, own[own["row"] == row]) for row in rows))
    return drawing


def _health_text(part: str, records: np.ndarray) -> str:
    lines = [
        f"{part} {layer + 1}: {dormant:.0%} dormant, rank {rank:.1f}, mean weight {norm:.3g}"
        for _, layer, _, dormant, rank, norm in records.tolist()
    ]
    return "\n".join([f"after {records['row'][0]:,} rows", *lines])


def curve_track(curve: Curve, signals: Signals, other: Signals | None) -> Drawing:
    name, is_accuracy = curve.name, curve.name == HELD_OUT
    own = _in_view(curve, signals)
    behind = [_in_view(one, signals) for one in (other.model.curves if other else ()) if one.name == name]
    values = np.concatenate([own.values, own.thresholds, *(one.values for one in behind)])
    finite = values[np.isfinite(values)].tolist() or [0.0]
    low, high = min(finite), max(finite) if max(finite) > min(finite) else min(finite) + 1
    if is_accuracy:
        low, high = min(math.floor(20 * low), 19) / 20, 1
    text = "{:.1%}".format if is_accuracy else "{:.4g}".format
    ticks = {end: f"{end:.0%}" if is_accuracy else _short(end) for end in (low, high)}
    drawing = Drawing(name[:1].upper() + name[1:60], low, high, ticks)
    for one in behind:
        drawing.line(one.rows, one.values, OTHER, width=1)
    if np.isfinite(own.thresholds).any():
        drawing.line(own.rows, own.thresholds, MUTED, "dashed", 1.2)
        drawing.key("╌ threshold")
    drawing.line(own.rows, own.values, ACCENT, width=1.8 if is_accuracy else 1.2)
    if is_accuracy or len(own.rows) < 30:
        drawing.mark(own.rows, own.values, ACCENT, "circle", 3)
    if is_accuracy or np.isfinite(own.thresholds).any():
        _mark_events(drawing, signals, _MARKS)
    texts = (
        f"after {row:,} rows\n{name} {text(value)}"
        + (f", threshold {text(limit)}" if math.isfinite(limit) else "")
        for row, value, limit in zip(*(column.tolist() for column in own[1:]), strict=True)
    )
    _note_points(drawing, signals, own.rows, texts)
    return drawing


def _in_view(curve: Curve, signals: Signals) -> Curve:
    """With one point beyond each end, so that the line reaches the edges. An infinite value leaves a gap."""
    first, stop = np.searchsorted(curve.rows, [signals.start, signals.stop])
    shown = slice(max(first - 1, 0), stop + 1)
    values, thresholds = (np.where(np.isfinite(one[shown]), one[shown], np.nan) for one in curve[2:])
    return Curve(curve.name, curve.rows[shown], values, thresholds)


def _mark_events(drawing: Drawing, signals: Signals, kinds: Iterable[str]) -> None:
    for kind in kinds:
        key, colour, marker = _MARKS[kind]
        if len(rows := signals.marks.index[signals.marks["kind"] == kind]):
            drawing.mark(rows, drawing.low, colour, marker, 7 if len(rows) < 40 else 4)
            drawing.key(key, colour)


def _note_points(drawing: Drawing, signals: Signals, rows: np.ndarray, texts: Iterable[str]) -> None:
    """Each point's tooltip reaches half-way to its neighbours."""
    if len(rows):
        middles = (rows[1:] + rows[:-1]) / 2
        ends = min(signals.start, rows[0]) - 0.5, max(signals.stop, rows[-1]) + 0.5
        drawing.note(np.append(ends[0], middles), np.append(middles, ends[1]), texts)


def _short(value: float) -> str:
    return (
        f"{value:,.0f}" if 100 <= abs(value) < 1e5 else f"{value:.2g}" if abs(value) < 1 else f"{value:.3g}"
    )
