"""The keyframes of a run whose model cannot be saved, as a tree, and back. No code or pickle is in it."""

from __future__ import annotations

import graphlib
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
    in_255ths,
)
from museviz.runs.explaining.explanation import Reason
from museviz.runs.explaining.keyframes import SLOW_KEYFRAMES, keyframe_rows
from museviz.runs.explaining.plane import Plane
from museviz.runs.explaining.planes import Planes, planes_of
from museviz.runs.measuring.health import checkup_of, dormant_in, recent_activations
from museviz.runs.measuring.tables import windows_table
from museviz.runs.recording.record import HEALTH
from museviz.runs.recording.snapshot import Curve, Snapshot
from museviz.runs.recording.wiring import INPUTS, Links
from museviz.runs.run import Run
from museviz.storage import labels
from museviz.storage.checks import require, shaped, texts, whole, within

_NAMES = ("title", "call", "part_name", "unit_name", "detector")
_WEIGHTS = ("incoming", "bias", "outgoing", "output_bias", "feedback", "direct", "mean_activations")


def to_tree(run: Run) -> dict[str, Any]:
    replay, planes = run.replay, planes_of(run)
    end, rows = replay.recording.end, keyframe_rows(run, run.rows.start, run.rows.stop, SLOW_KEYFRAMES)
    reasons = [vars(replay.explainer.reason(run, event)) for event in run.record.events]
    sizes = windows_table(run)[["layers", "units", "parameters"]].to_numpy(np.int64)
    stretches = zip(planes.starts, planes.planes, strict=True) if planes else ()
    return {
        **{name: getattr(end, name) for name in _NAMES},
        "has_detectors": end.has_detectors,
        "check_names": list(end.check_names),
        "window": end.window,
        "features": list(end.features),
        "classes": labels.to_json(end.classes),
        "settings": json.loads(json.dumps(end.settings.as_dict(), default=repr), parse_constant=str),
        "parameters": np.vstack([sizes, [run.layers, run.units, run.parameters]]),
        "stacked": end.stacked,
        "watched": isinstance(end, Still) and end.watched,
        "image_shape": end.image_shape,
        "not_drawn": list(end.not_drawn),
        "notes": [[int(row), sentence] for row, sentence in end.notes],
        "health": checkup_of(run).records,
        "curves": {str(at): curve._asdict() for at, curve in enumerate(end.curves)},
        "planes": [
            {"start": int(start), "names": plane.names, "features": plane.features, "ranges": plane.ranges}
            for start, plane in stretches
        ],
        # A long run's sentences would pass the limit on the header.
        "reasons": np.frombuffer(json.dumps(reasons, default=float).encode(), np.uint8),
        **_pictures_tree(run, rows, planes),
    }


def _pictures_tree(run: Run, rows: list[int], planes: Planes | None) -> dict[str, Any]:
    pictures: dict[str, Any] = {}
    parts: dict[str, Any] = {}
    names: dict[tuple[int, Hashable, Plane | None], str] = {}  # A frozen part is kept once.
    for row, model in zip(rows, run.replay.keyframes(rows), strict=True):
        plane = planes.at(row - 1) if planes else None
        activations = recent_activations(run, model, row - 1)
        stamps = [(index, model.stamp(index), plane) for index in range(len(model.sizes) * model.has_parts)]
        for stamp in stamps:
            if stamp not in names:
                names[stamp] = str(len(names))
                parts[names[stamp]] = _part_tree(model, stamp[0], plane, activations)
        pictures[str(row + run.replay.rows_before)] = {
            "waiting": int(model.waiting),
            "winner": int(model.winner),
            "scores": np.array(model.scores, float),
            "sizes": [int(size) for size in model.sizes],
            "parts": [names[stamp] for stamp in stamps],
            "shares": in_255ths(model.surface(plane, GRID) if plane else np.zeros((GRID, GRID, 0))),
            "lines": np.zeros((0, 3))
            if plane is None or plane.bends
            else np.array(model.unit_lines(model.winner, plane), float),
        }
    return {"pictures": pictures, "parts": parts}


def _part_tree(model: Snapshot, index: int, plane: Plane | None, seen: list[np.ndarray]) -> dict[str, Any]:
    part = model.part(index)
    if isinstance(part, StoredPart):
        answers, alone, links = part.answers, part.shares, part.links
    else:
        assert plane is not None
        answers, surface = model.unit_answers(index, plane, UNIT_GRID), model.part_surface(index, plane, GRID)
        alone, links = None if surface is None else in_255ths(surface), None
    arrays = {name: getattr(part, name) for name in _WEIGHTS}
    return {
        **{name: None if array is None else np.asarray(array, np.float32) for name, array in arrays.items()},
        "units": np.asarray(part.units, np.int64),
        "ages": np.asarray(part.ages, np.int64),
        "recurs": bool(part.recurs),
        "reads": [int(source) for source in part.reads],
        "answers": answers if answers.dtype == np.uint8 else np.asarray(answers, np.float32),
        "shares": alone,
        "dormant": dormant_in(part, seen[index] if seen else None),
        "links": None if links is None else {str(at): one._asdict() for at, one in enumerate(links)},
        "pictures": model.weight_pictures(index),
    }


