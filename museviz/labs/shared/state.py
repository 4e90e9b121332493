"""The one state of a lab. Its controls, address and player send changes here, and are drawn from here."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

from museviz.labs.shared.lessons import LESSONS
from museviz.labs.shared.own_data import TABLE, Own, names_own_data


class Linkable(Protocol):
    def fields(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Linkable)


@dataclass(frozen=True, eq=False)
class State(Generic[R]):
    """All that a link holds, and the visitor's `own` data, which a link can only name.

    The `recipe` decides what is computed. The `place` is where the visitor looks, such as the cursor and the
    open tab, as fields of the link. `jumps` counts the times that the place was set by something other than
    the player, which must then go there.
    """

    recipe: R
    place: Mapping[str, Any] = field(default_factory=dict)
    own: Own[Any] | None = None
    lesson: str = ""
    page: int = 1  # the lesson's step
    jumps: int = 0
    awaited: str = ""  # the table that the link names, while the visitor has yet to upload it

    def same_work(self, other: State[R] | None) -> bool:
        """Whether a result that was computed for `other` is this state's result too."""
        return other is not None and self.recipe == other.recipe and self.own is other.own

    def fields(self) -> dict[str, Any]:
        lesson = {"lesson": self.lesson, **({"page": self.page} if self.page > 1 else {})}
        recipe, table = self.recipe.fields(), self.own.table if self.own else self.awaited
        named = {TABLE: table} if table and names_own_data(recipe) else {}
        return {**recipe, **named, **self.place, **(lesson if self.lesson else {})}

    @property
    def controls(self) -> list[str] | None:
        """The only controls that the lesson wants on show, if it says."""
        lesson = LESSONS.get(self.lesson)
        return None if lesson is None or lesson.controls is None else list(lesson.controls)


class Store(Generic[R]):
    """Holds a State, and calls `on_change(before, new_entry)` each time that it is replaced.

    `new_entry` says whether the browser's history should gain an entry.
    """

    def __init__(self, state: State[R], on_change: Callable[[State[R], bool], None]) -> None:
        self.state, self._on_change = state, on_change

    def change(self, **parts: Any) -> None:
        """Replace parts of the state because the visitor asked for something else. Back undoes it."""
        self._set(self._with(parts), new_entry=True)

    def amend(self, **parts: Any) -> None:
        """Replace parts of the state with no entry in the history, as when work has failed."""
        self._set(self._with(parts), new_entry=False)

    def move(self, **place: Any) -> None:
        """Note where the player has gone, with no entry in the history. None takes a field out."""
        moved = {name: value for name, value in {**self.state.place, **place}.items() if value is not None}
        self._set(replace(self.state, place=moved), new_entry=False)

    def _with(self, parts: dict[str, Any]) -> State[R]:
        state = replace(self.state, **parts, jumps=self.state.jumps + ("place" in parts))
        lesson, data = LESSONS.get(state.lesson), state.recipe.fields().get("data")
        # A lesson speaks of its own data.
        return state if lesson and lesson.is_about(lesson.lab, data) else replace(state, lesson="")

    def _set(self, state: State[R], new_entry: bool) -> None:
        before, self.state = self.state, state
        self._on_change(before, new_entry and state.fields() != before.fields())
