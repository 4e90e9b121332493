"""Following the units of a whole net through its changes, so that each keeps its number for life."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from museviz.learners.matching import JUMP_OF_MANY, Match, Units, match_units, rms
from museviz.runs.recording.record import GROW, NEW_LAYER, PRUNE, RESET, UNSURE
from museviz.runs.recording.tracer import Tracer
from museviz.runs.recording.wiring import INPUTS, Feed

SAMPLED_COLUMNS = 16
FADING = 0.98  # how much of a layer's largest step is remembered one step later


@dataclass(frozen=True)
class LayerWeights:
    """One part at one moment. It has a row of weights for each place, whether or not a unit lives there."""

    incoming: np.ndarray
    bias: np.ndarray
    feeds: Sequence[Feed]  # empty if it is not known what the columns stand for
    to_classes: np.ndarray  # (classes, places), or no rows
    numbers: np.ndarray | None = None  # of the units, if the user keeps them
    masked: np.ndarray | None = (
        None  # the places that are pruned by a mask; None if the net has no such thing
    )


Layers = Mapping[int, LayerWeights]  # by the part's index, in the order in which they are computed


class Change(NamedTuple):
    kind: int
    layer: int
    unit: int  # from 0, and -1 for a new layer
    units: int  # in the layer afterwards
    unsure: bool = False


@dataclass
class Roster:
    """Who is at each place of one part."""

    numbers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # from 1; 0 where none lives
    born: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    ever: int = 0  # how many units it has had
    usual_step: float | None = None

    @property
    def alive(self) -> np.ndarray:
        return self.numbers > 0

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.numbers))

    def note_step(self, largest: float) -> None:
        if 0 < largest < np.inf:
            self.usual_step = max(largest, FADING * (self.usual_step or 0))


def sample_of(incoming: Any) -> Any:
    """The middle columns of an array or a tensor of weights: enough to see that no unit has jumped."""
    first = max(incoming.shape[1] - SAMPLED_COLUMNS, 0) // 2
    return incoming[:, first : first + SAMPLED_COLUMNS]


class UnitTracker:
    def __init__(self, layers: Layers) -> None:
        self.rosters: list[Roster] = []
        self.follow({}, layers, 0)

    @property
    def sizes(self) -> list[int]:
        return [roster.size for roster in self.rosters]

    def only_learned(self, index: int, before: np.ndarray, after: np.ndarray) -> bool:
        """The quick test on two samples of a part's weights. If it fails, `follow` must look closely."""
        roster, moves = self.rosters[index], rms(after - before)
        largest, far = float(moves.max(initial=0)), JUMP_OF_MANY * (roster.usual_step or 0)
        if largest > far and ((moves > far) & (moves > 0.1 * rms(before))).any():
            return False
        if not (after.all() and before.all()) and (after.any(axis=1) != before.any(axis=1)).any():
            return False
        roster.note_step(largest)
        return True

    def follow(self, before: Layers, after: Layers, row: int) -> tuple[list[Change], list[int]]:
        """What happened between two moments, and the parts whose match is in doubt."""
        changes: list[Change] = []
        matches: dict[int, Match] = {}
        self.rosters += [Roster() for _ in range(len(self.rosters), max(after, default=-1) + 1)]
        for index, layer in after.items():
            if index in before:
                matches[index] = self._match(index, before, after, matches)
                changes += self._renumber(index, matches[index], before, after, row)
            else:
                changes.append(self._add(index, layer, row))
        for index in before.keys() - after.keys():
            roster = self.rosters[index]
            gone = roster.numbers[roster.alive].tolist()
            changes += [Change(PRUNE, index, unit - 1, len(gone) - at) for at, unit in enumerate(gone, 1)]
            self.rosters[index] = Roster(ever=roster.ever)
        return changes, [index for index, match in matches.items() if match.doubtful]

    def _add(self, index: int, layer: LayerWeights, row: int) -> Change:
        alive = np.ones(len(layer.bias), bool) if layer.masked is None else ~layer.masked
        numbers = alive * np.cumsum(alive) if layer.numbers is None else layer.numbers
        self.rosters[index] = roster = Roster(
            numbers, np.full(len(numbers), row), int(numbers.max(initial=0))
        )
        return Change(NEW_LAYER, index, -1, roster.size)

    def _match(self, index: int, before: Layers, after: Layers, matches: Mapping[int, Match]) -> Match:
        old, new, roster = before[index], after[index], self.rosters[index]
        if new.numbers is not None:
            place_of = {number: at for at, number in enumerate(roster.numbers.tolist())}
            origins = np.array([place_of.get(number, -1) for number in new.numbers.tolist()], int)
            return Match(origins, np.zeros(len(origins), bool), False)
        old_columns, new_columns = _shared_columns(old, new, matches)
        old_out, new_out = _outgoing(before, index), _outgoing(after, index)
        readers = min(old_out.shape[1], new_out.shape[1])
        was = Units(np.column_stack([old.incoming[:, old_columns], old.bias]), old_out[:, :readers])
        now = Units(np.column_stack([new.incoming[:, new_columns], new.bias]), new_out[:, :readers])
        # The bias of a unit that is masked stays, and must not be taken for the unit.
        now.incoming[~new.incoming.any(axis=1)] = 0
        if not (len(old.bias) and len(new.bias) and all(np.isfinite(one).all() for one in (*was, *now))):
            places = np.arange(len(new.bias))
            origins = np.where(places < len(old.bias), places, -1)
            return Match(origins, np.zeros(len(origins), bool), len(new.bias) < len(old.bias))
        was, now = (Units(*(side.astype(float) for side in units)) for units in (was, now))
        match = match_units(was, now, roster.usual_step)
        stayed = (match.origins >= 0) & ~match.reset
        moved = now.incoming[stayed] - was.incoming[match.origins[stayed]]
        roster.note_step(float(rms(np.where(now.incoming[stayed] != 0, moved, 0)).max(initial=0)))
        return match

    def _renumber(self, index: int, match: Match, before: Layers, after: Layers, row: int) -> list[Change]:
        roster, new = self.rosters[index], after[index]
        old_numbers, size = roster.numbers[roster.alive], roster.size
        # An origin of -1 picks the value that is appended.
        numbers, born = np.append(roster.numbers, 0)[match.origins], np.append(roster.born, 0)[match.origins]
        off = np.zeros(len(numbers), bool)
        if new.masked is not None:
            # A unit may be born with weights of 0. One is pruned if they become 0, or stay so.
            empty, unread = ~new.incoming.any(axis=1), ~_outgoing(after, index).any(axis=1)
            had_weights = np.append(before[index].incoming.any(axis=1), False)[match.origins]
            was_off = (match.origins >= 0) & (numbers == 0)
            off = new.masked | (empty & had_weights) | (was_off & (empty | unread))
        numbers[off] = 0
        reset, fresh = numbers[match.reset & (numbers > 0)], (numbers == 0) & ~off
        numbers[fresh] = (
            roster.ever + 1 + np.arange(fresh.sum()) if new.numbers is None else new.numbers[fresh]
        )
        born[fresh] = row
        roster.numbers, roster.born = numbers, born
        roster.ever = max(roster.ever, int(numbers.max(initial=0)))

        changes = []
        for kind, units in (
            (GROW, numbers[fresh]),
            (PRUNE, np.setdiff1d(old_numbers, numbers)),
            (RESET, reset),
        ):
            for unit in units.tolist():
                size += (kind == GROW) - (kind == PRUNE)
                changes.append(Change(kind, index, unit - 1, size, match.doubtful and kind == PRUNE))
        return changes


