"""The shifts in a run's inputs, as marks on a drawing."""

from __future__ import annotations

import textwrap

import numpy as np

from museviz.drawings.drawing import Drawing
from museviz.runs.explaining.column_changes import Shift
from museviz.runs.explaining.shifts import place_sentence, places_of, shifts_of
from museviz.runs.run import Run

SHIFT_COLOUR = "#1a9fe0"
KEY = "◆ shift in the data"
NOTE_WIDTH = 48  # letters


def shifts_between(run: Run, start: int, stop: int) -> list[Shift]:
    return [shift for shift in shifts_of(run) if start <= shift.row < stop]


def mark_shifts(drawing: Drawing, run: Run, start: int, stop: int) -> None:
    """A mark along the foot of a track for each place where the inputs changed."""
    if groups := places_of(shifts_between(run, start, stop)):
        height = drawing.high - drawing.low
        add_marks(drawing, run, groups, drawing.low + 0.12 * height, (stop - start) / 120, 0.2 * height)
        drawing.key(KEY, SHIFT_COLOUR)


def add_marks(
    drawing: Drawing, run: Run, groups: list[list[Shift]], y: float, half_width: float, half_height: float
) -> None:
    """A mark at height `y` for each group, with its sentence as a note over the box around it."""
    rows = np.array([group[0].row for group in groups])
    drawing.mark(rows, y, SHIFT_COLOUR, "diamond", 11)
    texts = [textwrap.fill(place_sentence(run, group), NOTE_WIDTH) for group in groups]
    box = {"left": rows - half_width, "right": rows + half_width}
    drawing.add("notes", **box, bottom=y - half_height, top=y + half_height, text=texts)
