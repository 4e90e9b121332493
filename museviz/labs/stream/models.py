"""The models that the stream lab offers: the two presets, and one that a user's own code hands to it."""

from __future__ import annotations

import dataclasses
import threading
import traceback
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cachetools import cached

from museviz._errors import InputError
from museviz._settings import Configurable, Setting, Settings
from museviz.engine.model import MuseRNN
from museviz.learners.kinds import declared_settings, is_ours, kind_of, remade, title_of
from museviz.learners.stills import Still
from museviz.muse import detectors
from museviz.muse.algorithm import Algorithm
from museviz.muse.settings import TUNED_ONLY, MuseSettings
from museviz.muse.tuned import Tuned
from museviz.runs.recording import protocol
from museviz.runs.run import Run

PRESETS = {"paper": MuseRNN().settings, "tuned": MuseRNN.tuned().settings}
_MUSE = MuseSettings.declared()
# The caps decide how much work a row is, so a visitor cannot set them.
MODEL_SETTINGS = {
    name: dataclasses.replace(setting, choices=detectors.available()) if name == "detector" else setting
    for name, setting in _MUSE.items()
    if setting.slider or isinstance(setting.default, bool) or name in ("seed", "window", "alpha", "detector")
}
MAIN_SETTINGS = ("eta", "epsilon", "learning_rate", "seed")
# A user's setting with one of these names has MINE in front of it in a link, since the lab uses the name.
MINE = "model_"
_TAKEN = {
    *(
        "data",
        "rows",
        "without",
        "table",
        "preset",
        "forks",
        "force",
        "forbid",
        "order",
        "lesson",
        "theme",
        *protocol.SETTINGS,
    ),
    *("row", "start", "stop", "x", "y", "tab", "halt", "measure", "unshuffle", "large", "page"),
}


def link_name(name: str) -> str:
    return MINE + name if name in _TAKEN or name.startswith((MINE, "pin_")) else name


def in_link(values: Mapping[str, Any]) -> dict[str, Any]:
    return {link_name(name): value for name, value in values.items()}


@dataclass(frozen=True, eq=False)
class OwnModel:
    """A user's model. A link can change its `settings`, but only Python or the command line can name it."""

    title: str
    start: Settings  # as it was given
    settings: Mapping[str, Setting]  # those that a visitor may change
    main: tuple[str, ...]  # those of them that are always in view
    template: Any = None  # None if there is only a saved run's record

    @staticmethod
    def of(model: Any) -> OwnModel:
        kind_of(model)
        start = declared_settings(model)
        settings = dict(start.declared())
        main = tuple(settings)
        if isinstance(start, MuseSettings):
            added = {name: setting for name, setting in settings.items() if name not in _MUSE}
            left_out = (
                {*TUNED_ONLY} if isinstance(model, Algorithm) and not isinstance(model, Tuned) else set()
            )
            left_out |= set() if isinstance(start.detector, str) else {"detector"}
            settings = added | {name: one for name, one in MODEL_SETTINGS.items() if name not in left_out}
            main = (*added, *MAIN_SETTINGS)
        linked = {name: dataclasses.replace(one, name=name) for name, one in in_link(settings).items()}
        title = title_of(model).partition("(")[0]
        return OwnModel(title, start, linked, tuple(map(link_name, main)), remade(model))

    @staticmethod
    @cached(weakref.WeakKeyDictionary(), key=lambda run: run, lock=threading.Lock())
    def behind(run: Run) -> OwnModel | None:
        """The model that made a run, or None if the lab's own controls can say all of it."""
        start = run.replay.start
        if isinstance(start, Still):
            return OwnModel(start.title, Settings(), {}, ())
        model = start.model()
        is_plain = isinstance(model, MuseRNN) and isinstance(model.settings.detector, str)
        return None if is_plain else OwnModel.of(model)

    @property
    def can_fork(self) -> bool:
        return is_ours(self.template)

    def make(self, settings: Settings) -> Any:
        if self.template is None:
            raise InputError(f"This saved run does not hold {self.title} itself, so it cannot be run again.")
        return remade(self.template, **settings.differences(self.start))

    def code(self, settings: Settings) -> list[str]:
        """Lines of a script that leave this model in `model`."""
        kind, made = type(self.template), self.make(settings)
        importable = kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__
        if not (importable and isinstance(made, Configurable)):
            return [f"model = ...  # your {' '.join(repr(made).split())[:300]}"]
        return [f"from {kind.__module__} import {kind.__name__}", f"model = {made!r}"]


def told(error: Exception) -> str:
    """A user's error for the page: its row and their own frames, with no file's name or line of code."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [
        f"{frame.f_code.co_name}, line {line}"
        for frame, line in frames
        if not frame.f_globals.get("__name__", "").startswith("museviz.")
    ]
    where = f" In {'; then '.join(own[-4:])}." if own else ""
    row = " ".join(getattr(error, "__notes__", [])[-1:])
    return (
        f"{type(error).__name__}: {str(error)[:200]}. {row}{where} "
        "The whole traceback is in the terminal, or in the notebook's log."
    )
