"""Figures quoted from Tables III and V of the MUSE-RNN paper. None of them was measured by museviz.

M. Das, M. Pratama, S. Savitri and J. Zhang, "MUSE-RNN: A Multilayer Self-Evolving Recurrent Neural Network
for Data Stream Classification", ICDM 2019. A cell that the paper leaves empty, or our copy garbles, is None.
"""

from __future__ import annotations

from typing import NamedTuple

from museviz.experiments.models import NO_GROWTH, NO_PRUNING, SIGMOID, WHOLE

STREAMS = ("susy", "electricity", "hyperplane", "sea", "weather", "rotated-mnist", "permuted-mnist")
PRINTED_SETTINGS = {"eta": 0.05, "learning_rate": 0.001}


class Quoted(NamedTuple):
    accuracy: float  # In %.
    layers: int
    parameters: int
    seconds: float  # On a Xeon E5-1650.


def _by_stream(*rows: tuple[float, int, int, float]) -> dict[str, Quoted]:
    return {name: Quoted(*row) for name, row in zip(STREAMS, rows, strict=True)}


# fmt: off
MUSE_RNN = {
    # Our copy prints Rotated MNIST's accuracy as 70.27, with a 0 for a 6 as in the cells around it. The text
    # has it above the 74.37 of Table V.
    WHOLE: _by_stream(
        (78.14, 10, 1800, 21_000), (78.10, 4, 184, 117.06), (92.64, 3, 48, 250.39), (92.37, 2, 28, 116.24),
        (76.96, 1, 21, 17.46), (76.27, 2, 125_000, 190.01), (83.87, 4, 200_000, 416.10)),
    NO_PRUNING: _by_stream(
        (76.56, 9, 3100, 22_000), (72.58, 2, 20, 70.15), (91.73, 3, 70, 261.92), (87.39, 2, 32, 117.50),
        (74.45, 2, 90, 17.82), (71.09, 3, 220_000, 2100), (82.72, 4, 240_000, 1900)),
    NO_GROWTH: _by_stream(
        (76.11, 10, 40, 20_000), (73.63, 4, 18, 132.11), (88.46, 3, 18, 242.19), (84.40, 2, 10, 115.94),
        (74.18, 1, 13, 15.83), (19.64, 3, 809, 151.4), (18.81, 4, 817, 161.93)),
    SIGMOID: _by_stream(
        (78.04, 9, 10_600, 15_000), (63.45, 3, 304, 28.74), (90.62, 1, 30, 50.81), (89.08, 1, 74, 43.20),
        (71.10, 1, 35, 7.57), (74.37, 2, 200_000, 632.64), (80.16, 3, 220_000, 564.05)),
}

# Accuracies in %, in the order of STREAMS. First the models that we run too, by our names for them.
RIVALS = {
    "rnn": (64.31, 65.12, 76.55, 75.17, 69.14, None, 69.62),
    "nse": (None, 77.18, 90.35, 90.17, 76.2, None, None),
    "bagging": (72.8, 72.8, 81.39, 84.6, 75.49, None, None),
    "pnn": (68.94, 57.84, 85.07, 84.87, None, 56.19, None),
    "den": (63.15, 56.54, 91.83, 79.95, 68.6, 61.48, None),
    "hat": (73.85, 56.63, 77.9, 74.65, 68.54, 64.52, None),
    "olm": (77.13, 77.27, 86.18, 86.78, 65.32, 26.07, 35.58),  # The paper calls it OMC-Boosting.
}
QUOTED_ONLY = {"pENsemble+": (None, 72.60, 87.60, 92.00, 78.78, None, None)}
# fmt: on
