"""Drift detectors in place of the paper's test: River's, or any with `update` and `drift_detected`."""

from __future__ import annotations

import copy
import importlib.util
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from museviz._errors import InputError
from museviz.muse.drift import DRIFT, WARNING, DriftCheck, likeliest_change

HOEFFDING = "hoeffding"
# Each name, and its class in `river.drift`. KSWIN is too slow for the list, and FHDDM looks for a fall in
# its input. Either can still be given as an object.
RIVERS = {
    "adwin": "ADWIN",
    "ddm": "binary.DDM",
    "eddm": "binary.EDDM",
    "hddm-a": "binary.HDDMA",
    "hddm-w": "binary.HDDMW",
    "page-hinkley": "PageHinkley",
}
NAMES = (HOEFFDING, *RIVERS)
# The net hears of alarms after every so many rows, so that the compiled step can take that many at once.
PACE = 10


def available() -> tuple[str, ...]:
    return NAMES if importlib.util.find_spec("river") else (HOEFFDING,)


class Given:
    """A user's detector, as the value of a setting. It is never updated: each model takes a copy."""

    def __init__(self, detector: Any) -> None:
        self.detector = copy.deepcopy(detector)

    def __deepcopy__(self, memo: Any) -> Given:
        return self

    def __repr__(self) -> str:
        return f"{type(self.detector).__name__}()"


def adopt(value: Any) -> str | Given:
    """The setting's value for anything but a name."""
    if value is None or isinstance(value, Given):
        return value or HOEFFDING
    if isinstance(value, type):
        raise InputError(f"detector is the class {value.__name__}. Give one of its kind: {value.__name__}().")
    if not (callable(getattr(value, "update", None)) and hasattr(value, "drift_detected")):
        raise InputError(
            f"detector must be one of {', '.join(NAMES)}, or have update(error) and drift_detected. "
            f"{type(value).__name__} has not."
        )
    return Given(value)


def title_of(chosen: str | Given) -> str:
    """What tracks and sentences call it; nothing for the paper's own test."""
    if isinstance(chosen, Given):
        return type(chosen.detector).__name__
    return RIVERS.get(chosen, "").removeprefix("binary.")


class Alarm(NamedTuple):
    row: int
    first: int  # the first of the rows that `check` describes
    cut_row: int
    check: DriftCheck
    warned_from: int  # the first row of the warning that led to it, or the row after it if there was none


class Watch:
    """One model's detector. It is told 1 for each mistake and 0 for each right answer."""

    def __init__(self, detector: Any, window: int, alpha: float) -> None:
        self.detector, self.window, self.alpha = detector, window, alpha
        self._rows: list[int] = []  # the labelled rows of the last two windows
        self._errors: list[bool] = []
        self._warned_from: int | None = None
        self._alarms: list[Alarm] = []

    @staticmethod
    def of(chosen: str | Given, window: int, alpha: float) -> Watch | None:
        if isinstance(chosen, Given):
            return Watch(copy.deepcopy(chosen.detector), window, alpha)
        if chosen == HOEFFDING:
            return None
        if chosen not in available():
            raise InputError(f'The detector {chosen} comes from River: pip install "museviz[peers]".')
        from river import drift

        return Watch(operator.attrgetter(RIVERS[chosen])(drift)(), window, alpha)

    def __deepcopy__(self, memo: Any) -> Watch:
        twin = copy.copy(self)
        twin.detector = copy.deepcopy(self.detector, memo)
        twin._rows, twin._errors, twin._alarms = self._rows[:], self._errors[:], self._alarms[:]
        return twin

    def hear(self, first: int, labels: Iterable[int], predictions: Iterable[int]) -> list[Alarm]:
        """Take in the rows from `first` on. If they end a tenth row, return the alarms since the last."""
        row, detector = first - 1, self.detector
        for row, (label, prediction) in enumerate(zip(labels, predictions, strict=True), first):
            if label < 0:
                continue
            self._rows.append(row)
            self._errors.append(label != prediction)
            detector.update(int(label != prediction))
            if detector.drift_detected:
                self._raise(DRIFT, row)
                self._warned_from = None
            elif not getattr(detector, "warning_detected", False):
                self._warned_from = None
            elif self._warned_from is None:
                self._raise(WARNING, row)
                self._warned_from = row
        if (row + 1) % PACE:
            return []
        del self._rows[: -2 * self.window], self._errors[: -2 * self.window]
        alarms, self._alarms = self._alarms, []
        return alarms

    def _raise(self, state: int, row: int) -> None:
        rows, errors = self._rows[-2 * self.window :], self._errors[-2 * self.window :]
        check = likeliest_change(np.array(errors), self.alpha)._replace(state=state)
        # The model keeps no rows from before the last whole window.
        oldest = (row // PACE + 1) * PACE // self.window * self.window - self.window
        since = row + 1 if self._warned_from is None else max(self._warned_from, oldest)
        self._alarms.append(Alarm(row, rows[0], rows[min(check.cut, len(rows) - 1)], check, since))
        if state == DRIFT:
            self._rows, self._errors = rows[check.cut :], errors[check.cut :]
