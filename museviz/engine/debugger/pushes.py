"""One row's logits, split among the winning layer's units, its links and the blend."""

from __future__ import annotations

import numpy as np

from museviz.engine.debugger.snapshot import NetSnapshot
from museviz.muse import equations
from museviz.muse.constants import BACKUP, NEAR, OWN, SAME
from museviz.runs.explaining.attribution import RecentRows, Split

SAME_AGAIN, NEAR_ROWS, LINEAR_BACKUP = "same again", "near rows", "linear backup"
BACKUP_SAMPLE = 100  # recent rows on which the backup is asked, to find its usual value
_LINKS = {"direct_x": "direct links", "direct_recent": "memory", "direct_y": "previous label"}
_PHRASES = {name: f"the {name}" for name in (*_LINKS.values(), NEAR_ROWS, LINEAR_BACKUP)} | {
    SAME_AGAIN: "“same again”"
}


def split(model: NetSnapshot, raw: np.ndarray, recent: RecentRows) -> Split:
    """Each part's usual value is its mean over the `recent` rows, under the weights that it has now."""
    layer, classes = model.layer(model.winner), len(model.y_prev)
    weights, added = layer.weights, model.blended(raw)
    own_weight = 1.0 if added is None else model.blend_weights[OWN]
    x, X = (equations.standardise(rows, model.means, model.deviations) for rows in (raw, recent.X))
    fed_back = _one_hot(recent.fed_back, classes)

    def activations(rows: np.ndarray, y_prev: np.ndarray) -> np.ndarray:
        return equations.hidden(weights, rows, y_prev, model.settings)[1]

    usual_H = activations(X, fed_back).mean(axis=0)
    unit_pushes = own_weight * weights.V * (activations(x, model.y_prev) - usual_H)
    pushes = {f"unit {layer.units[at]}": unit_pushes[:, at] for at in np.argsort(layer.units)}
    usual = own_weight * (weights.c + weights.V @ usual_H)

    # The memory is a running mean of the inputs, so it has their usual value.
    usual_reads = dict.fromkeys(_LINKS, X.mean(axis=0)) | {"direct_y": fed_back.mean(axis=0)}
    for name, read in equations.links(weights, x, model.y_prev).items():
        link = own_weight * getattr(weights, name)
        pushes[_LINKS[name]] = link @ (read - usual_reads[name])
        usual = usual + link @ usual_reads[name]

    if added is not None:
        # Each of these two casts one vote, which on average goes to the classes as the labels do.
        shares = _one_hot(recent.last_labels, classes).mean(axis=0)
        for name, vote in ((SAME_AGAIN, added[:, SAME]), (NEAR_ROWS, added[:, NEAR])):
            if vote.any():
                pushes[name] = vote - vote.sum() * shares
                usual = usual + vote.sum() * shares
        if added[:, BACKUP].any():
            sample = np.random.default_rng(0).permutation(recent.X)[:BACKUP_SAMPLE]
            usual_backup = np.mean([np.asarray(model.blended(row))[:, BACKUP] for row in sample], axis=0)
            pushes[LINEAR_BACKUP] = added[:, BACKUP] - usual_backup
            usual = usual + usual_backup

    with_this_feedback = activations(X, np.broadcast_to(model.y_prev, fed_back.shape)).mean(axis=0)
    history = own_weight * weights.V @ (with_this_feedback - usual_H)
    history += sum(pushes.get(name, 0) for name in (_LINKS["direct_y"], _LINKS["direct_recent"], SAME_AGAIN))
    return Split(pushes, usual, history, _PHRASES)


def _one_hot(codes: np.ndarray, classes: int) -> np.ndarray:
    """A row with no class, or with one that the net has no room for yet, gets equal shares."""
    known = (codes >= 0) & (codes < classes)
    return np.where(known[:, None], codes[:, None] == np.arange(classes), 1 / classes)
