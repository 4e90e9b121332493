"""The blend: the winner's logits, weighed with the last label, the near rows' vote and the linear backup."""

import math
from typing import Any

import numpy as np

from museviz._compiled import inlined, outlined
from museviz.engine.kernel.arithmetic import argmax, dot, softmax
from museviz.engine.kernel.arrays import Net, Work
from museviz.muse import constants as k
from museviz.muse.constants import BACKUP, NEAR, OPINIONS, OWN, SAME

TAKEN = np.int32(2**31 - 1)


@inlined
def blend(net: Net, config: Any, work: Work, opinions: np.ndarray, logits: np.ndarray) -> None:
    """Note the opinions of the row in `work`, and put their weighted sum in place of `logits`."""
    clock = net.clock[0]
    for c in range(len(logits)):
        at = OPINIONS * c
        opinions[at + OWN] = logits[c]
        opinions[at + SAME] = opinions[at + NEAR] = opinions[at + BACKUP] = 0.0
    if clock.last_label >= 0:
        freshness = 1 / math.sqrt(clock.predicted - clock.labelled_row)
        if config.same_again and config.learned_feedback:
            opinions[OPINIONS * clock.last_label + SAME] = freshness
        if net.backup.shape[1] and freshness < 1:
            for c in range(len(logits)):
                opinions[OPINIONS * c + BACKUP] = (1 - freshness) * _backup_logit(net, work, c)
    for c in range(len(logits)):
        at = OPINIONS * c
        added = net.blend[SAME] * opinions[at + SAME] + net.blend[BACKUP] * opinions[at + BACKUP]
        logits[c] = net.blend[OWN] * logits[c] + added
    if _vote_matters(net, config, logits):
        _vote(net, work, opinions)
        for c in range(len(logits)):
            logits[c] += net.blend[NEAR] * opinions[OPINIONS * c + NEAR]


@inlined
def _vote_matters(net: Net, config: Any, logits: np.ndarray) -> bool:
    """The search for near rows costs as much as all the rest, so it is made only when it may pay."""
    if net.clock[0].near_count < len(net.near_labels):
        return True
    most_weight = net.blend[NEAR] + math.sqrt(net.blend_covariance[NEAR, NEAR])
    if not len(net.near_labels) or most_weight <= k.NEAR_WORTH:
        return False
    if not config.lazy_vote or net.blend[NEAR] > k.NEAR_WORTH:
        return True
    top, rivals = argmax(logits), 0
    for c in range(len(logits)):
        rivals += c != top and logits[top] - logits[c] < most_weight
    return rivals > 0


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
    own = same = near = backup = 0.0
    for c in range(len(p)):
        own -= p[c] * opinions[OPINIONS * c + OWN]
        same -= p[c] * opinions[OPINIONS * c + SAME]
        near -= p[c] * opinions[OPINIONS * c + NEAR]
        backup -= p[c] * opinions[OPINIONS * c + BACKUP]
    gain = (
        P[0, OWN] * own + P[0, SAME] * same + P[0, NEAR] * near + P[0, BACKUP] * backup,
        P[1, OWN] * own + P[1, SAME] * same + P[1, NEAR] * near + P[1, BACKUP] * backup,
        P[2, OWN] * own + P[2, SAME] * same + P[2, NEAR] * near + P[2, BACKUP] * backup,
        P[3, OWN] * own + P[3, SAME] * same + P[3, NEAR] * near + P[3, BACKUP] * backup,
    )
    spread = gain[OWN] * own + gain[SAME] * same + gain[NEAR] * near + gain[BACKUP] * backup
    step = times / (1 + times * spread)
    for u in range(OPINIONS):
        weights[u] = max(weights[u] + step * gain[u], k.BLEND_FLOORS[u])
        for v in range(u + 1):
            P[u, v] = P[v, u] = P[u, v] - step * gain[u] * gain[v]
        P[u, u] += k.BLEND_FORGETTING * k.BLEND_PRIORS[u] * (P[u, u] < k.BLEND_PRIORS[u])


@inlined
def _backup_logit(net: Net, work: Work, c: int) -> float:
    """Each class starts from how often it has come, which so slow a learner would take long to find."""
    return math.log(net.class_counts[c] + 1) + net.backup[c, 0] + dot(net.backup[c, 1:], work.x, len(work.x))


@inlined
def learn_backup(net: Net, work: Work, label: int, weight: float) -> None:
    """One gradient step of the logistic regression, on the row in `work.x`."""
    x, errors = work.x, work.q
    for c in range(len(errors)):
        errors[c] = _backup_logit(net, work, c)
    softmax(errors)
    errors[label] -= 1
    rate = k.BACKUP_RATE / (1 + len(x) / k.BACKUP_HALVING_FEATURES)
    for c in range(len(errors)):
        step, slopes = rate * weight * errors[c], net.backup[c, 1:]
        net.backup[c, 0] -= step
        for j in range(len(x)):
            slopes[j] -= step * x[j]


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
    # Finding the least of many integers vectorises, and finding the place of the least float does not. So
    # each distance becomes an integer key: a positive float's bits sort in the same order as the float.
    # The key's lowest 13 bits are replaced by the row's age, which locates the row and breaks ties.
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
