"""The IAL paper's Tables 1–7 and Figs. 3–8, from measured cells. Errors are in %."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz.experiments.cells import Result
from museviz.experiments.statistics import p_lower
from museviz.experiments.sweeps import runs_table
from museviz.ial import parse_groups
from museviz.ial.published import TABLES

_KEYS = ["data", "split", "approach"]


def ial_tables(results: Sequence[Result]) -> dict[str, pd.DataFrame]:
    figures = ["test_error", "validation_error", "training_error", "groups", "seconds", "ordering"]
    runs = runs_table(results).reindex(columns=[*_KEYS, "seed", *figures, "error"])
    steps = [
        {"data": cell.labels["data"], "split": cell.labels["split"], "step": step, **row}
        for cell, outcome in results
        if cell.labels["seed"] == 0 and "first_pass" in outcome
        for step, row in enumerate(pd.DataFrame(outcome["first_pass"]).to_dict("records"), 1)
    ]
    return {
        "ial_runs": runs,
        "ial_tables_1_7": pd.DataFrame(_approaches(runs)),
        "ial_figures_3_8": pd.DataFrame(
            steps, columns=["data", "split", "step", "feature", "group", "training_error", "test_error"]
        ),
    }


def _approaches(runs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for (data, split), rows in runs.groupby(["data", "split"], sort=False):
        paper = TABLES[data]
        errors = rows.pivot(index="seed", columns="approach", values="test_error")
        batch = errors["batch"].mean()
        for approach, own in rows.groupby("approach", sort=False):
            ordering = next(iter(own["ordering"].dropna()), "")
            error = errors[approach].mean()
            yield {
                **dict(zip(_KEYS, (data, split, approach), strict=True)),
                "runs": own["test_error"].count(),
                "failed": own["error"].count(),
                "test_error": error,
                "test_error_sd": errors[approach].std(),
                "quoted_test_error": paper.errors[approach],
                "improvement": 100 * (batch - error) / batch if batch else np.nan,
                "quoted_improvement": paper.improvements[approach],
                "p": np.nan if approach == "grouped" else p_lower(errors["grouped"], errors[approach]),
                "quoted_p": paper.p_values.get(approach, np.nan),
                "places_as_quoted": _same_places(ordering, paper.orderings[approach]),
                "features": len(_order(paper.orderings[approach])),
                "ordering": ordering,
                "quoted_ordering": paper.orderings[approach],
            }


def _order(notation: str) -> list[int]:
    return [feature for group in parse_groups(notation) for feature in group]


def _same_places(ours: str, theirs: str) -> float:
    return sum(a == b for a, b in zip(_order(ours), _order(theirs), strict=True)) if ours else np.nan
