"""How a track names its rows: by number, and by clock time where the data has it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from museviz.drawings.drawing import Drawing
from museviz.runs.measuring.signals import Signals
from museviz.runs.run import Run


def axis_label(run: Run, start: int, stop: int) -> str:
    first, last = run.time_at(start), run.time_at(stop - 1)
    return f"row ({first} to {last})" if first and last else "row"


def add_notes(
    drawing: Drawing, signals: Signals, rows: pd.Index, texts: Iterable[str], stride: int = 0
) -> None:
    """A tooltip for the bin that holds each of `rows`."""
    stride, run = stride or signals.stride, signals.run
    firsts = rows.to_numpy() - (rows.to_numpy() - signals.start) % stride
    stops = np.minimum(firsts + stride, signals.stop)
    lines = (
        (f"row {a:,}" if b == a + 1 else f"rows {a:,}–{b - 1:,}", run.time_at(a), text)
        for a, b, text in zip(firsts.tolist(), stops.tolist(), texts, strict=True)
    )
    drawing.note(firsts - 0.5, stops - 0.5, ("\n".join(filter(None, parts)) for parts in lines))
