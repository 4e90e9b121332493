"""The Check: one comparison of a value with a threshold, which a rule for growing or pruning returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Check:
    """What a rule found on one row. It fires when `value` reaches `threshold`, unless it is not `armed`.

    Return one from `should_grow` or `should_prune` of your own `Algorithm`. The run then has a track of the
    value and its threshold under `name`, and `Run.explain` gives both for any row.

    Parameters
    ----------
    name
        What the value measures. Tracks and sentences use it.
    value, threshold
        The two sides of the comparison.
    armed
        Whether the comparison counts on this row.
    numbers
        What the two sides were made from, by name.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.Check("distance", value=0.7, threshold=0.4).fires
    True
    """

    name: str
    value: float
    threshold: float
    armed: bool = True
    numbers: Mapping[str, float] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and np.ndim(self.value) == np.ndim(self.threshold) == 0):
            raise TypeError("A Check takes a name, then one number for its value and one for its threshold.")

    @property
    def fires(self) -> bool:
        """Whether it is armed and its value has reached its threshold."""
        return bool(self.armed and self.value >= self.threshold)
