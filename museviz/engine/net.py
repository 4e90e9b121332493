"""Making, copying and enlarging the net's arrays."""

from __future__ import annotations

import functools

import numpy as np

from museviz.engine.kernel.arrays import CLOCK, LAYER, ORDER, PER_LAYER, TALLY, TESTING, UNIT, Net, Work
from museviz.engine.link_layout import fresh_arrays, rearranged
from museviz.muse import constants as k
from museviz.muse.constants import OPINIONS
from museviz.muse.detectors import HOEFFDING
from museviz.muse.equations import Weights
from museviz.muse.layout import Layout
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.record import CHECK, GAUGE

LayerArrays = dict[str, np.ndarray]

_FEATURE_AXIS = {"scaler": 1, "U": 2}
_CLASS_AXIS = {"feedback": 0, "class_counts": 0, "R": 1, "V": 1, "c": 1, "direct": 1, "straight": 1}


def new_net(settings: MuseSettings, features: int, classes: int) -> Net:
    """One layer with one unit, whose weights the compiled step has yet to draw."""
    room, layout = settings.max_units, Layout.of(settings, features, classes)
    net = Net(
        clock=np.zeros(1, CLOCK),
        scaler=np.zeros((4, features)),
        feedback=np.full(classes, 1 / max(classes, 1)),
        class_counts=np.zeros(classes, np.int64),
        recent=np.zeros((2, layout.recent)),
        priors=layout.priors(),
        orders=np.zeros(0, ORDER),
        layers=np.zeros(1, LAYER),
        gauges=np.zeros((1, 2), GAUGE),
        units=np.zeros((1, room), UNIT),
        U=np.zeros((1, room, features)),
        inverse_norm=np.ones((1, room)),
        b=np.zeros((1, room)),
        R=np.ones((1, classes, room)),
        V=np.zeros((1, classes, room)),
        c=np.zeros((1, classes)),
        **fresh_arrays(layout, 1, classes),
        **_optional_arrays(settings, features, classes),
    )
    net.clock["y_links"], net.clock["x_links"] = layout.y, layout.x
    net.clock["last_label"] = net.clock["majority"] = -1
    net.clock["S"] = max(classes, 2)
    net.clock["random"] = np.random.SeedSequence(settings.seed).generate_state(1, np.uint64)
    net.layers["units"] = net.layers["next_unit"] = net.layers["score"] = 1
    return net


def _optional_arrays(settings: MuseSettings, features: int, classes: int) -> dict[str, np.ndarray]:
    """The arrays of the blend and the quick test, which are empty when those are off."""
    rows = settings.near_rows * (features <= k.NEAR_FEATURES)
    weights = OPINIONS * (settings.same_again or settings.near_rows > 0 or settings.linear_backup)
    backup = (1 + features) * (settings.linear_backup and features <= k.NEAR_FEATURES)
    quick = settings.quick_test and settings.detector == HOEFFDING
    return {
        "blend": np.array(k.BLEND_START[:weights]),
        "blend_covariance": np.diag(np.array(k.BLEND_PRIORS[:weights])),
        "near": np.zeros((features, rows), np.float32),
        "near_labels": np.zeros(rows, np.int16),
        "backup": np.zeros((classes, backup)),
        "tallies": np.zeros(k.TALLIES * quick, TALLY),
        "reading": np.zeros(int(quick), CHECK),
    }


def refitted(net: Net, settings: MuseSettings) -> Net:
    """The net with the optional arrays that its width and these settings call for. Those that fit stay."""
    fresh = _optional_arrays(settings, net.U.shape[2], len(net.feedback))
    if fresh["backup"].size:
        fresh["backup"][: len(net.backup), : net.backup.shape[1]] = net.backup
    if len(fresh["near_labels"]) == len(net.near_labels):
        fresh["near"][: len(net.near)] = net.near
        del fresh["near_labels"]
    else:
        net.clock["near_count"] = 0
    if len(fresh["tallies"]) != len(net.tallies):
        restart_quick_test(net)
    return net._replace(
        **{name: array for name, array in fresh.items() if array.shape != getattr(net, name).shape}
    )


def restart_quick_test(net: Net) -> None:
    net.reading[:] = 0
    for name in ("watched", "mistakes", "last_wrong", "repeats", "weights", "weight_squares"):
        net.clock[name] = 0


