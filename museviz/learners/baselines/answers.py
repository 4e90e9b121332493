"""What a baseline gives back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Answers(NamedTuple):
    said: np.ndarray  # each row's class, as a place in `data.classes`; -1 for none
    shares: np.ndarray | None = None  # (rows, classes) probabilities or votes, if it has any
