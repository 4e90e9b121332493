"""What the tuned model's output reads, in which order, and how unsure of each weight it starts."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from museviz.muse import constants as k
from museviz.muse.equations import Weights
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

    def with_links(self, layer: Weights, W: np.ndarray) -> Weights:
        """The layer with the first columns of W as its direct links."""
        parts = np.split(W[:, : self.links], [self.y, self.y + self.x], axis=1)
        direct_y, direct_x, direct_recent = (part if part.shape[1] else None for part in parts)
        return replace(layer, direct_y=direct_y, direct_x=direct_x, direct_recent=direct_recent)
