"""Recording and forking an `Algorithm`, by overriding its steps as a user's rule does.

The method knows nothing of runs. For a run, its class is swapped for one that has `Recorded` in front. That
writes each report to a tracer, and forces or skips the steps that a fork names.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from museviz.muse.algorithm import Algorithm, Layer, Rise, Row
from museviz.muse.check import Check
from museviz.runs.recording.forks import FORBID, FORCE
from museviz.runs.recording.record import GAUGE, GROWTH, KINDS, PRUNING
from museviz.runs.recording.tracer import NoTracer, Tracer

_GAUGE_OF = {"grow": GROWTH, "prune": PRUNING}
_TEST_BEHIND = {"grow": "grow", "unit cap": "grow", "prune": "prune"}
_NUMBERS = ("value", "mean", "squares", "sd", "min_mean", "min_sd", "factor")


@dataclass
class Journal:
    """What recording needs to remember. It stays with the model between runs."""

    own_tests: set[str]  # those of "grow" and "prune" that a user's rule decides
    tracer: Tracer = field(default_factory=NoTracer)
    effective: int = 0  # the first row that will be predicted after what happens now
    orders: dict[tuple[int, str], int] = field(default_factory=dict)  # FORCE or FORBID, by row and kind
    check_names: tuple[str, ...] = ()
    capped: set[int] = field(
        default_factory=set
    )  # layers whose unit cap was reported since their last pruning
    readings: dict[str, tuple[Check, bool]] = field(
        default_factory=dict
    )  # each test's latest, and its switch
    row: int = 0  # the row that those readings are of, or -1 if it is being learned again
    forced: str = ""  # the kind of drift event that a fork is forcing at this moment


class Recorded(Algorithm):
    """Goes in front of a model's own class; see `record` and `restore`."""

    journal: Journal
    original: type[Algorithm]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        # The class is made on the fly, so a copy or a pickle names the original and makes it again.
        return _blank, (self.original,), self.__getstate__()

    # Recording

    def report(self, kind: str, row: int, **facts: Any) -> None:
        super().report(kind, row, **facts)
        journal = self.journal
        if kind == "scores":
            journal.tracer.add_scores(row, **facts)
        elif kind == "drift test":
            journal.tracer.add_check(row, **facts)
        elif kind in _TEST_BEHIND:
            if self._is_news(kind):
                self._unit_event(kind, _TEST_BEHIND[kind], **{"saliency": np.nan, **facts})
        elif kind in KINDS:
            if kind == "layer" and self.settings.reuse_layers:
                facts["candidates"] = facts["layer"]  # Every earlier layer was tried first.
            self._event(kind, row, forced=journal.forced == kind.removesuffix(" cap"), **facts)

    def _event(self, kind: str, row: int, **facts: Any) -> None:
        self.journal.tracer.add_event(
            row=row, effective=self.journal.effective, kind=KINDS.index(kind), **facts
        )

    def _is_news(self, kind: str) -> bool:
        """A full layer is reported once, and not on every row on which it would have grown."""
        capped, layer = self.journal.capped, self.winner.index
        if kind == "prune":
            capped.discard(layer)
        if kind != "unit cap":
            return True
        is_news = layer not in capped or self._order(self.now, "grow") == FORCE
        capped.add(layer)
        return is_news

    def _unit_event(self, kind: str, test: str, /, **facts: Any) -> None:
        forced = self._order(self.now, test) == FORCE
        if forced:
            del self.journal.orders[self.now, test]
        layer, gauge = self.winner, self._gauge(test)
        self._event(
            kind, self.now, layer=layer.index, units=len(layer.units), gauge=gauge, forced=forced, **facts
        )

    def _gauge(self, test: str) -> np.void:
        journal, gauge = self.journal, np.zeros(1, GAUGE)[0]
        check, _ = journal.readings[test]
        gauge["level"], gauge["limit"], gauge["layer"] = check.value, check.threshold, self.winner.index
        gauge["read"], gauge["armed"] = True, self._is_armed(test)
        if self._fits(test):
            gauge["value"], gauge["fit"], gauge["waiting"] = check.numbers["bend"], True, not check.armed
            return gauge
        is_own = test in journal.own_tests
        numbers = {"value": check.value} if is_own else check.numbers
        for name in _NUMBERS:
            gauge[name] = numbers.get(name, np.nan)
        gauge["rule"] = journal.check_names.index(check.name) + 1 if is_own else 0
        return gauge

    def _fits(self, test: str) -> bool:
        return self.settings.grow_to_fit and test not in self.journal.own_tests

    def _is_armed(self, test: str) -> bool:
        """A layer that grows to fit counts as armed while it waits for a mistake."""
        check, switched_on = self.journal.readings[test]
        return bool(switched_on and (check.armed or self._fits(test)))

    def reshape(self, layer: Layer, row: int, x: np.ndarray, y_prev: np.ndarray, y: np.ndarray) -> None:
        self.journal.row = row
        super().reshape(layer, row, x, y_prev, y)

    def calls_for(self, change: str, check: Check | bool, switched_on: bool) -> bool:
        journal, check = self.journal, _as_check(change, check)
        if change in journal.own_tests and check.name not in journal.check_names:
            journal.check_names += (check.name,)
        journal.readings[change] = check, switched_on
        nearness = self._is_armed(change), check.value - check.threshold
        if journal.tracer.wants(journal.row, _GAUGE_OF[change], nearness):
            journal.tracer.add_gauge(journal.row, _GAUGE_OF[change], self._gauge(change))
        return super().calls_for(change, check, switched_on) or self._order(self.now, change) == FORCE

    # Forks

    def _order(self, row: int, kind: str) -> int | None:
        return self.journal.orders.get((row, kind))

    def _allowed(self, row: int, kind: str) -> bool:
        """Whether an event may happen. If it may not, the veto goes on record."""
        if self._order(row, kind) != FORBID:
            return True
        if kind in _GAUGE_OF:
            self._unit_event("veto", kind, source=KINDS.index(kind))
        else:
            self._event("veto", row, source=KINDS.index(kind))
        return False

    def grow(self, layer: Layer, row: int, x: np.ndarray, y_prev: np.ndarray) -> None:
        if self._allowed(self.now, "grow"):
            super().grow(layer, row, x, y_prev)

    def prune(self, layer: Layer) -> None:
        if self._allowed(self.now, "prune"):
            super().prune(layer)

    def warn(self, row: int) -> bool:
        return self._allowed(row, "warning") and super().warn(row)

    def meet_drift(self, row: int, warned: list[Row], rise: Rise | None) -> None:
        if self._allowed(row, "drift"):
            super().meet_drift(row, warned, rise)

    def add_layer(self, row: int) -> bool:
        is_full = len(self.layers) == self.settings.max_layers
        return (is_full or self._allowed(row, "layer")) and super().add_layer(row)

    def reuse(self, row: int, *details: Any) -> bool:
        """A step that only `Tuned` has."""
        return self._allowed(row, "reuse") and super().reuse(row, *details)  # type: ignore[misc]

    def watch_for_drift(self, chunk: list[Row]) -> None:
        super().watch_for_drift(chunk)
        for row in chunk if self.journal.orders else ():
            if self._order(row.number, "drift") == FORCE:
                self.journal.forced, self.warned_windows = "drift", 0
                self.meet_drift(row.number, [], None)
            if self._order(row.number, "layer") == FORCE:
                self.journal.forced = "layer"
                self.add_layer(row.number)
            self.journal.forced = ""


def record(model: Algorithm) -> Recorded:
    """Make this very model one that is recorded."""
    model.__class__ = _recorded_class(type(model))  # type: ignore[arg-type]
    assert isinstance(model, Recorded)
    return model


def restore(model: Recorded) -> Algorithm:
    """Give this very model its own class back."""
    model.__class__ = model.original  # type: ignore[assignment]
    return model


@functools.lru_cache(maxsize=64)
def _recorded_class(original: type[Algorithm]) -> type[Recorded]:
    return type(original.__name__, (Recorded, original), {"original": original})


def _blank(original: type[Algorithm]) -> Recorded:
    return object.__new__(_recorded_class(original))  # type: ignore[arg-type]


def _as_check(test: str, said: Any) -> Check:
    """A rule may also answer with a plain yes or no."""
    if isinstance(said, bool | np.bool_):
        return Check(f"should_{test}", float(said), 1.0)
    if not isinstance(said, Check):
        raise TypeError(
            f"should_{test} must return a museviz.Check, True or False, not {type(said).__name__}."
        )
    return said
