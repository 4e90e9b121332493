"""One training by incremental attribute learning, as plain numbers."""

from __future__ import annotations

from typing import Any

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.experiments.stopwatch import Stopwatch
from museviz.ial import train

# A training this small takes the compiling off the clock.
_REHEARSAL = Dataset([[row % 2] for row in range(16)], [row % 2 for row in range(16)])


def score_ial(data: Dataset, progress: Progress, *, settings: dict[str, Any]) -> dict[str, Any]:
    train(_REHEARSAL, "batch", batch_units=1)
    stopwatch = Stopwatch()
    result = train(data, progress=progress, **settings)
    scores: dict[str, Any] = {
        "test_error": result.test_error,
        "validation_error": result.validation_error,
        "training_error": result.training_error,
        "groups": len(result.groups),
        "seconds": stopwatch.seconds(),
        "ordering": result.notation,
    }
    if (steps := result.first_pass_steps) is not None:
        columns = steps[["training_error", "test_error", "group"]].to_dict("list")
        scores["first_pass"] = {"feature": [group[0] + 1 for group in steps["features"]], **columns}
    return scores
