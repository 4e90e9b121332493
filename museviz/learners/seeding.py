"""Seeding a model of any library, with every seed that a wrapper, a pipeline or an ensemble holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from museviz.learners.kinds import is_ours, keywords_of, remade
from museviz.learners.river_models import is_river_classifier


def seeds_of(model: Any) -> list[Any]:
    """The value of each seed in it, the outermost first. A model that draws no random numbers has none."""
    found: list[Any] = []

    def note(seed: Any) -> Any:
        found.append(seed)
        return seed

    _with_seeds(model, note)
    return found


def seeded(model: Any, seed: int | None) -> Any:
    """An untrained model like `model`, with every seed in it made from `seed`.

    With None, only the seeds that were left unset are set, so that a run can be repeated.
    """
    first = seed or 0
    # Two equal members of a vote must not get the same seed.
    later = np.random.default_rng(first)
    given: list[int] = []

    def choose(old: Any) -> Any:
        given.append(int(later.integers(2**31)) if given else first)
        return old if seed is None and old is not None else given[-1]

    return _with_seeds(model, choose)


def _with_seeds(model: Any, choose: Callable[[Any], Any]) -> Any:
    if is_ours(model):
        own = keywords_of(model)
        return remade(model, **({"seed": choose(own["seed"])} if "seed" in own else {}))
    if is_river_classifier(model):
        return model.clone(_river_changes(model, choose))
    fresh = remade(model)
    seeds = {name: old for name, old in fresh.get_params().items() if name.split("__")[-1] == "random_state"}
    return fresh.set_params(**{name: choose(seeds[name]) for name in sorted(seeds, key=len)})


def _river_changes(model: Any, choose: Callable[[Any], Any]) -> dict[str, Any]:
    """The argument of River's `clone` that replaces each seed."""
    steps = getattr(model, "steps", None) or getattr(model, "transformers", None)
    if isinstance(steps, Mapping):
        return {name: _river_changes(step, choose) for name, step in reversed(list(steps.items()))}
    parameters = model._get_params()
    changes = {"seed": choose(parameters["seed"])} if "seed" in parameters else {}
    for name in parameters:
        value = getattr(model, name, None)
        if _is_part(value):
            changes[name] = (type(value), _river_changes(value, choose))
        elif isinstance(value, list) and value and all(map(_is_part, value)):
            changes[name] = [member.clone(_river_changes(member, choose)) for member in value]
    return changes


def _is_part(value: Any) -> bool:
    return hasattr(value, "_get_params") and not isinstance(value, type)
