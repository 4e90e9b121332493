"""One row, from its input to its score: what every unit and layer of a model made of it."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any

import pandas as pd

from museviz._printing import printable_repr


@dataclass(frozen=True)
class Inspection:
    row: int
    label: Any  # None if the row has none
    prediction: Any
    inputs: pd.DataFrame  # by feature: value, standardised
    feedback: pd.Series  # by class: the y_prev that the net was given
    units: pd.DataFrame  # layer, unit, age, distance, activation
    probabilities: pd.DataFrame  # by layer, a column a class
    layers: pd.DataFrame  # by layer: winner, answer, score_before, score_after
    # By class, the winner's probabilities before the tuned model blended others in. Its score follows these.
    unblended: pd.Series | None = None
    votes: tuple[str, ...] = ()  # those others, of which only the ones that had a say on this row

    def _title(self) -> str:
        return f"Row {self.row:,}: predicted {self.prediction}, label {self.label}"

    __str__ = printable_repr

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.layers.join(self.probabilities.add_prefix('p ')).round(3)}"

    def _repr_html_(self) -> str:
        table = self.layers.join(self.probabilities.add_prefix("p ")).round(3).to_html()
        return f"<b>{html.escape(self._title())}</b>{table}"
