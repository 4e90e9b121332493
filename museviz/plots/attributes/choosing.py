"""Figures of how features are chosen: the contest at one step, and the error by the number of columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from museviz._errors import InputError
from museviz.drawings.palette import ACCENT, GOOD, MUTED, WARN, class_colour
from museviz.ial import IALResult, Importance
from museviz.ial.explanations import runner_up
from museviz.plots.charts.named_chart import Figure, scaled_drawing

NO_CENTRES = "This result was saved before results kept the classes’ centres. Train it again to see them."
MOST_CLASSES = 16


class Contender(NamedTuple):
    """One feature, as the criterion sees it in the scaled training rows."""

    feature: int
    centres: np.ndarray  # Each class's mean,
    spreads: np.ndarray  # and its standard deviation.
    effect: str  # What importing it does to the criterion.


def contenders(result: IALResult, place: int) -> list[Contender]:
    """The feature at `place` of the order, and the runner-up if any is left."""
    ordering, rival = result.ordering, runner_up(result, place)
    if ordering.centres is None:
        return []
    features = [int(ordering.order[place]), *([] if rival is None else [rival])]
    return [
        Contender(f, ordering.centres[:, f], np.sqrt(ordering.within[:, f]), _effect(result, place, f))
        for f in features
    ]


def _effect(result: IALResult, place: int, feature: int) -> str:
    ordering = result.ordering
    if result.wilks:
        alone, now = 1 - result.wilks.ratios[[0, min(place, len(result.wilks.ratios) - 1)], feature]
        return f"classes explain {alone:.1%} of it" + f"; {now:.1%} of what is new" * bool(place)
    if ordering.constant[feature]:
        return "a constant adds to neither, so AD stays"
    # AD is the first of these two over the second.
    before, after = (
        np.array([np.sqrt(ordering.between[each].sum()), np.sqrt(ordering.within[:, each].sum(axis=1)).sum()])
        for each in (ordering.order[:place], np.append(ordering.order[:place], feature))
    )
    if not before.all():
        return f"centres lie {after[0]:.3g} apart; spreads sum to {after[1]:.3g}"
    centres, spreads = (_percent(rise) for rise in after / before - 1)
    return f"centres part by {centres}; spreads grow by {spreads}"


def _percent(share: float) -> str:
    return f"{share:,.0%}" if share >= 0.1 else f"{share:.1%}" if share >= 0.01 else f"{share:.2%}"


def draw_spreads(result: IALResult, place: int) -> Figure:
    """The classes stand side by side along the chosen feature, and again along the runner-up."""
    if not (pair := contenders(result, place)):
        raise InputError(NO_CENTRES)
    ends = [each.centres + side * each.spreads for each in pair for side in (-1, 1)]
    drawing = scaled_drawing(f"The classes at step {place + 1}", ends, from_zero=False)
    offsets = np.linspace(-0.4, 0.4, len(result.learned) + 2)[1:-1]
    for at, each in enumerate(pair, 1):
        for x, code, centre, spread in zip(at + offsets, result.learned, *each[1:3], strict=True):
            drawing.line([x, x], [centre - spread, centre + spread], class_colour(code), width=7, alpha=0.45)
            drawing.mark(x, centre, class_colour(code), "circle", 9)
            text = f"class {result.classes[code]}\ncentre {centre:.3g}, spread {spread:.3g}"
            drawing.note([x - 0.4 / len(offsets)], [x + 0.4 / len(offsets)], [text])
    drawing.key("● centre ± spread")
    for code in result.learned[:MOST_CLASSES]:
        drawing.key(f"● {str(result.classes[code])[:12]}", class_colour(code))
    names = [f"{mark}{result.feature_names[c.feature]}" for mark, c in zip(("★ ", ""), pair, strict=False)]
    axis = "    ".join(f"{role}: {c.effect}." for role, c in zip(("Chosen", "Runner-up"), pair, strict=False))
    return Figure(drawing, axis, len(pair), names)


def draw_column_errors(found: Importance) -> Figure:
    """The numbers of columns that were tried stand at equal distances."""
    curve = found.curve
    x, kept = np.arange(1, len(curve) + 1), (curve.index == len(found.keep)) & found.beats_guessing
    drawing = scaled_drawing("Error", curve[["low", "high"]], "%", from_zero=False)
    for bottom, top, alpha in (("low", "high", 0.12), ("under", "over", 0.26)):
        band = curve.assign(under=curve["error"] - curve["se"], over=curve["error"] + curve["se"])
        drawing.add(
            "bands",
            left=x - 0.5,
            right=x + 0.5,
            bottom=band[bottom],
            top=band[top],
            colour=ACCENT,
            alpha=alpha,
        )
    drawing.key("▒ ± 1 s.e., and all splits", ACCENT)
    drawing.line([0.5, len(curve) + 0.5], [found.limit] * 2, GOOD, "dashed")
    if drawing.low <= found.blind <= drawing.high:
        drawing.line([0.5, len(curve) + 0.5], [found.blind] * 2, MUTED, "dotted")
    drawing.line(x, curve["error"], ACCENT, width=2)
    drawing.mark(x[~kept], curve["error"][~kept], ACCENT, "circle", 5)
    drawing.mark(x[kept], curve["error"][kept], WARN, "star", 17)
    drawing.key("╍ best + 1 s.e.", GOOD)
    if kept.any():
        drawing.key("★ enough", WARN)
    if drawing.low <= found.blind <= drawing.high:
        drawing.key("┈ guess")
    notes = [
        f"the best {count:,}\nerror {row.error:.1f}% ± {row.se:.1f}\nsplits {row.low:.1f}% to {row.high:.1f}%"
        for count, row in zip(curve.index, curve.itertuples(), strict=True)
    ]
    drawing.note(x - 0.5, x + 0.5, notes)
    return Figure(drawing, "number of columns, best first", len(curve), [f"{n:,}" for n in curve.index])
