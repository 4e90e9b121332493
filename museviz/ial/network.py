"""A trained ITID network, with the record of how each part of it grew."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from museviz.ial.equations import Links, Unit, classification_error, sigmoid
from museviz.ial.kernel.constants import STRIP

# In the order of the kernel's codes.
PHASE_STOPS = ("fitted", "overfitting", "no progress", "epoch limit")
GROWTH_STOPS = ("good enough", "no gain", "unit limit")


@dataclasses.dataclass(frozen=True, eq=False)
class Phase:
    """The epochs that trained the direct links or one hidden unit. Errors are E, the squared error in %."""

    training_curve: np.ndarray = dataclasses.field(repr=False)  # After epochs 1, 2, 3…
    validation_curve: np.ndarray = dataclasses.field(repr=False)  # After `validation_epochs`.
    stop: str  # One of PHASE_STOPS.

    @property
    def epochs(self) -> int:
        return len(self.training_curve)

    @property
    def validation_epochs(self) -> np.ndarray:
        return np.arange(STRIP, self.epochs + 1, STRIP)

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights the phase ended with."""
        return STRIP * (int(self.validation_curve.argmin()) + 1)

    @property
    def training_loss(self) -> float:
        return float(self.training_curve[self.best_epoch - 1])

    @property
    def validation_loss(self) -> float:
        return float(self.validation_curve.min())


@dataclasses.dataclass(frozen=True, eq=False)
class SubNetwork:
    """What one import step added. The errors are the % of rows misclassified by the network so far.

    `phases[0]` trained the direct links and each later phase a hidden unit. Pruning kept the first
    `len(weights)` of them, perhaps none.
    """

    imports: range  # The places in the network's order that the direct links read,
    reads: range  # and those that the hidden units read.
    phases: tuple[Phase, ...] = dataclasses.field(repr=False)
    weights: tuple[np.ndarray, ...] = dataclasses.field(repr=False)  # Flat; `links` and `units` name them.
    stop: str  # One of GROWTH_STOPS.
    training_error: float
    validation_error: float
    test_error: float = np.nan

    @property
    def kept(self) -> bool:
        return bool(self.weights)

    @property
    def links(self) -> Links | None:
        return Links.unpack(self.weights[0], len(self.imports)) if self.kept else None

    @property
    def units(self) -> list[Unit]:
        return [Unit.unpack(flat, len(self.reads)) for flat in self.weights[1:]]

    def added_to(self, logits: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        if (links := self.links) is not None:
            logits = logits + links.logits(inputs[self.imports.start : self.imports.stop])
        for unit in self.units:
            logits = logits + unit.logits(inputs[self.reads.start : self.reads.stop])
        return logits


@dataclasses.dataclass(frozen=True, eq=False)
class Network:
    """ILIA1's sub-networks, one an import step, and ILIA2's network on top of them, if any.

    `top` reads every feature, in `order`, and then the outputs of the sub-networks.
    """

    order: np.ndarray = dataclasses.field(repr=False)
    outputs: int
    subnetworks: tuple[SubNetwork, ...] = dataclasses.field(repr=False)
    top: SubNetwork | None = None

    @property
    def groups(self) -> list[list[int]]:
        """The features that each sub-network imported."""
        return [self.order[part.imports.start : part.imports.stop].tolist() for part in self.subnetworks]

    @property
    def parts(self) -> tuple[SubNetwork, ...]:
        return self.subnetworks if self.top is None else (*self.subnetworks, self.top)

    def logits_by_part(self, scaled: np.ndarray) -> Iterator[np.ndarray]:
        """The (outputs, rows) logits of scaled (features, rows) inputs, after each of `parts`."""
        inputs = scaled[self.order]
        logits = zeros = np.zeros((self.outputs, inputs.shape[1]))
        for subnetwork in self.subnetworks:
            logits = subnetwork.added_to(logits, inputs)
            yield logits
        if self.top is not None:
            yield self.top.added_to(zeros, np.vstack([inputs, sigmoid(logits)]))

    def tested(self, scaled: np.ndarray, codes: np.ndarray) -> Network:
        """A copy with the test errors filled in: the test rows meet a network only when it is finished."""
        parts = [
            dataclasses.replace(part, test_error=classification_error(logits, codes))
            for part, logits in zip(self.parts, self.logits_by_part(scaled), strict=True)
        ]
        top = None if self.top is None else parts.pop()
        return Network(self.order, self.outputs, tuple(parts), top)


def step_places(sizes: Iterable[int], own_group: bool) -> Iterator[tuple[range, range]]:
    """For groups of these sizes, each sub-network's `imports` and `reads`."""
    start = 0
    for size in sizes:
        imports = range(start, start + size)
        yield imports, imports if own_group else range(imports.stop)
        start = imports.stop


def weight_count(inputs: int, outputs: int, hidden: bool) -> int:
    """The length of the flat weights of a hidden unit, or else of direct links."""
    return inputs + 1 + 2 * outputs if hidden else (inputs + 1) * outputs


def mean_outputs(networks: tuple[Network, ...], scaled: np.ndarray) -> np.ndarray:
    """The networks' mean outputs, scaled so that each row's sum to 1. Shape: (outputs, rows)."""
    total = np.zeros((networks[0].outputs, scaled.shape[1]))
    for network in networks:
        logits = collections.deque(network.logits_by_part(scaled), maxlen=1).pop()
        total += sigmoid(np.maximum(logits, -700))  # Any lower, and a whole row could round to 0.
    return total / total.sum(axis=0)
