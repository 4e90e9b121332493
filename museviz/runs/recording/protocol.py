"""The protocol: when a model is told each label, which labels it is told, and how much each row counts."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.wording import listed

CHUNK_SIZE = Setting(
    "chunk_size",
    1,
    "Labels every",
    "This many rows are predicted before their labels arrive.",
    bounds=(1, 10**9),
)
DELAY = Setting("delay", 0, "Label delay", "Each label arrives this many rows later.", bounds=(0, 10**9))
LABEL_SHARE = Setting(
    "label_share",
    1.0,
    "Share of labels",
    "The model learns from this share of the labels, and is scored on all of them.",
    bounds=(0.0, 1.0),
)
LABEL_SEED = Setting("label_seed", 0, "Label seed", "Decides which labels those are.", bounds=(0, 2**32 - 1))
CLASS_WEIGHT = Setting(
    "class_weight",
    "equal",
    "Class weights",
    "With balanced, a row counts for more the rarer its class has been so far.",
    choices=("equal", "balanced"),
    adopt=lambda weights: _class_weights(weights),
)
SETTINGS = {one.name: one for one in (CHUNK_SIZE, DELAY, LABEL_SHARE, LABEL_SEED, CLASS_WEIGHT)}
_COUNT = Setting("earlier_counts", 0, "", "", bounds=(0, 2**53))

# One row must not undo all that was learned, nor be repeated without end for a model that takes no weights.
MAX_BALANCED = 50.0
MAX_WEIGHT = 1000.0


@dataclass(frozen=True, eq=False)
class Protocol:
    """The keywords of `museviz.prequential`, checked."""

    chunk_size: int = CHUNK_SIZE.default
    delay: int = DELAY.default
    label_share: float = LABEL_SHARE.default
    label_seed: int = LABEL_SEED.default
    class_weight: str | dict[Any, float] = CLASS_WEIGHT.default
    sample_weight: np.ndarray | None = None  # one for each row of the data
    # How many labels of each class a trained model has had. Balanced weights go on counting from there.
    earlier_counts: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.check(getattr(self, name)))
        if self.sample_weight is not None:
            object.__setattr__(self, "sample_weight", checked_weights(self.sample_weight))
        object.__setattr__(self, "earlier_counts", tuple(map(_COUNT.check, self.earlier_counts)))

    def check(self, data: Dataset) -> None:
        """Raise InputError if the weights do not fit the data."""
        if self.sample_weight is not None and len(self.sample_weight) != len(data):
            raise InputError(
                f"sample_weight has {len(self.sample_weight):,} values, and the data has {len(data):,} rows."
            )
        if isinstance(self.class_weight, dict) and (unknown := self.class_weight.keys() - set(data.classes)):
            raise InputError(
                f"class_weight names {listed(list(unknown))}, but the classes are {listed(data.classes)}."
            )

    def differences(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        return {
            name: value for name, one in SETTINGS.items() if (value := getattr(self, name)) != one.default
        }

    def withheld(self, start: int, stop: int) -> np.ndarray:
        """Whether the model goes without the label of each row, by the model's own count of rows."""
        if self.label_share == 1:
            return np.zeros(stop - start, bool)
        draws = np.random.Generator(np.random.PCG64(self.label_seed).advance(start)).random(stop - start)
        return draws >= self.label_share

    def weights(self, told: np.ndarray, classes: Sequence[Any]) -> np.ndarray | None:
        """The weight of each row, from the labels that the model is told; None if all are 1."""
        own = None if self.sample_weight is None else self.sample_weight[: len(told)]
        if isinstance(self.class_weight, dict):
            by_class = np.array([*(self.class_weight.get(label, 1.0) for label in classes), 1.0])[told]
        elif self.class_weight == "balanced":
            by_class = _balanced(told, self.earlier_counts)
        else:
            return own
        return by_class if own is None else np.minimum(by_class * own, MAX_WEIGHT)

    def __str__(self) -> str:
        parts = [
            "labels after " + ("each row" if self.chunk_size == 1 else f"every {self.chunk_size:,} rows")
        ]
        if self.delay:
            late = f"{self.delay:,} {'row' if self.delay == 1 else 'rows'} late"
            parts = [f"labels {late}"] if self.chunk_size == 1 else [*parts, late]
        if self.label_share < 1:
            parts.append(f"{100 * self.label_share:g}% of them learned")
        if self.class_weight != "equal":
            parts.append("classes balanced" if self.class_weight == "balanced" else "classes weighted")
        return ", ".join(parts + ["rows weighted"] * (self.sample_weight is not None))


def checked_weights(weights: Any, name: str = "sample_weight") -> np.ndarray:
    """A copy of some rows' weights, or an InputError."""
    try:
        found = np.array(weights, np.float64)
    except (TypeError, ValueError):
        found = np.array(math.nan)
    if found.ndim != 1 or not ((found >= 0) & (found <= MAX_WEIGHT)).all():
        raise InputError(f"{name} must hold one number from 0 to {MAX_WEIGHT:,.0f} for each row.")
    return found


def _class_weights(weights: Any) -> str | dict[Any, float]:
    if weights is None:
        return "equal"
    if not isinstance(weights, Mapping) or not all(
        isinstance(weight, numbers.Real) and 0 <= float(weight) <= MAX_WEIGHT for weight in weights.values()
    ):
        raise InputError(
            f'class_weight must be "balanced", or a dict of labels and numbers from 0 to {MAX_WEIGHT:,.0f}.'
        )
    return {label: float(weight) for label, weight in weights.items()}


def _balanced(told: np.ndarray, earlier_counts: Sequence[int]) -> np.ndarray:
    """scikit-learn's rows / (classes × rows of the class), counted only up to each row."""
    weights, labels = np.ones(len(told)), told[told >= 0]
    order = np.argsort(labels, kind="stable")
    of_class = np.empty(len(labels))
    of_class[order] = np.arange(1, len(labels) + 1) - np.searchsorted(labels[order], labels[order])
    earlier = np.pad(np.array(earlier_counts, float), (0, labels.max(initial=0) + 1))
    of_class += earlier[labels]
    classes = np.count_nonzero(earlier) + np.cumsum(of_class == 1)
    so_far = (earlier.sum() + np.arange(1, len(labels) + 1)) / (classes * of_class)
    weights[told >= 0] = np.minimum(so_far, MAX_BALANCED)
    return weights