def _shared_columns(old: LayerWeights, new: LayerWeights, matches: Mapping[int, Match]) -> tuple[Any, Any]:
    """The columns of the old and of the new weights that read the same features and units."""
    earlier = {feed.source: feed for feed in old.feeds}
    pairs: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by first column, since added sources share theirs
    for feed in new.feeds:
        if (then := earlier.get(feed.source)) is None or then.repeat != feed.repeat:
            continue
        if feed.source == INPUTS:
            both = np.arange(min(feed.width, then.width))
            pairs[feed.first] = then.columns(both), feed.columns(both)
        elif match := matches.get(feed.source):
            stayed = np.flatnonzero((match.origins >= 0) & ~match.reset)
            pairs[feed.first] = then.columns(match.origins[stayed]), feed.columns(stayed)
    if any(len(columns) for columns, _ in pairs.values()):
        of_old, of_new = zip(*pairs.values(), strict=True)
        return np.concatenate(of_old), np.concatenate(of_new)
    both = np.arange(min(old.incoming.shape[1], new.incoming.shape[1]))
    return both, both


def _outgoing(layers: Layers, index: int) -> np.ndarray:
    """(places, readers) weights from a part to the classes, and to the units of the parts that read it."""
    readers = [
        feed.weights(layer.incoming)
        for layer in layers.values()
        for feed in layer.feeds
        if feed.source == index
    ]
    return np.vstack([layers[index].to_classes, *readers]).T


def record_changes(changes: Sequence[Change], tracer: Tracer, row: int, effective: int, reason: int) -> None:
    """`reason` is the place, from 1, of the changes' sentence in the learner's own list."""
    unknown = dict.fromkeys(("activation", "saliency", "gini_before", "gini_after"), np.nan)
    for kind, layer, unit, units, unsure in changes:
        tracer.add_event(
            row=row,
            effective=effective,
            kind=kind,
            layer=layer,
            unit=unit,
            units=units,
            source=UNSURE if unsure else -1,
            candidates=reason,
            **unknown,
        )
