"""What the player is sent, as JSON: a whole run, a zoomed stretch, one moment, or one unit."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from museviz.drawings import palette
from museviz.drawings.sketch import sketch
from museviz.labs.stream.film import Json, film, rounded
from museviz.learners.keyframes import keyframe_rows
from museviz.plots.stream import layout
from museviz.runs.drift_drawing import draw_drift_test
from museviz.runs.explanation import Reason
from museviz.runs.forks import FORBIDDABLE
from museviz.runs.record import GROW, KINDS, PRUNE
from museviz.runs.replay import DIFFERS
from museviz.runs.run import Run
from museviz.runs.snapshot import Plane

KEYFRAMES = 160
MAX_REASONS = 400
MAX_LISTED = 40
Check = Callable[[], None]


def scene(
    run: Run,
    plane: Plane | None,
    keyframes: int,
    check: Check = lambda: None,
    reasons: int = MAX_REASONS,
) -> Json:
    events, lives = run.events, run.lives
    by_layer = lives.assign(place=layout.places(lives)).groupby("layer")
    return {
        "name": run.name,
        "first": run.rows.start,
        "last": run.rows.stop - 1,
        "accuracy": finite(run.accuracy),
        "features": run.feature_names,
        "classes": [str(label) for label in run.classes],
        "inputs": layout.node_names(run.feature_names, "inputs"),
        "outputs": layout.node_names([str(label) for label in run.classes], "classes"),
        "image": run.data.image_shape if run.data is not None else None,
        "colours": {"classes": palette.CLASSES, "layers": palette.LAYERS},
        "plane": plane and plane._asdict(),
        "units": [
            {name: units[name].tolist() for name in ("unit", "place", "born")} for _, units in by_layer
        ],
        "events": {
            "row": events["row"].tolist(),
            "kind": events["kind"].tolist(),
            **{name: events[name].fillna(0).tolist() for name in ("layer", "unit")},
        },
        "kinds": KINDS,
        "forbiddable": FORBIDDABLE,
        **stretch(run, plane, run.rows.start, run.rows.stop, check, keyframes, reasons),
    }


def stretch(
    run: Run,
    plane: Plane | None,
    start: int,
    stop: int,
    check: Check,
    keyframes: int = KEYFRAMES,
    reasons: int = MAX_REASONS,
) -> Json:
    """The film of some rows, and the reasons for their events: all of them, or the rarer kinds first."""
    rows, events = keyframe_rows(run, start, stop, keyframes), run.record.events_by_row()
    inside = np.flatnonzero((events["row"] >= start) & (events["row"] < stop))
    chosen = inside[np.argsort(np.isin(events["kind"][inside], (GROW, PRUNE)), kind="stable")[:reasons]]
    return {
        "film": film(run, plane, rows, 32, check),
        "reasons": {
            int(at): _reason(run, run.replay.explainer.reason(run, events[at]), events[at]["row"])
            for at in chosen
        },
    }


def glimpse(run: Run, plane: Plane | None, row: int) -> Json:
    """The exact picture at a row."""
    return {"row": row, "film": film(run, plane, [run.checked_row(row) + 1], 64, lambda: None)}


def moment(run: Run, plane: Plane | None, row: int) -> Json:
    """All there is to say of a row."""
    explanation, seen = run.explain(row), run.inspect(row)
    inputs = seen.inputs if len(seen.inputs) <= MAX_LISTED else seen.inputs.iloc[:0]
    return {
        **glimpse(run, plane, row),
        "events": [_reason(run, reason, row) for reason in explanation.events],
        "tests": [_reason(run, reason, row) for reason in explanation.tests],
        "caveat": DIFFERS if run.replay.differs else "",
        "label": None if seen.label is None else str(seen.label),
        "prediction": None if seen.prediction is None else str(seen.prediction),
        "inputs": [
            [name, finite(value), z] for name, (value, z) in zip(inputs.index, inputs.to_numpy(), strict=True)
        ],
        "pixels": rounded(seen.inputs["value"]) if len(seen.inputs) > MAX_LISTED else None,
        "feedback": rounded(seen.feedback, 4),
        "units": {name: rounded(column, 4) for name, column in seen.units.items()},
        "probabilities": rounded(seen.probabilities, 4),
        "layers": [
            {
                "winner": bool(layer.winner),
                "answer": str(layer.answer),
                "scores": [layer.score_before, layer.score_after],
            }
            for layer in seen.layers.itertuples()
        ],
    }


def unit(run: Run, plane: Plane | None, row: int, layer_number: int, number: int) -> Json | None:
    """A unit's weights once `row` is dealt with, or None if it is not there."""
    model = run.replay.at(run.checked_row(row) + 1)
    if not 1 <= layer_number <= len(model.sizes):
        return None
    part = model.part(layer_number - 1)
    if number not in part.units:
        return None
    at = part.units.tolist().index(number)
    return {
        "layer": layer_number,
        "unit": number,
        "U": rounded(part.incoming[at], 4),
        "R": [] if part.feedback is None else rounded(part.feedback[at]),
        "V": rounded(part.outgoing[:, at]),
        "b": round(float(part.bias[at]), 3),
        "line": plane and rounded(model.unit_lines(layer_number - 1, plane)[at]),
    }


def finite(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _reason(run: Run, reason: Reason, row: int) -> Json:
    sent = {name: getattr(reason, name) for name in ("kind", "sentence", "rule", "inequality", "nearness")}
    if reason.is_drift_test:
        sent["drawing"] = sketch(draw_drift_test(run.record, int(row)))
    return sent
