"""The stream models that experiments know by name, and the paper's ablations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from museviz._errors import InputError
from museviz.engine.model import MuseRNN
from museviz.learners.baselines import BASELINES, INSTALL_PEERS
from museviz.learners.networks import DEN, HAT, PNN


def _olm(**keywords: Any) -> Any:
    if not BASELINES["boosting"].available:
        raise InputError(f"The model olm boosts River's trees. Install it: {INSTALL_PEERS}.")
    from museviz.learners.networks.olm import AdaBoostOLM

    return AdaBoostOLM(**keywords)


PRESETS = {"paper": MuseRNN, "tuned": MuseRNN.tuned}
# The paper's baselines that can be watched as well as scored.
WATCHABLE: dict[str, Callable[..., Any]] = {"pnn": PNN, "den": DEN, "hat": HAT, "olm": _olm}
# Each model that a name can make, beyond the baselines that only predict.
NAMED: dict[str, Callable[[], Any]] = {**PRESETS, **WATCHABLE}

# Each name, and its title in tables and figures.
MODELS = {
    **{name: f"MUSE-RNN, {name}" for name in PRESETS},
    **{name: baseline.title for name, baseline in BASELINES.items()},
    **{"pnn": "PNN", "den": "DEN", "hat": "HAT", "olm": "AdaBoost.OLM"},
}

WHOLE = "Whole model"
NO_PRUNING, NO_GROWTH, SIGMOID = "No pruning", "No unit growth", "Sigmoid units"
_SWITCHES = {
    NO_PRUNING: "prune_units",
    NO_GROWTH: "grow_units",
    SIGMOID: "hyperplane",
    "No new layers": "grow_layers",
    "Printed feedback": "learned_feedback",
}


def ablations(model: MuseRNN) -> dict[str, MuseRNN]:
    """`model`, then a copy of it without each of its mechanisms. `sweep` takes the result as its `model`."""
    if not isinstance(model, MuseRNN):
        raise InputError(f"model must be a museviz.MuseRNN, not {type(model).__name__}.")
    settings = model.settings.as_dict()
    without = {title: MuseRNN(**{**settings, switch: False}) for title, switch in _SWITCHES.items()}
    return {WHOLE: MuseRNN(**settings), **without}
