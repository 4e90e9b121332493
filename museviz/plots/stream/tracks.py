"""The five tracks of a run, each defined once for the lab, the report and notebooks."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, BAD, GOOD, MUTED, WARN, layer_colour
from museviz.muse.drift import ALPHA_DRIFT, ALPHA_WARNING
from museviz.runs.run import Run
from museviz.runs.signals import Signals

OTHER = "#d6458f"
# Both bounds shrink alike with the rows on each side of the cut, so one is a fixed share of the other.
WARNING_SHARE = math.sqrt(math.log(ALPHA_WARNING) / math.log(ALPHA_DRIFT))
MAX_LAYER_KEYS = 6


def draw_tracks(run: Run, other: Run | None, start: int, stop: int, points: int = 400) -> list[Drawing]:
    """Rows from `start` up to `stop`. The `other` run is drawn behind, where it has those rows."""
    signals, behind = run.signals(start, stop, points), None
    if other is not None and (low := max(start, other.rows.start)) < (high := min(stop, other.rows.stop)):
        behind = other.signals(low, high, points)
    drawings = [track(signals, behind) for track in TRACKS]
    for drawing in drawings:
        drawing.rule(np.array(run.drifts) - 0.5, MUTED, "dashed")
    if run.drifts:
        drawings[0].key("┆ true drift")
    if behind:
        drawings[0].key("━ pinned run", OTHER)
    return drawings


def _add_notes(drawing: Drawing, signals: Signals, rows: pd.Index, texts: list[str]) -> None:
    """A tooltip for the bin that holds each of `rows`."""
    firsts = rows.to_numpy() - (rows.to_numpy() - signals.start) % signals.stride
    stops = np.minimum(firsts + signals.stride, signals.stop)
    where = [
        f"row {a:,}" if b == a + 1 else f"rows {a:,}–{b - 1:,}" for a, b in zip(firsts, stops, strict=True)
    ]
    drawing.note(
        firsts - 0.5, stops - 0.5, [f"{place}\n{text}" for place, text in zip(where, texts, strict=True)]
    )


def _curve(drawing: Drawing, signals: Signals, values: pd.Series, colour: str, width: float = 1.5) -> None:
    drawing.line(values.index, values, colour, width=width)
    if signals.stop - signals.start <= 120:
        drawing.mark(values.index, values, colour, "circle", 3)


def _marks(signals: Signals, *kinds: str) -> pd.DataFrame:
    return signals.marks[signals.marks["kind"].isin(kinds)]


def accuracy_track(signals: Signals, other: Signals | None) -> Drawing:
    drawing = Drawing(f"Accuracy, last {signals.span:,} rows", 0, 1, {0: "0%", 0.5: "50%", 1: "100%"})
    rates = signals.accuracy
    drawing.line(rates.index, rates["majority"], MUTED, "dotted", 1.2)
    drawing.line(rates.index, rates["no_change"], WARN, width=1)
    if other:
        drawing.line(other.accuracy.index, other.accuracy["accuracy"], OTHER, width=1.2)
    _curve(drawing, signals, rates["accuracy"], ACCENT, 2)
    drawing.key("━ model", ACCENT)
    drawing.key("─ no-change", WARN)
    drawing.key("┈ majority")
    texts = [f"model {a:.1%}\nno-change {b:.1%}\nmajority {c:.1%}" for a, b, c in rates.to_numpy().tolist()]
    _add_notes(drawing, signals, rates.index, texts)
    return drawing


def _steps(sizes: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    present = sizes[sizes > 0]
    return np.repeat(present.index, 2)[1:], np.repeat(present.to_numpy(), 2)[:-1]


def size_track(signals: Signals, other: Signals | None) -> Drawing:
    sizes = signals.sizes
    layers = (sizes > 0).sum(axis=1)
    top = int(max(4, sizes.max().max(), layers.max(), other.sizes.max().max() if other else 0))
    drawing = Drawing("Units per layer", 0, top, {0: "0", top: str(top)})
    for _, units in other.sizes.items() if other else ():
        drawing.line(*_steps(units), OTHER, width=1)
    drawing.line(*_steps(layers), MUTED, "dotted")
    shown = [int(layer) for layer in sizes.columns if sizes[layer].any()]
    for layer in shown:
        drawing.line(*_steps(sizes[layer]), layer_colour(layer), width=2)
    for layer in shown[:MAX_LAYER_KEYS]:
        drawing.key(f"━ layer {layer}" if layer == 1 else f"━ {layer}", layer_colour(layer))
    drawing.key("┈ number of layers")
    drawing.key("◆ new layer")
    born = _marks(signals, "layer")["layer"]
    heights = [sizes[layer].asof(row) for row, layer in born.items()]
    drawing.mark(born.index, heights, [layer_colour(layer) for layer in born], "diamond", 10)
    texts = [
        f"from row {row:,}\n" + "\n".join(f"layer {k}: {n} units" for k, n in enumerate(units, 1) if n)
        for row, units in zip(sizes.index[:-1], sizes.to_numpy()[:-1].tolist(), strict=True)
    ]
    drawing.note(sizes.index[:-1] - 0.5, sizes.index[1:] - 0.5, texts)
    return drawing


def score_track(signals: Signals, other: Signals | None) -> Drawing:
    drawing = Drawing("Layer scores", -0.6 if other else -0.32, 1, {0: "0", 1: "1"})
    for source, top in ((signals, -0.1), (other, -0.38)):
        if source:
            won = source.winners
            colours = [layer_colour(layer) for layer in won["layer"]]
            edges = {"left": won.index - 0.5, "right": won["stop"] - 0.5, "bottom": top - 0.22, "top": top}
            drawing.add("bands", **edges, colour=colours, alpha=0.9 if source is signals else 0.5)
    scores = signals.scores
    for layer in scores.columns:
        _curve(drawing, signals, scores[layer], layer_colour(int(layer)), 1.5 if scores.shape[1] < 5 else 1)
    drawing.key("▬ the winner, whose answer counts" + ("; below it, the pinned run's" if other else ""))
    winners = signals.winners["layer"].reindex(scores.index, method="ffill")
    texts = [
        "\n".join(
            f"layer {k}: {s:.3f}{' ★' * (k == winner)}" for k, s in enumerate(row, 1) if not math.isnan(s)
        )
        for row, winner in zip(scores.to_numpy().tolist(), winners, strict=True)
    ]
    _add_notes(drawing, signals, scores.index, texts)
    return drawing


def drift_track(signals: Signals, other: Signals | None) -> Drawing:
    """The bounds differ from test to test, so the gap is drawn as a share of its own drift bound."""
    drawing = Drawing("Drift gap ÷ bound", 0, 1.5, {0: "0", 1: "1"})
    ends = [signals.start - 0.5, signals.stop - 0.5]
    drawing.line(ends, [WARNING_SHARE] * 2, WARN, "dashed", 1)
    drawing.line(ends, [1, 1], BAD, width=1)
    looks = {"stable": (MUTED, "circle", 4), "warning": (WARN, "square", 7), "drift": (BAD, "star", 11)}
    for source in filter(None, (other, signals)):
        checks, own = source.checks, source is signals
        share = (checks["gap"] / checks["drift_bound"]).clip(0, 1.4)
        drawing.line(checks.index, share, MUTED if own else OTHER, width=1, alpha=0.6)
        for state, (colour, marker, size) in looks.items():
            chosen = share[checks["state"] == state]
            drawing.mark(chosen.index, chosen, colour if own else OTHER, marker, size, fill=float(own))
    drawing.key("★ drift", BAD)
    drawing.key("■ warning", WARN)
    drawing.key("● stable")
    checks, reach = signals.checks, max(0.5, (signals.stop - signals.start) / 150)
    texts = [
        f"row {c.Index:,}: {c.state}\ngap {c.gap:.4f}\n"
        f"warning bound {c.warning_bound:.4f}\ndrift bound {c.drift_bound:.4f}"
        for c in checks.itertuples()
    ]
    drawing.note(checks.index - reach, checks.index + reach, texts)
    return drawing


def significance_track(signals: Signals, other: Signals | None) -> Drawing:
    """Level and threshold lie too close to tell apart, so the level is drawn as a share of its threshold."""

    def shares(source: Signals) -> list[pd.Series]:
        return [
            (gauge["level"] / gauge["limit"]).clip(upper=1.02) for gauge in (source.bias, source.variance)
        ]

    bias, variance = shares(signals)
    grows, prunes = ("need", "size") if signals.by_fit else ("bias", "variance")
    low = math.floor(10 * np.nanmin([0.9, bias.min(), variance.min()])) / 10
    drawing = Drawing(f"{grows.capitalize()} and {prunes} ÷ threshold", low, 1.02, {low: f"{low:g}", 1: "1"})
    drawing.line([signals.start - 0.5, signals.stop - 0.5], [1, 1], MUTED, width=1)
    for share, dash in zip(shares(other) if other else (), ("solid", "dotted"), strict=False):
        drawing.line(share.index, share.clip(lower=low), OTHER, dash, 1)
    _curve(drawing, signals, variance, BAD, 1.2)
    _curve(drawing, signals, bias, GOOD, 1.8)
    drawing.mark(_marks(signals, "grow").index, 1, GOOD, "triangle")
    drawing.mark(_marks(signals, "prune").index, 1, BAD, "inverted_triangle")
    drawing.key(f"━ {grows}, ▲ growth", GOOD)
    drawing.key(f"─ {prunes}, ▼ pruning", BAD)
    if len(refused := _marks(signals, "unit cap", "veto")):
        drawing.mark(refused.index, 1, MUTED, "x")
        drawing.key("× refused")

    def reading(name: str, level: float, limit: float) -> str:
        return f"{name}: not tested" if math.isnan(level) else f"{name} {level:.5f}, threshold {limit:.5f}"

    texts = [
        f"{reading(grows, b.level, b.limit)}\n{reading(prunes, v.level, v.limit)}"
        for b, v in zip(signals.bias.itertuples(), signals.variance.itertuples(), strict=True)
    ]
    _add_notes(drawing, signals, signals.bias.index, texts)
    return drawing


TRACKS: list[Callable[[Signals, Signals | None], Drawing]] = [
    accuracy_track,
    size_track,
    score_track,
    drift_track,
    significance_track,
]
