"""What a file saved with `data=False` may hold. Any other array is written as zeros.

So an array that is added to a model later stays out of such files until someone lists it here. List one
only if no row's features can be read from it.
"""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from museviz.engine.kernel.arrays import COUNT

# What a layer has learned, and its counts and gauges.
_LAYER = ("layers", "gauges", "units", "U", "inverse_norm", "b", "R", "V", "c")
_READ_OUT = ("straight", "direct", "variances", "covariance")
# The counters of the whole net, and the weights of its blend and of its linear backup.
_NET = ("clock", "feedback", "class_counts", "priors", "orders", "tallies", "reading")
_BLEND = ("blend", "blend_covariance", "backup")
# What was said of each row, with its label, and what happened.
_RECORD = ("rows", "probabilities", "bins", "scores", "gauges", "events", "checks")
_STORED_PART = (
    *("units", "ages", "incoming", "bias", "outgoing", "feedback", "direct"),
    *("mean_activations", "answers", "shares"),
    *("output_bias", "dormant", "pictures", "links/*"),
)
_IAL = (
    *("learned", "training_rows", "validation_rows", "test_rows", "scaler", "order", "variances"),
    *("group_sizes", "errors", "parts", "part_errors", "phases", "training_curves", "validation_curves"),
    *("weights", "contributions", "wilks_ratios", "stand_ins", "feature_numbers"),
)

ALLOWED = (
    *(f"*/net/{name}" for name in (*_NET, *_BLEND, *_LAYER, *_READ_OUT)),
    *(f"*/best/arrays/{name}" for name in (*_LAYER, *_READ_OUT)),
    # A model needs each feature's mean and spread to go on. A run that cannot replay does not.
    "state/net/scaler",
    *(f"record/{name}" for name in _RECORD),
    *(f"stills/{name}" for name in ("parameters", "reasons", "health", "curves/*")),
    *(f"stills/pictures/*/{name}" for name in ("scores", "shares", "lines")),
    *(f"stills/parts/*/{name}" for name in _STORED_PART),
    *(f"arrays/{name}" for name in _IAL),
)
# The mean and spread of fewer values than this give the values themselves.
_FEWEST_VALUES = 3


def without_data(tree: dict[str, Any]) -> dict[str, Any]:
    """A file's tree with only the allowed arrays. What is blank in it still fits together."""
    tree = _allowed_part(tree)
    for name in tree.keys() & {"state", "start", "end"}:
        _forget_rows(tree[name])
    if tree["kind"] == "run":
        tree["protocol"]["sample_weight"] = None
    if tree["kind"] == "ial":
        # The centre of a class with one row is that row, and a note may quote a cell.
        tree["arrays"].pop("centres", None)
        tree["result"]["notes"] = []
    return tree


def _allowed_part(node: Any, path: str = "") -> Any:
    if isinstance(node, dict):
        return {key: _allowed_part(value, f"{path}/{key}") for key, value in node.items()}
    if isinstance(node, np.ndarray):
        is_allowed = any(fnmatchcase(path[1:], pattern) for pattern in ALLOWED)
        return node.copy() if is_allowed else np.zeros_like(node)
    return node


def _forget_rows(state: dict[str, Any]) -> None:
    """Zeros must not be taken for rows. So no row is near, and the recent ones have no values or labels."""
    net, recent = state["net"], state["recent"]
    net["clock"]["near_count"] = 0
    net["scaler"][:, net["scaler"][COUNT] < _FEWEST_VALUES] = 0
    if recent is not None:
        recent["X"][:] = np.nan
        recent["rows"]["label"] = recent["votes"][:] = -1
