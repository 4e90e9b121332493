"""A Run as a tree, and back: its record, and either its first and last states and data, or keyframes."""

from __future__ import annotations

import copy
import dataclasses
import re
from typing import Any

import numpy as np
import pandas as pd

from museviz.datasets import Dataset
from museviz.learners.compiled import CompiledLearner
from museviz.learners.stills import StoredReasons
from museviz.muse.settings import MuseSettings
from museviz.runs.measuring.tables import windows_table
from museviz.runs.recording.checkpoints import Checkpoints
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.protocol import Protocol
from museviz.runs.recording.record import CHECK, EVENT, GAUGE, NEW_CLASS, RESCALE, STATES, VETO, Record
from museviz.runs.recording.replay import Replay
from museviz.runs.recording.source import labels_of
from museviz.runs.recording.training import Recording
from museviz.runs.run import Run
from museviz.storage import labels, states, stills, times
from museviz.storage.checks import require, shaped, table, texts, whole, within

MAX_UNITS = 10**7  # in one part of a model that sets no limit of its own
_ROW_AND_TIME = re.compile(r"([Rr]ow (\d[\d,]*)) \(([^)]*)\)")


def to_tree(run: Run, with_data: bool) -> dict[str, Any]:
    run = run if with_data else _without_times(run)
    recording = run.replay.recording
    start, end = recording.checkpoints.kept[0], recording.end
    tree = {
        "name": run.name,
        "drifts": [int(row) for row in run.drifts],
        "chunk_size": run.chunk_size,
        "protocol": _protocol_tree(run),
        "shift": run.replay.rows_before,
        "time": None if run.time is None else times.to_tree(run.time),
        "record": vars(recording.record),
    }
    if not (isinstance(start, CompiledLearner) and isinstance(end, CompiledLearner) and _can_restart(start)):
        return {**tree, "stills": stills.to_tree(run), "data": None}
    data = run.data if with_data else None
    return {
        **tree,
        # The rows that a model holds are data too.
        "start": states.to_tree(start.state, data is not None),
        "end": states.to_tree(end.state, data is not None),
        "data": None if data is None else _data_tree(data),
    }


def _without_times(run: Run) -> Run:
    """Sentences name a row's time too. Those that came from a file are worded already, so it is cut out."""
    explainer = run.replay.explainer
    if run.time is None or not isinstance(explainer, StoredReasons):
        return dataclasses.replace(run, time=None)

    def cut(found: re.Match[str]) -> str:
        return found[1] if found[3] == run.time_at(int(found[2].replace(",", ""))) else found[0]

    bare = dataclasses.replace(run, time=None, replay=copy.copy(run.replay))
    bare.replay.explainer = StoredReasons(
        [dataclasses.replace(one, sentence=_ROW_AND_TIME.sub(cut, one.sentence)) for one in explainer.reasons]
    )
    return bare


def _can_restart(start: CompiledLearner) -> bool:
    """A detector's memory is not saved, so a replay must make it again, from its name and row 0."""
    return not start.state.watch or (isinstance(start.settings.detector, str) and not start.row)


def from_tree(tree: dict[str, Any], kinds: list[str]) -> Run:
    time = None if tree.get("time") is None else times.from_tree(tree["time"])
    data = None if tree["data"] is None else _read_data(tree["data"], time)
    *kept, end = stills.from_tree(tree["stills"]) if "stills" in tree else _read_ends(tree, kinds)
    require(isinstance(tree["name"], str), "name")
    record = _read_record(tree["record"], kinds, kept[0], end)
    recording = Recording(data, _read_protocol(tree, end.classes, data), record, Checkpoints([*kept]), end)
    replay = Replay(recording, whole(tree["shift"], "shift", 0, kept[0].row))
    run = Run(tree["name"], [whole(row, "drifts") for row in tree["drifts"]], replay, time)
    require(time is None or len(time) == len(run.rows), "time")
    if isinstance(end.explainer, StoredReasons):
        require(data is None and len(end.explainer.reasons) == len(run.record.events), "reasons")
    if data is not None:
        source = replay.source
        require(
            (source.features, source.classes, len(data)) == (end.features, end.classes, len(run.rows)), "data"
        )
    # Events that contradict each other are found now, not when a page is half drawn.
    _ = run.events, run.lives, windows_table(run)
    return run


