import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import museviz as mv
from museviz.experiments import rank

# Table 6 of J. Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7 (2006): the
# AUC on 14 data sets. The paper ranks the two that it prints as 0.975 apart, hence one more digit there.
DEMSAR = {
    "C4.5": "763 599 954 628 882 936 661 583 775 1000 940 619 972 957",
    "C4.5+m": "768 591 971 661 888 931 668 583 838 1000 962 666 981 978",
    "C4.5+cf": "771 590 968 654 886 916 609 563 866 1000 965 614 975.1 946",
    "C4.5+m+cf": "798 569 967 657 898 931 685 625 875 1000 962 669 975 970",
}


def demsar():
    rows = [(d, name, 0, float(x) / 1000) for name, xs in DEMSAR.items() for d, x in enumerate(xs.split())]
    return pd.DataFrame(rows, columns=["data", "model", "seed", "auc"])


def runs(means, data=1, seeds=10, sd=0.002, draw=0):
    rng = np.random.default_rng(draw)
    rows = [
        (f"d{d}", name, seed, mean + sd * rng.standard_normal())
        for d in range(data)
        for name, mean in means.items()
        for seed in range(seeds)
    ]
    return pd.DataFrame(rows, columns=["data", "model", "seed", "accuracy"])


def test_demsars_worked_example():
    ranking = rank(demsar(), "auc")
    published = {"C4.5+m+cf": 1.964, "C4.5+m": 2.0, "C4.5+cf": 2.893, "C4.5": 3.143}
    assert list(ranking.ranks.round(3).items()) == list(published.items())
    # His statistic of 9.28 has no correction for the one tie of four and the three ties of two.
    ties = 1 - (60 + 3 * 6) / (14 * 60)
    assert stats.chi2.isf(ranking.p_value, 3) * ties == pytest.approx(9.28, abs=0.005)
    # As he concludes: tuning m is better than plain C4.5, and tuning cf is not.
    outcomes = ranking.against("C4.5")["outcome"]
    assert (outcomes["C4.5+m"], outcomes["C4.5+cf"]) == ("worse", "too close to call")
    assert ranking.winner is None


def test_pairs_are_wilcoxons_tests_after_holms_correction():
    table = runs({"a": 0.9, "b": 0.897, "c": 0.8}, data=12, seeds=3, sd=0.01)
    means, pairs = table.pivot_table("accuracy", "data", "model"), rank(table).pairs
    raw = [stats.wilcoxon(means[one.model], means[one.other]).pvalue for one in pairs.itertuples()]
    least, middle, most = sorted(raw)
    assert least == middle == 2 / 2**12
    assert sorted(pairs["p_value"]) == pytest.approx([3 * least, 3 * least, most])
    assert sorted(rank(table).best) == ["a", "b"]
    assert "c is worse" in rank(table).sentence()


@pytest.mark.parametrize("differences", [[1, 1, -1, 2, 3, 3], [-2, -2, -2, 1, 5], [1, -2, 3, 4, 5, 6, 7]])
def test_a_small_sample_with_ties_gets_scipys_p_value(differences):
    rows = [(name, seed, x * (name == "a")) for name in "ab" for seed, x in enumerate(differences)]
    ranking = rank(pd.DataFrame(rows, columns=["model", "seed", "score"]), "score")
    assert ranking.p_value == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_equal_models_seldom_get_a_verdict():
    rankings = [rank(runs(dict.fromkeys("abc", 0.8), draw=draw)) for draw in range(40)]
    assert sum(len(ranking.best) < 3 for ranking in rankings) <= 2


def test_an_exact_tie_has_no_winner():
    ranking = rank(runs(dict.fromkeys("abcd", 0.8), sd=0))
    assert (ranking.winner, ranking.best, ranking.p_value) == (None, list("abcd"), 1)
    assert "tie exactly" in ranking.sentence()


@pytest.mark.parametrize("models", [2, 3, 5])
def test_the_runs_that_it_asks_for_are_just_enough(models):
    means = {f"m{i}": 0.9 - 0.1 * i for i in range(models)}
    few = rank(runs(means, seeds=2))
    assert few.best == list(means)
    assert "cannot tell" in few.sentence()
    assert not rank(runs(means, seeds=few.needed - 1)).pairs["differ"].any()
    assert rank(runs(means, seeds=few.needed)).winner == "m0"


