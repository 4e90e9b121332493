"""The Journal: where a model written in Python says what it does, and hears what a fork has ordered."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from museviz.runs.explaining.explanation import Check
from museviz.runs.recording.forks import FORBID, FORCE
from museviz.runs.recording.record import DRIFT, GAUGE, GROWTH, KINDS, PRUNING
from museviz.runs.recording.tracer import NoTracer, Tracer

_WHICH = {"grow": GROWTH, "prune": PRUNING}
_NUMBERS = ("value", "mean", "squares", "sd", "min_mean", "min_sd", "factor")


class _Layer(Protocol):
    index: int
    born: int

    @property
    def units(self) -> Any: ...


class Journal:
    """It keeps nothing until the recorder lends it a tracer, so a model also works on its own."""

    def __init__(self) -> None:
        self.tracer: Tracer = NoTracer()
        self.effective = 0  # the first row that will be predicted after what happens now
        self.orders: dict[tuple[int, str], int] = {}  # FORCE or FORBID, by row and kind
        self.own_tests: set[str] = set()  # those of "grow" and "prune" that a user's rule decides
        self.check_names: tuple[str, ...] = ()
        self._capped: set[int] = set()  # the layers whose unit cap has been reported since their last pruning
        self._latest: dict[str, tuple[int, _Layer, Check, bool]] = {}

    def scores(self, row: int, scores: list[float]) -> None:
        self.tracer.add_scores(row, scores)

    def drift_test(self, row: int, first: int, cut_row: int, check: tuple[Any, ...]) -> None:
        self.tracer.add_check(row, first, cut_row, check)

    def alarms(self, detector: Any, row: int, label: int, prediction: int) -> Iterator[Any]:
        """Tell a detector, if there is one, of a row. Its warnings go on record; its drifts are handed on."""
        for alarm in detector.hear(row, [label], [prediction]) if detector else ():
            self.drift_test(alarm.row, alarm.first, alarm.cut_row, alarm.check)
            if alarm.check.state == DRIFT:
                yield alarm
            else:
                self.allows("warning", alarm.row)

    def event(self, kind: str, row: int, **facts: Any) -> None:
        """`facts` are fields of the EVENT record."""
        self.tracer.add_event(row=row, effective=self.effective, kind=KINDS.index(kind), **facts)

    def forces(self, kind: str, row: int) -> bool:
        return self.orders.get((row, kind)) == FORCE

    def allows(self, kind: str, row: int, **facts: Any) -> bool:
        """Whether an event may happen. Either it or its veto goes on record."""
        if self.orders.get((row, kind)) == FORBID:
            self.event("veto", row, source=KINDS.index(kind))
            return False
        self.event(kind, row, **facts)
        return True

    def fires(self, kind: str, row: int, layer: _Layer, check: Check, switched_on: bool) -> bool:
        """Keep a reading of the test for "grow" or "prune", and say whether it, or a fork, calls for that."""
        if kind in self.own_tests:
            check = _as_check(kind, check)
            self.check_names += (check.name,) * (check.name not in self.check_names)
        armed = bool(switched_on and check.armed)
        # A new layer may learn from rows older than itself. What it does then is dated at its birth.
        self._latest[kind] = max(row, layer.born), layer, check, armed
        if self.tracer.wants(row, _WHICH[kind], (armed, check.value - check.threshold)):
            self.tracer.add_gauge(row, _WHICH[kind], self._gauge(kind))
        return (armed and check.fires) or self.forces(kind, max(row, layer.born))

    def vetoes(self, kind: str) -> bool:
        """Whether a fork forbids what the test for `kind` has just called for."""
        forbidden = self.orders.get((self._latest[kind][0], kind)) == FORBID
        if forbidden:
            self._unit_event("veto", kind, source=KINDS.index(kind))
        return forbidden

    def unit_event(self, kind: str, **facts: Any) -> None:
        """A "grow", "prune" or "unit cap" that the latest reading led to."""
        test = "prune" if kind == "prune" else "grow"
        row, layer, _, _ = self._latest[test]
        if kind == "unit cap" and layer.index in self._capped and not self.forces(test, row):
            return
        if kind != "grow":
            (self._capped.discard if kind == "prune" else self._capped.add)(layer.index)
        self._unit_event(kind, test, saliency=np.nan, **facts)

    def _unit_event(self, name: str, test: str, /, **facts: Any) -> None:
        row, layer, _, _ = self._latest[test]
        forced = self.forces(test, row)
        if forced:
            del self.orders[row, test]
        gauge = self._gauge(test)
        self.event(name, row, layer=layer.index, units=len(layer.units), gauge=gauge, forced=forced, **facts)

    def _gauge(self, test: str) -> np.void:
        _, layer, check, armed = self._latest[test]
        own = test in self.own_tests
        numbers = {"value": check.value} if own else check.numbers
        rule = self.check_names.index(check.name) + 1 if own else 0
        reading = *(numbers.get(name, np.nan) for name in _NUMBERS), check.value, check.threshold
        return np.array([(*reading, layer.index, False, armed, True, False, False, rule)], GAUGE)[0]


def _as_check(test: str, said: Any) -> Check:
    """A rule may also answer with a plain yes or no."""
    if isinstance(said, bool | np.bool_):
        return Check(f"should_{test}", float(said), 1.0)
    if not isinstance(said, Check):
        raise TypeError(
            f"should_{test} must return a museviz.Check, True or False, not {type(said).__name__}."
        )
    return said
