"""The changes that are worth trying on a run, chosen from what the run shows."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz._settings import Setting, Settings
from museviz.datasets import Dataset
from museviz.datasets.wording import quoted
from museviz.runs.explaining.findings import flattened_features
from museviz.runs.measuring import metrics

if TYPE_CHECKING:
    from museviz.runs.run import Run

MOST_CHANGES = 12
MOST_COLUMNS = 2
UNEVEN = 2.0  # how many times commoner than the rarest class the commonest is, for weights to be tried
UNSTEADY = 0.3  # the share of a column's variance that lies between stretches, for it to be left out
STRETCHES = 20
FACTOR = 3  # by which a declared number is raised and lowered


@dataclass(frozen=True)
class Change:
    """One thing to do differently. Its `title` can be the subject of a sentence."""

    title: str
    settings: dict[str, Any] = field(default_factory=dict)  # the model's
    protocol: dict[str, Any] = field(default_factory=dict)  # keywords of `prequential`
    without: tuple[str, ...] = ()  # features to leave out
    preset: str = ""  # the name of the preset that the settings make, if they make one

    @staticmethod
    def of(name: str, value: Any) -> Change:
        return Change(f"{name}={value!r}", {name: value})


def changes_for(run: Run, data: Dataset) -> list[Change]:
    """At most a dozen. `data` is the part of the stream on which they will be tried."""
    of_data = [*_weights(run), *_columns(run, data)]
    return [*itertools.islice(run.replay.explainer.changes(run), MOST_CHANGES - len(of_data)), *of_data]


def declared_changes(settings: Any, skip: Collection[str] = ()) -> list[Change]:
    """Other values for the settings that a model declares. Each gets one try before any gets a second."""
    if not isinstance(settings, Settings):
        return []
    tries = [
        [Change.of(name, value) for value in _other_values(setting, getattr(settings, name))]
        for name, setting in settings.declared().items()
        if name != "seed" and name not in skip
    ]
    return [change for turn in itertools.zip_longest(*tries) for change in turn if change]


def scaled(setting: Setting, value: float, *factors: float) -> list[Any]:
    """`value` times each factor, rounded, within the setting's bounds, and without repeats or itself."""
    low, high = setting.bounds or (-np.inf, np.inf)
    rounded = (float(f"{value * factor:.2g}") for factor in factors)
    values = dict.fromkeys(type(setting.default)(min(max(one, low), high)) for one in rounded)
    return [one for one in values if one != value]


def _other_values(setting: Setting, value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if not isinstance(value, int | float):
        return [choice for choice in setting.choices or () if choice != value]
    if value:
        # A count that is scaled down to 0 would seldom mean the same thing.
        return [one for one in scaled(setting, value, FACTOR, 1 / FACTOR) if one]
    ends = setting.slider or setting.bounds
    return scaled(setting, ends[1], 0.1) if ends and np.isfinite(ends[1]) else []


def _weights(run: Run) -> Iterator[Change]:
    counts = metrics.Tally.of(run.record.rows).counts[0]
    if run.protocol.class_weight != "equal":
        yield Change("equal class weights", protocol={"class_weight": "equal"})
    elif counts.max() >= UNEVEN * counts[counts > 0].min(initial=np.inf):
        yield Change("balanced class weights", protocol={"class_weight": "balanced"})


def _columns(run: Run, data: Dataset) -> Iterator[Change]:
    """Columns that harm a model by themselves: one that has wild values, or whose level does not stay.

    The labels have no say in the choice, so the rows that test a change have not helped to pick it.
    """
    if len(data.feature_names) < 2 or data.image_shape or len(data) < 2 * STRETCHES:
        return
    wild = [one.name for one in flattened_features(run)]
    shares = np.array([_share_between_stretches(column) for column in data.X.T])
    unsteady = [data.feature_names[at] for at in np.argsort(-shares, kind="stable") if shares[at] >= UNSTEADY]
    for name in list(dict.fromkeys([*wild[:1], *unsteady]))[:MOST_COLUMNS]:
        yield Change(f"leaving out {quoted(name)}", without=(name,))


def _share_between_stretches(column: np.ndarray) -> float:
    values = column[~np.isnan(column)].astype(float)
    if len(values) < 2 * STRETCHES or values.min() == values.max():
        return 0.0
    stretches = values[: len(values) // STRETCHES * STRETCHES].reshape(STRETCHES, -1)
    return float(stretches.mean(axis=1).var() / values.var())
