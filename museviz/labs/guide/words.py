"""A step's words, with `{{ figures }}` from its run and `$equations$`, as parts that a page shows as text."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Mapping
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from museviz._errors import InputError
from museviz.datasets.wording import choices, quoted
from museviz.labs.guide.equations import mathml

# As in Pandoc, an inline equation touches both its dollars and no digit follows it, so "$5 or $6" is text.
_SPECIAL = re.compile(
    r"\\(?P<dollar>\$)"
    r"|\s*\$\$(?P<block>.+?)\$\$\s*"
    r"|\$(?P<inline>[^\s$](?:[^$\n]*[^\s$\\])?)\$(?!\d)"
    r"|\{\{(?P<figure>.+?)\}\}",
    re.DOTALL,
)
_AWAITED = "…"


class Share(float):
    """A number from 0 to 1 that is written as a percentage, as the labs' headlines write it."""


class Figures:
    """Values by name. Each is worked out only when a step asks for it, since some take a replay."""

    def __init__(self, makers: Mapping[str, Callable[[], Any]]) -> None:
        self._makers = makers

    def __getitem__(self, name: str) -> Any:
        if name not in self._makers:
            raise InputError(f"There is no figure {quoted(name)}. {choices(name, self._makers, most=40)}")
        return self._makers[name]()


def fixed(values: Mapping[str, Any]) -> dict[str, Callable[[], Any]]:
    """Values that are known already, in the form that `Figures` takes."""

    def maker(value: Any) -> Callable[[], Any]:
        return lambda: value

    return {name: maker(value) for name, value in values.items()}


# Jinja is used for its expressions alone. What they give is shown as text.
_EXPRESSIONS = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined)
_EXPRESSIONS.globals.clear()
_EXPRESSIONS.filters["percent"] = Share


def value_of(expression: str, figures: Figures) -> Any:
    """The value of an expression such as `first.drift.row - 300`."""
    try:
        names = meta.find_undeclared_variables(_EXPRESSIONS.parse("{{" + expression + "}}"))
        compiled = _EXPRESSIONS.compile_expression(expression, undefined_to_none=False)
        value = compiled({name: figures[name] for name in names})
        if isinstance(value, jinja2.Undefined):
            value._fail_with_undefined_error()
    except (jinja2.TemplateError, InputError, TypeError, ValueError, ArithmeticError) as error:
        raise InputError(f"{quoted(expression.strip())} has no value: {str(error).rstrip('.')}.") from None
    return value


def parts_of(text: str, figures: Figures | None) -> list[Any]:
    """Strings and equations. Without `figures`, a mark stands where each will be."""
    parts: list[Any] = []
    end = 0
    for found in _SPECIAL.finditer(text):
        if expression := found["figure"]:
            part: Any = _written(value_of(expression, figures), expression) if figures else _AWAITED
        else:
            part = found["dollar"] or mathml(found["block"] or found["inline"], bool(found["block"]))
        parts += [text[end : found.start()], part]
        end = found.end()
    return [part for part in (*parts, text[end:]) if part]


def _written(value: Any, expression: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and value:
        *others, last = (_written(one, expression) for one in value)
        return f"{', '.join(others)} and {last}" if others else last
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{quoted(expression.strip())} is no number or name in this run.")
    if isinstance(value, Share):
        return f"{value:.1%}".replace("-", "−")
    return (f"{value:,.0f}" if abs(float(value)) >= 100 else f"{value:.3g}").replace("-", "−")
