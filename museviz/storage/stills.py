"""The keyframes of a run whose model cannot be saved, as a tree, and back. No code or pickle is in it."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Hashable
from typing import Any

import numpy as np

from museviz.learners.stills import (
    GRID,
    UNIT_GRID,
    Still,
    StoredKeyframe,
    StoredPart,
    StoredReasons,
    StoredSettings,
)
from museviz.runs.explaining.explanation import Reason
from museviz.runs.explaining.keyframes import SLOW_KEYFRAMES, keyframe_rows
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import Planes, planes_of
from museviz.runs.measuring.tables import windows_table
from museviz.runs.recording.snapshot import Part, Snapshot
from museviz.runs.run import Run
from museviz.storage import labels
from museviz.storage.checks import require, shaped, texts, whole

_NAMES = ("title", "call", "part_name", "unit_name", "detector")


def to_tree(run: Run) -> dict[str, Any]:
    replay, planes = run.replay, planes_of(run)
    assert planes is not None
    end, rows = replay.recording.end, keyframe_rows(run, run.rows.start, run.rows.stop, SLOW_KEYFRAMES)
    reasons = [dataclasses.asdict(replay.explainer.reason(run, event)) for event in run.record.events]
    return {
        **{name: getattr(end, name) for name in _NAMES},
        "has_detectors": end.has_detectors,
        "check_names": list(end.check_names),
        "window": end.window,
        "features": list(end.features),
        "classes": labels.to_json(end.classes),
        "settings": json.loads(json.dumps(end.settings.as_dict(), default=repr), parse_constant=str),
        "parameters": windows_table(run)[["layers", "units", "parameters"]].to_numpy(np.int64),
        "planes": [
            {"start": int(start), "names": plane.names, "features": plane.features, "ranges": plane.ranges}
            for start, plane in zip(planes.starts, planes.planes, strict=True)
        ],
        # A long run's sentences would pass the limit on the header.
        "reasons": np.frombuffer(json.dumps(reasons, default=float).encode(), np.uint8),
        **_pictures_tree(run, rows, planes),
    }


def _pictures_tree(run: Run, rows: list[int], planes: Planes) -> dict[str, Any]:
    pictures: dict[str, Any] = {}
    parts: dict[str, Any] = {}
    names: dict[tuple[int, Hashable, Plane], str] = {}  # A frozen part is kept once.
    for row, model in zip(rows, run.replay.keyframes(rows), strict=True):
        plane = planes.at(row - 1)
        stamps = [(index, model.stamp(index), plane) for index in range(len(model.sizes) * model.has_parts)]
        for stamp in stamps:
            if stamp not in names:
                names[stamp] = str(len(names))
                parts[names[stamp]] = _part_tree(model, stamp[0], plane)
        pictures[str(row + run.replay.rows_before)] = {
            "waiting": int(model.waiting),
            "winner": int(model.winner),
            "scores": np.array(model.scores, float),
            "sizes": [int(size) for size in model.sizes],
            "parts": [names[stamp] for stamp in stamps],
            "shares": _in_255ths(model.surface(plane, GRID)),
            "lines": np.zeros((0, 3))
            if plane.bends
            else np.array(model.unit_lines(model.winner, plane), float),
        }
    return {"pictures": pictures, "parts": parts}


def _in_255ths(p: np.ndarray) -> np.ndarray:
    return (255 * np.nan_to_num(p).clip(0, 1)).round().astype(np.uint8)


def _part_tree(model: Snapshot, index: int, plane: Plane) -> dict[str, Any]:
    part, alone = model.part(index), model.part_surface(index, plane, GRID)
    arrays = {field.name: getattr(part, field.name) for field in dataclasses.fields(Part)}
    arrays["answers"] = model.unit_answers(index, plane, UNIT_GRID)
    kinds = {"units": np.int64, "ages": np.int64}
    return {
        name: None if array is None else np.asarray(array, kinds.get(name, np.float32))
        for name, array in arrays.items()
    } | {"recurs": bool(part.recurs), "shares": None if alone is None else _in_255ths(alone)}


def from_tree(tree: dict[str, Any]) -> list[Still]:
    """The keyframes in order. The first is the model before the run, and the last is the model after it."""
    features, classes = tuple(texts(tree["features"], "features")), labels.from_json(tree["classes"])
    counts = shaped(tree["parameters"], "parameters", np.int64, None, 3).tolist()
    reasons = json.loads(shaped(tree["reasons"], "reasons", np.uint8, None).tobytes())
    facts = {
        **dict(zip(_NAMES, texts([tree[name] for name in _NAMES], "names"), strict=True)),
        "has_detectors": bool(tree["has_detectors"]),
        "check_names": tuple(texts(tree["check_names"], "check_names")),
        "window": whole(tree["window"], "window", 1),
        "features": features,
        "classes": classes,
        "settings": StoredSettings(**tree["settings"]),
        "parameter_counts": {(parts, units): count for parts, units, count in counts},
        "planes": Planes(
            [whole(plane["start"], "planes") for plane in tree["planes"]],
            [_read_plane(plane, features) for plane in tree["planes"]],
        ),
        "explainer": StoredReasons([_read_reason(**reason) for reason in reasons]),
    }
    parts = {name: _read_part(part, len(classes)) for name, part in tree["parts"].items()}
    stills = [
        Still(_read_picture(int(row), picture, parts, len(classes)), **facts)
        for row, picture in tree["pictures"].items()
    ]
    require(
        tree["planes"] and len(stills) > 1 and np.diff([still.row for still in stills]).min() > 0, "pictures"
    )
    for still in stills:
        require([len(part.units) for part in still.picture.parts] == still.sizes * still.has_parts, "parts")
    return stills


def _read_plane(tree: dict[str, Any], features: tuple[str, ...]) -> Plane:
    """Only its axes, since no row will be put on it."""
    if tree["features"] is None:
        across, up = texts(tree["names"], "planes")
        return Plane((across, up), np.zeros(0), np.zeros((2, 0)), np.zeros((2, 0)))
    x, y = (whole(feature, "planes", 0, len(features) - 1) for feature in tree["features"])
    (left, right), (bottom, top) = np.array(tree["ranges"], float).tolist()
    require(left < right and bottom < top, "planes")
    return Plane.of_features(list(features), (x, y), ((left, right), (bottom, top)))


def _read_reason(numbers: dict[str, Any], nearness: Any, **words: Any) -> Reason:
    texts(list(words.values()), "reasons")
    values = {name: float(value) for name, value in numbers.items()}
    return Reason(**words, numbers=values, nearness=None if nearness is None else float(nearness))


def _read_picture(
    row: int, tree: dict[str, Any], parts: dict[str, StoredPart], classes: int
) -> StoredKeyframe:
    sizes, shares = (
        [whole(size, "sizes") for size in tree["sizes"]],
        shaped(tree["shares"], "shares", np.uint8, GRID, GRID, None),
    )
    scores = shaped(tree["scores"], "scores", np.float64, None).tolist()
    require(shares.shape[2] <= classes and len(scores) in (0, len(sizes)), "pictures")
    return StoredKeyframe(
        whole(row, "pictures"),
        whole(tree["waiting"], "waiting"),
        whole(tree["winner"], "winner", 0, max(len(sizes) - 1, 0)),
        scores,
        sizes,
        [parts[name] for name in tree["parts"]],
        shares,
        shaped(tree["lines"], "lines", np.float64, None, 3),
    )


def _read_part(tree: dict[str, Any], classes: int) -> StoredPart:
    count = len(tree["units"])
    shapes: dict[str, tuple[int | None, ...]] = {
        "incoming": (count, None),
        "bias": (count,),
        "outgoing": (None, count),
        "mean_activations": (count,),
        "answers": (count, UNIT_GRID, UNIT_GRID),
        **({} if tree["feedback"] is None else {"feedback": (count, None)}),
        **({} if tree["direct"] is None else {"direct": tree["direct"].shape}),
    }
    arrays: dict[str, Any] = {name: shaped(tree[name], name, np.float32, *to) for name, to in shapes.items()}
    arrays |= {name: shaped(tree[name], name, np.int64, count) for name in ("units", "ages")}
    require(count and len(arrays["outgoing"]) <= classes, "parts")
    shares = None if tree["shares"] is None else shaped(tree["shares"], "shares", np.uint8, GRID, GRID, None)
    require(shares is None or shares.shape[2] <= classes, "shares")
    return StoredPart(**arrays, shares=shares, recurs=bool(tree["recurs"]))
