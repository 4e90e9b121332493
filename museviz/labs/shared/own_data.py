"""What a visitor uploaded or handed to a lab. Nothing made from it enters the shared cache."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.labs.shared.kept_uploads import HOURS

# A recipe has this in place of a catalogue name when it uses the visitor's own data.
OWN = "own"
# The field of a link that says which of the visitor's tables that is.
TABLE = "table"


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
    table: str = ""  # an upload's name in links

    @property
    def name(self) -> str:
        return self.result.name if self.result else self.data.name if self.data else ""


def names_own_data(fields: Mapping[str, object]) -> bool:
    """Whether a link's fields, for its main run or a pinned one, ask for the visitor's own data."""
    return any(value == OWN for name, value in fields.items() if name.endswith("data"))


def own_data(own: Own | None, if_only_a_result: str) -> Dataset:
    """The visitor's rows. `if_only_a_result` is the error message for a result that came without them."""
    if own is None:
        raise InputError(
            "This link was made with a table that the server does not hold for you. An upload is kept only "
            f"for whoever sent it, for {HOURS} hours after its last use, and not over a restart or a logout. "
            "Upload that file to see this view."
        )
    if own.data is None:
        raise InputError(if_only_a_result)
    return own.data


def cache_key(recipe: _Recipe | None, *more: object) -> tuple[object, ...] | None:
    """The shared cache's key for something made from a recipe, or None if it must stay private."""
    return None if recipe is None or recipe.data == OWN else (recipe, *more)
