"""One training phase, in NumPy and compiled: RPROP on new weights while everything earlier stays frozen."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from museviz.ial import equations as eq
from museviz.ial.kernel import constants as c
from museviz.ial.network import PHASE_STOPS, Phase


class Batch(NamedTuple):
    """What a phase sees of the training or the validation rows."""

    inputs: np.ndarray  # (features, rows)
    logits: np.ndarray  # (classes, rows): the sum of all that is frozen
    targets: np.ndarray  # (classes, rows), one-hot


# (training, validation, first weights, are they a hidden unit's, most epochs) -> (best weights, record)
Trainer = Callable[[Batch, Batch, np.ndarray, bool, int], tuple[np.ndarray, Phase]]


def numpy_phase(
    training: Batch, validation: Batch, weights: np.ndarray, hidden: bool, max_epochs: int
) -> tuple[np.ndarray, Phase]:
    """The phase as the paper describes it."""
    kind = eq.Unit if hidden else eq.Links
    rprop, best = eq.Rprop(weights), weights
    training_curve: list[float] = []
    validation_curve: list[float] = []
    stop = None

    def outputs_on(batch: Batch) -> np.ndarray:
        return eq.sigmoid(batch.logits + kind.unpack(weights, len(batch.inputs)).logits(batch.inputs))

    outputs = outputs_on(training)
    while stop is None and len(training_curve) < max_epochs:
        deltas = eq.output_deltas(outputs, training.targets)
        gradient = kind.unpack(weights, len(training.inputs)).gradient(training.inputs, deltas)
        weights = weights + rprop.move(gradient)
        outputs = outputs_on(training)
        training_curve.append(eq.squared_error(outputs, training.targets))
        if len(training_curve) % c.STRIP == 0:
            error = eq.squared_error(outputs_on(validation), validation.targets)
            if error < min(validation_curve, default=np.inf):
                best = weights
            validation_curve.append(error)
            stop = reason_to_stop(training_curve, validation_curve)
    reason = PHASE_STOPS[c.EPOCH_LIMIT if stop is None else stop]
    return best, Phase(np.array(training_curve), np.array(validation_curve), reason)


def reason_to_stop(training_curve: list[float], validation_curve: list[float]) -> int | None:
    """Appendix A's rules, applied at the end of a strip."""
    if len(training_curve) < c.MIN_EPOCHS:
        return None
    if training_curve[-1] < c.NO_ERROR:
        return c.FITTED
    if eq.generalisation_loss(validation_curve[-1], min(validation_curve)) > c.MAX_GENERALISATION_LOSS:
        return c.OVERFITTING
    if eq.training_progress(np.array(training_curve[-c.STRIP :])) < c.MIN_PROGRESS:
        return c.NO_PROGRESS
    return None


def compiled_phase(
    training: Batch, validation: Batch, weights: np.ndarray, hidden: bool, max_epochs: int
) -> tuple[np.ndarray, Phase]:
    """The same phase in machine code, on C-ordered float32 arrays. Other threads run meanwhile."""
    from museviz.ial.kernel.epochs import MEMORY_LINES, run_epochs  # Numba is slow to import.

    best = weights.copy()
    training_curve, validation_curve = np.empty(max_epochs), np.empty(max_epochs // c.STRIP)
    memory = np.empty((MEMORY_LINES, len(weights)), np.float32)
    scratch = np.empty((2, max(training.logits.shape[1], validation.logits.shape[1])), np.float32)
    parts = (tuple(training), tuple(validation))
    epochs, stop = run_epochs(parts, hidden, best, training_curve, validation_curve, memory, scratch)
    curves = training_curve[:epochs].copy(), validation_curve[: epochs // c.STRIP].copy()
    return best, Phase(*curves, PHASE_STOPS[stop])
