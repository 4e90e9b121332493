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
from museviz.labs.stream.recipe import MODEL_SETTINGS, Recipe
from museviz.muse.settings import MuseSettings
from museviz.runs.forks import FORBIDDABLE
from museviz.runs.run import Run

_ORDER = Setting(
    "order", "none", "At the cursor", "Force an event at this row, or forbid one that happens here."
)
_FORCED = {
    "Force a new unit": "force:grow",
    "Force a pruning": "force:prune",
    "Force a new layer": "force:layer",
}
_HEADING = {"styles": {"font-weight": "600"}, "margin": (12, 14, 2, 14)}


class WhatIf:
    def __init__(
        self,
        status: Status,
        fork: Callable[[dict[str, Any]], None],
        undo: Callable[[], None],
        pin: Callable[[], None],
    ) -> None:
        self._fork = fork
        self._now: dict[str, Any] = {}
        self._chosen: dict[str, Any] = {}
        self._controls = controls = Controls(status, self._chosen.__setitem__)
        free = [setting for name, setting in MODEL_SETTINGS.items() if name not in MuseSettings.fixed]
        switches = [
            controls.add(s, sizing_mode="fixed", width=205) for s in free if isinstance(s.default, bool)
        ]
        self._go = button("Fork", "Run again, the same up to the cursor.", self._submit, variant="contained")
        self._undo = button("Undo the last fork", "Go back to the run that this one was forked from.", undo)
        self._pin = button("Pin this run", "Keep it on the tracks, to compare with the next run.", pin)
        self._history = text(margin=(2, 14))
        self.layout = pn.FlexBox(
            pn.Column(
                text("From the cursor on, with", **_HEADING),
                *(controls.add(s) for s in free if not isinstance(s.default, bool)),
                controls.add(_ORDER, widget=pmui.Select, options=["none"], size="small", margin=(12, 14)),
                pn.Row(self._go, self._undo, margin=(0, 4)),
                width=310,
            ),
            pn.Column(text("and these mechanisms", **_HEADING), pn.FlexBox(*switches, **WIDE), width=470),
            pn.Column(
                text("Compare", **_HEADING), self._history, pn.Row(self._pin, margin=(0, 4)), width=280
            ),
            **WIDE,
        )

    def show(self, run: Run, recipe: Recipe, row: int, pinned: Run | None) -> None:
        now = recipe.settings.as_dict()
        for fork in recipe.forks:
            now |= {name: value for name, value in fork.changes if name in now and fork.row <= row}
        if now != self._now:
            self._now = now
            self._chosen.clear()
        here = [kind for kind in run.events["kind"][run.events["row"] == row] if kind in FORBIDDABLE]
        orders = {
            "Let it be": "none",
            **{f"Forbid this {kind} event": f"forbid:{kind}" for kind in here},
            **_FORCED,
        }
        if self._chosen.get("order") not in orders.values():
            self._chosen["order"] = "none"
        self._controls.show(now | self._chosen, options={"order": orders})
        self._go.label = f"Fork at row {row:,}"
        self._undo.visible = bool(recipe.forks)
        self._pin.label = "Pin this run" if pinned is None else "Unpin"
        lines = [
            f"Forked at row {f.row:,}: " + ", ".join(f"{k} {v}" for k, v in f.changes) for f in recipe.forks
        ]
        for title, shown in (("This run", run), ("Pinned", pinned)):
            if shown is not None:
                size = f"{counted(shown.units, 'unit')} in {counted(shown.layers, 'layer')}"
                lines.append(f"{title}: {shown.accuracy:.2%} right, with {size}.")
        self._history.object = "\n".join(lines)

    def _submit(self) -> None:
        changes = {name: value for name, value in self._chosen.items() if value != self._now.get(name, value)}
        verb, _, kind = self._chosen["order"].partition(":")
        self._chosen["order"] = "none"
        self._fork(changes | ({verb: kind} if kind else {}))
