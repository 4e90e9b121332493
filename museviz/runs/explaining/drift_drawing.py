"""One drift test as a drawing. It stands inside an explanation, so it needs no charting library."""

from __future__ import annotations

import numpy as np

from museviz._errors import InputError
from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, BAD, MUTED, WARN
from museviz.runs.measuring import metrics
from museviz.runs.recording.record import Record


def draw_drift_test(record: Record, row: int) -> Drawing:
    """The latest test at or before `row`: its errors, its cut, and how far the later error had to rise."""
    check = record.latest_check(row)
    if check is None:
        raise InputError(f"No drift test has run by row {row:,}: the first comes after two windows.")
    first, cut, stop = (int(check[name]) for name in ("first", "cut_row", "row"))
    # The test may reach back before the rows of a second call, or of a live run's horizon.
    borders = np.unique(np.linspace(max(first, record.first), stop + 1, 41, dtype=int))
    local = borders - record.first
    errors = np.nan_to_num(1 - metrics.rates(record.rows, local[:-1], local[1:])["accuracy"])
    before, after = float(check["error_before"]), float(check["error_after"])
    warning, drift = (min(1, before + float(check[name])) for name in ("warning_bound", "drift_bound"))
    top = min(1, float(np.ceil(10 * max(errors.max(), drift)) / 10))
    drawing = Drawing("Error", 0, top, {0: "0%", top: f"{top:.0%}"})
    drawing.add("bands", left=borders[:-1], right=borders[1:], bottom=0, top=errors, colour=MUTED, alpha=0.3)
    drawing.rule(cut, MUTED, "solid")
    # The tuned model's tests end with their worst stretch, which may be long before the window does.
    end = min(first + round((cut - first) * int(check["rows"]) / max(int(check["cut"]), 1)), stop + 1)
    drawing.line([cut, end], [warning] * 2, WARN, "dashed", 1.2)
    drawing.line([cut, end], [drift] * 2, BAD, width=1.2)
    drawing.line([first, cut, cut, end], [before, before, after, after], ACCENT, width=2)
    drawing.key("━ mean", ACCENT)
    drawing.key("╌ warning", WARN)
    drawing.key("─ drift", BAD)
    drawing.key("│ cut")
    return drawing
