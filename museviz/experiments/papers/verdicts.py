"""Judging a claim: it holds only if it passes in every case that could be tested."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from museviz.experiments.ranking import BETTER, CANNOT_TELL, TOO_CLOSE, rank
from museviz.experiments.ranking_text import p_text

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "could not be tested"


class Untestable(Exception):
    """Raised by a check, with the reason."""


@dataclass(frozen=True)
class Claim:
    source: str  # Where the paper makes it.
    text: str
    rule: str
    # From the figures of one case, whether it passes and the numbers that decide it.
    check: Callable[[Any], tuple[bool, str]]


def judge(paper: str, claims: Iterable[Claim], cases: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A row for each claim and case, with the claim's `verdict` and that case's `finding`."""
    rows = []
    for claim in claims:
        findings = {name: _finding(claim, case) for name, case in cases.items()}
        found = [finding for finding, _ in findings.values()]
        verdict = FAILS if FAILS in found else HOLDS if HOLDS in found else UNTESTED
        about = {"paper": paper, "source": claim.source, "claim": claim.text, "rule": claim.rule}
        tally = {
            "verdict": verdict,
            "passed": found.count(HOLDS),
            "tested": len(found) - found.count(UNTESTED),
        }
        rows += [
            {**about, **tally, "case": name, "finding": finding, "evidence": evidence}
            for name, (finding, evidence) in findings.items()
        ]
    return rows


def _finding(claim: Claim, case: Any) -> tuple[str, str]:
    try:
        passes, evidence = claim.check(case)
    except Untestable as reason:
        return UNTESTED, str(reason)
    return HOLDS if passes else FAILS, evidence


def matching(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows that have these values; there is at least one."""
    if not table.empty:
        table = table[(table[list(values)] == list(values.values())).all(axis=1)]
    if table.empty:
        raise Untestable("not run")
    return table


def figure(table: pd.DataFrame, column: str, **values: Any) -> float:
    """The mean of a column over the matching rows."""
    rows = matching(table, **values)
    if "failed" in rows and rows["failed"].any():
        raise Untestable("a run failed")
    if pd.isna(mean := rows[column].astype(float).mean()):
        raise Untestable("not run")
    return float(mean)


def beats(ours: pd.DataFrame, theirs: pd.DataFrame, measure: str, figures: str) -> tuple[bool, str]:
    """Whether some runs are better than others beyond chance, seed by seed.

    `figures` is the format of their two means, in the evidence.
    """
    sides = pd.concat([ours.assign(model="ours"), theirs.assign(model="theirs")])
    ranking = rank(sides, measure, by="model")
    if len(missing := ranking.missing):
        seed, reason = missing.iloc[0][["seed", "reason"]]
        raise Untestable(f"a run is missing (seed {seed}: {reason})")
    test = ranking.against("ours").iloc[0]
    means = figures.format(*ranking.scores.mean())
    if test["outcome"] == CANNOT_TELL:
        raise Untestable(f"{means}, but it takes {ranking.needed} seeds to tell")
    doubt = f", {TOO_CLOSE}" * (test["outcome"] == TOO_CLOSE)
    return test["outcome"] == BETTER, f"{means}{doubt} ({p_text(test['p_value'])})"
