"""What the player is sent, as JSON: a whole run, a zoomed stretch, one moment, or one unit."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from museviz.drawings import palette
from museviz.drawings.sketch import sketch
from museviz.labs.stream.film import Json, film, rounded
from museviz.muse.debugger import snapshot
from museviz.muse.debugger.forks import FORBIDDABLE
from museviz.muse.debugger.sentences import Reason, event_reason
from museviz.muse.debugger.snapshot import Plane
from museviz.muse.engine.checkpoints import DIFFERS
from museviz.muse.kernel.arrays import GROW, KINDS, PRUNE
from museviz.muse.model import layer_of
from museviz.plots.stream.details import draw_drift_test
from museviz.runs.run import Run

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
    by_layer = lives.assign(place=snapshot.places(lives)).groupby("layer")
    return {
        "name": run.name,
        "first": run.rows.start,
        "last": run.rows.stop - 1,
        "accuracy": finite(run.accuracy),
        "features": run.feature_names,
        "classes": [str(label) for label in run.classes],
        "inputs": snapshot.node_names(run.feature_names, "inputs"),
        "outputs": snapshot.node_names([str(label) for label in run.classes], "classes"),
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
    first, end = start + run._shift, stop + run._shift
    rows = (
        snapshot.keyframe_rows(run, first, end, keyframes)
        if run.data is not None
        else [run._start.row, run._end.row]
    )
    events = run._record.events
    events = events[np.argsort(events["row"], kind="stable")]
    inside = np.flatnonzero((events["row"] >= first) & (events["row"] < end))
    chosen = inside[np.argsort(np.isin(events["kind"][inside], (GROW, PRUNE)), kind="stable")[:reasons]]
    return {
        "film": film(run, plane, rows, 32, check),
        "reasons": {
            int(at): _reason(run, event_reason(run, events[at]), events[at]["row"] - run._shift)
            for at in chosen
        },
    }


def glimpse(run: Run, plane: Plane | None, row: int) -> Json:
    """The exact picture at a row."""
    return {"row": row, "film": film(run, plane, [run._model_row(row) + 1], 64, lambda: None)}


def moment(run: Run, plane: Plane | None, row: int) -> Json:
    """All there is to say of a row."""
    explanation, seen = run.explain(row), run.inspect(row)
    inputs = seen.inputs if len(seen.inputs) <= MAX_LISTED else seen.inputs.iloc[:0]
    return {
        **glimpse(run, plane, row),
        "events": [_reason(run, reason, row) for reason in explanation.events],
        "tests": [_reason(run, reason, row) for reason in explanation.tests],
        "caveat": DIFFERS if run._replayer.differs else "",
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
    state = run._replayer.state_at(run._model_row(row) + 1)
    if not 1 <= layer_number <= len(state.net.layers):
        return None
    layer = layer_of(state, layer_number - 1)
    if number not in layer.units:
        return None
    at, weights = layer.units.tolist().index(number), layer.weights
    return {
        "layer": layer_number,
        "unit": number,
        "U": rounded(weights.U[at], 4),
        "R": rounded(weights.R[at]),
        "V": rounded(weights.V[:, at]),
        "b": round(float(weights.b[at]), 3),
        "line": plane and rounded(snapshot.unit_lines(state, weights, plane)[at]),
    }


def finite(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _reason(run: Run, reason: Reason, row: int) -> Json:
    sent = {name: getattr(reason, name) for name in ("kind", "sentence", "rule", "inequality", "nearness")}
    if reason.is_drift_test:
        sent["drawing"] = sketch(draw_drift_test(run, int(row)))
    return sent