def from_tree(tree: dict[str, Any]) -> list[Still]:
    """The keyframes in order. The first is the model before the run, and the last is the model after it."""
    features, classes = tuple(texts(tree["features"], "features")), labels.from_json(tree["classes"])
    counts = shaped(tree["parameters"], "parameters", np.int64, None, 3).tolist()
    reasons = json.loads(shaped(tree["reasons"], "reasons", np.uint8, None).tobytes())
    starts = [whole(plane["start"], "planes") for plane in tree["planes"]]
    planes = [_read_plane(plane, features) for plane in tree["planes"]]
    facts = {
        **dict(zip(_NAMES, texts([tree[name] for name in _NAMES], "names"), strict=True)),
        "has_detectors": bool(tree["has_detectors"]),
        "check_names": tuple(texts(tree["check_names"], "check_names")),
        "window": whole(tree["window"], "window", 1),
        "features": features,
        "classes": classes,
        "settings": StoredSettings(**tree["settings"]),
        "parameter_counts": {(parts, units): count for parts, units, count in counts},
        "planes": Planes(starts, planes) if planes else None,
        "stacked": bool(tree.get("stacked")),
        "watched": bool(tree.get("watched")),
        "image_shape": _read_image_shape(tree.get("image_shape"), len(features)),
        "not_drawn": tuple(texts(tree.get("not_drawn", []), "not_drawn")),
        "notes": tuple(
            (whole(row, "notes"), texts([note], "notes")[0]) for row, note in tree.get("notes", ())
        ),
        "health": shaped(tree["health"], "health", HEALTH, None) if "health" in tree else None,
        "curves": tuple(_read_curve(**curve) for curve in tree.get("curves", {}).values()),
        "explainer": StoredReasons([_read_reason(**reason) for reason in reasons]),
    }
    parts = {name: _read_part(part, len(classes)) for name, part in tree["parts"].items()}
    stills = [
        Still(_read_picture(int(row), picture, parts, len(classes)), **facts)
        for row, picture in tree["pictures"].items()
    ]
    require(len(stills) > 1 and np.diff([still.row for still in stills]).min() > 0, "pictures")
    require(planes or facts["watched"], "planes")
    if (health := stills[-1].health) is not None:
        within(health["layer"], "health", 0, len(stills[-1].sizes) - 1)
    for still in stills:
        require([len(part.units) for part in still.picture.parts] == still.sizes * still.has_parts, "parts")
        require(still.watched or all(still.sizes * still.has_parts), "parts")
        _check_wiring(still.picture.parts)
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
    """Files of formats 1 and 2 lack what a stacked net needs, and the dormant units."""
    count, answers = len(tree["units"]), tree["answers"]
    shapes: dict[str, tuple[int | None, ...]] = {
        "incoming": (count, None),
        "bias": (count,),
        "outgoing": (None, count),
        "mean_activations": (count,),
        **({} if tree["feedback"] is None else {"feedback": (count, None)}),
        **({} if tree["direct"] is None else {"direct": tree["direct"].shape}),
        **({"output_bias": tree["output_bias"].shape} if "output_bias" in tree else {}),
    }
    arrays: dict[str, Any] = {name: shaped(tree[name], name, np.float32, *to) for name, to in shapes.items()}
    arrays |= {name: shaped(tree[name], name, np.int64, count) for name in ("units", "ages")}
    require(len(arrays["outgoing"]) <= classes, "parts")
    side = whole(answers.shape[-1], "answers", 0, UNIT_GRID)
    kind = np.uint8 if answers.itemsize == 1 else np.float32
    shares = None if tree["shares"] is None else shaped(tree["shares"], "shares", np.uint8, GRID, GRID, None)
    require(shares is None or shares.shape[2] <= classes, "shares")
    links, pictures = tree.get("links"), tree.get("pictures")
    return StoredPart(
        **arrays,
        answers=shaped(answers, "answers", kind, count, side, side),
        shares=shares,
        recurs=bool(tree["recurs"]),
        reads=[whole(source, "reads", INPUTS) for source in tree.get("reads", [INPUTS])],
        dormant=shaped(tree.get("dormant", np.zeros(count, bool)), "dormant", np.bool_, count),
        links=None if links is None else [_read_links(count, **one) for one in links.values()],
        pictures=None if pictures is None else shaped(pictures, "pictures", np.uint8, count, None, None),
    )


def _read_links(units: int, source: Any, starts: Any, ends: Any, weights: Any) -> Links:
    weights = shaped(weights, "links", np.float32, None)
    starts, ends = (shaped(places, "links", np.int32, len(weights)) for places in (starts, ends))
    within(ends, "links", 0, units - 1)
    return Links(whole(source, "links"), starts, ends, weights)


def _check_wiring(parts: list[StoredPart]) -> None:
    """Each part reads parts that are there, and not in a circle."""
    graphlib.TopologicalSorter({index: part.reads for index, part in enumerate(parts)}).prepare()
    for part in parts:
        require(max(part.reads, default=INPUTS) < len(parts), "reads")
        for links in part.links or ():
            require(links.source in part.reads, "links")
            within(links.starts, "links", 0, len(parts[links.source].units) - 1)


def _read_curve(name: Any, rows: Any, values: Any, thresholds: Any) -> Curve:
    rows = shaped(rows, "curves", np.int64, None)
    numbers = (shaped(one, "curves", np.float64, len(rows)) for one in (values, thresholds))
    return Curve(texts([name], "curves")[0], rows, *numbers)


def _read_image_shape(shape: Any, features: int) -> tuple[int, int] | None:
    if shape is None:
        return None
    height, width = (whole(side, "image_shape", 1) for side in shape)
    require(height * width == features, "image_shape")
    return height, width
