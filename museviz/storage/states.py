"""A model's State as a tree of JSON values and arrays, and back.

The compiled step checks no bounds, so every shape, and every number it uses as an index, is checked here.
"""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from museviz.datasets.limits import MAX_FEATURES
from museviz.engine import window_end
from museviz.engine.kernel.arrays import PER_LAYER, Batch, Net
from museviz.engine.net import LayerArrays, copy_net, new_net, with_layer
from museviz.engine.state import BestLayer, State
from museviz.muse.constants import BLEND_PRIORS, BLEND_START, BUFFERED_WINDOWS, OPINIONS
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.forks import FORBID, FORCE
from museviz.runs.recording.protocol import checked_weights
from museviz.runs.recording.record import KINDS, ROW, STATES
from museviz.storage import labels
from museviz.storage.checks import (
    MAX_COUNT,
    newer,
    read_settings,
    require,
    shaped,
    table,
    texts,
    whole,
    within,
)

_MOVING = {"predicted", "learned", "taught", "winner", "last_label", "majority", "S", "random"}
_SUMS = {"nearness", "weights", "weight_squares"}
_COUNTS = {"labelled_row", "near_count", "watched", "mistakes", "last_wrong", "repeats"}
_COUNTERS = [field.name for field in dataclasses.fields(State) if type(field.default) is int]


def to_tree(state: State, with_rows: bool = True) -> dict[str, Any]:
    recent = state.gather(state.recent[0].first, state.row) if state.recent and with_rows else None
    return {
        "settings": state.settings.as_dict(),
        "features": list(state.features),
        "classes": labels.to_json(state.classes),
        "net": state.net._asdict(),
        "recent": recent and recent._asdict(),
        "best": state.best and state.best._asdict(),
        "flat_checks": list(state.flat_checks),
        "changes": [[row, settings.as_dict()] for row, settings in state.changes],
        **{name: int(getattr(state, name)) for name in _COUNTERS},
    }


