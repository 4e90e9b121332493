"""The tracks of a run, each defined once for the lab, the report and notebooks."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import BAD, GOOD, MUTED, OTHER, WARN, layer_colour
from museviz.plots.stream.health_tracks import curve_tracks, health_tracks
from museviz.plots.stream.measure_track import measure_track
from museviz.plots.stream.places_in_words import add_notes, axis_label
from museviz.plots.stream.shift_marks import mark_shifts
from museviz.runs.explaining.rivals import Rival
from museviz.runs.measuring.signals import Signals
from museviz.runs.run import Run

# Where the warning bound is drawn, when the drift bound is at 1.
WARNING_SHARE = 0.9
MAX_LAYER_KEYS = 6
_ALARMS = {"stable": (MUTED, "circle", 4), "warning": (WARN, "square", 7), "drift": (BAD, "star", 11)}
Track = Callable[[Signals, Signals | None], Drawing]


def draw_tracks(
    run: Run,
    other: Run | None,
    start: int,
    stop: int,
    points: int = 400,
    role: str = "other run",
    measure: str = "accuracy",
    rivals: Sequence[Rival] = (),
    notes: bool = True,
    slow_parts: bool = True,
) -> list[Drawing]:
    """Rows from `start` up to `stop`. The `other` run is drawn behind, where it has those rows.

    The legend calls that run by its `role`. The first track shows the `measure`, for the `rivals` too.
    Without `notes` the tooltips' texts are not written. Without `slow_parts`, whatever needs another pass
    over the data is left out, and its track is empty.
    """
    signals, behind = run.signals(start, stop, points), None
    if other is not None and (low := max(start, other.rows.start)) < (high := min(stop, other.rows.stop)):
        behind = other.signals(low, high, points)
    beside = [*([Rival(role, other, OTHER)] if other and behind else []), *rivals]
    drawings = [
        measure_track(signals, measure, beside),
        *(one(signals, behind) for one in tracks_of(signals, slow_parts)),
    ]
    drawings[-1].axis_label = axis_label(run, start, stop)
    for drawing in drawings:
        drawing.rule(np.array(run.drifts) - 0.5, MUTED, "dashed")
        drawing.rule(np.array([row for row, _ in run.replay.forks]) - 0.5, OTHER, "solid")
        if notes:
            drawing.write_notes()
    if run.drifts:
        drawings[0].key("┆ true drift")
    if run.replay.forks:
        drawings[0].key("│ fork", OTHER)
    if slow_parts:
        mark_shifts(drawings[0], run, start, stop)
    return drawings


def _curve(drawing: Drawing, signals: Signals, values: pd.Series, colour: str, width: float = 1.5) -> None:
    drawing.line(values.index, values, colour, width=width)
    if signals.stop - signals.start <= 120:
        drawing.mark(values.index, values, colour, "circle", 3)


def _marks(signals: Signals, *kinds: str) -> pd.DataFrame:
    return signals.marks[signals.marks["kind"].isin(kinds)]


def _rows_of(signals: Signals, *kinds: str) -> np.ndarray:
    """The index of `_marks`, without the cost of a table."""
    return signals.marks.index.to_numpy()[np.isin(signals.marks["kind"].to_numpy(), kinds)]


def _steps(sizes: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    rows, units = sizes.index.to_numpy(), sizes.to_numpy()
    return np.repeat(rows[units > 0], 2)[1:], np.repeat(units[units > 0], 2)[:-1]


def size_track(signals: Signals, other: Signals | None) -> Drawing:
    sizes, model, part = signals.sizes, signals.model, signals.model.part_name.lower()
    layers = (sizes > 0).sum(axis=1)
    behind = other.sizes if other and other.model.unit_name == model.unit_name else sizes.iloc[:, :0]
    top = int(max(4, sizes.to_numpy().max(initial=0), layers.max(), behind.to_numpy().max(initial=0)))
    title = f"Units per {part}" if model.has_parts else f"{model.unit_name.capitalize()}s"
    drawing = Drawing(title, 0, top, {0: "0", top: str(top)})
    for _, units in behind.items():
        drawing.line(*_steps(units), OTHER, width=1)
    if model.has_parts:
        drawing.line(*_steps(layers), MUTED, "dotted")
    shown = sizes.columns[sizes.to_numpy().any(axis=0)].tolist()
    for layer in shown:
        drawing.line(*_steps(sizes[layer]), layer_colour(layer), width=2)
    if model.has_parts:
        for layer in shown[:MAX_LAYER_KEYS]:
            drawing.key(f"━ {part} {layer}" if layer == 1 else f"━ {layer}", layer_colour(layer))
        drawing.key(f"┈ number of {part}s")
        drawing.key(f"◆ new {part}")
    born = _marks(signals, "layer")["layer"]
    heights = sizes.to_numpy()[sizes.index.searchsorted(born.index, "right") - 1, born.to_numpy(int) - 1]
    drawing.mark(born.index, heights, [layer_colour(layer) for layer in born], "diamond", 10)
    line = f"{part} {{0}}: {{1}} units" if model.has_parts else f"{{1}} {model.unit_name}s"
    texts = (
        f"from {signals.run.where(row)}\n" + "\n".join(line.format(k, n) for k, n in enumerate(units, 1) if n)
        for row, units in zip(sizes.index[:-1], sizes.to_numpy()[:-1].tolist(), strict=True)
    )
    drawing.note(sizes.index[:-1] - 0.5, sizes.index[1:] - 0.5, texts)
    return drawing


def score_track(signals: Signals, other: Signals | None) -> Drawing:
    # A user's own rule may score on any scale.
    low, high = _ends(signals.scores.to_numpy().round(9), 0, 1)
    other, span = other if other and other.model.scores else None, high - low
    ticks = {low: f"{low:.3g}", high: f"{high:.3g}"}
    drawing = Drawing("Layer scores", low - span * (0.6 if other else 0.32), high, ticks)
    for source, top in ((signals, low - 0.1 * span), (other, low - 0.38 * span)):
        if source:
            won = source.winners
            colours = [layer_colour(layer) for layer in won["layer"]]
            edges = {
                "left": won.index - 0.5,
                "right": won["stop"] - 0.5,
                "bottom": top - 0.22 * span,
                "top": top,
            }
            drawing.add("bands", **edges, colour=colours, alpha=0.9 if source is signals else 0.5)
    scores = signals.scores
    for layer in scores.columns:
        _curve(drawing, signals, scores[layer], layer_colour(int(layer)), 1.5 if scores.shape[1] < 5 else 1)
    if len(recalls := _marks(signals, "recall")):
        drawing.mark(recalls.index, high, [layer_colour(layer) for layer in recalls["layer"]], "triangle", 9)
        drawing.key("▲ recall")
    drawing.key("▬ the winner, whose answer counts" + ("; below it, the other run's" if other else ""))
    winners = signals.winners["layer"].reindex(scores.index, method="ffill")
    texts = (
        "\n".join(
            f"layer {k}: {s:.3f}{' ★' * (k == winner)}" for k, s in enumerate(row, 1) if not math.isnan(s)
        )
        for row, winner in zip(scores.to_numpy().tolist(), winners, strict=True)
    )
    add_notes(drawing, signals, scores.index, texts)
    return drawing


def drift_track(signals: Signals, other: Signals | None) -> Drawing:
    """The bounds differ from test to test, so each gap is drawn on a scale that its own two bounds set."""
    drawing = Drawing("Drift gap ÷ bound", 0, 1.5, {0: "0", 1: "1"})
    ends = [signals.start - 0.5, signals.stop - 0.5]
    drawing.line(ends, [WARNING_SHARE] * 2, WARN, "dashed", 1)
    drawing.line(ends, [1, 1], BAD, width=1)
    for source in [one for one in (other, signals) if one and not one.model.detector]:
        checks, own = source.checks, source is signals
        gap, warning, drift = (checks[name].to_numpy() for name in ("gap", "warning_bound", "drift_bound"))
        with np.errstate(divide="ignore", invalid="ignore"):
            between = WARNING_SHARE + (1 - WARNING_SHARE) * (gap - warning) / (drift - warning)
            share = np.select(
                [gap > drift, gap > warning], [gap / drift, between], WARNING_SHARE * gap / warning
            )
        rows, states, share = checks.index.to_numpy(), checks["state"].to_numpy(), share.clip(0, 1.4)
        drawing.line(rows, share, MUTED if own else OTHER, width=1, alpha=0.6)
        for state, (colour, marker, size) in _ALARMS.items():
            chosen = states == state
            drawing.mark(rows[chosen], share[chosen], colour if own else OTHER, marker, size, fill=float(own))
    drawing.key("★ drift", BAD)
    drawing.key("■ warning", WARN)
    drawing.key("● stable")
    checks, reach = signals.checks, max(0.5, (signals.stop - signals.start) / 150)
    texts = (
        f"{signals.run.where(c.Index)}: {c.state}\ngap {c.gap:.4f}\n"
        f"warning bound {c.warning_bound:.4f}\ndrift bound {c.drift_bound:.4f}"
        for c in checks.itertuples()
    )
    drawing.note(checks.index - reach, checks.index + reach, texts)
    return drawing


def significance_track(signals: Signals, other: Signals | None) -> Drawing:
    """Level and threshold lie too close to tell apart, so the level is drawn as a share of its threshold."""

    def shares(source: Signals) -> list[pd.Series]:
        gauges = zip((source.bias, source.variance), source.check_names, strict=True)
        found = [(one["level"] / one["limit"]).iloc[: 0 if own else None] for one, own in gauges]
        return [pd.Series(np.minimum(share.to_numpy(), 1.02), share.index) for share in found]

    bias, variance = shares(signals)
    grows, prunes = ("need", "size") if signals.by_fit else ("bias", "variance")
    low = math.floor(10 * np.nanmin([0.9, bias.min(), variance.min()])) / 10
    own_growth, own_pruning = signals.check_names
    grows, prunes = own_growth or grows, own_pruning or prunes
    title = prunes if own_growth else grows if own_pruning else f"{grows} and {prunes}"
    drawing = Drawing(f"{title.capitalize()} ÷ threshold", low, 1.02, {low: f"{low:g}", 1: "1"})
    drawing.line([signals.start - 0.5, signals.stop - 0.5], [1, 1], MUTED, width=1)
    for share, dash in zip(shares(other) if other else (), ("solid", "dotted"), strict=False):
        drawing.line(share.index, share.clip(lower=low), OTHER, dash, 1)
    _curve(drawing, signals, variance, BAD, 1.2)
    _curve(drawing, signals, bias, GOOD, 1.8)
    if not own_growth:
        drawing.mark(_rows_of(signals, "grow"), 1, GOOD, "triangle")
        drawing.key(f"━ {grows}, ▲ growth", GOOD)
    if not own_pruning:
        drawing.mark(_rows_of(signals, "prune"), 1, BAD, "inverted_triangle")
        drawing.key(f"─ {prunes}, ▼ pruning", BAD)
    if len(refused := _rows_of(signals, "unit cap", "veto")):
        drawing.mark(refused, 1, MUTED, "x")
        drawing.key("× refused")
    texts = (
        f"{_reading(grows, b.level, b.limit)}\n{_reading(prunes, v.level, v.limit)}"
        for b, v in zip(signals.bias.itertuples(), signals.variance.itertuples(), strict=True)
    )
    add_notes(drawing, signals, signals.bias.index, texts)
    return drawing


def _reading(name: str, level: float, limit: float) -> str:
    return f"{name}: not tested" if math.isnan(level) else f"{name} {level:.5f}, threshold {limit:.5f}"


def own_check_track(which: int, signals: Signals, other: Signals | None) -> Drawing:
    """The Check of a user's rule. Nothing is known of its scale, so both sides are drawn as they are."""
    name, readings = signals.check_names[which], (signals.bias, signals.variance)[which]
    kind, change, colour, marker, sign = (
        ("grow", "growth", GOOD, "triangle", "▲"),
        ("prune", "pruning", BAD, "inverted_triangle", "▼"),
    )[which]
    sides = readings[["level", "limit"]].replace([np.inf, -np.inf], np.nan)
    low, high = _ends(sides.to_numpy())
    drawing = Drawing(f"Your check for {change}", low, high, {low: f"{low:.3g}", high: f"{high:.3g}"})
    drawing.line(sides.index, sides["limit"], MUTED, "dashed", 1.2)
    _curve(drawing, signals, sides["level"], colour)
    drawing.mark(_rows_of(signals, kind), high, colour, marker)
    drawing.key(f"━ {name}, {sign} {change}", colour)
    drawing.key("╌ threshold")
    texts = (_reading(name, level, limit) for level, limit in sides.to_numpy().tolist())
    add_notes(drawing, signals, sides.index, texts)
    return drawing


