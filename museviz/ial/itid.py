"""ITID: grow a sub-network for each group of features (ILIA1), then a network on top of them all (ILIA2)."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from museviz.ial import equations as eq
from museviz.ial.network import GROWTH_STOPS, Network, Phase, SubNetwork, step_places, weight_count
from museviz.ial.phase import Batch, Trainer
from museviz.ial.settings import IALSettings

FIRST_WEIGHTS = 0.25  # New weights are uniform within ± this.
GOOD_ENOUGH = 0.1  # The paper's E_th.
LEAST_GAIN = 1e-4  # 0.01% of the training error.

Pair = tuple[np.ndarray, np.ndarray]  # For the training rows, and for the validation rows.


@dataclasses.dataclass(frozen=True)
class Grower:
    """Grows networks on training and validation rows. It is never given the test rows."""

    inputs: Pair  # Scaled float32, (features, rows).
    codes: Pair  # Each row's output; -1 for a class that has none.
    outputs: int
    settings: IALSettings
    train_phase: Trainer
    # Told how many more features are done. It is also called between phases, so that work can be cancelled.
    advance: Callable[[int], None]
    # Shown each sub-network as soon as it is grown.
    watch: Callable[[SubNetwork], None] = lambda _: None

    def network(
        self, groups: Sequence[Sequence[int]], rng: np.random.Generator, *, max_units: int, top: bool
    ) -> Network:
        order = np.concatenate(groups)
        zeros = [
            self._batch(inputs[order], codes) for inputs, codes in zip(self.inputs, self.codes, strict=True)
        ]
        batches, loss = zeros, np.inf
        subnetworks = []
        for imports, reads in step_places(map(len, groups), self.settings.own_group):
            subnetwork, batches, loss = self._grow(batches, imports, reads, loss, rng, max_units)
            subnetworks.append(subnetwork)
            self.watch(subnetwork)
            self.advance(len(imports))
        on_top = None
        if top:
            widened = [
                zero._replace(inputs=np.vstack([batch.inputs, eq.sigmoid(batch.logits)]))
                for zero, batch in zip(zeros, batches, strict=True)
            ]
            everything = range(len(order) + self.outputs)
            on_top, _, _ = self._grow(widened, everything, everything, np.inf, rng, max_units)
            self.advance(1)
        return Network(order, self.outputs, tuple(subnetworks), on_top)

    def _batch(self, inputs: np.ndarray, codes: np.ndarray) -> Batch:
        targets = (np.arange(self.outputs)[:, None] == codes).astype(np.float32)
        return Batch(np.ascontiguousarray(inputs), np.zeros_like(targets), targets)

    def _grow(
        self,
        batches: list[Batch],
        imports: range,
        reads: range,
        loss: float,
        rng: np.random.Generator,
        max_units: int,
    ) -> tuple[SubNetwork, list[Batch], float]:
        """Add direct links, then hidden units, then prune back to the stage with the lowest validation error.

        `loss` is the validation error of adding nothing. Its new value is returned, with the batches.
        """
        phases: list[Phase] = []
        weights = []
        best, kept, stop = batches, 0, None
        while stop is None:
            hidden = bool(phases)
            flat, phase, batches = self._add(batches, reads if hidden else imports, hidden, rng)
            phases.append(phase)
            weights.append(flat)
            if phase.validation_loss < loss:
                best, kept, loss = batches, len(phases), phase.validation_loss
            stop = reason_to_stop_growing(phases, loss, max_units)
            self.advance(0)
        errors = [eq.classification_error(b.logits, codes) for b, codes in zip(best, self.codes, strict=True)]
        return SubNetwork(imports, reads, tuple(phases), tuple(weights[:kept]), stop, *errors), best, loss

    def _add(
        self, batches: list[Batch], places: range, hidden: bool, rng: np.random.Generator
    ) -> tuple[np.ndarray, Phase, list[Batch]]:
        """Train direct links or one hidden unit on the inputs at `places`, and freeze it into the logits."""
        size = weight_count(len(places), self.outputs, hidden)
        flat = rng.uniform(-FIRST_WEIGHTS, FIRST_WEIGHTS, size).astype(np.float32)
        if hidden:
            flat[-self.outputs :] = 0
        seen = [Batch(b.inputs[places.start : places.stop], b.logits, b.targets) for b in batches]
        flat, phase = self.train_phase(seen[0], seen[1], flat, hidden, self.settings.max_epochs)
        added = (eq.Unit if hidden else eq.Links).unpack(flat, len(places))
        frozen = [
            Batch(b.inputs, b.logits + added.logits(part.inputs), b.targets)
            for b, part in zip(batches, seen, strict=True)
        ]
        return flat, phase, frozen


def reason_to_stop_growing(phases: Sequence[Phase], lowest_loss: float, max_units: int) -> str | None:
    """Appendix A's overall stopping criteria, and a cap on the units."""
    good_enough, no_gain, unit_limit = GROWTH_STOPS
    if lowest_loss < GOOD_ENOUGH:
        return good_enough
    if len(phases) > 1:
        before, after = phases[-2:]
        stalled = before.training_loss - after.training_loss < LEAST_GAIN * before.training_loss
        if stalled and after.validation_loss > before.validation_loss:
            return no_gain
    return unit_limit if len(phases) > max_units else None


def groups_by_error(order: Sequence[int], training_errors: Sequence[float]) -> list[list[int]]:
    """The paper's Step 3: a feature that does not lower the training error joins the group before it."""
    groups: list[list[int]] = []
    for step, feature in enumerate(order):
        if step == 0 or training_errors[step] < training_errors[step - 1]:
            groups.append([])
        groups[-1].append(int(feature))
    return groups
