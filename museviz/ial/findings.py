"""What `importance` found, as tables and as sentences."""

from __future__ import annotations

import dataclasses
import html

import pandas as pd

from museviz.datasets.wording import counted, listed, quoted
from museviz.ial.chance import lucky_guessing


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """Which columns matter, and how many are enough. Errors are the % of held-out rows misclassified.

    Parameters
    ----------
    name : str
        The name of the data.
    table : DataFrame
        A row for each original column: the ranked ones, best first, then any leaks, then any constants.

        - `rank`, and its `best_rank` and `worst_rank` over the splits.
        - `loss` is the points of error that the trained network gains when the column is shuffled, along with
          any that say the same. `loss_se` is its standard error.
        - `alone` is the error of a lookup table on this column only.
        - `others` is the error of all the other ranked columns together. Only a column that is far better
          than they are has one.
        - `same_as` lists the columns that say the same thing.
        - `leak` is whether it gives the label away so well that it may have been filled in afterwards, and
          `trusted` is whether it was ranked all the same.
        - `constant`, and `keep`.
    curve : DataFrame
        A row for each number of columns tried: the mean `error` of networks on the best that many, its
        standard error `se`, and the `low` and `high` of the splits.
    keep : list of str
        The fewest columns whose error is within one standard error of the best. If no number of columns beats
        a blind guess, it is all the ranked ones. It holds no leak that was not trusted.
    blind : float
        The error of always guessing the commonest class.
    rows, splits : int
        How many rows were used, and how many parts they were dealt into.

    Examples
    --------
    >>> import museviz as mv
    >>> rows = [[row % 7, 25 * (row % 2)] for row in range(80)]
    >>> data = mv.Dataset(rows, ["stays", "leaves"] * 40, feature_names=["day", "exit fee"])
    >>> found = mv.ial.importance(data, networks=1, batch_units=0)
    >>> found.leaks, found.keep
    (['exit fee'], ['day'])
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
        """Choose the columns to keep. `errors` has a row for each split and a column for each size."""
        figures = {"error": errors.mean(), "se": errors.sem(), "low": errors.min(), "high": errors.max()}
        curve = pd.DataFrame(figures)
        enough = curve.index[curve["error"] <= _limit(curve) + 1e-9][0]
        count = enough if _beats_guessing(curve, blind, rows) else curve.index[-1]
        keep = table.index[:count].tolist()
        return cls(name, table.assign(keep=table["rank"] <= count), curve, keep, blind, rows, len(errors))

    @property
    def limit(self) -> float:
        """The best error of the curve plus its standard error: what `keep` has to reach."""
        return _limit(self.curve)

    @property
    def beats_guessing(self) -> bool:
        """Whether the best error of the curve is further below `blind` than chance explains."""
        return _beats_guessing(self.curve, self.blind, self.rows)

    @property
    def leaks(self) -> list[str]:
        """The columns that look like leaks, and so were left out of the ranking."""
        return self.table.index[self.table["leak"] & ~self.table["trusted"]].tolist()

    @property
    def verdict(self) -> str:
        """How many columns are enough, and why."""
        count, best, errors = len(self.keep), self.curve["error"].idxmin(), self.curve["error"]
        if not count:
            return "No column is kept: each one that varies looks like a leak."
        if not self.beats_guessing:
            return "These rows cannot tell how many columns are enough, so all that were ranked are kept."
        error = f"the error is {errors[count]:.1f}%"
        if len(self.table) == 1:
            return f"There is only one column: {error}."
        if count == len(self.table):
            return f"Keep every column: {error}, and over one standard error higher with any fewer tried."
        enough = f"{count:,} of {counted(len(self.table), 'column')} {'is' if count == 1 else 'are'} enough"
        if count == best:
            return f"{enough}: {error}, and no other number tried does better."
        return (
            f"{enough}: {error}, within one standard error ({self.curve['se'][best]:.1f}) of the best, "
            f"{errors[best]:.1f}% with {best:,}."
        )

    @property
    def warnings(self) -> list[str]:
        """What to check before the verdict is trusted."""
        table, warnings = self.table, []
        if leaks := self.leaks:
            right = f"{100 - table['alone'][leaks].max():.1f}% of the rows right"
            warnings.append(
                f"{listed(leaks)} look like leaks: alone, each gets at least {right}. They are not ranked or "
                "kept. Trust one only if it is known before the label is."
                if leaks[1:]
                else f"{listed(leaks)} looks like a leak: alone, it gets {right}. It is not ranked or kept. "
                "Trust it only if it is known before the label is."
            )
        for name, row in table[table["others"].notna() & ~table["trusted"]].iterrows():
            rivals = "all the other ranked columns" if leaks else "all the other columns"
            warnings.append(
                f"{quoted(name)} alone is far better than {rivals} together"
                f"{', apart from those that say the same' if row['same_as'] else ''}: it gets "
                f"{row['alone']:.1f}% of the rows wrong, and they get {row['others']:.1f}%. "
                "Check that it is known before the label is."
            )
        if self.keep and not self.beats_guessing:
            warnings.append(
                f"No number of columns clearly beats always guessing the commonest class, which is wrong on "
                f"{self.blind:.1f}% of the rows."
            )
        return warnings

    def __repr__(self) -> str:
        lines = [self.verdict, f"Keep: {listed(self.keep, 20) or 'none'}", *self.warnings]
        return "\n  ".join([f"Importance of the columns of {self.name}", *lines])

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(text)}</p>" for text in (self.verdict, *self.warnings))
        table = self.table.assign(same_as=self.table["same_as"].str.join(", ")).round(1)
        return f"<div>{sentences}{table.to_html(max_rows=40, border=0, na_rep='')}</div>"


def _limit(curve: pd.DataFrame) -> float:
    best = curve["error"].idxmin()
    return float(curve["error"][best] + curve["se"][best])


def _beats_guessing(curve: pd.DataFrame, blind: float, rows: int) -> bool:
    """The best of many tries looks good by luck, so the level of 5% is shared among them."""
    return lucky_guessing(curve["error"].min(), blind, rows) < 0.05 / len(curve)
