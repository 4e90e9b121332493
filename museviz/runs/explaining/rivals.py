"""The runs that share the cursor with the main one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from museviz._errors import InputError
from museviz.drawings.palette import RIVALS
from museviz.runs.run import Run

MAX_RIVALS = len(RIVALS)


class Rival(NamedTuple):
    title: str
    run: Run
    colour: str


def same_rows(run: Run, other: Run) -> bool:
    return (run.rows, run.feature_names, run.classes) == (
        other.rows,
        other.feature_names,
        other.classes,
    ) and np.array_equal(run.record.rows["label"], other.record.rows["label"])


def title_of_run(run: Run) -> str:
    forks = [f"forked at {row:,}" for row, _ in run.replay.forks]
    return ", ".join([run.replay.start.call.removesuffix("()"), *forks])


def checked_rivals(main: object, runs: Sequence[Run] | dict[str, Run]) -> list[Rival]:
    given = list(runs.values()) if isinstance(runs, dict) else [runs] if isinstance(runs, Run) else list(runs)
    if not given:
        return []
    if not isinstance(main, Run) or not all(isinstance(run, Run) for run in given):
        raise InputError("Only Runs can be set beside a Run, as in StreamLab(run, compare=[other]).")
    if len(given) > MAX_RIVALS:
        raise InputError(f"At most {MAX_RIVALS + 1} runs can be shown together, not {len(given) + 1}.")
    titles = [str(title) for title in runs] if isinstance(runs, dict) else list(map(title_of_run, given))
    for title, run in zip(titles, given, strict=True):
        if not same_rows(main, run):
            raise InputError(f"Runs that share a cursor must be of the same rows, and {title} is not.")
    taken = [title_of_run(main), *titles]
    # Two runs of one model may differ only in how their labels arrived.
    titles = [
        f"{title} (run {at})" if taken.count(title) > 1 else title for at, title in enumerate(titles, 2)
    ]
    return list(map(Rival, titles, given, RIVALS))
