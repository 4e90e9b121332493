"""Make your own drift: a dialog that puts a stream together from segments."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from museviz._errors import InputError
from museviz.datasets import CONCEPTS, Segment, format_segments
from museviz.datasets.composer import SEGMENT_SETTINGS
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.status import Status

FIRST_OFFER = [Segment("line20"), Segment("xor", noise=0.05), Segment("line20", transition=2000)]


class Composer:
    def __init__(self, segments: list[Segment], on_run: Callable[[str], None]) -> None:
        self._on_run, self._status = on_run, Status()
        self._drafts = [dataclasses.asdict(segment) for segment in segments]
        self._rows = pn.Column(**WIDE, margin=0)
        self.dialog = pmui.Dialog(
            text("Each segment labels random points of a square by one concept. A concept may come back."),
            self._rows,
            self._status,
            pn.Row(
                button("Add a segment", "Append a segment to the stream.", self._add),
                pn.HSpacer(),
                button("Run this stream", "Learn from these segments.", self._run, variant="contained"),
                **WIDE,
            ),
            title="Make your own drift",
            show_close_button=True,
            width_option="md",
            open=True,
        )
        self._lay_out()

    def _lay_out(self) -> None:
        self._rows[:] = [self._row(draft) for draft in self._drafts]

    def _row(self, draft: dict[str, Any]) -> pn.Row:
        controls = Controls(self._status, draft.__setitem__)
        concepts = {description: name for name, description in CONCEPTS.items()}
        narrow: dict[str, Any] = {"sizing_mode": "fixed", "width": 140}
        looks = {
            "concept": {"options": concepts, "min_width": 260},
            "noise": {**narrow, "step": 0.01},
            "rows": {**narrow, "step": 1000},
            "transition": {**narrow, "step": 500},
        }
        fields = (controls.add(s, draft[s.name], **looks[s.name], margin=(8, 6)) for s in SEGMENT_SETTINGS)
        remove = button(
            "Remove", "Take this segment out.", lambda: self._remove(draft), variant="text", align="center"
        )
        remove.disabled = len(self._drafts) == 1
        return pn.Row(*fields, remove, **WIDE)

    def _add(self) -> None:
        self._drafts.append(dataclasses.asdict(Segment("disc")))
        self._rows.append(self._row(self._drafts[-1]))
        self._rows[0][-1].disabled = False

    def _remove(self, draft: dict[str, Any]) -> None:
        self._drafts = [other for other in self._drafts if other is not draft]
        self._lay_out()

    def _run(self) -> None:
        try:
            spec = format_segments([Segment(**draft) for draft in self._drafts])
        except InputError as error:
            self._status.fail(str(error))
            return
        self.dialog.open = False
        self._on_run(spec)
