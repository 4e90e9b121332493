"""Make your own drift: a dialog that puts a stream together from segments."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import CONCEPTS, Segment, format_segments
from museviz.datasets.composer import PAINT, PAINT_SIDE, SEGMENT_SETTINGS
from museviz.drawings.palette import CLASSES
from museviz.labs.shared import assets
from museviz.labs.shared.controls import WIDE, Controls, button, dialog, text
from museviz.labs.shared.status import Status
from museviz.plots import panel_patches

FIRST_OFFER = [Segment("line20"), Segment("xor", noise=0.05), Segment("line20", transition=2000)]
_DIGITS = PAINT_SIDE**2 // 4
_CONCEPT, *_NUMBERS = SEGMENT_SETTINGS
_STEPS = {"rows": 1000, "noise": 0.01, "transition": 500}


class Painter(panel_patches.PlainComponent):
    cells = param.String("0" * _DIGITS, doc="The drawing, as it stands in a painted concept's name.")
    side = param.Integer(PAINT_SIDE)
    colours = param.List(list(CLASSES[:2]))

    _esm = assets.script("stream/web/painter.js")
    _stylesheets: ClassVar = assets.styles("stream/web/painter.css")


@dataclasses.dataclass(eq=False)
class Painting:
    """A painted concept. The segments that use it share it, so it comes back exactly as it was."""

    name: str
    cells: str = "0" * _DIGITS


class SegmentRow:
    """The widgets of one segment. Its boxes take any number, and `segment` checks what they show."""

    def __init__(
        self, segment: Segment, concept: str, on_concept: Callable[[], None], on_remove: Callable[[], None]
    ) -> None:
        self.concept = concept  # one of CONCEPTS, a painting's name, or PAINT for a new one
        self.painter = Painter(visible=False, margin=0)
        self._on_concept = on_concept
        self._controls = controls = Controls(Status(), self._choose)
        chooser = controls.add(
            dataclasses.replace(_CONCEPT, choices=None),
            concept,
            pmui.Select,
            options=[concept],
            size="small",
            styles={"flex": "1 1 260px", "min-width": "0"},
            margin=(8, 6),
        )
        self._boxes = {one.name: _box(one, getattr(segment, one.name)) for one in _NUMBERS}
        self.remove = button("Remove", "Take this segment out.", on_remove, variant="text", align="center")
        fields = pn.Row(chooser, *self._boxes.values(), self.remove, styles={"flex-wrap": "wrap"}, **WIDE)
        self.layout = pn.Column(fields, self.painter, margin=0, **WIDE)

    def offer(self, concepts: dict[str, str]) -> None:
        self._controls.show({"concept": self.concept}, options={"concept": concepts})

    def segment(self, concept: str) -> Segment:
        for name, box in self._boxes.items():
            if box.value is None:
                raise InputError(f"{name} needs a number.")
        return Segment(concept, **{name: box.value for name, box in self._boxes.items()})

    def _choose(self, _: str, concept: str) -> None:
        self.concept = concept
        self._on_concept()


def _box(setting: Setting, value: float) -> Any:
    kind = pmui.IntInput if isinstance(setting.default, int) else pmui.FloatInput
    look: dict[str, Any] = {"size": "small", "margin": (8, 6), "step": _STEPS[setting.name]}
    # Panel would add up the boxes' `width`s as the least width of their row, which a phone lacks.
    look |= {"width": None, "styles": {"width": "140px"}}
    # The bounds hold only its buttons.
    start, end = setting.bounds or (None, None)
    box = kind(label=setting.label, description=setting.help, value=value, start=start, end=end, **look)
    panel_patches.report_at_once(box)
    return box


class Composer:
    def __init__(self, segments: list[Segment], on_run: Callable[[str], object]) -> None:
        self._on_run, self._status = on_run, Status()
        self._rows: list[SegmentRow] = []
        self._paintings: dict[str, Painting] = {}
        self._column = pn.Column(**WIDE, margin=0)
        self.dialog = dialog(
            "Make your own drift",
            text("Each segment labels random points of a square by one concept. A concept may come back."),
            self._column,
            self._status,
            pn.Row(
                button(
                    "Add a segment", "Append a segment to the stream.", lambda: self._add(Segment("disc"))
                ),
                pn.HSpacer(),
                button("Run this stream", "Learn from these segments.", self._run, variant="contained"),
                **WIDE,
            ),
            width=900,
        )
        for segment in segments:
            self._add(segment)

    def _add(self, segment: Segment) -> None:
        concept = segment.concept
        if concept.startswith(PAINT):
            cells = concept.removeprefix(PAINT)
            same = (one for one in self._paintings.values() if one.cells == cells)
            concept = (next(same, None) or self._new_painting(cells)).name
        row = SegmentRow(segment, concept, self._update, lambda: self._remove(row))
        row.painter.param.watch(lambda event: self._painted(row, event.new), "cells")
        self._rows.append(row)
        self._update()

    def _remove(self, row: SegmentRow) -> None:
        if row in self._rows and len(self._rows) > 1:
            self._rows.remove(row)
            self._update()

    def _new_painting(self, cells: str = Painting.cells) -> Painting:
        name = f"Your painting {len(self._paintings) + 1}"
        self._paintings[name] = Painting(name, cells)
        return self._paintings[name]

    def _painted(self, row: SegmentRow, cells: str) -> None:
        if row.concept in self._paintings:
            self._paintings[row.concept].cells = cells

    def _update(self) -> None:
        """Offer every painting to every segment, and show each under the first that uses it."""
        for row in self._rows:
            if row.concept == PAINT:
                row.concept = self._new_painting().name
        concepts = {description: name for name, description in CONCEPTS.items()}
        concepts |= {name: name for name in self._paintings} | {"Paint your own": PAINT}
        unshown = dict(self._paintings)
        for row in self._rows:
            row.offer(concepts)
            row.remove.disabled = len(self._rows) == 1
            if painting := unshown.pop(row.concept, None):
                row.painter.cells = painting.cells
            row.painter.visible = painting is not None
        if (layouts := [row.layout for row in self._rows]) != self._column.objects:
            self._column[:] = layouts

    def _run(self) -> None:
        segments, faults = [], []
        for number, row in enumerate(self._rows, 1):
            painting = self._paintings.get(row.concept)
            try:
                segments.append(row.segment(PAINT + painting.cells if painting else row.concept))
            except InputError as error:
                faults.append(f"Segment {number}: {error}")
        try:
            if faults:
                raise InputError("\n".join(faults))
            spec = format_segments(segments)
        except InputError as error:
            self._status.fail(str(error))
            return
        self.dialog.open = False
        self._on_run(spec)
