"""The epochs of one phase: RPROP and the rules that stop it. `equations.py` is the readable form."""

import numpy as np

from museviz._compiled import compiled, inlined
from museviz.ial.kernel import constants as c
from museviz.ial.kernel.rows import ONE, ZERO, f32, links_error, unit_error

# The lines of the working memory, each with one place a weight.
MEMORY_LINES = 5
WEIGHTS, GRADIENT, SIGNS, STEPS, MOVES = range(MEMORY_LINES)


@inlined
def rprop(memory: np.ndarray) -> None:
    weights, gradient = memory[WEIGHTS], memory[GRADIENT]
    signs, steps, moves = memory[SIGNS], memory[STEPS], memory[MOVES]
    for i in range(len(weights)):
        sign = (ONE if gradient[i] > ZERO else ZERO) - (ONE if gradient[i] < ZERO else ZERO)
        agreement, last_move = sign * signs[i], moves[i]
        flipped = agreement < ZERO
        factor = f32(c.STEP_SHRINKAGE) if flipped else f32(c.STEP_GROWTH) if agreement > ZERO else ONE
        steps[i] = step = min(max(steps[i] * factor, f32(c.SMALLEST_STEP)), f32(c.LARGEST_STEP))
        moves[i] = move = -last_move if flipped else -sign * step
        signs[i] = ZERO if flipped else sign
        weights[i] += move


@inlined
def reason_to_stop(strip: np.ndarray, validation: float, lowest: float) -> int:
    """One of the codes in `constants`, or -1 to go on."""
    total, least = 0.0, np.inf
    for error in strip:
        total += error
        least = min(least, error)
    if strip[-1] < c.NO_ERROR:
        return c.FITTED
    if 100 * (validation / max(lowest, c.TINY) - 1) > c.MAX_GENERALISATION_LOSS:
        return c.OVERFITTING
    if 1000 * (total / (c.STRIP * max(least, c.TINY)) - 1) < c.MIN_PROGRESS:
        return c.NO_PROGRESS
    return -1


@compiled
def run_epochs(
    parts: tuple,
    hidden: bool,
    best: np.ndarray,
    training_curve: np.ndarray,
    validation_curve: np.ndarray,
    memory: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """Train from the weights in `best` and leave the best ones there. Returns the epochs run and why no more.

    `parts` holds (inputs, logits, targets) for the training rows, then for the validation rows.
    """
    weights = memory[WEIGHTS]
    for i in range(len(best)):
        weights[i], memory[SIGNS, i], memory[STEPS, i], memory[MOVES, i] = best[i], ZERO, c.FIRST_STEP, ZERO
    lowest = np.inf
    for epoch in range(len(training_curve) + 1):
        validating = epoch > 0 and epoch % c.STRIP == 0
        error = 0.0
        # One call site for both parts halves the code to compile.
        for part in range(2 if validating else 1):
            rows = parts[part]
            if hidden:
                error = unit_error(rows, weights, scratch, memory[GRADIENT], part == 0)
            else:
                error = links_error(rows, weights, scratch, memory[GRADIENT], part == 0)
            error *= 100 / rows[1].size
            if part == 0 and epoch > 0:
                training_curve[epoch - 1] = error
        if validating:
            validation_curve[epoch // c.STRIP - 1] = error
            if error < lowest:
                lowest = error
                for i in range(len(best)):
                    best[i] = weights[i]
            if epoch >= c.MIN_EPOCHS:
                reason = reason_to_stop(training_curve[epoch - c.STRIP : epoch], error, lowest)
                if reason >= 0:
                    return epoch, reason
        rprop(memory)
    return len(training_curve), c.EPOCH_LIMIT
