"""The kinds of model that museviz can run, and the Learner that wraps each."""

from __future__ import annotations

from typing import Any

from museviz._errors import InputError
from museviz.learners.compiled import CompiledLearner
from museviz.learners.readable import AlgorithmLearner
from museviz.muse.algorithm import Algorithm
from museviz.muse.model import MuseRNN
from museviz.runs.learner import Learner


def kind_of(model: Any) -> Any:
    """The Learner class for `model`. It has `resumed` and `fresh`, as below."""
    if isinstance(model, MuseRNN):
        return CompiledLearner
    if isinstance(model, Algorithm):
        return AlgorithmLearner
    raise InputError(f"model must be a museviz.MuseRNN or an Algorithm, not {type(model).__name__}.")


def resumed_learner(model: Any) -> Learner | None:
    """A copy of a model that has met data, or None if it has not."""
    return kind_of(model).resumed(model)


def fresh_learner(model: Any, features: tuple[str, ...], classes: tuple[Any, ...]) -> Learner:
    """A copy of a model that has met no data, made ready for these features and classes."""
    return kind_of(model).fresh(model, features, classes)
