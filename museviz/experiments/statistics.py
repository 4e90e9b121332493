"""Summaries over seeds, and the statistical tests behind a ranking."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.wording import choices, quoted
from museviz.runs.measuring.metrics import MEASURES

SIGNIFICANCE = 0.05
DIGITS = 12  # Figures that agree to this many decimals differ only by rounding, and are a tie.
_MOST_ENUMERATED = 13
# A column is a cost if one of the words in its name is among these.
_COSTS = {
    *("error", "errors", "loss", "rmse", "mse", "mae", "brier", "forgetting", "misses", "alarms", "delay"),
    *("seconds", "time", "runtime", "latency", "memory", "cost", "layers", "units", "parameters", "size"),
}


def check_columns(table: pd.DataFrame, by: Sequence[str], value: str) -> None:
    """Raise InputError unless this is a table with those columns, and `value` holds numbers."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give the DataFrame that museviz.sweep returns, not {type(table).__name__}.")
    for name in (*by, value):
        if name not in table:
            hint = "Sweep with windows=True." if name == "row" else choices(name, map(str, table.columns))
            raise InputError(f"The table has no column {quoted(name)}. {hint}")
    if not pd.api.types.is_numeric_dtype(table[value]):
        raise InputError(f"The column {quoted(value)} does not hold numbers. Choose one that does.")


def spread(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """The `mean`, `low` and `high` of `value` over the rows that share `by`, in order of appearance."""
    check_columns(table, by, value)
    groups = table.dropna(subset=[value]).groupby(list(by), sort=False)[value]
    return groups.agg(mean="mean", low="min", high="max").reset_index()


def p_lower(ours: pd.Series, theirs: pd.Series) -> float:
    """Wilcoxon's one-sided signed-rank test that `ours` is the lower, paired by index. Ties are left out."""
    from scipy.stats import wilcoxon

    # Rounded, so that equal differences tie.
    differences = (ours - theirs).dropna().round(9).to_numpy()
    if not len(differences):
        return np.nan
    differences = differences[differences != 0]
    return float(wilcoxon(differences, alternative="less").pvalue) if len(differences) else 1.0


def lower_is_better(column: str) -> bool:
    """Whether a column of a table of runs is a cost, such as an error, a time or a size."""
    if column in MEASURES:
        return MEASURES[column].lower_is_better
    return bool(_COSTS & set(re.findall("[a-z]+", column.lower())))


def signed_rank(differences: pd.Series) -> float:
    """The p-value of Wilcoxon's two-sided signed-rank test. Pairs that tie are left out."""
    from scipy.stats import rankdata, wilcoxon

    # Rounded, so that differences that are equal on paper get the same rank.
    untied = differences.round(DIGITS).to_numpy(float)
    untied = untied[untied != 0]
    if len(untied) > _MOST_ENUMERATED:
        return float(wilcoxon(untied).pvalue)
    # SciPy also tries every choice of signs here if some ranks tie, but it takes seconds over that.
    ranks = rankdata(np.abs(untied))
    signs = 2 * ((np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks))) & 1) - 1
    return float(np.mean(np.abs(signs @ ranks) >= abs(np.sign(untied) @ ranks)))


def friedman(scores: pd.DataFrame) -> float:
    """The p-value of Friedman's test that the columns differ. For two columns it is Wilcoxon's."""
    from scipy.stats import friedmanchisquare

    if len(scores) < 2 or (scores.nunique(axis=1) <= 1).all():
        return 1.0
    if scores.shape[1] == 2:
        return signed_rank(scores.iloc[:, 0] - scores.iloc[:, 1])
    return float(friedmanchisquare(*scores.to_numpy().T).pvalue)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's correction of p-values for having made all of these tests."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)


def runs_needed(tests: int) -> int:
    """The fewest paired runs with which one of that many signed-rank tests can pass Holm's correction.

    If one model wins all of n runs, the p-value is 2 / 2ⁿ, and Holm multiplies it by the number of tests.
    """
    return math.floor(math.log2(2 * max(tests, 1) / SIGNIFICANCE)) + 1
