"""A Run as a tree, and back: its first and last states, its record and its data."""

from __future__ import annotations

from typing import Any

import numpy as np

from museviz.datasets import Dataset
from museviz.muse.drift import STATES
from museviz.muse.engine.checkpoints import Checkpoints
from museviz.muse.engine.state import State
from museviz.muse.engine.tracer import CHECK, Record
from museviz.muse.kernel.arrays import EVENT, GAUGE, VETO
from museviz.muse.settings import CHUNK_SIZE, FIXED
from museviz.runs.run import Run
from museviz.runs.source import labels_of
from museviz.storage import labels, states
from museviz.storage.checks import require, shaped, table, texts, whole, within


def to_tree(run: Run, with_data: bool) -> dict[str, Any]:
    data = run.data if with_data else None
    return {
        "name": run.name,
        "drifts": [int(row) for row in run.drifts],
        "chunk_size": run.chunk_size,
        "shift": run._shift,
        # The rows that a model holds are data too.
        "start": states.to_tree(run._start, data is not None),
        "end": states.to_tree(run._end, data is not None),
        "record": vars(run._record),
        "data": None if data is None else _data_tree(data),
    }


def from_tree(tree: dict[str, Any], kinds: list[str]) -> Run:
    data = None if tree["data"] is None else _read_data(tree["data"])
    start, end = (states.from_tree(tree[name], kinds, data is not None) for name in ("start", "end"))
    require(start.features == end.features[: len(start.features)], "features")
    require(start.classes == end.classes[: len(start.classes)], "classes")
    require(not set(start.settings.differences(end.settings)) & set(FIXED), "settings")
    require(isinstance(tree["name"], str), "name")
    run = Run(
        tree["name"],
        [whole(row, "drifts") for row in tree["drifts"]],
        data,
        CHUNK_SIZE.check(tree["chunk_size"]),
        _read_record(tree["record"], kinds, start, end),
        Checkpoints([start]),
        end,
        whole(tree["shift"], "shift", 0, start.row),
    )
    if data is not None:
        source = run._replayer.source
        require((source.features, source.classes, source.end) == (end.features, end.classes, end.row), "data")
    # Events that contradict each other are found now, not when a page is half drawn.
    for name in ("events", "windows", "lives"):
        getattr(run, name)
    return run


def _read_record(tree: dict[str, Any], kinds: list[str], start: State, end: State) -> Record:
    first, layers = whole(tree["first"], "first", start.row, start.row), len(end.net.layers)
    rows = states.read_rows(tree["rows"], len(end.classes), layers)
    require(len(rows) == end.row - first > 0, "rows")
    bins = shaped(tree["bins"], "bins", np.int64, None)
    require(bins[0] == first and bins[-1] < end.row and (bins[1:] > bins[:-1]).all(), "bins")
    gauges = shaped(tree["gauges"], "gauges", GAUGE, len(bins), 2)
    within(gauges["layer"], "gauges", 0, layers - 1)

    events = shaped(tree["events"], "events", EVENT, None)
    events["kind"] = states.kind_codes(events["kind"], kinds)
    vetoes = events["kind"] == VETO
    events["source"][vetoes] = states.kind_codes(events["source"][vetoes], kinds)
    for name, low, high in (
        ("row", 0, end.row - 1),
        ("effective", 0, end.row),
        ("layer", -1, layers - 1),
        ("units", 0, end.settings.max_units),
    ):
        within(events[name], f"events.{name}", low, high)

    checks = shaped(tree["checks"], "checks", CHECK, None)
    within(checks["state"], "checks", 0, len(STATES) - 1)
    for name in ("row", "first", "cut_row"):
        within(checks[name], f"checks.{name}", 0, end.row)
    scores = shaped(tree["scores"], "scores", np.float64, len(bins), layers)
    return Record(first, rows, bins, scores, gauges, events, checks)


def _data_tree(data: Dataset) -> dict[str, Any]:
    return {
        "name": data.name,
        "X": data.X,
        "codes": data.codes,
        "feature_names": data.feature_names,
        "classes": labels.to_json(data.classes),
        "drifts": data.drifts,
        "image_shape": data.image_shape,
        "notes": data.notes,
    }


def _read_data(tree: dict[str, Any]) -> Dataset:
    classes, codes = labels.from_json(tree["classes"]), shaped(tree["codes"], "codes", np.int32, None)
    within(codes, "codes", -1, len(classes) - 1)
    data = Dataset(
        table(tree["X"], "X", len(codes), None),
        labels_of(codes, classes),
        feature_names=texts(tree["feature_names"], "feature_names"),
        classes=classes,
        drifts=tree["drifts"],
        name=tree["name"],
        image_shape=tree["image_shape"],
    )
    data.notes = texts(tree["notes"], "notes")
    return data