def new_work(net: Net) -> Work:
    _, room, features = net.U.shape
    by_class, by_weight = np.zeros((5, len(net.feedback))), np.zeros((2, net.direct.shape[2] + 1 + room))
    search = np.zeros(len(net.near_labels), np.float32), np.zeros(len(net.near_labels), np.int32)
    return Work._make([*np.zeros((2, features)), *by_class, *np.zeros((3, room)), *by_weight, *search])


def layout_of(net: Net) -> Layout:
    clock, kalman = net.clock[0], len(net.priors) > 0
    links = int(clock["y_links"]), int(clock["x_links"]), net.recent.shape[1]
    return Layout(*links, int(kalman), net.U.shape[1] * kalman, net.straight.shape[2], net.U.shape[2])


@functools.lru_cache(maxsize=64)
def settings_record(settings: MuseSettings) -> np.ndarray:
    """The settings as the compiled step reads them."""
    values = {name: value for name, value in settings.as_dict().items() if name != "detector"}
    types = {bool: "?", int: "i8", float: "f8"}
    dtype = np.dtype([(name, types[type(value)]) for name, value in values.items()], align=True)
    return np.array([tuple(values.values())], dtype)


def copy_array(array: np.ndarray) -> np.ndarray:
    # NumPy copies records field by field, many times slower than their bytes.
    return (
        np.ndarray(array.shape, array.dtype, bytearray(array.tobytes()))
        if array.dtype.names
        else array.copy()
    )


def copy_net(net: Net) -> Net:
    return Net(*map(copy_array, net))


def widen(net: Net, features: int, classes: int, layout: Layout) -> Net:
    wider = Net(**widen_layers(net._asdict(), features, classes, layout_of(net), layout))
    kept, recent = net.recent[:, : layout.recent], np.zeros((2, layout.recent))
    recent[:, : kept.shape[1]] = kept
    wider.clock["y_links"], wider.clock["x_links"] = layout.y, layout.x
    return wider._replace(recent=recent, priors=layout.priors())


def widen_layers(arrays: LayerArrays, features: int, classes: int, old: Layout, new: Layout) -> LayerArrays:
    """Make room for more features, classes and links, in a way that moves no hyperplane."""
    wider = dict(arrays)
    for axes, size in ((_FEATURE_AXIS, features), (_CLASS_AXIS, classes)):
        for name in axes.keys() & arrays.keys():
            padding = [(0, 0)] * arrays[name].ndim
            padding[axes[name]] = (0, size - arrays[name].shape[axes[name]])
            wider[name] = np.pad(wider[name], padding, constant_values=1 if name == "R" else 0)
    return wider | rearranged(wider, old, new)


def copy_layer(net: Net, layer: int) -> LayerArrays:
    return {name: copy_array(getattr(net, name)[layer : layer + 1]) for name in PER_LAYER}


def with_layer(net: Net, source: LayerArrays, score: float, row: int) -> Net:
    """The net with a copy of `source` as its winner. The copy's gauges and unit numbers start afresh."""
    own = net._asdict()
    net = net._replace(
        **{name: np.concatenate([own[name], source[name]], dtype=own[name].dtype) for name in PER_LAYER}
    )
    units = net.layers["units"][-1]
    net.gauges[-1] = np.zeros(2, GAUGE)
    for field, value in {"next_unit": units, "born": row, "score": score, "seen": 0, "capped": False}.items():
        net.layers[field][-1] = value
    net.units["id"][-1, :units] = np.arange(units)
    net.units["born"][-1] = row
    net.clock["winner"] = len(net.layers) - 1
    return net


def weights_of(net: Net, layer: int) -> Weights:
    units, layout = net.layers["units"][layer], layout_of(net)
    parts = *np.split(net.direct[layer], [layout.y, layout.y + layout.x], axis=1), net.recent[TESTING]
    direct_y, direct_x, direct_recent, recent = (part.copy() if part.size else None for part in parts)
    return Weights(
        U=net.U[layer, :units].copy(),
        b=net.b[layer, :units].copy(),
        R=net.R[layer, :, :units].T.copy(),
        V=net.V[layer, :, :units].copy(),
        c=net.c[layer].copy(),
        S=float(net.clock["S"][0]),
        direct_x=direct_x,
        direct_y=direct_y,
        direct_recent=direct_recent,
        recent=recent,
    )
