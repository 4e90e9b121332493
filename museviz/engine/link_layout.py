"""The net's arrays of direct links and covariances, and how they move when it changes shape."""

from __future__ import annotations

import numpy as np

from museviz.muse.layout import Layout


def fresh_arrays(layout: Layout, layers: int, classes: int) -> dict[str, np.ndarray]:
    priors = layout.priors()
    return {
        "straight": np.zeros((layers, classes, layout.straight)),
        "direct": np.zeros((layers, classes, layout.links)),
        "variances": np.tile(priors[: layout.solo], (layers, 1)),
        "covariance": np.tile(np.diag(priors[layout.solo :]), (layers, 1, 1)),
    }


def rearranged(arrays: dict[str, np.ndarray], old: Layout, new: Layout) -> dict[str, np.ndarray]:
    """The arrays of `fresh_arrays` in a new layout. A weight that is in both keeps what is known of it."""
    moved = fresh_arrays(new, *arrays["direct"].shape[:2])
    kept = [np.arange(min(widths)) for widths in zip(old.parts, new.parts, strict=True)]
    was, now = (np.concatenate([sum(side[:n]) + part for n, part in enumerate(kept)]) for side in (old, new))
    moved["straight"][:, :, : old.straight] = arrays["straight"][:, :, : new.straight]
    moved["direct"][:, :, now[now < new.links]] = arrays["direct"][:, :, was[now < new.links]]
    if old.bias and new.bias:
        known = np.hstack([arrays["variances"], arrays["covariance"].diagonal(axis1=1, axis2=2)])
        moved["variances"][:, now[now < new.solo]] = known[:, was[now < new.solo]]
        joint = (was >= old.solo) & (now >= new.solo)
        source, target = was[joint] - old.solo, now[joint] - new.solo
        moved["covariance"][:, target[:, None], target] = arrays["covariance"][:, source[:, None], source]
    return moved


def reset_spare_units(arrays: dict[str, np.ndarray], layout: Layout) -> None:
    """Give the places of units that are not yet born the prior of this layout, which depends on its width."""
    for P, units in zip(arrays["covariance"], arrays["layers"]["units"], strict=True):
        spare = np.arange(len(P) - layout.units + units, len(P))
        P[spare, spare] = layout.priors()[layout.solo :][spare]
