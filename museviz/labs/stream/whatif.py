"""The What if? tab: fork the run at the cursor, or pin it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz._settings import Setting
from museviz.datasets.wording import counted
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.status import Status
from museviz.labs.stream.folded_controls import FoldedControls
from museviz.labs.stream.lineup import DisplayedRuns
from museviz.labs.stream.models import MAIN_SETTINGS, in_link
from museviz.labs.stream.recipe import Recipe
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.forks import FORBIDDABLE, describe_forks
from museviz.runs.run import Run

_ORDER = Setting(
    "order", "none", "At the cursor", "Force an event at this row, or forbid one that happens here."
)
_FORCED = {
    "Force a new unit": "force:grow",
    "Force a pruning": "force:prune",
    "Force a new layer": "force:layer",
    "Force a drift": "force:drift",
}
_HEADING = {"styles": {"font-weight": "600"}, "margin": (12, 14, 2, 14)}


class WhatIf:
    """The tab for runs of the same model as `recipe`."""

    def __init__(
        self,
        recipe: Recipe,
        status: Status,
        fork: Callable[[dict[str, Any]], None],
        undo: Callable[[], None],
        pin: Callable[[], None],
    ) -> None:
        self._fork, self.model = fork, recipe.model
        can_fork = recipe.model is None or recipe.model.can_fork
        self._has_orders = isinstance(recipe.settings, MuseSettings)
        self._now: dict[str, Any] = {}
        self._recipe: object = None
        self._chosen: dict[str, Any] = {}
        self._controls = controls = Controls(status, self._chosen.__setitem__)
        free = [
            setting for name, setting in recipe.model_settings.items() if name not in recipe.settings.fixed
        ]
        main = recipe.model.main if recipe.model else MAIN_SETTINGS
        self._settings = FoldedControls(status, self._chosen.__setitem__, free, main, "Mechanisms")
        look: dict[str, Any] = {"margin": (5, 14), **WIDE}
        self._go = button(
            "Fork", "Run again, the same up to the cursor.", self._submit, variant="contained", **look
        )
        self._undo = button(
            "Undo the last fork", "Go back to the run that this one was forked from.", undo, **look
        )
        self._pin = button("Pin this run", "Keep it on the tracks, to compare with the next run.", pin)
        self._history = text(margin=(2, 14))
        self.layout = pn.FlexBox(
            pn.Column(
                text("From the cursor on, with", **_HEADING),
                self._settings.layout,
                width=300,
                visible=can_fork,
            ),
            pn.Column(
                text("and at this row", **_HEADING, visible=self._has_orders),
                controls.add(
                    _ORDER,
                    widget=pmui.Select,
                    options=["none"],
                    size="small",
                    margin=(12, 14),
                    visible=self._has_orders,
                ),
                self._go,
                self._undo,
                width=300,
                visible=can_fork,
            ),
            pn.Column(
                text(
                    "Compare" if can_fork else "This model cannot be forked, but it can be pinned.",
                    **_HEADING,
                ),
                self._history,
                pn.Row(self._pin, margin=(0, 4)),
                width=340,
            ),
            **WIDE,
        )

    def show(self, shown: DisplayedRuns, row: int, playing: bool) -> None:
        run, lineup = shown.run, shown.state.recipe
        now = lineup.main.settings.as_dict() | (
            run.replay.start.settings.as_dict() if self._has_orders else {}
        )
        for at, changes in run.replay.forks:
            now |= {name: value for name, value in changes.items() if name in now and at <= row}
        now = in_link(now)
        # A draft is for one run and one set of settings. A fork or its undoing ends it.
        if now != self._now or lineup.main != self._recipe:
            self._now, self._recipe = now, lineup.main
            self._chosen.clear()
        here = [kind for kind in run.events["kind"][run.events["row"] == row] if kind in FORBIDDABLE]
        orders = {
            "Let it be": "none",
            **{f"Forbid this {kind} event": f"forbid:{kind}" for kind in here},
            **_FORCED,
        }
        if playing:
            orders = {label: order for label, order in orders.items() if not order.startswith("forbid")}
        if self._chosen.get("order") not in orders.values():
            self._chosen["order"] = "none"
        self._controls.show(self._chosen, options={"order": orders})
        self._settings.show(now | self._chosen)
        self._go.label = "Fork at the cursor" if playing else f"Fork at row {row:,}"
        self._undo.visible = bool(lineup.main.forks)
        self._pin.label = "Unpin" if lineup.pinned else "Pin this run"
        lines = [line[0].upper() + line[1:] + "." for line in describe_forks(run.replay.forks)]
        for title, one in (("this run", run), (shown.behind_title, shown.behind)):
            if one is not None:
                lines.append(f"{title[0].upper()}{title[1:]}: {one.accuracy:.2%} right{_size(one)}.")
        self._history.object = "\n".join(lines)

    def _submit(self) -> None:
        changes = {name: value for name, value in self._chosen.items() if value != self._now.get(name, value)}
        verb, _, kind = self._chosen["order"].partition(":")
        self._chosen["order"] = "none"
        self._controls.show({"order": "none"})
        self._fork(changes | ({verb: kind} if kind else {}))


def _size(run: Run) -> str:
    model = run.replay.end
    parts = f" in {counted(run.layers, model.part_name.lower())}" if model.has_parts else ""
    return f", with {counted(run.units, model.unit_name)}{parts}" if model.sizes else ""
