"""A ranking in words, and as a table for a paper, a README, a terminal or a notebook."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from museviz.datasets.wording import counted
from museviz.experiments.paired_runs import FAILED, NOT_RUN, UNDEFINED
from museviz.experiments.statistics import SIGNIFICANCE
from museviz.runs.measuring.metrics import MEASURES

if TYPE_CHECKING:
    from museviz.experiments.ranking import Ranking

_MOST_NAMED = 5
_FEWEST_FOR_FRIEDMAN = 5  # With fewer runs, its chi-squared approximation is poor.
_REASONS = {FAILED: "failed", NOT_RUN: "was not run", UNDEFINED: "has no value"}
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # At the start of a line, these would be read as options of the line break before them.
        **{sign: f"{{{sign}}}" for sign in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "η": r"$\eta$",
        "ε": r"$\varepsilon$",
    }
)


def verdict(ranking: Ranking, titles: Mapping[Any, str]) -> str:
    def title(model: Any) -> str:
        return titles.get(model, str(model))

    told = [_finding(ranking, title), _missing_runs(ranking, title)]
    if ranking.measure not in MEASURES:
        # The direction is then a guess from the name, so the reader must be able to check it.
        direction = "lower" if ranking.lower_is_better else "higher"
        told.append(f"A {direction} {ranking.measure.replace('_', ' ')} counts as better.")
    return " ".join(filter(None, told))


def _finding(ranking: Ranking, title: Callable[[Any], str]) -> str:
    scores, best = ranking.scores, [title(model) for model in ranking.best]
    runs = counted(len(scores), ranking.unit)
    if len(ranking.ranks) < 2 or scores.empty:
        return "We cannot tell which is best: too few runs have finished."
    if (scores.nunique(axis=1) == 1).all():
        return f"{'Both' if len(best) == 2 else f'All {len(best)}'} tie exactly, over {runs}."
    if not ranking.enough:
        takes = f"to tell {len(best)} apart takes at least {ranking.needed}"
        differ = len(best) > 2 and len(scores) >= _FEWEST_FOR_FRIEDMAN and ranking.p_value < SIGNIFICANCE
        overall = f"They are not all equal (Friedman's test, {p_text(ranking.p_value)}). " * differ
        return f"{overall}We cannot tell which is best from {runs}: {takes}."
    if len(best) == len(ranking.ranks):
        return f"Too close to call over {runs}: {best[0]} has not been shown to be better than any other."
    if len(best) > 1:
        behind = [title(model) for model in ranking.ranks.index if model not in ranking.best]
        return (
            f"Too close to call between {joined(best)}, over {runs}. "
            f"{joined(behind)} {'is' if len(behind) == 1 else 'are'} worse than {best[0]}, beyond chance."
        )
    pairs = ranking.pairs
    largest = pairs["p_value"][pairs["model"] == ranking.best[0]].max()
    claim = "is the best" if ranking.missing.empty else "leads on the runs that all have finished"
    return f"{best[0]} {claim}, beyond chance over {runs} ({p_text(largest)} against its nearest rival)."


def _missing_runs(ranking: Ranking, title: Callable[[Any], str]) -> str:
    if (missing := ranking.missing).empty:
        return ""
    named = []
    for (model, data, reason), runs in missing.groupby(["model", "data", "reason"], sort=False):
        seeds = f"seed{'s' * (len(runs) > 1)} {joined([str(seed) for seed in runs['seed']])}"
        place = "" if ranking.unit == "seed" else f" on {data}"
        named.append(f"{title(model)} {_REASONS[str(reason)]}{place} with {seeds}")
    more = f"; and {len(named) - _MOST_NAMED} more such cases" if len(named) > _MOST_NAMED else ""
    count = counted(len(missing), "run")
    return f"No winner can be named with {count} missing: {'; '.join(named[:_MOST_NAMED])}{more}."


def joined(names: Sequence[str]) -> str:
    """As in "a, b and c". Names that hold a comma are parted by semicolons."""
    comma = "; " if any("," in name for name in names) else ", "
    return f"{comma.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def p_text(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    # One more digit, where rounding would hide which side of the level it lies on.
    return f"p = {p:.4f}" if round(p, 3) == SIGNIFICANCE else f"p = {p:.3f}"


def _lines(ranking: Ranking, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The heading, a line for each data set, and the mean ranks. `bold` is a format for a best mean."""
    table = ranking.table
    models = [*ranking.ranks.index, *(one for one in table["model"].unique() if one not in ranking.ranks)]
    known, largest = MEASURES.get(ranking.measure), table["mean"].abs().max()
    scale = 100 if known and known.percent and not largest > 1 else 1
    digits = 0 if largest * scale >= 1000 else 1 if largest * scale >= 20 else 2 if largest * scale > 2 else 3
    reasons = ranking.missing.groupby(["data", "model"])["reason"].first()

    def text(cell: Any) -> str:
        if cell.missing:
            share = f"{cell.missing} of {cell.missing + cell.runs} " * bool(cell.runs)
            return share + reasons[cell.data, cell.model]
        spread = "" if pd.isna(cell.sd) else f" ± {cell.sd * scale:,.{digits}f}"
        figure = escape(f"{cell.mean * scale:,.{digits}f}{spread}")
        return bold.format(figure) if cell.best_mean else figure

    def name(thing: Any) -> str:
        return escape(" ".join(str(thing).split()))

    corner = (known.title + " (%)" * known.percent) if known else ranking.measure.replace("_", " ")
    texts = {(cell.data, cell.model): text(cell) for cell in table.itertuples()}
    ranks = ranking.ranks.dropna()
    return [
        [name(corner), *map(name, models)],
        *([name(data), *(texts[data, model] for model in models)] for data in table["data"].unique()),
        ["Mean rank", *(f"{ranks[model]:.2f}" if model in ranks else "none" for model in models)],
    ]


def latex(ranking: Ranking) -> str:
    lines = _lines(ranking, lambda text: text.translate(_LATEX), r"\textbf{{{}}}")
    head, *body, foot = (" & ".join(line) + r" \\" for line in lines)
    rule, columns = r"\hline", "l" + "r" * (len(lines[0]) - 1)
    parts = [rf"\begin{{tabular}}{{{columns}}}", rule, head, rule, *body, rule, foot, rule, r"\end{tabular}"]
    return "\n".join(parts) + "\n"


def markdown(ranking: Ranking) -> str:
    def escape(text: str) -> str:
        return html.escape(re.sub(r"([\\`*_\[\]|$~])", r"\\\1", text), quote=False)

    head, *rest = _lines(ranking, escape, "**{}**")
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rest]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plain(ranking: Ranking) -> str:
    """For a terminal, where a star marks the best mean."""
    lines = _lines(ranking, str, "*{}")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for first, *rest in lines
    )


def web(ranking: Ranking) -> str:
    head, *rest = _lines(ranking, html.escape, "<b>{}</b>")
    rows = ["".join(f"<th>{cell}</th>" for cell in head)]
    rows += [f"<th>{first}</th>" + "".join(f"<td>{cell}</td>" for cell in cells) for first, *cells in rest]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="tex2jax_ignore"><table>{body}</table><p>{html.escape(ranking.sentence())}</p></div>'
