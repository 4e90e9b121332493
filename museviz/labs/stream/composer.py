"""Make your own drift: a dialog that puts a stream together from segments."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from museviz._errors import InputError
from museviz.datasets import CONCEPTS, Segment, format_segments
from museviz.datasets.composer import PAINT, PAINT_SIDE, SEGMENT_SETTINGS
from museviz.drawings.palette import CLASSES
from museviz.labs.shared import assets
from museviz.labs.shared.controls import WIDE, Controls, button, dialog, text
from museviz.labs.shared.status import Status

FIRST_OFFER = [Segment("line20"), Segment("xor", noise=0.05), Segment("line20", transition=2000)]
_DIGITS = PAINT_SIDE**2 // 4


class Painter(JSComponent):
    cells = param.String("0" * _DIGITS, doc="The drawing, as it stands in a painted concept's name.")
    side = param.Integer(PAINT_SIDE)
    colours = param.List(list(CLASSES[:2]))

    _esm = assets.script("stream/web/painter.js")
    _stylesheets: ClassVar = assets.styles("stream/web/painter.css")


class Composer:
    def __init__(self, segments: list[Segment], on_run: Callable[[str], None]) -> None:
        self._on_run, self._status = on_run, Status()
        self._drafts = [dataclasses.asdict(segment) for segment in segments]
        self._rows = pn.Column(**WIDE, margin=0)
        self.dialog = dialog(
            "Make your own drift",
            text("Each segment labels random points of a square by one concept. A concept may come back."),
            self._rows,
            self._status,
            pn.Row(
                button("Add a segment", "Append a segment to the stream.", self._add),
                pn.HSpacer(),
                button("Run this stream", "Learn from these segments.", self._run, variant="contained"),
                **WIDE,
            ),
            width=900,
        )
        self._lay_out()

    def _lay_out(self) -> None:
        self._rows[:] = [self._row(draft) for draft in self._drafts]

    def _row(self, draft: dict[str, Any]) -> pn.Column:
        painter = Painter(visible=draft["concept"].startswith(PAINT), margin=0)
        if painter.visible:
            painter.cells = draft["concept"].removeprefix(PAINT)

        def change(name: str, value: Any) -> None:
            draft[name] = PAINT + painter.cells if value == PAINT else value
            painter.visible = draft["concept"].startswith(PAINT)

        painter.param.watch(lambda _: change("concept", PAINT), "cells")
        controls = Controls(self._status, change)
        concepts = {description: name for name, description in CONCEPTS.items()} | {"Paint your own": PAINT}
        shown = draft | ({"concept": PAINT} if painter.visible else {})
        settings = (
            dataclasses.replace(SEGMENT_SETTINGS[0], choices=(*CONCEPTS, PAINT)),
            *SEGMENT_SETTINGS[1:],
        )
        narrow: dict[str, Any] = {"sizing_mode": "fixed", "width": 140}
        looks = {
            "concept": {"options": concepts, "styles": {"flex": "1 1 260px"}},
            "noise": {**narrow, "step": 0.01},
            "rows": {**narrow, "step": 1000},
            "transition": {**narrow, "step": 500},
        }
        fields = (controls.add(s, shown[s.name], **looks[s.name], margin=(8, 6)) for s in settings)
        remove = button(
            "Remove", "Take this segment out.", lambda: self._remove(draft), variant="text", align="center"
        )
        remove.disabled = len(self._drafts) == 1
        return pn.Column(
            pn.Row(*fields, remove, styles={"flex-wrap": "wrap"}, **WIDE), painter, margin=0, **WIDE
        )

    def _add(self) -> None:
        self._drafts.append(dataclasses.asdict(Segment("disc")))
        self._rows.append(self._row(self._drafts[-1]))
        self._rows[0][0][-1].disabled = False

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
