"""The settings of MUSE-RNN, and its two presets."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any, ClassVar

from museviz._errors import InputError
from museviz._settings import Settings, setting
from museviz.muse import detectors, drift
from museviz.muse.constants import MEMORY_FEATURES, MOST_NEAR_ROWS, NEAR_FEATURES


@dataclass(frozen=True)
class MuseSettings(Settings):
    """The defaults are the paper's model, with the values of its authors' errata."""

    fixed: ClassVar = ("seed", "window", "max_layers", "max_units", "detector")
    in_older_files: ClassVar = {"steady_growth": False, "cautious_alarms": False}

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
        slider=(0.001, 0.5, 0.001),
    )
    seed: int = setting(0, "Seed", "Decides the random weights of every new unit.", bounds=(0, 2**32 - 1))
    grow_units: bool = setting(
        True,
        "Grow units",
        "Let the winning layer add units: when its bias rises or, with Grow to fit, when its border bends.",
    )
    prune_units: bool = setting(
        True, "Prune units", "Let the winning layer remove the unit that it needs least."
    )
    grow_layers: bool = setting(
        True, "Add layers", "Let a drift add a layer, so that the old concept is kept."
    )
    hyperplane: bool = setting(
        True, "Hyperplane units", "When off, units are plain sigmoids and get no feedback."
    )
    learned_feedback: bool = setting(
        True,
        "Learned feedback",
        "When off, the feedback term is the paper's printed one, which is always 1, so nothing recurs.",
    )
    kalman: bool = setting(
        False,
        "Kalman read-out",
        "The output weights learn by a Kalman filter, which steps furthest where it is least sure.",
    )
    forgetting: float = setting(
        1e-5,
        "Forgetting",
        "The share of its starting variance that the Kalman read-out regains each row; more when surprised.",
        bounds=(0.0, 1.0),
        slider=(0.0, 0.001, 0.00001),
    )
    direct_links: bool = setting(
        False, "Direct links", "The output also reads the inputs and the previous label, past the units."
    )
    input_memory: int = setting(
        0,
        "Input memory",
        f"The output also reads the mean of about this many earlier rows, if there are at most "
        f"{MEMORY_FEATURES} features; 0 is off.",
        bounds=(0, 100_000),
        slider=(0, 200, 1),
    )
    ridge_units: bool = setting(
        False, "Ridge units", "A unit is most active on its hyperplane, and fades to both sides."
    )
    normalised_step: bool = setting(
        False,
        "Normalised step",
        "Hyperplanes move at an even pace whatever their gradient, and slow with age.",
    )
    grow_to_fit: bool = setting(
        False,
        "Grow to fit",
        "Size a layer by how far its border is from straight; lay each new unit through a mistaken row.",
    )
    burst_test: bool = setting(
        False,
        "Burst test",
        "Look for drift in a window's worst tenth, so that a quick recovery cannot hide it.",
    )
    reuse_layers: bool = setting(
        False,
        "Reuse layers",
        "On a drift, hand over to a layer that fits; only if none does, keep the old concept in a new one.",
    )
    window: int = setting(1000, "Window", "Rows between two checks for drift.", bounds=(20, 100_000))
    max_layers: int = setting(16, "Layer cap", "The most layers that the net may have.", bounds=(1, 64))
    max_units: int = setting(64, "Unit cap", "The most units that a layer may have.", bounds=(1, 512))
    alpha: float = setting(
        drift.ALPHA,
        "Drift significance α",
        "How often the Hoeffding test may take chance for a drift. It warns at five times this.",
        bounds=(1e-12, 0.1),
    )
    detector: Any = setting(  # noqa: RUF009
        detectors.HOEFFDING,
        "Drift detector",
        "What watches the errors for drift: the paper's Hoeffding test, or one of River's detectors.",
        choices=detectors.NAMES,
        adopt=detectors.adopt,
    )

    # Newer settings go last, so that every positional argument keeps its place.
    sturdy_scaler: bool = setting(
        False,
        "Sturdy scaler",
        "A wild value hardly moves its feature's scale, and a feature whose level or unit changes "
        "gets a new one.",
    )
    same_again: bool = setting(
        False, "Same again", "The answer leans towards the last label, by one weight that all classes share."
    )
    near_rows: int = setting(
        0,
        "Near rows",
        f"The nearest of this many earlier rows vote on the answer, if there are at most {NEAR_FEATURES} "
        "features; 0 is off.",
        bounds=(0, MOST_NEAR_ROWS),
        slider=(0, 5000, 100),
    )
    quick_test: bool = setting(
        False, "Quick test", "Look for drift after every ten labels, and not only at the end of a window."
    )
    steady_growth: bool = setting(
        True,
        "Steady growth",
        "π and χ follow the running means of bias and variance, so that one bad row does not grow a unit. "
        "A new layer keeps its size while it learns from rows older than itself, and a layer gets "
        "at least a unit for each class.",
    )
    cautious_alarms: bool = setting(
        True,
        "Cautious alarms",
        "The drift test allows for errors that come in runs and for unequal weights, and it passes over "
        "rows of weight 0. A rise that no frozen layer confirms is only a warning. Another detector's alarm "
        "counts only if the error has risen.",
    )
    linear_backup: bool = setting(
        False,
        "Linear backup",
        "While labels are late, a slow logistic regression also has a say in the answer, if there are at "
        f"most {NEAR_FEATURES} features.",
    )
    lazy_vote: bool = setting(
        False,
        "Lazy vote",
        "While the near rows have little say, they are asked only when that could change the answer.",
    )
    patient_scaler: bool = setting(
        False,
        "Patient scaler",
        "The sturdy scaler waits out a quiet spell in a feature before it gives that a new scale, and then "
        "starts the feature's input memory again.",
    )

    def new_watch(self) -> detectors.Watch | None:
        """A fresh detector, or None for the paper's own test."""
        return detectors.Watch.of(self.detector, self.window, self.alpha, rises_only=self.cautious_alarms)


