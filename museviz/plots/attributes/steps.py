"""One pass of attribute learning, as the steps that every figure of it is drawn from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from museviz.drawings.palette import MUTED, layer_colour
from museviz.ial.network import Network, SubNetwork
from museviz.ial.notation import abridged
from museviz.ial.result import IALResult

TOP = "ILIA2"


@dataclass(frozen=True)
class Step:
    """`x` counts the features imported by its end, so that all passes share an axis. ILIA2 is one more."""

    part: SubNetwork
    x: int
    features: list[int]  # none for ILIA2
    name: str
    group: int | None  # counted from 1

    @property
    def colour(self) -> str:
        return MUTED if self.group is None else layer_colour(self.group)


def network_of(result: IALResult, final: bool) -> Network:
    """The pass that found the groups, unless there was none or the `final` one is asked for."""
    return result.network if final or result.first_pass is None else result.first_pass


def steps_of(result: IALResult, final: bool) -> list[Step]:
    network, steps = network_of(result, final), []
    sizes = [len(group) for group in result.groups]
    group_at = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    for part, features in zip(network.subnetworks, network.groups, strict=True):
        name = abridged(", ".join(result.feature_names[feature] for feature in features))
        steps.append(Step(part, part.imports.stop, features, name, int(group_at[part.imports.start])))
    if network.top is not None:
        steps.append(Step(network.top, len(network.order) + 1, [], TOP, None))
    return steps


def steps_beside(result: IALResult, other: IALResult | None, final: bool) -> tuple[list[Step], list[Step]]:
    """A pass of `result`, and the pass of `other` that is most like it."""
    return steps_of(result, final), steps_of(other, final or result.first_pass is None) if other else []


def criterion_of(result: IALResult) -> tuple[str, np.ndarray]:
    """The criterion's name, and its value after each feature."""
    return ("Wilks’ Λ", result.wilks.lambdas) if result.wilks else ("AD", result.ordering.ad)
