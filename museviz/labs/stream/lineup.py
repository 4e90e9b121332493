"""The runs that the lab is asked to show together, and what it has on show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz.drawings.palette import OTHER
from museviz.labs.shared.state import State
from museviz.labs.stream.charts import OtherRuns
from museviz.labs.stream.models import OwnModel
from museviz.labs.stream.recipe import LINK_FIELDS, Recipe
from museviz.runs.explaining.rivals import MAX_RIVALS, Rival, same_rows
from museviz.runs.run import Run

# In a link, the pinned run has the same fields as the main one, each with this in front.
PIN = "pin_"


def lineup_fields(offered: OwnModel | None) -> set[str]:
    names = {*LINK_FIELDS, *(offered.settings if offered else ())}
    return names | {PIN + name for name in names}


@dataclass(frozen=True)
class Lineup:
    """The `main` run, and any that is `pinned` behind it. No link can repeat a stream that is `followed`."""

    main: Recipe = field(default_factory=Recipe)
    pinned: Recipe | None = None
    followed: bool = False
    offered: OwnModel | None = None  # a user's model that either run may use

    @staticmethod
    def from_query(query: Mapping[str, str], offered: OwnModel | None = None) -> tuple[Lineup, list[str]]:
        main, complaints = Recipe.from_query(query, offered)
        of_pin = {name.removeprefix(PIN): text for name, text in query.items() if name.startswith(PIN)}
        pinned, more = Recipe.from_query(of_pin, offered) if of_pin else (None, [])
        return Lineup(main, pinned, offered=offered), complaints + more

    @property
    def behind(self) -> Recipe | None:
        """The run to compare with: the pinned one, or else the main one before its last fork."""
        return self.pinned or (self.main.parent() if self.main.forks else None)

    def fields(self) -> dict[str, Any]:
        if self.followed:
            return {}
        pinned = self._fields_of(self.pinned) if self.pinned else {}
        return self._fields_of(self.main) | {PIN + name: value for name, value in pinned.items()}

    def _fields_of(self, recipe: Recipe) -> dict[str, Any]:
        """Where a user's model is on offer it is the default, so the paper's must be named."""
        return recipe.fields() | ({"preset": recipe.preset} if self.offered else {})


@dataclass(frozen=True)
class DisplayedRuns:
    """Runs, with the state that they were computed for. All that the lab shows or exports comes from here."""

    state: State[Lineup]
    run: Run
    behind: Run | None = None
    partial: bool = False  # whether `run` is only the rows learned so far
    rivals: tuple[Rival, ...] = ()  # other runs on the same rows, which share the cursor

    @property
    def behind_role(self) -> str:
        return "pinned run" if self.state.recipe.pinned else "before the fork"

    @property
    def other_runs(self) -> OtherRuns:
        return OtherRuns(self.behind, self.behind_role, self.rivals)

    @property
    def behind_title(self) -> str:
        """What the run behind is, in words that tell it from any other."""
        pinned = self.state.recipe.pinned
        return f"pinned ({pinned.title(self.behind.name)})" if pinned and self.behind else self.behind_role

    @property
    def beside(self) -> tuple[Rival, ...]:
        """The runs whose surfaces stand beside the main one's: rivals, and a pinned run of the same rows."""
        if self.state.recipe.pinned and self.behind and same_rows(self.run, self.behind):
            return (*self.rivals, Rival(self.behind_title, self.behind, OTHER))[:MAX_RIVALS]
        return self.rivals

    def reusable_for(self, state: State[Lineup]) -> dict[Recipe, Run]:
        """The runs here that need not be computed again. The shared cache keeps none of a visitor's own."""
        lineup = self.state.recipe
        if self.partial or lineup.followed or state.own is not self.state.own:
            return {}
        pairs = ((lineup.main, self.run), (lineup.behind, self.behind))
        return {recipe.in_row_order(): run for recipe, run in pairs if recipe and run}
