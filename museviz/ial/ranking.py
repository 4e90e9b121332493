"""Which of a table's columns matter, and how many are enough."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz._progress import Progress
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.ial.chance import equally_wrong
from museviz.ial.columns import checked_columns, columns_of, features_of, with_features
from museviz.ial.findings import Importance
from museviz.ial.network import mean_outputs
from museviz.ial.peers import wrong_rows
from museviz.ial.result import IALResult
from museviz.ial.rows import Scaler, Split
from museviz.ial.screening import COPY_SHARE, SAME_SHARE, Screening
from museviz.ial.settings import IALSettings
from museviz.ial.training import FOLDS, checked_data, seeded, split_of, train
from museviz.ial.wilks import forward_selection

SPLITS = Setting("splits", 5, "Splits", "How many parts the rows are dealt into.", bounds=(2, 50))
MOST_ROWS = 10_000
# One network's error jumps with its first weights, and the curve would have lucky dips. Five that take all
# their features at once are steadier, and no slower.
JUDGES = IALSettings(approach="batch", networks=5)
# A network clearly needs a column when its loss is this many standard errors above 0.
CLEAR_NEED = 3
# A column is far better than the others when alone it makes at most this share of their mistakes, and chance
# would part the two so widely less often than the level.
FAR_BETTER, FAR_BETTER_LEVEL = 0.5, 0.001
_SHUFFLED_ROWS = 400  # Fewer rows than this are shuffled several times.


def importance(
    data: Dataset,
    *,
    columns: Iterable[str] | None = None,
    trust: Iterable[str] = (),
    splits: int = SPLITS.default,
    rows: Sequence[Any] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Importance:
    """Rank the original columns of `data`, and find the fewest that do as well as any number of them.

    The training and validation rows, or 10,000 of them, are dealt into parts. Each part in turn is held out,
    while the others rank the columns and train networks on the first few. The test rows are never used, so
    `train(data, columns=found.keep)` with the same seed and split is a fair test of the choice.

    A column that all but gives the label away looks like a leak. It is named, and is neither ranked nor kept.

    Parameters
    ----------
    data : Dataset
        The table. A text column counts as one column, however many values it has.
    columns : iterable of str, optional
        The only columns to look at.
    trust : iterable of str
        Columns to rank and keep like any other, even if they look like leaks.
    splits : int
        How many parts the rows are dealt into.
    rows, progress, **options
        As for `train`, but the defaults here are `approach="batch"` and `networks=5`.

    Returns
    -------
    Importance

    Examples
    --------
    >>> import museviz as mv
    >>> glass = mv.datasets.load("glass")
    >>> found = mv.ial.importance(glass, columns=["Mg", "Fe"], networks=1, batch_units=0)
    >>> found.table.index.tolist()
    ['Mg', 'Fe']
    """
    checked_data(data, "importance")
    trusted = checked_columns(trust, columns_of(data)) if trust else []
    data = with_features(data, features_of(data, columns))
    settings, splits = JUDGES.changed(**options), SPLITS.check(splits)
    rng, places = seeded(settings.seed, FOLDS), columns_of(data)
    seen = np.union1d(*split_of(data, settings, rows)[:2])
    if len(seen) < 3 * splits:
        raise InputError(
            f"Ranking columns needs at least {3 * splits} training and validation rows, and there are "
            f"{len(seen)}. Give more rows."
        )
    sample = data[rng.permutation(seen)[:MOST_ROWS]]
    parts = list(_dealt(sample.codes, splits))
    screened = Screening(sample, places, parts)
    facts = screened.table.assign(trusted=lambda table: table["leak"] & table.index.isin(trusted))
    if facts["constant"].all():
        raise InputError("Every column is constant in the training and validation rows. Give some that vary.")

    names = facts.index[~facts["constant"] & (~facts["leak"] | facts["trusted"])].tolist()
    ranks, errors, others = pd.DataFrame(), pd.DataFrame({0: [screened.blind] * splits}), {}
    if names:
        study = _Study(sample, {name: places[name] for name in names}, screened, settings, rng)
        sizes = curve_sizes(len(names))
        folds = [study.fold(part, sizes, _share_of(progress, at, splits)) for at, part in enumerate(parts)]
        ranks, errors = study.table(folds), pd.DataFrame([fold.errors for fold in folds], columns=sizes)
        others = study.far_better_column(folds)
    table = _in_order_of_rank(ranks, facts).assign(others=pd.Series(others, dtype=float))
    return Importance.of(data.name, table, errors.rename_axis(columns="columns"), screened.blind, len(sample))


def curve_sizes(count: int) -> list[int]:
    """The numbers of columns to try: every one up to 12, and then a third more each time."""
    sizes = [1]
    while sizes[-1] < count:
        sizes.append(min(count, sizes[-1] + (1 if sizes[-1] < 12 else sizes[-1] // 3)))
    return sizes


@dataclasses.dataclass(frozen=True)
class _Fold:
    """What one split found. The arrays have a line for each column, and a number for each held-out row."""

    order: list[int]
    errors: list[float]  # The held-out error for each number of columns.
    harm: np.ndarray  # How much the squared error rises when the column is shuffled.
    mistakes: np.ndarray  # The same for being wrong.
    others_wrong: np.ndarray  # The mistakes of networks without the study's `leader`, if it has one.


class _Study:
    """The rows that may be looked at, with the columns that are to be ranked."""

    def __init__(
        self,
        data: Dataset,
        columns: dict[str, range],
        screened: Screening,
        settings: IALSettings,
        rng: np.random.Generator,
    ) -> None:
        self.data = with_features(data, [place for block in columns.values() for place in block])
        ends = np.cumsum([len(block) for block in columns.values()]).tolist()
        self.columns = [range(start, stop) for start, stop in zip([0, *ends], ends, strict=False)]
        self.names, self.settings, self.rng = list(columns), settings, rng
        self.likeness = screened.likeness.loc[self.names, self.names].to_numpy()
        self.same = [np.flatnonzero(shares >= SAME_SHARE).tolist() for shares in self.likeness]
        # The column that does best alone leads, if it could be far better than all the others together.
        alone = screened.table["alone"][self.names].to_numpy()
        best = int(alone.argmin())
        self.others = [column for column in range(len(alone)) if column not in self.same[best]]
        self.leader = best if self.others and alone[best] <= FAR_BETTER * screened.blind else None
        self.leader_wrong = screened.wrong[self.names[best]]

    def fold(self, split: Split, sizes: list[int], progress: Progress) -> _Fold:
        """The held-out rows are `split.test`. They judge the order, and have no say in it."""
        # Ranking counts for as much work as a training on all the columns.
        done, total = 0, sum(sizes) + sizes[-1] + len(self.others) * (self.leader is not None)

        def trained(columns: Iterable[int]) -> IALResult:
            nonlocal done
            chosen = sorted(columns)
            result = train(
                with_features(self.data, self._features(chosen)),
                rows=split,
                progress=lambda part, whole: progress(done + len(chosen) * part // (whole or 1), total),
                **self.settings.as_dict(),
            )
            done += len(chosen)
            return result

        whole, known = trained(range(len(self.columns))), np.concatenate(split[:2])
        shuffled, judged = [], np.concatenate(split[1:])
        for rises in self._shuffled(whole, judged):
            shuffled.append(rises)
            progress(done := done + 1, total)
        (harm_before, harm), (_, mistakes) = (
            np.split(rise, [len(split.validation)], axis=1) for rise in np.stack(shuffled, axis=1)
        )
        order = self.ranked(harm_before, known)
        errors = [trained(order[:size]).test_error for size in sizes[:-1]] + [whole.test_error]
        others_wrong = np.empty(0, bool)
        if self.leader is not None:
            others_wrong = wrong_rows(trained(self.others), self.data, split.test)
        return _Fold(order, errors, harm, mistakes, others_wrong)

    def far_better_column(self, folds: list[_Fold]) -> dict[str, float]:
        """The leader's name and the error of all the others together, if it is far better than they are."""
        if self.leader is None:
            return {}
        alone, others = self.leader_wrong, np.concatenate([fold.others_wrong for fold in folds])
        is_far = (
            alone.mean() <= FAR_BETTER * others.mean() and equally_wrong(alone, others) < FAR_BETTER_LEVEL
        )
        return {self.names[self.leader]: 100 * float(others.mean())} if is_far else {}

    def ranked(self, harm: np.ndarray, rows: np.ndarray) -> list[int]:
        """First the columns that the network clearly needs, then the others by Wilks' lambda on `rows`.

        A network sees what class means cannot, such as XOR, but its small losses are mostly chance. Of
        columns that say the same only one counts as needed, and mere copies come last.
        """
        loss, by_lambda = harm.mean(axis=1), self._by_lambda(rows, [])
        clear = loss > CLEAR_NEED * harm.std(axis=1) / np.sqrt(harm.shape[1])
        needed: list[int] = []
        for column in np.argsort(-loss, kind="stable").tolist():
            if clear[column] and set(self.same[column]).isdisjoint(needed):
                needed.append(min(self.same[column], key=by_lambda.index))
        order = self._by_lambda(rows, needed)
        copies = np.tril(self.likeness[np.ix_(order, order)] >= COPY_SHARE, -1).any(axis=1)
        return [order[place] for place in copies.argsort(kind="stable")]

    def _by_lambda(self, rows: np.ndarray, first: list[int]) -> list[int]:
        """A text column comes where the first of its values does."""
        X, codes = self.data.X[rows], self.data.codes[rows]
        # As the network reads them, so that wild values do not decide and telling blanks count.
        scaled = Scaler.fit(X, "minmax", codes).scaled(X)
        features = forward_selection(scaled, codes, self._features(first)).order
        owners = np.repeat(np.arange(len(self.columns)), [len(block) for block in self.columns])
        return list(dict.fromkeys(owners[features].tolist()))

    def table(self, folds: list[_Fold]) -> pd.DataFrame:
        """The final rank is found as each split's was, from what all the held-out rows say together."""
        order = self.ranked(np.hstack([fold.harm for fold in folds]), np.arange(len(self.data)))
        ranks = np.argsort([fold.order for fold in folds], axis=1) + 1
        losses = pd.DataFrame([100 * fold.mistakes.mean(axis=1) for fold in folds])
        facts = {
            "rank": np.argsort(order) + 1,
            "best_rank": ranks.min(axis=0),
            "worst_rank": ranks.max(axis=0),
            "loss": losses.mean().to_numpy(),
            "loss_se": losses.sem().to_numpy(),
        }
        return pd.DataFrame(facts, index=self.names)

    def _features(self, columns: Iterable[int]) -> list[int]:
        return [place for column in columns for place in self.columns[column]]

    def _shuffled(self, result: IALResult, rows: np.ndarray) -> Iterable[np.ndarray]:
        """For each column, (2, rows): the rise in squared error, and in being wrong, once it is shuffled.

        Columns that say the same are shuffled together, or each would cover for the other.
        """
        repeats = -(-_SHUFFLED_ROWS // len(rows))
        inputs = np.tile(result.scaler.inputs(self.data.X[rows]), repeats)
        codes = np.tile(self.data.codes[rows], repeats)

        def errors() -> np.ndarray:
            outputs = mean_outputs(result.networks, inputs)
            squared = ((outputs - (result.learned[:, None] == codes)) ** 2).sum(axis=0)
            wrong = result.learned[outputs.argmax(axis=0)] != codes
            return np.reshape([squared, wrong], (2, repeats, -1)).mean(axis=1)

        before, shuffle = errors(), self.rng.permutation(len(codes))
        for block in map(self._features, self.same):
            original = inputs[block]
            inputs[block] = original[:, shuffle]
            yield errors() - before
            inputs[block] = original


def _dealt(codes: np.ndarray, splits: int) -> Iterable[Split]:
    """Rows are dealt out class by class, so that every part has its share of each. A third validate."""
    by_class = codes.argsort(kind="stable")
    for held in range(splits):
        rest = np.delete(by_class, np.s_[held::splits])
        yield Split(np.delete(rest, np.s_[2::3]), rest[2::3], by_class[held::splits])


def _share_of(progress: Progress | None, number: int, count: int) -> Progress:
    def report(done: int, total: int | None) -> None:
        if progress and total:
            progress(number * total + done, count * total)

    return report


def _in_order_of_rank(ranks: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """The ranked columns, then the leaks, then the constants. No network saw a leak, so it has no loss."""
    rows = ranks.to_dict("index")
    unranked = facts["constant"].drop(index=list(rows)).sort_values(kind="stable")
    for rank, (name, is_constant) in enumerate(unranked.items(), len(rows) + 1):
        rows[name] = dict.fromkeys(("rank", "best_rank", "worst_rank"), rank)
        rows[name] |= dict.fromkeys(("loss", "loss_se"), 0.0 if is_constant else np.nan)
    return pd.DataFrame.from_dict(rows, orient="index").join(facts).sort_values("rank").rename_axis("column")
