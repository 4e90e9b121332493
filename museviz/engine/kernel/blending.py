"""The blend: the winner's logits are weighed with the last label and with the vote of near rows."""

import math
from typing import Any

import numpy as np

from museviz._compiled import inlined, outlined
from museviz.engine.kernel import constants as k
from museviz.engine.kernel.arithmetic import softmax
from museviz.engine.kernel.arrays import NEAR, OPINIONS, OWN, SAME, Net, Work

TAKEN = np.int32(2**31 - 1)


@inlined
def blend(net: Net, config: Any, work: Work, opinions: np.ndarray, logits: np.ndarray) -> None:
    """Note the three opinions of the row in `work`, and put their weighted sum in place of `logits`."""
    clock = net.clock[0]
    for c in range(len(logits)):
        opinions[OPINIONS * c + OWN] = logits[c]
        opinions[OPINIONS * c + SAME] = opinions[OPINIONS * c + NEAR] = 0.0
    if config.same_again and config.learned_feedback and clock.last_label >= 0:
        opinions[OPINIONS * clock.last_label + SAME] = 1 / math.sqrt(clock.predicted - clock.labelled_row)
    # The search costs as much as all the rest, so it is left out while the vote is surely worth little.
    hope = net.blend[NEAR] + math.sqrt(net.blend_covariance[NEAR, NEAR])
    if len(net.near_labels) and (clock.near_count < len(net.near_labels) or hope > k.NEAR_WORTH):
        _vote(net, work, opinions)
    for c in range(len(logits)):
        at = OPINIONS * c
        added = net.blend[SAME] * opinions[at + SAME] + net.blend[NEAR] * opinions[at + NEAR]
        logits[c] = net.blend[OWN] * logits[c] + added


@inlined
def learn_blend(net: Net, work: Work, opinions: np.ndarray, label: int, times: float) -> None:
    """A Kalman step on the opinions that the row was predicted from."""
    weights, P, p = net.blend, net.blend_covariance, work.p
    for c in range(len(p)):
        p[c] = 0.0
        for u in range(OPINIONS):
            p[c] += weights[u] * opinions[OPINIONS * c + u]
    softmax(p)
    p[label] -= 1
    own = same = near = 0.0
    for c in range(len(p)):
        own -= p[c] * opinions[OPINIONS * c + OWN]
        same -= p[c] * opinions[OPINIONS * c + SAME]
        near -= p[c] * opinions[OPINIONS * c + NEAR]
    gain = (
        P[0, OWN] * own + P[0, SAME] * same + P[0, NEAR] * near,
        P[1, OWN] * own + P[1, SAME] * same + P[1, NEAR] * near,
        P[2, OWN] * own + P[2, SAME] * same + P[2, NEAR] * near,
    )
    step = times / (1 + times * (gain[OWN] * own + gain[SAME] * same + gain[NEAR] * near))
    for u in range(OPINIONS):
        weights[u] = max(weights[u] + step * gain[u], k.BLEND_FLOORS[u])
        for v in range(u + 1):
            P[u, v] = P[v, u] = P[u, v] - step * gain[u] * gain[v]
        P[u, u] += k.BLEND_FORGETTING * k.BLEND_PRIORS[u] * (P[u, u] < k.BLEND_PRIORS[u])


@inlined
def keep_row(net: Net, work: Work, label: int) -> None:
    """The row in `work.x` takes the place of the oldest."""
    if len(net.near_labels):
        clock = net.clock[0]
        at = clock.near_count % len(net.near_labels)
        for j in range(len(work.x)):
            net.near[j, at] = work.x[j]
        net.near_labels[at] = label
        clock.near_count += 1


@outlined
def _vote(net: Net, work: Work, opinions: np.ndarray) -> None:
    """The nearest rows share one vote, by the inverse of their distance."""
    room, count = len(net.near_labels), net.clock[0].near_count
    distances, keys, kept, newest = work.distances, work.keys, min(count, room), (count - 1) % room
    for t in range(kept):
        distances[t] = k.TOUCHING
    for j in range(len(work.x)):
        column, value = net.near[j], np.float32(work.x[j])
        for t in range(kept):
            distances[t] += (column[t] - value) * (column[t] - value)
    # A distance's bits sort as it does, and the least of whole numbers is found many at a time. The last bits
    # give way to the row's age, which says where it is, and lets the newer row win a tie.
    for t in range(kept):
        age = newest - t + room * (t > newest)
        keys[t] = (np.float32(distances[t]).view(np.int32) & -k.MOST_NEAR_ROWS) | age
    total = 0.0
    for _ in range(min(k.NEIGHBOURS, kept)):
        least = TAKEN
        for t in range(kept):
            least = min(least, keys[t])
        at = (newest - least % k.MOST_NEAR_ROWS) % room
        say, keys[at] = 1 / math.sqrt(distances[at]), TAKEN
        opinions[OPINIONS * net.near_labels[at] + NEAR] += say
        total += say
    for c in range(len(work.p) if kept else 0):
        opinions[OPINIONS * c + NEAR] /= total