def _read_ends(tree: dict[str, Any], kinds: list[str]) -> list[Learner]:
    start, end = (states.from_tree(tree[name], kinds, tree["data"] is not None) for name in ("start", "end"))
    require(start.features == end.features[: len(start.features)], "features")
    require(start.classes == end.classes[: len(start.classes)], "classes")
    require(not set(start.settings.differences(end.settings)) & set(MuseSettings.fixed), "settings")
    start.watch = start.settings.new_watch() if tree["data"] is not None else None
    return [CompiledLearner(start), CompiledLearner(end)]


def _read_record(tree: dict[str, Any], kinds: list[str], start: Learner, end: Learner) -> Record:
    first, layers = whole(tree["first"], "first", start.row, start.row), len(end.sizes)
    rows = states.read_rows(tree["rows"], len(end.classes), max(layers, 1))
    require(len(rows) == end.row - first > 0, "rows")
    bins = shaped(tree["bins"], "bins", np.int64, None)
    require(bins[0] == first and bins[-1] < end.row and (bins[1:] > bins[:-1]).all(), "bins")
    gauges = shaped(tree["gauges"], "gauges", GAUGE, len(bins), 2)
    within(gauges["layer"], "gauges", 0, max(layers - 1, 0))
    within(gauges["rule"], "gauges", 0, len(end.check_names))

    events = shaped(tree["events"], "events", EVENT, None)
    events["kind"] = states.kind_codes(events["kind"], kinds)
    vetoes = events["kind"] == VETO
    events["source"][vetoes] = states.kind_codes(events["source"][vetoes], kinds)
    for name, low, high in (
        ("row", 0, end.row - 1),
        ("effective", 0, end.row),
        ("layer", -1, layers - 1),
        ("units", 0, end.settings.max_units if isinstance(end, CompiledLearner) else MAX_UNITS),
    ):
        within(events[name], f"events.{name}", low, high)

    within(events["source"][events["kind"] == RESCALE], "events.source", 0, len(end.features) - 1)
    within(events["source"][events["kind"] == NEW_CLASS], "events.source", 0, len(end.classes) - 1)

    checks = shaped(tree["checks"], "checks", CHECK, None)
    within(checks["state"], "checks", 0, len(STATES) - 1)
    for name in ("row", "first", "cut_row"):
        within(checks[name], f"checks.{name}", 0, end.row)
    scores = shaped(tree["scores"], "scores", np.float64, len(bins), layers)
    if (probabilities := tree.get("probabilities")) is not None:
        probabilities = shaped(probabilities, "probabilities", np.float64, len(rows), len(end.classes))
    return Record(first, rows, bins, scores, gauges, events, checks, probabilities)


def _protocol_tree(run: Run) -> dict[str, Any]:
    """All but the chunk size. Weights by class are listed in the order of the classes."""
    tree = {name: value for name, value in vars(run.protocol).items() if name != "chunk_size"}
    if isinstance(weights := tree["class_weight"], dict):
        tree["class_weight"] = [weights.get(label) for label in run.classes]
    if tree["sample_weight"] is not None:
        tree["sample_weight"] = tree["sample_weight"][: len(run.rows)]
    return tree


def _read_protocol(tree: dict[str, Any], classes: tuple[Any, ...], data: Dataset | None) -> Protocol:
    fields = dict(tree.get("protocol", {}))
    if isinstance(weights := fields.get("class_weight"), list):
        fields["class_weight"] = {c: w for c, w in zip(classes, weights, strict=True) if w is not None}
    protocol = Protocol(tree["chunk_size"], **fields)
    if data is not None:
        protocol.check(data)
    return protocol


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
        "shuffles": data._shuffles,
        "public": data.is_public,
    }


def _read_data(tree: dict[str, Any], time: pd.DatetimeIndex | None) -> Dataset:
    classes, codes = labels.from_json(tree["classes"]), shaped(tree["codes"], "codes", np.int32, None)
    within(codes, "codes", -1, len(classes) - 1)
    X = table(tree["X"], "X", len(codes), None)
    # A Dataset copies rows that someone could still change, and nobody else holds these.
    for array in (X, X.base):
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    data = Dataset(
        X,
        labels_of(codes, classes),
        feature_names=texts(tree["feature_names"], "feature_names"),
        classes=classes,
        drifts=tree["drifts"],
        name=tree["name"],
        image_shape=tree["image_shape"],
        time=time,
    )
    if (shuffles := tree.get("shuffles")) is not None:
        data._shuffles = shaped(shuffles, "shuffles", np.int64, None, data.X.shape[1])
        within(data._shuffles, "shuffles", 0, data.X.shape[1] - 1)
    data.is_public = tree.get("public") is True
    data.notes = texts(tree["notes"], "notes")
    return data
