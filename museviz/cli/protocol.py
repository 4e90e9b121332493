"""The flags that say how a run's labels arrive, and how much its rows count."""

import dataclasses
from typing import Any

import numpy as np

import museviz as mv
from museviz._settings import Setting
from museviz.datasets.wording import choices, quoted
from museviz.runs.recording.protocol import CLASS_WEIGHT, DELAY, LABEL_SEED, LABEL_SHARE

FLAGS = (
    DELAY,
    LABEL_SHARE,
    LABEL_SEED,
    dataclasses.replace(CLASS_WEIGHT, help="equal, balanced, or a list such as yes=5,no=1.", choices=None),
    Setting("sample_weight", "none", "Row weights", "The file's column that holds each row's weight."),
)


def take_protocol(flags: dict[str, Any]) -> dict[str, Any]:
    """Those of these flags that were typed. They are taken out of `flags`."""
    return {one.name: value for one in FLAGS if (value := flags.pop(one.name, None)) is not None}


def fitted(data: mv.Dataset, typed: dict[str, Any]) -> tuple[mv.Dataset, dict[str, Any]]:
    """The data without any column of weights, and the keywords for `prequential`."""
    keywords = dict(typed)
    if "=" in keywords.get("class_weight", ""):
        keywords["class_weight"] = dict(
            _class_weight(part, data) for part in typed["class_weight"].split(",")
        )
    if (name := keywords.get("sample_weight")) is not None:
        if name not in data.feature_names:
            raise mv.InputError(
                f"There is no column of numbers called {quoted(name)}. {choices(name, data.feature_names)}"
            )
        at = data.feature_names.index(name)
        keywords["sample_weight"], others = (
            data.X[:, at],
            data.feature_names[:at] + data.feature_names[at + 1 :],
        )
        same = {key: getattr(data, key) for key in ("classes", "drifts", "name", "time")}
        data = mv.Dataset(np.delete(data.X, at, axis=1), data.y, feature_names=others, **same)
    return data, keywords


def _class_weight(text: str, data: mv.Dataset) -> tuple[Any, Any]:
    name, _, weight = (part.strip() for part in text.rpartition("="))
    label = {str(label): label for label in data.classes}.get(name, name)
    return label, Setting("a class's weight", 1.0, "", "").parse(weight)
