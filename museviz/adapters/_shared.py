"""What the adapters share: the word on a missing library, and parameters made from declared settings."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from museviz._settings import Setting
from museviz.engine.model import MuseRNN
from museviz.muse.settings import MuseSettings

F = TypeVar("F", bound=Callable[..., Any])

_TUNED = Setting("tuned", False, "Tuned", "Start from the tuned model's settings, not the paper's.")
# None stands for the preset's value, wherever the two presets differ.
MUSE_DEFAULTS = MuseSettings().as_dict() | dict.fromkeys(MuseRNN.tuned().settings.differences(MuseSettings()))


@contextlib.contextmanager
def needing(library: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This adapter needs {library}. Install it with: pip install 'museviz[peers]'", name=error.name
        ) from error


def with_keywords(defaults: Mapping[str, Any]) -> Callable[[F], F]:
    """Show an `__init__`'s `**settings` as named keywords: both libraries read its signature."""

    def declare(init: F) -> F:
        *own, _ = inspect.signature(init).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        more = [inspect.Parameter(name, keyword, default=default) for name, default in defaults.items()]
        init.__signature__ = inspect.Signature([*own, *more])  # type: ignore[attr-defined]
        return init

    return declare


def keep_settings(estimator: Any, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """Each setting becomes an attribute, unchecked and unchanged, as cloning requires."""
    for name in given.keys() - defaults.keys():
        raise TypeError(
            f"{type(estimator).__name__} has no parameter {name!r}. It has {', '.join(defaults)}."
        )
    vars(estimator).update({**defaults, **given})


def new_model(estimator: Any) -> MuseRNN:
    chosen = {name: value for name in MUSE_DEFAULTS if (value := getattr(estimator, name)) is not None}
    return MuseRNN.tuned(**chosen) if _TUNED.check(estimator.tuned) else MuseRNN(**chosen)
