"""Which unit of a layer is which, after a change: found from the weights alone.

Between two looks the optimiser has moved every unit a little. So a unit is recognised by being much nearer
to one old unit than to any other, and a jump counts only if it is far beyond the layer's usual step.
Distances are root mean squares over a unit's weights, so that they do not depend on the layer's width.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

# Two random vectors of this many weights are hardly ever alike, so their directions alone are evidence.
MANY_WEIGHTS = 24
ALIKE, UNRELATED = 0.8, 0.5  # cosines between a unit's old and new weights
# A jump is this many usual steps, where a unit has few weights and where it has many.
JUMP, JUMP_OF_MANY = 4.0, 1.5
CHANCE = 0.04  # how often an unrelated unit may look like a sure match
OUTGOING_SHARE = 0.05  # Outgoing weights only part twins, since growing and resetting often change them.
TINY = 1e-12


class Units(NamedTuple):
    """A layer's units, a row for each. The old and the new are given in the same columns."""

    incoming: np.ndarray
    outgoing: np.ndarray


class Match(NamedTuple):
    origins: np.ndarray  # for each new unit, its old place, or -1 if it was born
    reset: np.ndarray  # for each new unit, whether its weights were drawn afresh
    doubtful: bool  # whether the weights would allow another answer


def rms(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows) / max(rows.shape[1], 1))


def match_units(old: Units, new: Units, usual: float | None) -> Match:
    """`usual` is the furthest that a unit has lately moved in one step, if that is known."""
    distances = _distances(old.incoming, new.incoming)
    costs = np.sqrt(distances**2 + OUTGOING_SHARE * _distances(old.outgoing, new.outgoing) ** 2)
    match = _by_weights(old.incoming, distances, costs, usual) or _by_place(old, new, usual)
    kept = np.flatnonzero((match.origins >= 0) & ~match.reset & new.incoming.any(axis=1))
    lost = np.setdiff1d(np.arange(len(old.incoming)), match.origins)
    # A unit that stayed may as well be one that seems to have gone.
    twins = costs[np.ix_(kept, lost)] <= 1.5 * costs[kept, match.origins[kept], None] + TINY
    return match._replace(doubtful=match.doubtful or bool(twins.any()))


def _distances(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """(new, old). A weight that is now exactly 0 was masked, and says nothing of which unit this is."""
    counted = (new != 0) | ~new.any(axis=1, keepdims=True)
    old_squares = (old**2).sum(axis=1) if counted.all() else counted @ (old**2).T
    squares = (new**2).sum(axis=1, keepdims=True) + old_squares
    gaps = squares - 2 * new @ old.T
    return np.sqrt(np.where(gaps > TINY * squares, gaps, 0) / max(old.shape[1], 1))


def _by_weights(
    old: np.ndarray, distances: np.ndarray, costs: np.ndarray, usual: float | None
) -> Match | None:
    """The match if units have clearly changed places, as when one is taken out of the middle."""
    # The root keeps a close pair from being broken up to suit a unit that has no partner.
    apart = np.abs(np.subtract.outer(*map(np.arange, costs.shape)))
    news, olds = scipy.optimize.linear_sum_assignment(np.sqrt(costs) + TINY * apart)
    gaps, others = distances[news, olds], distances.copy()
    others[news, olds] = np.inf
    rivals = np.min([others.min(axis=1)[news], others.min(axis=0)[olds], rms(old)[olds]], axis=0)
    sure = gaps < min(CHANCE ** (1 / max(old.shape[1], 1)), 0.7) * rivals
    if not sure.any():
        return None
    reach = JUMP * max(usual or 0, float(np.median(gaps[sure]))) + TINY
    close = (gaps <= reach) | (sure & (old.shape[1] >= MANY_WEIGHTS))
    by_chance = old.shape[1] < MANY_WEIGHTS and (sure & (gaps <= JUMP * (usual or 0) + TINY)).mean() < 0.5
    if not (sure & close & (news != olds)).any() or (by_chance and sure.mean() <= 0.5):
        return None
    replaced = ~close & (gaps > 0.25 * rms(old)[olds])
    origins = np.full(len(distances), -1)
    origins[news[~replaced]] = olds[~replaced]
    return Match(origins, np.zeros(len(origins), bool), False)


def _by_place(old: Units, new: Units, usual: float | None) -> Match:
    """The match if units have kept their places, so that any were added or taken away at the end."""
    count, weights = min(len(old.incoming), len(new.incoming)), old.incoming.shape[1]
    after = new.incoming[:count]
    before = np.where(after != 0, old.incoming[:count], 0)
    moves, was, now = rms(after - before), rms(before), rms(after)
    overlap = (before * after).sum(axis=1) / max(weights, 1)
    alike = (overlap >= ALIKE * was * now) | (moves == 0)
    step = max(usual or 0, 2 * float(np.median(moves[alike])) if alike.mean() >= 0.5 else 0)

    # A step of learning, however large, adds to the old weights. A reset leaves no trace of them.
    typical = float(np.median(rms(old.incoming)))
    erased = (overlap < UNRELATED * was * np.minimum(was, now)) & (now < 3 * np.maximum(was, typical))
    silenced = rms(new.outgoing[:count]) < 0.2 * rms(old.outgoing[:count])
    many = weights >= MANY_WEIGHTS
    jumped = moves > (JUMP_OF_MANY if many else JUMP) * step
    if many:
        reset = jumped & (erased | (silenced & ~alike))
    else:
        reset = jumped & erased & (moves > 0.5 * typical) & (usual is not None)
    zeroed = _zeroed(old.outgoing[:count], new.outgoing[:count])
    reset |= (zeroed & (moves > step) & (moves > 0.1 * was) & ~(many & alike)) | (jumped & silenced & ~alike)
    if _all_drawn_afresh(before, after, jumped, usual is not None or many):
        reset = now > 0

    unclear = jumped & ~alike & ~reset & (moves > 0.5 * typical)
    resized = len(old.incoming) != len(new.incoming)
    origins, resets = np.full(len(new.incoming), -1), np.zeros(len(new.incoming), bool)
    origins[:count], resets[:count] = np.arange(count), reset
    return Match(origins, resets, bool(unclear.any() or (resized and (alike | reset).mean() < 0.5)))


def _zeroed(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Whose outgoing weights were set to 0, which no step of learning does.

    A reader that was reset at the same time has fresh weights from every unit, so it does not count.
    """
    cleared = (new == 0) & (old != 0)
    return cleared.any(axis=1) & ~new[:, cleared.any(axis=0)].any(axis=1)


def _all_drawn_afresh(before: np.ndarray, after: np.ndarray, jumped: np.ndarray, trusted: bool) -> bool:
    """A unit with few weights may be reset to nearly what it was, so the layer is judged as a whole too."""
    was, now, overlap = np.linalg.norm(before), np.linalg.norm(after), (before * after).sum()
    erased = overlap < UNRELATED * was * min(was, now) and now < 3 * was
    return bool(trusted and before.size >= MANY_WEIGHTS and jumped.mean() > 0.9 and erased)
