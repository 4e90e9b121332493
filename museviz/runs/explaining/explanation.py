"""Why a model changed: the Check that a rule makes, the Reason that words it, and a row's Explanation."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz._printing import printable_repr
from museviz.drawings.sketch import sketch
from museviz.runs.explaining.drift_drawing import draw_drift_test

if TYPE_CHECKING:
    from museviz.runs.run import Run


@dataclass(frozen=True)
class Check:
    """What a rule found on one row. It fires when `value` reaches `threshold`, unless it is not `armed`.

    Return one from `should_grow` or `should_prune` of your own `Algorithm`. The run then has a track of the
    value and its threshold under `name`, and `Run.explain` gives both for any row.
    """

    name: str
    value: float
    threshold: float
    armed: bool = True
    numbers: Mapping[str, float] = field(default_factory=dict, repr=False)  # what the two sides were made of

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and np.ndim(self.value) == np.ndim(self.threshold) == 0):
            raise TypeError("A Check takes a name, then one number for its value and one for its threshold.")

    @property
    def fires(self) -> bool:
        """Whether it is armed and its value has reached its threshold."""
        return bool(self.armed and self.value >= self.threshold)


@dataclass(frozen=True)
class Reason:
    """An event, or a test that did not fire."""

    kind: str
    sentence: str
    rule: str = ""  # the inequality that decides
    inequality: str = ""  # the same, with this moment's numbers
    numbers: dict[str, float] = field(default_factory=dict)
    nearness: float | None = None  # the left side as a share of the right; the test fires at 1

    @property
    def is_drift_test(self) -> bool:
        return self.kind in ("drift", "warning") and "rows_since" in self.numbers


@dataclass(frozen=True)
class Explanation:
    row: int
    events: list[Reason]  # what happened at this row; a change of winner is of kind "winner"
    tests: list[Reason]  # those of "grow", "prune" and "drift" that did not fire
    _run: Run = field(compare=False)
    shifts: str = ""  # at a drift or a warning, a sentence on the features that moved

    __str__ = printable_repr

    @property
    def heading(self) -> str:
        """The row, and its time if it has one."""
        return "R" + self._run.where(self.row)[1:]

    def __repr__(self) -> str:
        lines = [self.heading + ("" if self.events else ": the net kept its shape.")]
        for reason in self.events + self.tests:
            lines.append(f"- {reason.sentence}")
            if reason.rule:
                lines.append(f"    {reason.rule}:  {reason.inequality}")
        return "\n".join([*lines, self.shifts]).rstrip()

    def _repr_html_(self) -> str:
        items = []
        for reason in self.events + self.tests:
            formula = f"<br><code>{html.escape(f'{reason.rule}:  {reason.inequality}')}</code>"
            drawn = sketch(draw_drift_test(self._run.record, self.row)) if reason.is_drift_test else ""
            items.append(f"<li>{html.escape(reason.sentence)}{formula if reason.rule else ''}{drawn}</li>")
        shape = "" if self.events else ": the net kept its shape."
        return f"<b>{html.escape(self.heading)}</b>{shape}<ul>{''.join(items)}</ul>{html.escape(self.shifts)}"


class Explainer(ABC):
    """A method's own words for what it did."""

    @abstractmethod
    def reason(self, run: Run, event: np.void) -> Reason:
        """The reason for an EVENT record. It needs no replay."""

    @abstractmethod
    def explain(self, run: Run, row: int) -> Explanation: ...

    @abstractmethod
    def inspect(self, run: Run, row: int) -> Any: ...