TUNED = MuseSettings(
    eta=2.0,
    learning_rate=0.02,
    kalman=True,
    direct_links=True,
    input_memory=25,
    ridge_units=True,
    normalised_step=True,
    grow_to_fit=True,
    burst_test=True,
    reuse_layers=True,
    max_units=40,
    sturdy_scaler=True,
    same_again=True,
    near_rows=2000,
    quick_test=True,
    linear_backup=True,
    lazy_vote=True,
    patient_scaler=True,
)

# The same settings, with the tuned values as defaults. `Tuned` cannot add or remove weights in mid-run.
_SHAPING = (
    "learned_feedback",
    "kalman",
    "direct_links",
    "input_memory",
    "grow_to_fit",
    "same_again",
    "near_rows",
    "quick_test",
    "linear_backup",
)
TunedSettings: Any = make_dataclass(
    "TunedSettings",
    [
        (one.name, Any, field(default=getattr(TUNED, one.name), metadata=one.metadata))
        for one in fields(TUNED)
    ],
    bases=(MuseSettings,),
    namespace={"fixed": MuseSettings.fixed + _SHAPING},
    frozen=True,
)
TunedSettings.__module__ = __name__  # So that pickle finds it.

# The settings that only the tuned model has. `Algorithm` takes all the others.
TUNED_ONLY = (
    "kalman",
    "forgetting",
    "direct_links",
    "input_memory",
    "ridge_units",
    "normalised_step",
    "grow_to_fit",
    "burst_test",
    "reuse_layers",
    "sturdy_scaler",
    "same_again",
    "near_rows",
    "quick_test",
    "linear_backup",
    "lazy_vote",
    "patient_scaler",
)


def paper_settings(kind: type[MuseSettings], /, **keywords: Any) -> MuseSettings:
    """The paper's preset with some values changed. A change of ours cannot be switched on."""
    settings = kind().changed(**keywords)
    if ours := [name for name in settings.differences(kind()) if name in TUNED_ONLY]:
        raise InputError(
            f"{ours[0]} is not part of the paper's model. Use museviz.MuseRNN, or subclass Tuned."
        )
    return settings
