"""What changed in a run's inputs, as a table and in sentences. No sentence quotes a single row's values."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import counted, quoted
from museviz.runs.explaining.column_changes import LEVEL, RELATION, Shift, column_changes
from museviz.runs.recording.record import DRIFTED

if TYPE_CHECKING:
    from museviz.runs.run import Run

# A shift is near an alarm from this long before the error rose until this long after the alarm, since
# neither row is known exactly.
ROWS_BEFORE, ROWS_AFTER = 1000, 100
SAME_PLACE = 100  # shifts within this many rows are told together
NAMED = 3
# Shifts belong to the data, so all the runs on it share them.
_FOUND = weakref.WeakKeyDictionary[Dataset, list[Shift]]()


def shifts_of(run: Run, check: Callable[[], None] = lambda: None) -> list[Shift]:
    """In the order of their rows; none for a run without its data. `check` may raise, to cancel."""
    if (data := run.data) is None:
        return []
    if data not in _FOUND:
        _FOUND[data] = column_changes(data, check)
    return [replace(shift, row=shift.row + run.rows.start) for shift in _FOUND[data]]


def shifts_table(run: Run) -> pd.DataFrame:
    if run.data is None:
        raise InputError("This run does not hold its rows, so they cannot be searched for shifts.")
    lines = [
        (one.row, one.feature, one.kind, one.before, one.after, f"At {run.where(one.row)}, {clause(one)}.")
        for one in shifts_of(run)
    ]
    table = pd.DataFrame(lines, columns=["row", "feature", "kind", "before", "after", "sentence"])
    return run.with_time(table.astype({"row": int, "before": float, "after": float}))


def clause(shift: Shift) -> str:
    """As in "the mean of 'flow' rose from 3.1 to 5.8"."""
    name = quoted(shift.feature)
    if shift.kind == RELATION:
        before, after = map(_signed, (shift.before, shift.after))
        return f"the correlation of {name} with the class {quoted(shift.label)} went from {before} to {after}"
    before, after = _told_apart(shift.before, shift.after)
    measure = "mean" if shift.kind == LEVEL else "standard deviation"
    return (
        f"the {measure} of {name} {'rose' if shift.after > shift.before else 'fell'} from {before} to {after}"
    )


def places_of(shifts: list[Shift]) -> list[list[Shift]]:
    """Shifts in groups that lie together. Each group starts with its most telling shift."""
    groups: list[list[Shift]] = []
    for shift in shifts:
        if groups and shift.row - groups[-1][0].row <= SAME_PLACE:
            groups[-1].append(shift)
        else:
            groups.append([shift])
    return [sorted(group, key=_precedence) for group in groups]


def place_sentence(run: Run, group: list[Shift]) -> str:
    """For one group of `places_of`. Each kind of shift is named before any kind is named twice."""
    firsts = [shift for at, shift in enumerate(group) if all(one.kind != shift.kind for one in group[:at])]
    named = [*firsts, *(shift for shift in group if shift not in firsts)][:NAMED]
    # One column may shift twice in quick succession, and then each shift needs its own row.
    times = Counter((shift.feature, shift.kind) for shift in named)
    clauses = [clause(one) + f" at row {one.row:,}" * (times[one.feature, one.kind] > 1) for one in named]
    if more := len(group[NAMED:]):
        clauses.append(f"there {'was' if more == 1 else 'were'} {counted(more, 'more shift')}")
    told = ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
    return f"Around {run.where(group[0].row)}, {told}."


def shift_sentence(run: Run, row: int) -> str:
    """What changed in the inputs near the drift or warning at `row`. It is empty for a run without data."""
    if run.data is None:
        return ""
    test, events = run.record.latest_check(row), run.record.events
    # A model that has its own detectors does not say where the error rose.
    rose = int(test["cut_row"]) if test is not None and test["row"] == row else row
    earlier_drifts = events["row"][(events["kind"] == DRIFTED) & (events["row"] < row)]
    start = earlier_drifts.max(initial=rose - ROWS_BEFORE)
    groups = places_of([shift for shift in shifts_of(run) if start < shift.row <= row + ROWS_AFTER])
    kind = "drift" if DRIFTED in events["kind"][events["row"] == row] else "warning"
    alarm = f"the {kind} at {run.where(row)}"
    if not groups:
        return f"No lasting change in a column's level, spread or link to the label was found near {alarm}."
    nearest, *others = sorted(groups, key=lambda group: min(abs(shift.row - rose) for shift in group))
    more = f" It also changed at {counted(len(others), 'other place')} near it." if others else ""
    return f"The data changed near {alarm}. {place_sentence(run, nearest)}{more}"


def _precedence(shift: Shift) -> tuple[bool, float]:
    """A change in how a column relates to the label comes first, since it is the kind that must hurt."""
    return shift.kind != RELATION, -shift.size


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0"


def _told_apart(before: float, after: float) -> tuple[str, str]:
    """Both numbers, with enough digits to show their difference to about a tenth of it."""

    def rounded(value: float, digits: int) -> float:
        return float(f"{value:.{digits}g}")

    gap = abs(after - before)
    digits = next(
        (n for n in range(3, 15) if abs(abs(rounded(after, n) - rounded(before, n)) - gap) <= gap / 10), 15
    )
    first, second = (f"{rounded(value, digits):,.15g}".replace("-", "−") for value in (before, after))
    return first, second
