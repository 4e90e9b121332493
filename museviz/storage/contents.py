"""The three things that a file can hold, each as a tree of JSON values and arrays."""

from __future__ import annotations

import dataclasses
from typing import Any

from museviz._errors import InputError
from museviz.engine.model import MuseRNN
from museviz.ial import IALResult, IALSettings
from museviz.ial.state import from_state, to_state
from museviz.muse.detectors import title_of
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.record import KINDS
from museviz.runs.run import Run
from museviz.storage import labels, runs, states
from museviz.storage.checks import newer, read_settings, refusing, texts
from museviz.storage.without_data import without_data


def to_tree(thing: Any, with_data: bool) -> dict[str, Any]:
    tree = _tree_of(thing, with_data)
    return tree if with_data else without_data(tree)


def _tree_of(thing: Any, with_data: bool) -> dict[str, Any]:
    if isinstance(thing, MuseRNN):
        detector = thing.settings.detector
        if not isinstance(detector, str) or (thing._state and thing._state.watch):
            raise InputError(
                f"This model cannot be saved: its detector, {title_of(detector)}, would need a pickle. "
                "Save its run instead."
            )
        model = (
            {"state": states.to_tree(thing._state)}
            if thing._state
            else {"settings": thing.settings.as_dict()}
        )
        return {"kind": "model", "event_kinds": KINDS, **model}
    if isinstance(thing, Run):
        return {"kind": "run", "event_kinds": KINDS, **runs.to_tree(thing, with_data)}
    if isinstance(thing, IALResult):
        result, arrays = to_state(thing)
        return {
            "kind": "ial",
            "result": {**result, "classes": labels.to_json(thing.classes)},
            "arrays": arrays,
        }
    raise InputError(f"Only a MuseRNN, a Run or an IALResult can be saved, not a {type(thing).__name__}.")


def from_tree(tree: dict[str, Any]) -> MuseRNN | Run | IALResult:
    with refusing("a part of it is missing, or does not fit the rest"):
        kind = tree["kind"]
        if kind == "ial":
            return _read_result(tree["result"], tree["arrays"])
        if kind not in ("model", "run"):
            raise newer(f"it holds a {kind[:40]!r}")
        kinds = texts(tree["event_kinds"], "event_kinds")
        if kind == "run":
            return runs.from_tree(tree, kinds)
        if "state" in tree:
            return MuseRNN._of(states.from_tree(tree["state"], kinds))
        return MuseRNN(**read_settings(tree["settings"], MuseSettings).as_dict())


def _read_result(header: dict[str, Any], arrays: dict[str, Any]) -> IALResult:
    read_settings(header["settings"], IALSettings)
    classes = list(labels.from_json(header["classes"]))
    # `from_state` takes plain labels only, so their positions stand in for them.
    result = from_state({**header, "classes": list(range(len(classes)))}, arrays)
    return dataclasses.replace(result, classes=classes)
