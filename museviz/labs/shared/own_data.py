"""What a visitor uploaded or handed to a lab. Nothing made from it enters the shared cache."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from museviz._errors import InputError
from museviz.datasets import Dataset

# A recipe has this in place of a catalogue name when it uses the visitor's own data.
OWN = "own"


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class _Recipe(Protocol):
    @property
    def data(self) -> str: ...


Result = TypeVar("Result", bound=_Named)


@dataclass(frozen=True)
class Own(Generic[Result]):
    """A visitor's data or finished result, or both, and the Python `code` that reads it."""

    data: Dataset | None
    code: str = "...  # your data"
    result: Result | None = None  # shown as it is, until a control changes

    @property
    def name(self) -> str:
        return self.result.name if self.result else self.data.name if self.data else ""


def own_data(own: Own | None, if_only_a_result: str) -> Dataset:
    """The visitor's rows. `if_only_a_result` is the error message for a result that came without them."""
    if own is None:
        raise InputError("This link was made with someone's own data. Upload that file to see it.")
    if own.data is None:
        raise InputError(if_only_a_result)
    return own.data


def cache_key(recipe: _Recipe | None, *more: object) -> tuple[object, ...] | None:
    """The shared cache's key for something made from a recipe, or None if it must stay private."""
    return None if recipe is None or recipe.data == OWN else (recipe, *more)
