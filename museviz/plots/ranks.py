"""The critical-difference diagram of a ranking."""

from __future__ import annotations

from typing import Any

from bokeh import models

from museviz._errors import InputError
from museviz.datasets.wording import counted
from museviz.drawings.palette import ACCENT, MUTED
from museviz.experiments.ranking import Ranking
from museviz.plots.charts.named_chart import shortened
from museviz.plots.charts.plain_chart import plain_plot
from museviz.plots.saving import Pane
from museviz.plots.series import looks, measure_name

# In pixels. The axis of ranks is at the height 0, and all else hangs below it.
_WIDTH, _LETTER, _BAR_GAP, _NAME_GAP, _ABOVE, _BELOW = 660, 6.1, 8, 22, 26, 30
_LONGEST_NAME = 28
_TEXT: dict[str, Any] = {"text_color": MUTED, "text_font_size": "12px", "text_baseline": "bottom"}


def critical_difference(ranking: Ranking) -> Pane:
    """Each model at its mean rank, with a bar that joins models that cannot be told apart.

    The bars come from Wilcoxon's tests with Holm's correction, as in `ranking.pairs`.

    Parameters
    ----------
    ranking : Ranking
        What `museviz.experiments.rank` returns.

    Examples
    --------
    >>> import museviz as mv
    >>> table = mv.sweep(mv.datasets.load("lines", rows=500), ["paper", "tuned"], seeds=6, jobs=1)
    >>> figure = mv.plots.critical_difference(mv.experiments.rank(table))
    """
    if not isinstance(ranking, Ranking):
        raise InputError(f"Give what museviz.experiments.rank returns, not {type(ranking).__name__}.")
    if len(ranks := ranking.ranks.dropna()) < 2:
        raise InputError(f"There is nothing to draw. {ranking.sentence()}")
    count, groups = len(ranks), alike_groups(ranking)
    names = [
        f"{shortened(look.title, _LONGEST_NAME)} ({rank:.2f})"
        for look, rank in zip(looks(ranks.index).values(), ranks, strict=True)
    ]
    # The names stand on both sides of the axis, the better half on the left.
    share = min((_LETTER * max(map(len, names)) + 8) / _WIDTH, 0.36)
    margin, half = (count - 1) * share / (1 - 2 * share), -(-count // 2)
    left, right, first_name = 1 - margin, count + margin, -_BAR_GAP * (len(groups) + 1) - _NAME_GAP
    notes = _notes(ranking)
    bottom = first_name - _NAME_GAP * (half - 1) - _BELOW - 16 * (len(notes) - 1)

    plot = plain_plot(
        f"Mean rank by {measure_name(ranking.measure)}, over {counted(len(ranking.scores), ranking.unit)}",
        x_range=models.Range1d(left, right),
        y_range=models.Range1d(bottom, _ABOVE),
        frame_width=_WIDTH,
        frame_height=_ABOVE - bottom,
    )
    plot.axis.visible = plot.grid.visible = False
    ticks = list(range(1, count + 1, -(-count // 12)))
    plot.segment([1, *ticks], [0] * (len(ticks) + 1), [count, *ticks], [0, *[5] * len(ticks)], color=MUTED)
    plot.text(ticks, [7] * len(ticks), [str(tick) for tick in ticks], text_align="center", **_TEXT)
    for places, edge, side in ((range(half), left, "left"), (range(count - 1, half - 1, -1), right, "right")):
        at, edges = [ranks.iloc[place] for place in places], [edge] * len(places)
        heights = [first_name - _NAME_GAP * line for line in range(len(places))]
        plot.segment(at + at, [0] * len(at) + heights, at + edges, heights + heights, color=MUTED)
        texts = [names[place] for place in places]
        plot.text(edges, [height + 2 for height in heights], texts, text_align=side, **_TEXT)
    overhang = (right - left) * 4 / _WIDTH  # so that a bar shows between models of the same rank
    heights = [-_BAR_GAP * (line + 1) for line in range(len(groups))]
    plot.segment(
        [ranks[group[0]] - overhang for group in groups],
        heights,
        [ranks[group[-1]] + overhang for group in groups],
        heights,
        color=ACCENT,
        line_width=4,
    )
    heights = [bottom + 2 + 16 * line for line in reversed(range(len(notes)))]
    plot.text([left] * len(notes), heights, notes, text_align="left", **_TEXT)
    return Pane(plot)


def alike_groups(ranking: Ranking) -> list[list[Any]]:
    """The longest runs of neighbours in rank among which no two differ."""
    order, pairs = list(ranking.ranks.index), ranking.pairs[ranking.pairs["differ"]]
    differing = set(zip(pairs["model"], pairs["other"], strict=True))
    groups, reached = [], 0
    for start in range(len(order)):
        stop = start + 1
        while stop < len(order) and not any((one, order[stop]) in differing for one in order[start:stop]):
            stop += 1
        if stop > max(reached, start + 1):
            groups.append(order[start:stop])
        reached = max(reached, stop)
    return groups


def _notes(ranking: Ranking) -> list[str]:
    if ranking.enough:
        notes = ["A bar joins models that cannot be told apart at 5%."]
    else:
        notes = [f"To tell any of these apart takes {ranking.needed} {ranking.unit}s."]
    if missing := len(ranking.missing):
        notes.append(f"{counted(missing, 'run')} failed or missing, and in no rank.")
    return notes
