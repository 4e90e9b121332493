"""What a fork may ask for. A fork is the same start with a plan: other settings, and orders for events."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from museviz._errors import InputError
from museviz.runs.recording.record import KINDS, Record
from museviz.runs.recording.snapshot import Snapshot

if TYPE_CHECKING:
    from museviz.runs.recording.replay import Replay

# Compiled code and saved files hold these two codes.
FORCE, FORBID = 1, -1
FORCIBLE = ("grow", "prune", "layer", "drift")
FORBIDDABLE = (*FORCIBLE, "warning", "reuse")
Fork = tuple[int, dict[str, Any]]


def changed_settings(then: Snapshot, changes: dict[str, Any]) -> Any | None:
    """The settings from the fork on, or None if it changes none."""
    if not changes:
        return None
    changed = then.settings.changed(**changes)
    if fixed := [name for name in changed.differences(then.settings) if name in changed.fixed]:
        raise InputError(f"{fixed[0]} cannot change in the middle of a run. Start a new run with it instead.")
    return changed


def orders(
    replay: Replay, row: int, then: Snapshot, force: str | None, forbid: str | None
) -> list[tuple[int, int]]:
    """A kind of event and a verdict for each order, once it is known to apply."""
    found = []
    if force is not None:
        _check_force(replay, row, force, then)
        found.append((KINDS.index(force), FORCE))
    if forbid is not None:
        _check_forbid(replay.record, row, forbid)
        found.append((KINDS.index(forbid), FORBID))
    return found


def planned(start: Snapshot) -> list[Fork]:
    """The forks that lie ahead of a model, by its own count of rows, as the keywords of `Run.fork`."""
    changes, ordered = start.plan()
    found, before = [], start.settings
    for row, settings in changes:
        found.append((row, settings.differences(before)))
        before = settings
    found += [(row, {"force" if verdict == FORCE else "forbid": kind}) for row, kind, verdict in ordered]
    return sorted((fork for fork in found if fork[1]), key=lambda fork: fork[0])


def describe_changes(changes: Mapping[str, Any]) -> str:
    """`eta 1.5, grow_layers off`."""
    words = {
        name: ("off", "on")[value] if isinstance(value, bool) else value for name, value in changes.items()
    }
    return ", ".join(f"{name} {word}" for name, word in words.items())


def describe_forks(forks: list[Fork]) -> list[str]:
    return [f"forked at row {row:,}: {describe_changes(changes)}" for row, changes in forks]


def _check_force(replay: Replay, row: int, kind: str, then: Snapshot) -> None:
    if kind not in FORCIBLE:
        raise InputError(f"force must be one of {', '.join(FORCIBLE)}, not {kind!r}.")
    if kind in ("grow", "prune") and not replay.told(row):
        raise InputError(
            f"Row {row:,} has no label for the model, so no unit can change there. Pick another row."
        )
    if kind == "prune" and then.sizes[then.winner] == 1:
        raise InputError("The winning layer has only one unit at this row, so none can be pruned.")


def _check_forbid(record: Record, row: int, kind: str) -> None:
    if kind not in FORBIDDABLE:
        raise InputError(f"forbid must be one of {', '.join(FORBIDDABLE)}, not {kind!r}.")
    events = record.events
    if not ((events["row"] == row) & (events["kind"] == KINDS.index(kind))).any():
        raise InputError(f"There is no {kind} event at row {row:,} to forbid. See run.events.")
