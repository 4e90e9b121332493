"""Where the direct links and the covariance sit in the net, and how they move when it changes shape."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from museviz.muse import constants as k
from museviz.muse.settings import MuseSettings


class Layout(NamedTuple):
    """The widths of the parts of φ = [y_prev, x, recent, 1, H]. What is switched off has width 0."""

    y: int
    x: int
    recent: int
    bias: int  # this and `units` count only for the Kalman read-out
    units: int
    straight: int  # not in φ: the width of the straight border
    features: int

    @staticmethod
    def of(settings: MuseSettings, features: int, classes: int) -> Layout:
        return Layout(
            y=classes * (settings.direct_links and settings.learned_feedback),
            x=features * settings.direct_links,
            recent=features * (settings.input_memory > 0 and features <= k.MEMORY_FEATURES),
            bias=int(settings.kalman),
            units=settings.max_units * settings.kalman,
            straight=(1 + features) * settings.grow_to_fit,
            features=features,
        )

    @property
    def parts(self) -> tuple[int, ...]:
        return self.y, self.x, self.recent, self.bias, self.units

    @property
    def links(self) -> int:
        return self.y + self.x + self.recent

    @property
    def solo(self) -> int:
        """How many of the first links keep a variance each, being too many to share the covariance."""
        wide = self.y + self.x if self.x > k.JOINT_FEATURES else self.y * (self.y > k.JOINT_CLASSES)
        return self.bias * wide

    def priors(self) -> np.ndarray:
        """The variance that each weight starts with; none without the Kalman read-out."""
        of_input = k.PRIOR_WIDE_INPUTS / self.x if self.x > k.JOINT_FEATURES else k.PRIOR_INPUT
        of_unit = k.PRIOR_UNIT / (1 + self.features / k.HALVING_FEATURES)
        variances = [k.PRIOR_FEEDBACK, of_input, k.PRIOR_INPUT, k.PRIOR_BIAS, of_unit]
        return np.repeat(variances, self.bias * np.array(self.parts))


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
