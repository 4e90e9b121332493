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
NO_LAYERS = "No new layers"
_WITHOUT: dict[str, dict[str, Any]] = {
    NO_PRUNING: {"prune_units": False},
    NO_GROWTH: {"grow_units": False},
    SIGMOID: {"hyperplane": False},
    NO_LAYERS: {"grow_layers": False},
    "Printed feedback": {"learned_feedback": False},
}
# What the tuned model has beside the network.
_AIDS: dict[str, dict[str, Any]] = {
    "No vote of near rows": {"near_rows": 0},
    "No “same again”": {"same_again": False},
    "No input memory": {"input_memory": 0},
    "No linear backup": {"linear_backup": False},
}
NO_AIDS, ONE_UNIT = "The network alone", "One unit, one layer"


def ablations(model: MuseRNN) -> dict[str, MuseRNN]:
    """A model, and copies of it that each lack one of its mechanisms.

    The tuned model has four aids beside its network: a vote of near rows, "same again", an input memory and
    a linear backup. It also gets a copy without each, one without all four, and one that keeps them but
    never grows. Those show what the network adds.

    Parameters
    ----------
    model : MuseRNN
        Only its settings are used.

    Returns
    -------
    dict
        Untrained models by title, which `museviz.sweep` takes as its `model`.

    Examples
    --------
    >>> import museviz as mv
    >>> list(mv.experiments.ablations(mv.MuseRNN()))[:3]
    ['Whole model', 'No pruning', 'No unit growth']
    """
    if not isinstance(model, MuseRNN):
        raise InputError(f"model must be a museviz.MuseRNN, not {type(model).__name__}.")
    settings = model.settings.as_dict()
    aids = {title: off for title, off in _AIDS.items() if not off.items() <= settings.items()}
    changes = {WHOLE: {}, **_WITHOUT, **aids}
    if len(aids) > 1:
        changes[NO_AIDS] = {name: value for off in aids.values() for name, value in off.items()}
    if aids:
        changes[ONE_UNIT] = _WITHOUT[NO_GROWTH] | _WITHOUT[NO_LAYERS]
    return {title: MuseRNN(**settings | off) for title, off in changes.items()}
