"""The figures of a run that a step can name. docs/lessons.md lists them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.labs.guide.words import Figures, Share, fixed
from museviz.labs.stream.place import cursor_of, view_of
from museviz.runs.measuring.metrics import MEASURES
from museviz.runs.recording.record import KINDS
from museviz.runs.run import Run

_SHARES = {"accuracy", "balanced_accuracy", "no_change", "majority"}
_SHARES |= {"error_before", "error_after", "gap", "warning_bound", "drift_bound"}
_OUTCOMES = {"hits": "hit", "misses": "miss", "recalled": "recalled", "false_alarms": "false alarm"}
Makers = dict[str, Callable[[], Any]]


def stream_figures(run: Run, behind: Run | None, place: Mapping[str, Any]) -> Figures:
    """Those of the whole run, and of the stretches that the step's `place` marks."""
    row = cursor_of(place, run)

    def other() -> Figures:
        if behind is None:
            raise InputError("This step has no pinned run and no fork.")
        return Figures(_of_run(behind))

    return Figures(
        {
            **_of_run(run),
            "row": lambda: row,
            "so_far": lambda: Figures(_of_rows(run, None, row + 1)),
            "view": lambda: Figures(_of_rows(run, *(view_of(place, run) or (None, None)))),
            "behind": other,
        }
    )


def _of_run(run: Run) -> Makers:
    return {
        **_of_rows(run, None, None),
        "rows": lambda: lambda start, stop=None: Figures(_of_rows(run, start, stop)),
        "true_drifts": lambda: list(run.drifts),
        "settings": lambda: Figures(fixed(run.settings.as_dict() | {"delay": run.protocol.delay})),
    }


def _of_rows(run: Run, start: int | None, stop: int | None) -> Makers:
    start, stop = run.checked_rows(start, stop)
    events = run.events[run.events["row"].between(start, stop - 1)]

    def measure(name: str) -> float:
        value = (
            run.measure(name, start, stop) if name in MEASURES else run.metrics(start=start, stop=stop)[name]
        )
        return Share(value) if name in _SHARES else value

    def detections() -> pd.DataFrame:
        return (table := run.detections())[table["row"].between(start, stop - 1)]

    def outcomes(outcome: str) -> int:
        return int((detections()["outcome"] == outcome).sum())

    def by_kind(figure: Callable[[pd.DataFrame, str], Any]) -> Callable[[], Figures]:
        return lambda: Figures(
            {kind.replace(" ", "_"): functools.partial(figure, events, kind) for kind in KINDS}
        )

    return {
        **fixed({"start": start, "stop": stop}),
        **{name: functools.partial(measure, name) for name in (*MEASURES, "no_change", "majority")},
        "layers": lambda: len(run.replay.at(stop).sizes),
        "units": lambda: int(sum(run.replay.at(stop).sizes)),
        "winner": lambda: run.replay.at(stop).winner + 1,
        "first": by_kind(functools.partial(_event, 0)),
        "last": by_kind(functools.partial(_event, -1)),
        "count": by_kind(lambda table, kind: int((table["kind"] == kind).sum())),
        **{name: functools.partial(outcomes, outcome) for name, outcome in _OUTCOMES.items()},
        "delay": lambda: float(detections().query("outcome == 'hit'")["delay"].astype(float).mean()),
        "error_correlation": lambda: _error_correlation(run, start, stop),
    }


def _event(at: int, events: pd.DataFrame, kind: str) -> Figures:
    """One event's line of `run.events`, without the columns that are empty for it."""
    if not (lines := events[events["kind"] == kind].drop(columns="time", errors="ignore").to_dict("records")):
        raise InputError(f"These rows have no {kind} event.")
    known = {str(name): value for name, value in lines[at].items() if not pd.isna(value)}
    if "cut_row" in known:
        known["cut_row"] = int(known["cut_row"])
    return Figures(fixed({name: Share(value) if name in _SHARES else value for name, value in known.items()}))


def _error_correlation(run: Run, start: int, stop: int) -> float:
    """Between each labelled row's error and the next one's. It is near 0 if errors are independent."""
    rows = run.record.between(start, stop)
    wrong = (rows["label"] != rows["predicted"])[rows["label"] >= 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.corrcoef(wrong[:-1], wrong[1:])[0, 1])
