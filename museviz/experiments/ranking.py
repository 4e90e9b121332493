"""Which model is best? Every verdict on a table of runs comes from here."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._printing import printable_repr
from museviz.datasets.export import to_csv
from museviz.datasets.wording import choices, quoted
from museviz.experiments import ranking_text, statistics
from museviz.experiments.paired_runs import PairedRuns, pair_runs
from museviz.experiments.statistics import DIGITS, SIGNIFICANCE

BETTER, WORSE, TOO_CLOSE, CANNOT_TELL = "better", "worse", "too close to call", "cannot tell"


class Ranking:
    """Models in order, and which of their differences are more than chance. `rank` makes one.

    Printing it gives the table and the verdict.

    Attributes
    ----------
    measure : str
        The column that was ranked.
    lower_is_better : bool
        Which way it runs.
    scores : DataFrame
        What was compared: a column for each model, and a row for each data set, or on one data set for
        each seed. It holds only the rows that all of these models have finished.
    ranks : Series
        Each model's mean rank over those rows, the best first. The best in a row has rank 1, and models
        that tie share their ranks.
    p_value : float
        Friedman's, for the hypothesis that all the models are equally good. For two models, Wilcoxon's.
    missing : DataFrame
        A row for each run that "failed", was "not run", or whose measure is "undefined".

    Examples
    --------
    >>> import museviz as mv, pandas as pd
    >>> runs = [("a", 0, 0.91), ("a", 1, 0.93), ("b", 0, 0.85), ("b", 1, 0.86)]
    >>> ranking = mv.experiments.rank(pd.DataFrame(runs, columns=["model", "seed", "accuracy"]))
    >>> ranking.ranks.to_dict(), ranking.winner, ranking.needed
    ({'a': 1.0, 'b': 2.0}, None, 6)
    """

    def __init__(self, runs: PairedRuns, measure: str, lower_is_better: bool) -> None:
        self.measure, self.lower_is_better = measure, lower_is_better
        self.scores, self.missing, self._runs = runs.scores, runs.missing, runs
        ranks = self.scores.rank(axis=1, ascending=lower_is_better).mean()
        self.ranks = ranks.round(DIGITS).sort_values(kind="stable").rename("mean_rank")
        self.p_value = statistics.friedman(self.scores)

    @property
    def unit(self) -> str:
        """What the runs are paired by: "data set", or "seed" when there is only one data set."""
        return "seed" if self._runs.over_seeds else "data set"

    @property
    def needed(self) -> int:
        """The fewest data sets, or seeds, with which any two of this many models could be told apart."""
        return statistics.runs_needed(len(self.ranks) * (len(self.ranks) - 1) // 2)

    @property
    def enough(self) -> bool:
        """Whether there are two models to compare, and as many data sets or seeds as are `needed`."""
        return len(self.ranks) > 1 and len(self.scores) >= self.needed

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each two models, with the better ranked as `model` and the second as `other`.

        `difference` is the mean of the first minus the mean of the second. `p_value` is from Wilcoxon's
        two-sided test, after Holm's correction. They `differ` if that and Friedman's are both under 0.05.
        """
        pairs = self._tested(list(itertools.combinations(self.ranks.index, 2)))
        return pairs.assign(differ=(pairs["p_value"] < SIGNIFICANCE) & (self.p_value < SIGNIFICANCE))

    @property
    def best(self) -> list[Any]:
        """The first model, and those that have not been shown to be worse than it."""
        if not self.enough:
            return list(self.ranks.index)
        first, pairs = self.ranks.index[0], self.pairs
        beaten = pairs[(pairs["model"] == first) & pairs["differ"] & self._is_gain(pairs["difference"])]
        return [model for model in self.ranks.index if model not in set(beaten["other"])]

    @property
    def winner(self) -> Any:
        """The model that is better than every other, or None. There is none while a run is missing."""
        return self.best[0] if self.enough and len(self.best) == 1 and self.missing.empty else None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each data set and model, with the `mean` and the `sd` over the seeds.

        `runs` and `missing` count its runs, and it has no mean if any is missing. `best_mean` marks the best
        mean on each data set, which says nothing of significance.
        """
        cells = self._runs.cells
        places = cells["mean"].round(DIGITS).groupby(cells["data"]).rank("min", self.lower_is_better)
        return cells.assign(best_mean=places == 1, mean_rank=cells["model"].map(self.ranks))

    def against(self, model: Any) -> pd.DataFrame:
        """Compare one model, chosen before the results were seen, with each of the others.

        This makes fewer tests than `pairs`, so Holm's correction costs less and fewer runs are enough.

        Parameters
        ----------
        model : str
            Its name in `ranks`.

        Returns
        -------
        DataFrame
            For each other model: the `difference` of the means, the corrected `p_value`, and the `outcome`.
            That says whether `model` is "better" or "worse", or else "too close to call", or with too few
            runs "cannot tell".
        """
        if model not in self.ranks.index:
            names = map(str, self.ranks.index)
            raise InputError(f"No model called {quoted(model)} was ranked. {choices(model, names)}")
        pairs = self._tested([(model, other) for other in self.scores if other != model])
        enough = len(self.scores) >= statistics.runs_needed(len(pairs))
        side = np.where(self._is_gain(pairs["difference"]), BETTER, WORSE)
        pairs["outcome"] = np.where(
            pairs["p_value"] < SIGNIFICANCE, side, TOO_CLOSE if enough else CANNOT_TELL
        )
        return pairs.drop(columns="model").set_index("other")

    def sentence(self, titles: Mapping[Any, str] | None = None) -> str:
        """The verdict in words, which names any missing runs.

        Parameters
        ----------
        titles : dict, optional
            What to call the models, by their names in the table.
        """
        return ranking_text.verdict(self, titles or {})

    def to_latex(self) -> str:
        """A `tabular` of the mean ± sd, with each data set's best mean in bold. It needs no package."""
        return ranking_text.latex(self)

    def to_markdown(self) -> str:
        """The table of `to_latex`, in Markdown."""
        return ranking_text.markdown(self)

    def to_csv(self) -> str:
        """`table` as CSV, in which no name can be taken for a spreadsheet's formula."""
        return to_csv(self.table)

    def _tested(self, pairs: list[tuple[Any, Any]]) -> pd.DataFrame:
        differences = [self.scores[model] - self.scores[other] for model, other in pairs]
        return pd.DataFrame(pairs, columns=["model", "other"]).assign(
            difference=np.array([one.mean() for one in differences], float),
            p_value=statistics.holm([statistics.signed_rank(one) for one in differences]),
        )

    def _is_gain(self, differences: pd.Series) -> pd.Series:
        return differences < 0 if self.lower_is_better else differences > 0

    __str__ = printable_repr

    def __repr__(self) -> str:
        return f"{ranking_text.plain(self)}\n\n{self.sentence()}"

    def _repr_html_(self) -> str:
        return ranking_text.web(self)


