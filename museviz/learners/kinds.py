"""The kinds of model that museviz can run, and the Learner that wraps each."""

from __future__ import annotations

from typing import Any

from museviz._errors import InputError
from museviz._settings import Configurable, Settings
from museviz.engine.model import MuseRNN
from museviz.learners.compiled import CompiledLearner
from museviz.learners.own_network import NetworkLearner
from museviz.learners.readable import AlgorithmLearner
from museviz.learners.river_models import RiverLearner, is_river_classifier, last_step
from museviz.learners.sklearn_models import SklearnLearner, is_sklearn_classifier
from museviz.muse.algorithm import Algorithm
from museviz.runs.recording.learner import Learner
from museviz.runs.recording.network import Network

_OURS: dict[Any, Any] = {MuseRNN: CompiledLearner, Algorithm: AlgorithmLearner, Network: NetworkLearner}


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


def is_ours(model: Any) -> bool:
    """Whether it is built on one of museviz's classes, and not another library's."""
    return isinstance(model, tuple(_OURS))


def is_model(thing: Any) -> bool:
    return is_ours(thing) or is_river_classifier(thing) or is_sklearn_classifier(thing)


def title_of(model: Any) -> str:
    """A short name for legends and tables."""
    return repr(remade(model)) if is_ours(model) else type(last_step(model)).__name__


def declared_settings(model: Any) -> Settings:
    """The settings that have a range and a help text. Other libraries' models have none."""
    return model.settings if isinstance(model, MuseRNN | Configurable) else Settings()


def keywords_of(model: Any) -> dict[str, Any]:
    """All that `remade` can change, as it is now. Every library's seed is called `seed`."""
    if isinstance(model, MuseRNN | Configurable):
        return model.settings.as_dict()
    found = last_step(model)._get_params() if is_river_classifier(model) else model.get_params()
    return {"seed" if name == "random_state" else name: value for name, value in found.items()}


def remade(model: Any, **changes: Any) -> Any:
    """An untrained model like `model`, with some of its keywords changed."""
    if isinstance(model, MuseRNN):
        return MuseRNN(**model.settings.changed(**changes).as_dict())
    if isinstance(model, Configurable):
        return model.remade(**changes)
    if is_river_classifier(model):
        in_pipeline = last_step(model) is not model
        return model.clone({next(reversed(model.steps)): changes} if in_pipeline else changes)
    from sklearn.base import clone

    return clone(model).set_params(
        **{"random_state" if name == "seed" else name: value for name, value in changes.items()}
    )
