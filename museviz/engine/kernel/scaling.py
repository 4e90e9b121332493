"""Running standardisation of the input."""

import math

import numpy as np

from museviz._compiled import inlined
from museviz.engine.kernel.arrays import COUNT, INVERSE_SD, MEAN, SQUARES
from museviz.muse.constants import PULL
from museviz.muse.equations import CLIP


@inlined
def limit_pull(scaler: np.ndarray, raw: np.ndarray, limited: np.ndarray) -> None:
    mean, inverse_sd = scaler[MEAN], scaler[INVERSE_SD]
    for j in range(len(mean)):
        z = (raw[j] - mean[j]) * inverse_sd[j]
        limited[j] = mean[j] + math.copysign(PULL, z) / inverse_sd[j] if abs(z) > PULL else raw[j]


@inlined
def update_scaler(scaler: np.ndarray, raw: np.ndarray) -> None:
    """Welford's update, written without branches so that it vectorises."""
    count, mean, squares, inverse_sd = scaler[COUNT], scaler[MEAN], scaler[SQUARES], scaler[INVERSE_SD]
    for j in range(len(mean)):
        present = raw[j] == raw[j]
        value = raw[j] if present else mean[j]
        n = count[j] + present
        change = value - mean[j]
        centre = mean[j] + change / max(n, 1.0)
        spread = squares[j] + change * (value - centre)
        count[j], mean[j], squares[j] = n, centre, spread
        inverse_sd[j] = math.sqrt(n / spread) if spread > 0 else 0.0


@inlined
def standardise(scaler: np.ndarray, raw: np.ndarray, x: np.ndarray) -> None:
    mean, inverse_sd = scaler[MEAN], scaler[INVERSE_SD]
    for j in range(len(x)):
        z = (raw[j] - mean[j]) * inverse_sd[j]
        x[j] = min(CLIP, max(-CLIP, z)) if z == z else 0.0
