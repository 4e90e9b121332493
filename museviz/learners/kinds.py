"""The kinds of model that museviz can run, and the Learner that wraps each."""

from __future__ import annotations

from typing import Any

from museviz._errors import InputError
from museviz.learners.compiled import CompiledLearner
from museviz.learners.own_network import NetworkLearner
from museviz.learners.readable import AlgorithmLearner
from museviz.learners.river_models import RiverLearner, is_river_classifier
from museviz.learners.sklearn_models import SklearnLearner, is_sklearn_classifier
from museviz.muse.algorithm import Algorithm
from museviz.muse.model import MuseRNN
from museviz.runs.learner import Learner
from museviz.runs.network import Network

_OURS = {MuseRNN: CompiledLearner, Algorithm: AlgorithmLearner, Network: NetworkLearner}


def kind_of(model: Any) -> Any:
    """The Learner class for `model`. It has `resumed` and `fresh`, as below."""
    if isinstance(model, type):
        raise InputError(f"model is the class {model.__name__}. Give one of its kind: {model.__name__}().")
    for kind, learner in _OURS.items():
        if isinstance(model, kind):
            return learner
    if is_river_classifier(model):
        return RiverLearner
    if is_sklearn_classifier(model):
        return SklearnLearner
    raise InputError(
        "model must be a museviz.MuseRNN, an Algorithm, a museviz.Network, a River classifier or pipeline, "
        f"or a scikit-learn classifier with partial_fit, not {type(model).__name__}."
    )


def resumed_learner(model: Any) -> Learner | None:
    """A copy of a model that has met data, or None if it has not."""
    return kind_of(model).resumed(model)


def fresh_learner(model: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> Learner:
    """A copy of a model that has met no data, made ready for these features and classes."""
    return kind_of(model).fresh(model, features, classes)
