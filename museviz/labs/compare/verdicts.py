"""What the Compare lab concludes from a view's runs. Every conclusion is a ranking's."""

from __future__ import annotations

import pandas as pd

from museviz.datasets.wording import counted
from museviz.experiments.models import WHOLE
from museviz.experiments.ranking import BETTER, CANNOT_TELL, TOO_CLOSE, WORSE, Ranking
from museviz.experiments.ranking_text import joined
from museviz.experiments.statistics import runs_needed


def losses_without(ranking: Ranking) -> pd.Series:
    """The points of accuracy that each ablation loses beyond chance, the largest first."""
    if not _is_whole(ranking):
        return pd.Series(dtype=float)
    tests = ranking.against(WHOLE)
    return 100 * tests["difference"][tests["outcome"] == BETTER].sort_values(ascending=False)


def on_ablations(ranking: Ranking) -> str:
    """Each ablation against the whole model."""
    if not _is_whole(ranking):
        return ranking.sentence()
    tests, seeds = ranking.against(WHOLE), counted(len(ranking.scores), "seed")
    if (tests["outcome"] == CANNOT_TELL).all():
        return f"We cannot tell from {seeds} what matters: that takes at least {runs_needed(len(tests))}."
    tests = tests.sort_values("difference", key=abs, ascending=False)
    sentences = []
    for outcome, opening in ((BETTER, "Less accurate"), (WORSE, "More accurate")):
        if len(gaps := -100 * tests["difference"][tests["outcome"] == outcome]):
            named = joined([f"{_lower(name)} ({_points(gap)})" for name, gap in gaps.items()])
            sentences.append(f"{opening} than the whole model, beyond chance over {seeds}: {named}.")
    if len(close := tests.index[tests["outcome"] == TOO_CLOSE]):
        over = "" if sentences else f" over {seeds}"
        sentences.append(f"Too close to call{over}: {joined([_lower(name) for name in close])}.")
    return " ".join(sentences)


def _is_whole(ranking: Ranking) -> bool:
    return ranking.missing.empty and WHOLE in ranking.ranks.index


def _lower(title: object) -> str:
    return str(title)[:1].lower() + str(title)[1:]


def _points(gap: float) -> str:
    return f"{gap:+.{1 if abs(gap) >= 0.1 else 2}f}".replace("-", "−")
