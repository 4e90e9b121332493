"""Drift detectors in place of the paper's test: River's, or any with `update` and `drift_detected`."""

from __future__ import annotations

import array
import copy
import importlib.util
import math
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from museviz._errors import InputError
from museviz.muse.drift import DRIFT, WARNING, DriftCheck, likeliest_change

HOEFFDING = "hoeffding"
# Each name, and its class in `river.drift`. KSWIN is too slow for the list, but can be given as an object.
RIVERS = {
    "adwin": "ADWIN",
    "ddm": "binary.DDM",
    "eddm": "binary.EDDM",
    "fhddm": "binary.FHDDM",
    "hddm-a": "binary.HDDMA",
    "hddm-w": "binary.HDDMW",
    "page-hinkley": "PageHinkley",
}
NAMES = (HOEFFDING, *RIVERS)
# The net hears of alarms after every so many rows, so that the compiled step can take that many at once.
PACE = 10
# An alarm is explained by the errors since the last change, but from no more than this many windows.
_WINDOWS_KEPT = 10
# After a fall, a later rise is believed if it makes the errors this many times as likely as no change does.
_LIKELIHOOD_RATIO = 1000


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
    """One model's detector. It is told 1 for each mistake and 0 for each right answer.

    Some detectors raise an alarm at any change, and a model that gets better has not drifted. So with
    `rises_only`, an alarm counts only if the error has risen. Runs in files of format 2 took every alarm.
    """

    def __init__(self, detector: Any, window: int, alpha: float, rises_only: bool = True) -> None:
        self.detector, self.window, self.alpha, self.rises_only = detector, window, alpha, rises_only
        # River's FHDDM is the other way round: it expects 1 for a right answer.
        self._inverted = rises_only and any(kind.__name__ == "FHDDM" for kind in type(detector).__mro__)
        self._kept = window * (_WINDOWS_KEPT if rises_only else 2)
        self._rows = array.array("q")  # the latest labelled rows
        self._errors = array.array("b")
        self._warned_from: int | None = None
        self._alarms: list[Alarm] = []

    @staticmethod
    def of(chosen: str | Given, window: int, alpha: float, rises_only: bool = True) -> Watch | None:
        if isinstance(chosen, Given):
            return Watch(copy.deepcopy(chosen.detector), window, alpha, rises_only)
        if chosen == HOEFFDING:
            return None
        if chosen not in available():
            raise InputError(f'The detector {chosen} comes from River: pip install "museviz[peers]".')
        from river import drift

        return Watch(operator.attrgetter(RIVERS[chosen])(drift)(), window, alpha, rises_only)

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
            self._errors.append(wrong := int(label != prediction))
            detector.update(1 - wrong if self._inverted else wrong)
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
        del self._rows[: -self._kept], self._errors[: -self._kept]
        alarms, self._alarms = self._alarms, []
        return alarms

    def _raise(self, state: int, row: int) -> None:
        rows, errors = self._rows[-self._kept :], self._errors[-self._kept :]
        if self.rises_only:
            start, check = rise_in(np.array(errors), self.alpha)
        else:
            start, check = 0, likeliest_change(np.array(errors), self.alpha)
        cut = start + (check.cut if check else 0)
        if state == DRIFT:
            self._rows, self._errors = rows[cut:], errors[cut:]
        if check is None:
            return
        # The model keeps no rows from before the last whole window.
        oldest = (row // PACE + 1) * PACE // self.window * self.window - self.window
        since = row + 1 if self._warned_from is None else max(self._warned_from, oldest)
        cut_row = rows[min(cut, len(rows) - 1)]
        self._alarms.append(Alarm(row, rows[start], cut_row, check._replace(state=state), since))


def rise_in(errors: np.ndarray, alpha: float) -> tuple[int, DriftCheck | None]:
    """The rise in `errors` that an alarm at their end is about, or None if they have only fallen.

    That is their likeliest change. But a model learns first and drifts later, so if that change is a fall,
    the search goes on after it. The first value is the place from which it last looked.
    """
    start, check = 0, likeliest_change(errors, alpha)
    while check.gap <= 0 and check.cut:
        start += check.cut
        check = likeliest_change(errors[start:], alpha)
        if _log_likelihood_ratio(check) < math.log(_LIKELIHOOD_RATIO):
            return start, None
    return start, check if check.gap > 0 else None


def _log_likelihood_ratio(check: DriftCheck) -> float:
    """Of two error rates, one on each side of the cut, against one rate for all the rows."""

    def entropy(p: float) -> float:
        return -sum(share * math.log(share) for share in (p, 1 - p) if share > 0)

    before, after = check.cut, check.rows - check.cut
    overall = (before * check.error_before + after * check.error_after) / check.rows
    apart = before * entropy(check.error_before) + after * entropy(check.error_after)
    return check.rows * entropy(overall) - apart
