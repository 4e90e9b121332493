"""What the Mistakes tab is sent: the tables for the rows in view, and the findings about the whole run."""

from __future__ import annotations

import numpy as np

from museviz.labs.stream.film import Json
from museviz.runs.explaining.findings import without_findings
from museviz.runs.measuring import mistakes
from museviz.runs.measuring.detections import detections_text
from museviz.runs.measuring.metrics import MEASURES
from museviz.runs.run import Run

MAX_DETECTIONS = 60


def mistakes_in(run: Run, start: int, stop: int, with_rows: bool = True) -> Json:
    """Without `with_rows`, no sentence quotes the values of a single row."""
    scores = run.metrics(start=start, stop=stop)
    calibration = None if np.isnan(scores["log_loss"]) else run.calibration(start, stop)
    detections = run.detections()
    listed = detections[detections["row"].between(start, stop - 1)][:MAX_DETECTIONS]
    return {
        "start": start,
        "stop": stop,
        "measures": [[one.title, one.text(scores[name])] for name, one in MEASURES.items()],
        "confusion": run.confusion(start, stop).to_numpy().tolist(),
        "classes": run.by_class(start, stop)[["rows", "mistakes"]].to_numpy().tolist(),
        "changes": run.by_change(start, stop)[["rows", "mistakes"]].to_numpy().tolist(),
        "calibration": []
        if calibration is None
        else calibration[["confidence", "accuracy", "rows"]].to_numpy().tolist(),
        "findings": [
            {
                "sentence": one.sentence if with_rows else one.general,
                "row": int(one.row),
                "filter": one.mistakes and _coded(run, one.mistakes),
            }
            for one in run.findings
        ],
        "without_findings": "" if run.findings else without_findings(run),
        "detections": {
            "summary": detections_text(detections, run.rows),
            "rows": listed[["row", "outcome", "delay"]].fillna({"delay": 0}).to_numpy().tolist(),
        }
        if run.drifts
        else None,
    }


def _coded(run: Run, wanted: Json) -> Json:
    return {name: value if name == "changed" else run.classes.index(value) for name, value in wanted.items()}


def next_mistake(run: Run, row: int, way: int, view: tuple[int, int], *wanted: int) -> Json:
    """The nearest mistake in view after `row`, or before it if `way` is -1. It wraps round at the ends.

    `wanted` is the label, the prediction and whether the label changed; -1 stands for any.
    """
    label, predicted, changed = (None if value < 0 else value for value in wanted)
    part = slice(*(end - run.rows.start for end in view))
    turn = None if changed is None else bool(changed)
    rows = view[0] + mistakes.wrong(run.record.rows[part], run.turns[part], label, predicted, turn)
    if not len(rows):
        return {"count": 0}
    at = int(rows.searchsorted(row, "right") if way > 0 else rows.searchsorted(row) - 1) % len(rows)
    return {"count": len(rows), "index": at, "row": int(rows[at])}


def headline(run: Run, behind: Run | None, name: str, start: int, stop: int) -> Json:
    """One measure, as text: for the whole run, for the rows in view, and for the run behind."""
    text = MEASURES[name].text
    return {
        "measure": name,
        "whole": text(run.measure(name)),
        "view": text(run.measure(name, start, stop)) if stop - start < len(run.rows) else None,
        "behind": behind and text(behind.measure(name)),
    }