def alarm_track(signals: Signals, other: Signals | None) -> Drawing:
    """A detector tells only when it fires, so its alarms are drawn on the error that it watches."""
    errors, top = (
        1 - signals.accuracy["accuracy"],
        _ends(1 - signals.accuracy["accuracy"].to_numpy(), 0, 0.05)[1],
    )
    title = f"Alarms of {signals.model.detector or 'the members’ detectors'}"
    drawing = Drawing(title, 0, top, {0: "0%", top: f"{top:.0%}"})
    drawing.line(errors.index, errors, MUTED, width=1)
    drawing.key("─ error")
    for kind, sign in (("warning", "■"), ("drift", "★")):
        (colour, marker, size), alarms = _ALARMS[kind], _marks(signals, kind)
        heights = np.interp(alarms.index, errors.index, errors.fillna(0))
        drawing.mark(alarms.index, heights, colour, marker, size)
        drawing.key(f"{sign} {kind}", colour)
    alarms = _marks(signals, "warning", "drift")
    add_notes(
        drawing, signals, alarms.index, [f"{kind} × {n}" for kind, n in alarms[["kind", "count"]].to_numpy()]
    )
    return drawing


def _ends(values: np.ndarray, *included: float) -> tuple[float, float]:
    """The least and the greatest of the values, and never the same."""
    finite = [*values[np.isfinite(values)].tolist(), *included] or [0.0]
    return min(finite), max(finite) if max(finite) > min(finite) else min(finite) + 1


def _unmeasured_track(signals: Signals, other: Signals | None) -> Drawing:
    drawing = Drawing("Dormant units", 0, 1, {})
    drawing.key("drawn once the run has stood still for a moment")
    return drawing


def tracks_of(signals: Signals, slow_parts: bool = True) -> list[Track]:
    """The tracks, after the first, that this kind of model has something to put in."""
    model, (grows, prunes) = signals.model, signals.check_names
    offered: list[tuple[Track, object]] = [
        (size_track, model.sizes),
        (score_track, model.scores),
        (alarm_track, model.detector or model.has_detectors),
        (drift_track, model.scores and not model.detector),
        (functools.partial(own_check_track, 0), grows),
        (functools.partial(own_check_track, 1), prunes),
        (significance_track, model.scores and not (grows and prunes)),
    ]
    own = [track for track, wanted in offered if wanted]
    curves, health = curve_tracks(signals), health_tracks(signals)
    if not slow_parts:
        health = [_unmeasured_track] * len(health)
    # A watched net's held-out accuracy belongs under the accuracy, and its user's numbers at the end.
    return [*curves[:1], *own, *health, *curves[1:]]
