"""What the IAL paper claims, as checks on one data set and one way to split it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import pandas as pd

from museviz.experiments.papers.plan import PAPERS
from museviz.experiments.papers.verdicts import Claim, Untestable, beats, figure, matching
from museviz.ial import APPROACHES

MARGIN = 0.1  # How far above a published error, as a share of it, still counts as reaching it.
_Finding = tuple[bool, str]


@dataclass(frozen=True)
class Benchmark:
    name: str
    split: str
    table: pd.DataFrame
    runs: pd.DataFrame

    def of(self, approach: str, column: str = "test_error") -> float:
        return figure(self.table, column, data=self.name, split=self.split, approach=approach)


def _same_order(case: Benchmark) -> _Finding:
    same, features = case.of("ad", "places_as_quoted"), case.of("ad", "features")
    if case.split != PAPERS:
        raise Untestable("other training rows give another order")
    return same == features, f"{same:.0f} of {features:.0f} places"


def _reached(case: Benchmark) -> _Finding:
    ours, theirs = case.of("grouped"), case.of("grouped", "quoted_test_error")
    return ours <= theirs * (1 + MARGIN), f"{ours:.2f}% against a quoted {theirs:.2f}%"


def _lowest(case: Benchmark) -> _Finding:
    rivals = sorted(list(APPROACHES)[1:], key=case.of)
    findings = [(_beats(case, approach), APPROACHES[approach]) for approach in rivals]
    (passes, evidence), nearest = min(findings, key=lambda finding: finding[0][0])
    return passes, f"{nearest}: {evidence}"


def _beats(case: Benchmark, approach: str) -> _Finding:
    ours, theirs = (
        matching(case.runs, data=case.name, split=case.split, approach=name) for name in ("grouped", approach)
    )
    return beats(ours, theirs, "test_error", "{:.2f}% against {:.2f}%")


_RIVALS = {
    "ad": "plain AD order",
    "contribution": "contribution order",
    "original": "the original order",
    "batch": "training on all features at once",
}
_TEST = "Its error is lower by Wilcoxon's two-sided test, paired by seed, at 5%."

# fmt: off
CLAIMS = (
    Claim("Tables 1–6", "AD orders the features as published.",
          "Every place is the same, on the paper's training rows.", _same_order),
    Claim("Tables 1–6", "Grouping reaches the published error.",
          f"Our mean error is at most {1 + MARGIN} times the paper's.", _reached),
    Claim("Section 4.8", "Grouping has the lowest error of the five approaches.",
          "It beats each of the other four, by the test below.", _lowest),
    *(Claim("Table 7", f"Grouping beats {title}.", _TEST, partial(_beats, approach=approach))
      for approach, title in _RIVALS.items()),
)
# fmt: on