def from_tree(tree: dict[str, Any], kinds: list[str], with_rows: bool = True) -> State:
    """`kinds` names the file's event codes. A state without its rows must never be stepped."""
    settings = read_settings(tree["settings"], MuseSettings)
    features, classes = tuple(texts(tree["features"], "features")), labels.from_json(tree["classes"])
    require(len(set(features)) == len(features) <= MAX_FEATURES, "features")
    changes = tuple(
        (whole(row, "changes"), read_settings(later, MuseSettings)) for row, later in tree["changes"]
    )
    for _, later in changes:
        require(not set(later.differences(settings)) & set(MuseSettings.fixed), "changes")

    net = Net(**_arrays(_with_whole_blend(tree["net"]), Net._fields, settings, len(features), len(classes)))
    _check_clock(net, new_net(settings, net.U.shape[2], len(net.feedback)))
    net.orders["kind"] = kind_codes(net.orders["kind"], kinds)
    require(np.isin(net.orders["verdict"], (FORCE, FORBID)).all(), "orders")
    counters: dict[str, Any] = {name: whole(tree[name], name) for name in _COUNTERS if name in tree}
    state = State(settings, features, classes, net, changes=changes, **counters)
    whole(
        state.warned_windows,
        "warned_windows",
        0,
        min(BUFFERED_WINDOWS, state.learned // settings.window),
    )
    state.flat_checks = tuple(whole(count, "flat_checks") for count in tree.get("flat_checks", ()))
    require(len(state.flat_checks) <= net.U.shape[2], "flat_checks")
    if tree["best"] is not None:
        state.best = _best(tree["best"], state)
    if with_rows and state.row:
        state.recent = (_recent(tree["recent"], state),)
    return state


def kind_codes(codes: np.ndarray, kinds: list[str]) -> np.ndarray:
    """The file's codes for kinds of event, as ours."""
    within(codes, "kind", 0, len(kinds) - 1)
    for name in {kinds[code] for code in np.unique(codes)} - set(KINDS):
        raise newer(f"it has events of the kind {name[:40]!r}")
    return np.array([KINDS.index(name) if name in KINDS else -1 for name in kinds])[codes]


def read_rows(array: Any, classes: int, layer_count: int) -> np.ndarray:
    rows = shaped(array, "rows", ROW, None)
    for name in ("label", "no_change", "majority"):
        within(rows[name], name, -1, classes - 1)
    within(rows["predicted"], "predicted", -1, max(classes - 1, 0))
    within(rows["winner"], "winner", 0, layer_count - 1)
    return rows


def _with_whole_blend(saved: dict[str, Any]) -> dict[str, Any]:
    """A blend of format 2 has no linear backup. It gains that opinion's weight, as it is at the start."""
    if len(saved.get("blend", ())) != OPINIONS - 1:
        return saved
    covariance = np.diag(BLEND_PRIORS)
    covariance[:-1, :-1] = saved["blend_covariance"]
    return saved | {"blend": np.append(saved["blend"], BLEND_START[-1]), "blend_covariance": covariance}


def _opinions(recent: dict[str, Any], rows: int, classes: int) -> np.ndarray:
    """Format 1 has no opinions, and format 2 lacks the last of each class's."""
    opinions = np.zeros((rows, classes, OPINIONS), np.float32)
    if "opinions" in recent and classes:
        saved = recent["opinions"]
        each = whole(saved.shape[1] // classes, "opinions", OPINIONS - 1, OPINIONS)
        checked = shaped(saved, "opinions", np.float32, rows, classes * each)
        opinions[:, :, :each] = checked.reshape(rows, classes, each)
    return opinions.reshape(rows, classes * OPINIONS)


def _arrays(
    saved: dict[str, Any], names: tuple[str, ...], settings: MuseSettings, features: int, classes: int
) -> LayerArrays:
    """Arrays shaped as those of a new net are, for at most that many features and classes."""
    count = whole(len(saved["layers"]), "layers", 1, settings.max_layers)
    width = whole(saved["U"].shape[2], "U", 0, features), whole(saved["c"].shape[1], "c", 0, classes)
    blank, arrays = new_net(settings, *width), {}
    for name in names:
        like = getattr(blank, name)
        shape = (count, *like.shape[1:]) if name in PER_LAYER else like.shape
        # An array that these settings have no use for may be absent from an older file.
        array = saved[name] if like.size or name in saved else np.zeros(shape, like.dtype)
        arrays[name] = shaped(array, name, like.dtype, *([None] if name == "orders" else shape))
    within(arrays["layers"]["units"], "units", 1, settings.max_units)
    for name in ("layers", "units"):
        for field in arrays[name].dtype.names or ():
            if arrays[name].dtype[field] == np.int64:
                within(arrays[name][field], f"{name}.{field}", 0, MAX_COUNT)
    return arrays


def _check_clock(net: Net, blank: Net) -> None:
    clock = net.clock
    within(clock["predicted"], "predicted", 0, MAX_COUNT)
    within(clock["learned"], "learned", 0, clock["predicted"][0])
    within(clock["winner"], "winner", 0, len(net.layers) - 1)
    for name in ("last_label", "majority"):
        within(clock[name], name, -1, len(net.feedback) - 1)
    for name in _COUNTS:
        within(clock[name], name, 0, clock["predicted"][0])
    within(net.near_labels, "near_labels", 0, max(len(net.feedback) - 1, 0))
    within(net.reading["state"], "reading", 0, len(STATES) - 1)
    for name in ("row", "first", "cut_row"):
        within(net.reading[name], "reading", 0, clock["predicted"][0])
    # Any other field describes the arrays' shapes.
    for name in set(clock.dtype.names or ()) - _MOVING - _SUMS - _COUNTS:
        require(clock[name] == blank.clock[name], name)


def _best(tree: dict[str, Any], state: State) -> BestLayer:
    net = state.net
    arrays = _arrays(tree["arrays"], PER_LAYER, state.settings, net.U.shape[2], len(net.feedback))
    require(len(arrays["layers"]) == 1 and 0 <= tree["accuracy"] <= 1, "best")
    with_layer(copy_net(net), arrays, 1.0, 0)  # Raises now if it would at the next drift.
    return BestLayer(arrays, float(tree["accuracy"]), whole(tree["layer"], "best", 0, len(net.layers) - 1))


def _recent(tree: dict[str, Any], state: State) -> Batch:
    first = whole(tree["first"], "recent", 0, max(window_end.oldest_needed(state), 0))
    rows, count = read_rows(tree["rows"], len(state.classes), len(state.net.layers)), state.row - first
    require(len(rows) == count, "recent")
    # Rows that were learned may be rehearsed, and the net is not widened for them.
    within(rows["label"][: state.learned - first], "label", -1, len(state.net.feedback) - 1)
    return Batch(
        first,
        table(tree["X"], "X", count, len(state.features)),
        rows,
        shaped(tree["votes"], "votes", np.int16, count, state.settings.max_layers),
        shaped(tree["feedback"], "feedback", np.float64, count, len(state.classes)),
        checked_weights(shaped(tree.get("weights", np.ones(count)), "weights", np.float64, count)),
        _opinions(tree, count, len(state.classes)),
    )
