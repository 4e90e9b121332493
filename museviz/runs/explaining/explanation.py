"""A row's Explanation, the Reasons in it, and the Explainer by which each method words its own."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from museviz._printing import printable_repr
from museviz._settings import Configurable
from museviz.drawings.sketch import sketch
from museviz.muse.check import Check as Check
from museviz.runs.explaining.answer import Answer, answer_at
from museviz.runs.explaining.changes import Change, declared_changes
from museviz.runs.explaining.drift_drawing import draw_drift_test

if TYPE_CHECKING:
    from museviz.runs.explaining.attribution import RecentRows, Split
    from museviz.runs.explaining.finding import Finding
    from museviz.runs.run import Run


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
    """What `Run.explain` says of one row.

    Attributes
    ----------
    row : int
        The row that is explained.
    events : list of Reason
        What happened to the model at this row. A change of winner is of kind "winner".
    tests : list of Reason
        How near the tests for growth, pruning and drift came, of those that did not fire.
    shifts : str
        At a drift or a warning, what changed in the inputs near it.
    """

    row: int
    events: list[Reason]
    tests: list[Reason]
    _run: Run = field(compare=False)
    shifts: str = ""

    __str__ = printable_repr

    @cached_property
    def answer(self) -> Answer:
        """What the model said, what was right, and what decided it."""
        return answer_at(self._run, self.row)

    @property
    def heading(self) -> str:
        """The row, and its time if it has one."""
        return "R" + self._run.where(self.row)[1:]

    @property
    def _near_misses(self) -> str:
        return "How near the other tests came" if self.events else "The net kept its shape. How near it came"

    def __repr__(self) -> str:
        lines = [self.heading, *self.answer.sentences, *_as_lines(self.events), self.shifts]
        if self.tests:
            lines += [f"{self._near_misses}:", *_as_lines(self.tests)]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        parts = [f"<b>{html.escape(self.heading)}</b>", f"<p>{html.escape(str(self.answer))}</p>"]
        if self.events:
            parts.append(self._as_list(self.events))
        if self.shifts:
            parts.append(f"<p>{html.escape(self.shifts)}</p>")
        if self.tests:
            summary = f"<summary>{self._near_misses}</summary>"
            parts.append(f"<details>{summary}{self._as_list(self.tests)}</details>")
        return "".join(parts)

    def _as_list(self, reasons: list[Reason]) -> str:
        items = []
        for reason in reasons:
            formula = f"<br><code>{html.escape(f'{reason.rule}:  {reason.inequality}')}</code>"
            drawn = sketch(draw_drift_test(self._run.record, self.row)) if reason.is_drift_test else ""
            items.append(f"<li>{html.escape(reason.sentence)}{formula if reason.rule else ''}{drawn}</li>")
        return f"<ul>{''.join(items)}</ul>"


def _as_lines(reasons: list[Reason]) -> Iterator[str]:
    for reason in reasons:
        yield f"- {reason.sentence}"
        if reason.rule:
            yield f"    {reason.rule}:  {reason.inequality}"


class Explainer(ABC):
    """What only a method can say of its own runs: why it acted, what made an answer, and what to try."""

    @abstractmethod
    def reason(self, run: Run, event: np.void) -> Reason:
        """The reason for an EVENT record. It needs no replay."""

    @abstractmethod
    def explain(self, run: Run, row: int) -> Explanation: ...

    @abstractmethod
    def inspect(self, run: Run, row: int) -> Any: ...

    def split(self, model: Any, raw: np.ndarray, recent: RecentRows) -> Split | None:
        """The logits of a snapshot for the next row, by the model's parts. None if it shows no parts."""
        return None

    def findings(self, run: Run) -> Iterable[Finding]:
        """The troubles that only this method can have."""
        return ()

    def changes(self, run: Run) -> Iterable[Change]:
        """The settings that are worth trying on this run, the likeliest cure first."""
        return declared_changes(run.replay.start.settings)

    def seed_of(self, model: Any) -> int | None:
        """The seed of a user's model, or None if it takes none."""
        return model.settings.as_dict().get("seed") if isinstance(model, Configurable) else None

    def remade(self, model: Any, **settings: Any) -> Any:
        """An untrained model like the user's, but for some settings."""
        return model.remade(**settings) if isinstance(model, Configurable) else model