def test_an_error_is_ranked_from_the_lowest():
    table = runs({"a": 0.3, "b": 0.1}).rename(columns={"accuracy": "test_error"})
    assert rank(table, "test_error").winner == "b"
    assert rank(table, "test_error").against("a").loc["b", "outcome"] == "worse"
    assert rank(table, "test_error", lower_is_better=False).winner == "a"


@pytest.mark.parametrize(
    ("measure", "direction"), [("RMSE", "lower"), ("fit time (s)", "lower"), ("rows_per_second", "higher")]
)
def test_another_programs_measure_has_its_direction_said(measure, direction):
    ranking = rank(runs({"lower": 0.1, "higher": 0.3}).rename(columns={"accuracy": measure}), measure)
    assert (
        ranking.winner == direction
        and f"A {direction} {measure.replace('_', ' ')} counts as better." in str(ranking)
    )


def test_failed_and_missing_runs_are_named_and_in_no_mean():
    table = runs({"a": 0.9, "b": 0.8}, data=9, seeds=3).assign(error=None)
    table.loc[1, ["accuracy", "error"]] = np.nan, "ValueError: no"
    ranking = rank(table.drop(index=11))
    assert ranking.missing[["data", "model", "seed", "reason"]].values.tolist() == [
        ["d0", "a", 1, "failed"],
        ["d1", "b", 2, "not run"],
    ]
    assert list(ranking.scores.index) == [f"d{d}" for d in range(2, 9)]
    assert ranking.table["mean"].isna().sum() == 2
    assert ranking.winner is None
    assert "a failed on d0 with seed 1" in ranking.sentence()
    assert "1 of 3 failed" in ranking.to_markdown()


def test_a_model_that_never_finished_is_named_and_not_ranked():
    ranking = rank(runs({"a": 0.9, "b": 0.8, "c": np.nan}))
    assert (list(ranking.ranks.index), ranking.winner) == (["a", "b"], None)
    assert "c has no value" in str(ranking)
    assert "cannot tell" in str(rank(runs({"a": np.nan, "b": np.nan})))


def test_a_sweep_is_ranked_by_its_settings_and_a_model_without_seeds_is_not_missing():
    data = mv.datasets.load("lines", rows=600)
    table = mv.sweep(data, ["tuned", "majority"], eta=[0.5, 1.0], seeds=7, jobs=1)
    ranking = rank(pd.read_csv(io.StringIO(table.to_csv(index=False))))
    assert ranking.missing.empty
    assert set(ranking.ranks.index) == {"tuned, eta=0.5", "tuned, eta=1.0", "majority"}
    assert "majority" not in ranking.best
    with pytest.raises(mv.InputError, match="several runs"):
        rank(table, by="model")


def test_tables_keep_names_as_text_and_make_the_best_mean_bold():
    name = r"=a_b & 5% \x|<i>"
    table = pd.DataFrame(
        {
            "data": "[x]",
            "model": [name, name, "b", "b"],
            "seed": [0, 1] * 2,
            "accuracy": [0.9, 0.92, 0.7, 0.7],
        }
    )
    ranking = rank(table)
    assert r"=a\_b \& 5\% \textbackslash{}x\textbar{}\textless{}i\textgreater{} & b" in ranking.to_latex()
    assert r"{[}x] & \textbf{91.0 $\pm$ 1.4} & 70.0 $\pm$ 0.0 \\" in ranking.to_latex()
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(ranking.to_markdown())
    assert r">=a_b &amp; 5% \x|&lt;i&gt;</th>" in page
    assert "<strong>91.0 ± 1.4</strong>" in page
    assert "<i>" not in ranking._repr_html_()
    read = pd.read_csv(io.StringIO(ranking.to_csv()))
    assert read[["model", "best_mean"]].values.tolist() == [[f"'{name}", True], ["b", False]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.to_dict(), "DataFrame"),
        (lambda table: table.drop(columns="accuracy"), "no column"),
        (lambda table: table[table["model"] == "a"], "two models"),
        (lambda table: table[:0], "two models"),
        (lambda table: table.assign(row=1), "windows"),
    ],
)
def test_a_table_that_cannot_be_ranked_says_why(change, message):
    with pytest.raises(mv.InputError, match=message):
        rank(change(runs({"a": 0.9, "b": 0.8})))
