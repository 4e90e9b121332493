"""The settings of MUSE-RNN and of the test-then-train protocol."""

from __future__ import annotations

from dataclasses import dataclass

from museviz._settings import Setting, Settings, setting


@dataclass(frozen=True)
class MuseSettings(Settings):
    """The defaults are the paper's model, with the values of its authors' errata."""

    eta: float = setting(
        0.5,
        "Activation strength η",
        "How sharply a unit's activation changes with the distance from its hyperplane.",
        bounds=(0.0, 10.0),
        slider=(0.05, 3.0, 0.05),
    )
    epsilon: float = setting(
        0.1,
        "Score step ε",
        "What a layer's score gains for a right answer and loses for a wrong one.",
        bounds=(0.0, 1.0),
        slider=(0.0, 0.5, 0.01),
    )
    learning_rate: float = setting(
        0.01,
        "Learning rate",
        "The size of the winning layer's gradient step on each row.",
        bounds=(0.0, 1.0),
        slider=(0.001, 0.1, 0.001),
    )
    seed: int = setting(0, "Seed", "Decides the random weights of every new unit.", bounds=(0, 2**32 - 1))
    grow_units: bool = setting(True, "Grow units", "Add a unit to the winning layer when its bias rises.")
    prune_units: bool = setting(
        True, "Prune units", "Remove the winning layer's least active unit when its variance rises."
    )
    grow_layers: bool = setting(True, "Add layers", "Add a copy of the best layer when a drift is detected.")
    hyperplane: bool = setting(
        True, "Hyperplane units", "When off, units are plain sigmoids and get no feedback."
    )
    learned_feedback: bool = setting(
        True,
        "Learned feedback",
        "When off, the feedback term is the paper's printed one, which is always 1, so nothing recurs.",
    )
    window: int = setting(1000, "Window", "Rows between two checks for drift.", bounds=(20, 100_000))
    max_layers: int = setting(16, "Layer cap", "The most layers that the net may have.", bounds=(1, 64))
    max_units: int = setting(64, "Unit cap", "The most units that a layer may have.", bounds=(1, 512))


# These shape the arrays or the past, so a running model cannot change them.
FIXED = ("seed", "window", "max_layers", "max_units")

CHUNK_SIZE = Setting(
    "chunk_size",
    1,
    "Labels every",
    "This many rows are predicted before their labels arrive.",
    bounds=(1, 10**9),
)
