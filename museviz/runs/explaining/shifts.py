"""Which features moved when a drift was found."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from museviz.runs.run import Run

SPAN = 500  # rows on each side of the change
MIN_ROWS = 10
MIN_SHIFT = 0.8  # in standard deviations; a smaller one is not named
NAMED = 3


def shifts_table(run: Run, start: int, cut: int, stop: int) -> pd.DataFrame:
    """Each feature's mean before and after `cut`, and the gap in pooled deviations, largest first."""
    before, after = (pd.DataFrame(run.replay.source.rows(*ends)[0]) for ends in ((start, cut), (cut, stop)))
    shift = (after.mean() - before.mean()) / np.sqrt((before.var() + after.var()) / 2)
    table = pd.DataFrame({"before": before.mean(), "after": after.mean(), "shift": shift})
    table.index = pd.Index(run.feature_names, name="feature")
    return table.sort_values("shift", key=abs, ascending=False, kind="stable")


def sides_of(run: Run, row: int) -> tuple[int, int, int]:
    """Where the rows before the change found at `row` start, where it lies, and where those after stop."""
    check = run.record.latest_check(row)
    # A model that has its own detectors does not say where the change began.
    cut = int(check["cut_row"]) if check is not None and check["row"] == row else row - SPAN // 5
    cut = max(cut, run.rows.start)
    return max(cut - SPAN, run.rows.start), cut, min(cut + SPAN, row + 1)


def shift_sentence(run: Run, row: int) -> str:
    """For the drift or warning at `row`. It is empty if too few rows lie on either side."""
    start, cut, stop = sides_of(run, row)
    if min(cut - start, stop - cut) < MIN_ROWS:
        return ""
    table = shifts_table(run, start, cut, stop)
    moved = table[table["shift"].abs() >= MIN_SHIFT]
    if moved.empty:
        return f"No feature's mean moved much around {run.where(cut)}."
    told = [
        f"{name} {'rose' if after > before else 'fell'} from {_number(before)} to {_number(after)}"
        for name, before, after, _ in moved[:NAMED].itertuples()
    ]
    more = f", and {len(moved) - NAMED} more moved" if len(moved) > NAMED else ""
    return f"Around {run.where(cut)} the data changed. On average, {', '.join(told)}{more}."


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
