"""What-ifs. A fork is the same start with a script: other settings from a row on, and orders for events."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from museviz._errors import InputError
from museviz.muse.engine.state import State
from museviz.muse.kernel.arrays import FORBID, FORCE, KINDS, ORDER
from museviz.muse.settings import FIXED

if TYPE_CHECKING:
    from museviz.runs.run import Run

FORCIBLE = ("grow", "prune", "layer")
FORBIDDABLE = (*FORCIBLE, "warning", "drift", "reuse")


def amended_start(
    run: Run, row: int, force: str | None, forbid: str | None, settings: dict[str, Any]
) -> State:
    then = run._replayer.state_at(row)
    changed = then.settings.changed(**settings)
    if fixed := [name for name in changed.differences(then.settings) if name in FIXED]:
        raise InputError(f"{fixed[0]} cannot change in the middle of a run. Start a new run with it instead.")
    orders = []
    if force is not None:
        _check_force(run, row, force, then)
        orders.append((row, KINDS.index(force), FORCE))
    if forbid is not None:
        _check_forbid(run, row, forbid)
        orders.append((row, KINDS.index(forbid), FORBID))

    start = run._start.copy()
    start.features, start.classes = then.features, then.classes
    if settings:
        start.changes = (*(change for change in start.changes if change[0] < row), (row, changed))
    replaced = {order[:2] for order in orders}
    earlier = [order for order in start.net.orders.tolist() if order[:2] not in replaced]
    start.net = start.net._replace(orders=np.array(earlier + orders, ORDER))
    return start


def _check_force(run: Run, row: int, kind: str, then: State) -> None:
    if kind not in FORCIBLE:
        raise InputError(f"force must be one of {', '.join(FORCIBLE)}, not {kind!r}.")
    if kind != "layer" and run._record.rows["label"][row - run._record.first] < 0:
        raise InputError(
            f"Row {row - run._shift:,} has no label, so no unit can change there. Pick another row."
        )
    if kind == "prune" and then.net.layers["units"][then.winner] == 1:
        raise InputError("The winning layer has only one unit at this row, so none can be pruned.")


def _check_forbid(run: Run, row: int, kind: str) -> None:
    if kind not in FORBIDDABLE:
        raise InputError(f"forbid must be one of {', '.join(FORBIDDABLE)}, not {kind!r}.")
    events = run._record.events
    if not ((events["row"] == row) & (events["kind"] == KINDS.index(kind))).any():
        raise InputError(f"There is no {kind} event at row {row - run._shift:,} to forbid. See run.events.")
