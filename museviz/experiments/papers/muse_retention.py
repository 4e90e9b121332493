"""What each network keeps of the earlier tasks of the two MNISTs. The paper has no such table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from museviz.experiments.cells import Result

_KEYS = ["data", "model", "variant", "labels"]
_FIGURES = ["accuracy", "forgetting", "backward_transfer"]


def retention_tables(results: Sequence[Result]) -> dict[str, pd.DataFrame]:
    """In % and points: each run's figures, and the matrices as means over the seeds."""
    runs, squares = [], []
    for cell, outcome in results:
        failed = [{"labels": labels} for labels in cell.options.get("retention", ())]
        for kept in outcome.get("retention", failed):
            run = {**cell.labels, "labels": kept["labels"], "error": outcome.get("error")}
            runs.append(run | {name: 100 * kept.get(name, np.nan) for name in _FIGURES})
            squares += [
                run | {"after": after + 1, "on": on + 1, "accuracy": 100 * accuracy}
                for (after, on), accuracy in np.ndenumerate(kept.get("matrix", []))
            ]
    table = pd.DataFrame(runs, columns=[*_KEYS, "seed", *_FIGURES, "error"])
    groups = table.groupby(_KEYS, sort=False)
    counts = groups.agg(runs=("accuracy", "count"), failed=("error", "count"), sd=("forgetting", "std"))
    matrices = pd.DataFrame(squares, columns=[*_KEYS, "after", "on", "accuracy"])
    return {
        "muse_retention_runs": table,
        "muse_retention": counts.join(groups[_FIGURES].mean())
        .rename(columns={"sd": "forgetting_sd"})
        .reset_index(),
        "muse_retention_matrices": matrices.groupby([*_KEYS, "after", "on"], sort=False).mean().reset_index(),
    }
