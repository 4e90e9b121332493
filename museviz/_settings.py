"""Settings are declared once, as dataclass fields; widgets, URL fields and flags are made from them."""

from __future__ import annotations

import copy
import dataclasses
import difflib
import functools
import numbers
import operator
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from museviz._errors import InputError

_TRUTH = {
    "1": True,
    "true": True,
    "on": True,
    "yes": True,
    "0": False,
    "false": False,
    "off": False,
    "no": False,
}


@dataclasses.dataclass(frozen=True)
class Setting:
    """One setting. Its type is that of its default."""

    name: str
    default: Any
    label: str
    help: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] | None = None
    # The stretch of `bounds` worth a slider, and its step.
    slider: tuple[float, float, float] | None = None
    # For a setting that also takes objects: it checks one, and returns the value to keep.
    adopt: Callable[[Any], Any] | None = None

    def check(self, value: Any) -> Any:
        """Return `value` as this setting's type, or raise InputError."""
        kind = type(self.default)
        if self.adopt and not isinstance(value, kind):
            return self.adopt(value)
        is_flag = isinstance(value, bool | np.bool_)
        if kind is bool:
            fits = is_flag
        elif kind is str:
            fits = isinstance(value, str) and (self.choices is None or value in self.choices)
        else:
            low, high = self.bounds or (-np.inf, np.inf)
            family = numbers.Integral if kind is int else numbers.Real
            fits = isinstance(value, family) and not is_flag and low <= value <= high  # type: ignore[operator]
        if not fits:
            raise InputError(f"{self.name} must be {self.allowed()}, not {repr(value)[:40]}.")
        return kind(value)

    def parse(self, text: str) -> Any:
        """Read a value typed in a URL or on the command line."""
        kind = type(self.default)
        try:
            value = _TRUTH[text.strip().lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            value = text
        return self.check(value)

    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "one of " + ", ".join(self.choices) if self.choices else "text"
        noun = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{noun} from {self.bounds[0]:,} to {self.bounds[1]:,}" if self.bounds else noun


def setting(default: Any, label: str = "", help: str = "", **limits: Any) -> Any:
    """Declare a setting in the body of your own `Algorithm` or `Network`, as in `patience = setting(0.5)`.

    It becomes a keyword of the class, an attribute, a widget in the lab and an axis for sweeps.

    Parameters
    ----------
    default
        A bool, int, float or str. It decides the setting's type.
    label, help
        What the lab shows beside the widget, and in its tooltip.
    **limits
        `bounds=(low, high)`, `slider=(low, high, step)` and, for text, `choices=(...)`.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.muse.algorithm import Algorithm
    >>> class Patient(Algorithm):
    ...     patience = mv.setting(0.5, "Patience", bounds=(0, 1))
    >>> Patient(patience=0.8).patience
    0.8
    """
    if type(default) not in (bool, int, float, str):
        raise InputError(f"A setting's default must be a bool, int, float or str, not {default!r}.")
    return dataclasses.field(default=default, metadata={"label": label, "help": help, **limits})


def unknown_setting(name: str, known: list[str]) -> InputError:
    near = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(known) or 'none'}."
    return InputError(f"There is no setting called {name!r}. {hint}")


@dataclasses.dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields come from `setting`. Every value is checked."""

    # The settings that shape a model's arrays or its past, so that a fork cannot change them.
    fixed: ClassVar[tuple[str, ...]] = ()
    # A file saved before one of these settings existed gets this value, so that it replays as it was made.
    in_older_files: ClassVar[Mapping[str, Any]] = {}

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.check(getattr(self, name)))

    @classmethod
    @functools.cache
    def declared(cls) -> Mapping[str, Setting]:
        found = (Setting(f.name, f.default, **f.metadata) for f in dataclasses.fields(cls))
        return {s.name: dataclasses.replace(s, label=s.label or s.name.replace("_", " ")) for s in found}

    def as_dict(self) -> dict[str, Any]:
        """Each setting's value, by its name."""
        return {name: getattr(self, name) for name in self.declared()}

    def changed(self, **changes: Any) -> Self:
        """A copy with other values. An unknown name is an InputError."""
        for name in changes.keys() - self.declared().keys():
            raise unknown_setting(name, list(self.declared()))
        return dataclasses.replace(self, **changes)

    def differences(self, base: Self) -> dict[str, Any]:
        """The values that are not those of `base`."""
        return {name: value for name, value in self.as_dict().items() if value != getattr(base, name)}


class Configurable:
    """A model whose subclasses may declare more settings in their bodies, with `setting`."""

    settings_class: ClassVar[type[Any]] = Settings
    settings: Any

    _made_with: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        model = super().__new__(cls)
        model._made_with = arguments, keywords
        return model

    def remade(self, **changes: Any) -> Self:
        """An untrained model of this class, made as this one was but for some settings."""
        arguments, keywords = copy.deepcopy(self._made_with)
        return type(self)(*arguments, **keywords | changes)

    def __init_subclass__(cls) -> None:
        declared = {name: one for name, one in vars(cls).items() if isinstance(one, dataclasses.Field)}
        if declared:
            fields = [(name, Any, one) for name, one in declared.items()]
            made = dataclasses.make_dataclass("Settings", fields, bases=(cls.settings_class,), frozen=True)
            # With these two names pickle finds the class again, so that sweeps can send it to other cores.
            made.__module__, made.__qualname__ = cls.__module__, f"{cls.__qualname__}.settings_class"
            cls.settings_class = made
        for name in declared:
            setattr(cls, name, property(operator.attrgetter(f"settings.{name}")))

    def __repr__(self) -> str:
        changed = self.settings.differences(self.settings_class())
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"
