"""Summaries over seeds, and the papers' paired test."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.wording import choices, quoted

SIGNIFICANCE = 0.05


def spread(table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """The `mean`, `low` and `high` of `value` over the rows that share `by`, in order of appearance."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give the DataFrame that museviz.sweep returns, not {type(table).__name__}.")
    for name in (*by, value):
        if name not in table:
            hint = "Sweep with windows=True." if name == "row" else choices(name, map(str, table.columns))
            raise InputError(f"The table has no column {quoted(name)}. {hint}")
    if not pd.api.types.is_numeric_dtype(table[value]):
        raise InputError(f"The column {quoted(value)} does not hold numbers. Choose one that does.")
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