def rank(
    table: pd.DataFrame,
    measure: str = "accuracy",
    *,
    by: str | Sequence[str] | None = None,
    lower_is_better: bool | None = None,
) -> Ranking:
    """Rank the models in a table of runs, and test which differences are more than chance.

    Over several data sets it compares each model's mean on each. On one data set it pairs the runs by seed.
    The tests are Friedman's, and then Wilcoxon's for each two models with Holm's correction, all at 5%.

    A run that failed or is missing is named, and is in no mean. Its data set, or its seed, is left out for
    every model, and no `winner` is named.

    Parameters
    ----------
    table : DataFrame
        What `museviz.sweep` returns, or any table with a row for each run and the columns `data`, `model`,
        `seed` and the measure. With one data set or one seed, that column may be absent.
    measure : str, default "accuracy"
        The column to rank by.
    by : str or list of str, optional
        The columns that tell the contenders apart. By default they are `model` and any setting that the
        sweep varied.
    lower_is_better : bool, optional
        By default it is true of errors, losses, times, sizes, misses and false alarms.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.datasets.load("lines", rows=1000)
    >>> ranking = mv.experiments.rank(mv.sweep(data, ["tuned", "majority"], seeds=6, jobs=1))
    >>> ranking.best, round(ranking.p_value, 3)
    (['tuned'], 0.031)
    """
    runs = pair_runs(table, measure, by)
    lower = statistics.lower_is_better(measure) if lower_is_better is None else bool(lower_is_better)
    return Ranking(runs, measure, lower)
