"""What `importance` found, as tables and as sentences."""

from __future__ import annotations

import dataclasses
import html

import pandas as pd

from museviz.datasets.wording import counted, listed


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """Which columns matter, and how many are enough. Errors are the % of held-out rows misclassified.

    `table` has a row for each original column, best first:

    - `rank`, and its `best_rank` and `worst_rank` over the splits;
    - `loss`: the points of error that the trained network gains when the column is shuffled, along with any
      that say the same, and `loss_se`, its standard error;
    - `alone`: the error of a lookup table on this column only;
    - `same_as`: the columns that say the same thing;
    - `leak`: whether it gives the label away so well that it may have been filled in afterwards;
    - `constant`, and `keep`.

    `curve` has a row for each number of columns tried: the mean `error` of networks on the best that many,
    its standard error `se`, and the `low` and `high` of the splits. `keep` names the fewest columns whose
    error is within one standard error of the best. `blind` is the error of always guessing the commonest
    class, and `rows` is how many rows were used.
    """

    name: str
    table: pd.DataFrame
    curve: pd.DataFrame
    keep: list[str]
    blind: float
    rows: int
    splits: int

    @classmethod
    def of(cls, name: str, table: pd.DataFrame, errors: pd.DataFrame, blind: float, rows: int) -> Importance:
        """`errors` has a row for each split, and a column for each number of columns."""
        figures = {"error": errors.mean(), "se": errors.sem(), "low": errors.min(), "high": errors.max()}
        curve = pd.DataFrame(figures)
        count = curve.index[curve["error"] <= _limit(curve) + 1e-9][0]
        keep = table.index[:count].tolist()
        return cls(name, table.assign(keep=table["rank"] <= count), curve, keep, blind, rows, len(errors))

    @property
    def limit(self) -> float:
        """The best error of the curve plus its standard error: what `keep` has to reach."""
        return _limit(self.curve)

    @property
    def verdict(self) -> str:
        """How many columns are enough, and why."""
        count, best, errors = len(self.keep), self.curve["error"].idxmin(), self.curve["error"]
        enough = f"{count:,} of {counted(len(self.table), 'column')} {'is' if count == 1 else 'are'} enough"
        if count == len(self.table):
            enough = "Every column is needed" if count > 1 else "There is only one column"
        if count == best:
            return f"{enough}: the error is {errors[count]:.1f}%, and no other number tried does better."
        return (
            f"{enough}: the error is {errors[count]:.1f}%, within one standard error "
            f"({self.curve['se'][best]:.1f}) of the best, {errors[best]:.1f}% with {best:,}."
        )

    @property
    def warnings(self) -> list[str]:
        """Reasons not to trust the verdict yet."""
        leaks, warnings = self.table.index[self.table["leak"]].tolist(), []
        if leaks:
            lead = (
                "look like leaks: alone, each gets at least"
                if leaks[1:]
                else "looks like a leak: alone, it gets"
            )
            warnings.append(
                f"{listed(leaks)} {lead} {100 - self.table['alone'][leaks].max():.1f}% of the rows right. "
                "Leave out any column that is only known once the label is."
            )
        if self.limit >= self.blind:
            warnings.append(
                f"No number of columns clearly beats always guessing the commonest class, which is wrong on "
                f"{self.blind:.1f}% of the rows. The error cannot tell how many are enough."
            )
        return warnings

    def __repr__(self) -> str:
        lines = [self.verdict, f"Keep: {listed(self.keep, 20)}", *self.warnings]
        return "\n  ".join([f"Importance of the columns of {self.name}", *lines])

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(text)}</p>" for text in (self.verdict, *self.warnings))
        table = self.table.assign(same_as=self.table["same_as"].str.join(", ")).round(1)
        return f"<div>{sentences}{table.to_html(max_rows=40, border=0)}</div>"


def _limit(curve: pd.DataFrame) -> float:
    best = curve["error"].idxmin()
    return float(curve["error"][best] + curve["se"][best])
