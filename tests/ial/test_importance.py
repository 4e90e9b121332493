"""Which columns matter, on tables whose answer is planted."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import museviz as mv
from museviz.ial import beside_peers, importance, train
from museviz.ial.columns import columns_of, original_table, with_columns
from museviz.ial.peers import which_is_better
from tests.ial.tables import planted

DATA = mv.Dataset(planted(), "label")


@pytest.fixture(scope="module")
def found():
    return importance(DATA)


def test_each_planted_column_is_seen_for_what_it_is(found):
    table = found.table
    assert sorted(table.index) == sorted(planted().columns.drop("label"))
    assert table["rank"].tolist() == list(range(1, 10))
    assert found.keep == ["strong", "region", "weak"] == table.index[table["keep"]].tolist()
    assert (table["worst_rank"][found.keep] <= 3).all() and (table["loss"][found.keep] > 5).all()
    assert (table["loss"][["noise", "more noise", "rare", "constant"]].abs() < 2).all()
    assert {name: same for name, same in table["same_as"].items() if same} == {
        "strong": ["copy"],
        "copy": ["strong"],
        "region": ["region again"],
        "region again": ["region"],
    }
    assert table.index[table["constant"]].tolist() == ["constant"] == [table.index[-1]]
    assert not table["leak"].any() and found.warnings == []


def test_the_fewest_columns_within_one_standard_error_are_kept(found):
    curve = found.curve
    best = curve.loc[curve["error"].idxmin()]
    within = curve["error"] <= best["error"] + best["se"]
    assert within[3] and not within.loc[:2].any()
    assert ((curve["low"] <= curve["error"]) & (curve["error"] <= curve["high"])).all()
    assert found.verdict.startswith(f"3 of 9 columns are enough: the error is {curve['error'][3]:.1f}%")


def test_no_test_row_has_a_say(found):
    test, table = train(DATA, "batch").rows.test, planted()
    table.loc[test] = planted(seed=1).loc[test]
    again = importance(mv.Dataset(table, "label"))
    pd.testing.assert_frame_equal(again.table, found.table)
    pd.testing.assert_frame_equal(again.curve, found.curve)


def test_xor_is_found_although_no_class_mean_shows_it():
    X = np.random.default_rng(0).normal(size=(600, 8))
    found = importance(mv.Dataset(X, (X[:, 4] > 0) ^ (X[:, 7] > 0)))
    assert sorted(found.keep) == ["x5", "x8"] and (found.table["alone"] > 40).all()


def test_leaks_of_every_kind_are_named_and_can_be_left_out():
    table, rng = planted(400, leak=True), np.random.default_rng(1)
    yes = table["label"] == "yes"
    table = table[["weak", "strong", "leak", "label"]].assign(
        blurred=yes + 0.1 * rng.normal(size=400),
        outcome=np.where(yes ^ (rng.random(400) < 0.02), "paid", rng.choice(["late", "lost"], 400)),
        customer=[f"c{row // 2}" for row in range(400)],
    )
    data = mv.Dataset(table, "label")
    found = importance(data, networks=1)
    assert set(found.table.index[found.table["leak"]]) == {"leak", "blurred", "outcome"}
    assert "look like leaks" in found.warnings[0] and found.table["same_as"]["customer"] == []
    assert found.keep == ["strong", "weak"] and found.verdict.startswith("2 of 6 columns are enough")
    assert found.curve["error"].min() > 10
    assert importance(data, columns=["weak", "strong"], networks=1).warnings == []


def test_one_value_or_a_blank_is_a_leak_and_is_kept_only_if_trusted():
    table = planted(400)[["weak", "strong", "label"]]
    data = mv.Dataset(table.assign(fee=np.where(table["label"] == "yes", 25, np.nan)), "label")
    found = importance(data, networks=1)
    assert found.leaks == ["fee"] and "fee" not in found.keep
    assert found.table.loc["fee", ["constant", "alone"]].tolist() == [False, 0]
    trusted = importance(data, trust=["fee"], networks=1)
    assert (trusted.keep, trusted.leaks, trusted.curve["error"][1]) == (["fee"], [], 0)
    alone = importance(data, columns=["fee"])
    assert alone.keep == [] and alone.verdict.startswith("No column is kept")


@pytest.mark.parametrize(("code", "cells"), [(-99999, 3), (-99, 3), (9999, 60)])
def test_wild_values_do_not_hide_the_deciding_column(code, cells):
    rng = np.random.default_rng(0)
    y, X = rng.integers(2, size=600), rng.normal(size=(600, 4))
    X[:, 0] += 0.8 * y
    X[:, 2] += 2.8 * y
    clean = train(mv.Dataset(X, y), columns=["x3"]).test_error
    X[:: 600 // cells, 2] = code
    data = mv.Dataset(X, y)
    found = importance(data, networks=1)
    assert found.keep[0] == "x3" and found.table["worst_rank"]["x3"] == 1
    # A row with a code has lost its value, and may be wrong.
    assert train(data, columns=found.keep).test_error < clean + 2 + 50 * cells / 600
    assert found.table["others"].dropna().index.tolist() == ["x3"]
    assert found.table["others"]["x3"] == pytest.approx(34.5, abs=6)  # The least possible is Φ(−0.4).
    assert "'x3' alone is far better" in found.warnings[0]


def test_a_strong_column_with_a_strong_rival_is_not_pointed_out():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    found = importance(mv.Dataset(rng.normal(size=(400, 3)) + np.outer(y, [2.4, 2.2, 0]), y), networks=1)
    assert found.table["others"].isna().all() and found.warnings == []


def test_choosing_among_many_columns_of_noise_gives_no_false_hope():
    rng = np.random.default_rng(0)
    tables = (mv.Dataset(rng.normal(size=(80, 60)), [0, 1] * 40) for _ in range(6))
    # Had the held-out rows helped to rank, the best eight would get about 25% wrong.
    curves = [importance(table, networks=1, batch_units=0, splits=3).curve for table in tables]
    assert np.mean([curve["error"][8] for curve in curves]) > 42


def test_a_table_that_tells_nothing_says_so():
    rng = np.random.default_rng(0)
    found = importance(mv.Dataset(rng.normal(size=(400, 3)), rng.random(400) < 0.2), networks=1)
    assert "No number of columns clearly beats" in found.warnings[0]
    assert len(found.keep) == 3 and "cannot tell" in found.verdict


def test_noise_is_never_called_enough():
    rng = np.random.default_rng(1)
    tables = (mv.Dataset(rng.normal(size=(120, 8)), rng.integers(2, size=120)) for _ in range(12))
    assert not any(importance(table, networks=1, batch_units=0).beats_guessing for table in tables)


def test_progress_rises_to_its_total():
    seen = []
    importance(DATA[:100], splits=2, networks=1, progress=lambda *both: seen.append(both))
    assert seen == sorted(seen) and seen[-1][0] == seen[-1][1] == seen[0][1]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: importance(planted()), "takes a Dataset"),
        (lambda: importance(DATA[:12]), "at least 15"),
        (lambda: importance(DATA, splits=1), "splits must"),
        (lambda: importance(DATA, columns=["constant"]), "Every column is constant"),
        (lambda: train(DATA, columns=["regoin"]), "Did you mean 'region'"),
        (lambda: train(DATA, columns=[]), "No column is chosen"),
        (lambda: train(DATA, columns=[0]), "no column called 0"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(mv.InputError, match=cause):
        call()


def test_a_subset_trains_as_a_table_of_those_columns_would_and_predicts_whole_rows():
    result = train(DATA, columns=["strong", "region"])
    alone = train(mv.Dataset(planted()[["region", "strong", "label"]], "label"))
    assert (result.groups, result.test_error) == (alone.groups, alone.test_error)
    assert (result.predict(planted()) == alone.predict(DATA)).all()


def test_features_keep_their_numbers_in_a_subset():
    glass, columns = mv.datasets.load("glass"), ["Ba", "Mg", "Al"]
    result = train(glass, columns=columns, groups="8-(3-4)")
    assert [[result.feature_names[f] for f in group] for group in result.groups] == [["Ba"], ["Mg", "Al"]]
    assert result.notation == "8-(3-4)" and "features (3-4)" in result.explain_group(1)
    assert result.explain(0).startswith("Feature 8 (Ba)")
    assert train(glass, columns=columns, groups=result.groups).notation == result.notation
    with pytest.raises(
        mv.InputError, match=r"No such feature: 1, 2\. Give each of these features once: 3, 4, 8"
    ):
        train(glass, columns=columns, order="1-2-3")


def test_a_training_is_called_better_only_beyond_chance():
    whole, said = train(DATA, "batch"), set()
    for columns in (["noise"], ["strong"], ["strong", "region", "weak"]):
        few, test = train(DATA, "batch", columns=columns), whole.rows.test
        ours, theirs = (result.predict(DATA[test]) != DATA.y[test] for result in (few, whole))
        differ = binomtest(int((ours & ~theirs).sum()), int((ours ^ theirs).sum())).pvalue < 0.05
        sentence = which_is_better({"few": few, "all": whole}, DATA)
        assert sentence.startswith("On this split it goes better with all" if differ else "Too close to call")
        said.add(differ)
    assert said == {True, False}


def test_text_columns_are_put_together_whatever_their_names_and_values():
    table = pd.DataFrame(
        {
            "age>=18": [1.0, 1, 0, 1],
            "age>=65": [0.0, 1, 0, 0],
            "kind": ["a", "b", None, "a"],
            "size": ["<=5", "<=9", "<=9", "<=5"],
            "label": ["x", "x", "x", "x"],
        }
    )
    data = mv.Dataset(table, [0, 1, 0, 1])
    assert {name: len(places) for name, places in columns_of(data).items()} == dict(
        zip(table, [1, 1, 2, 2, 1], strict=True)
    )
    back = original_table(with_columns(data, ["label", "kind", "age>=18"]))
    assert back.to_csv() == table[["age>=18", "kind", "label"]].assign(label_=data.y).to_csv()


def test_the_peers_learn_from_the_same_rows_and_columns(monkeypatch):
    linear_model = pytest.importorskip("sklearn.linear_model")
    result = train(DATA, columns=["strong", "weak"], seed=3)
    errors, X = beside_peers(result, DATA), planted()[["strong", "weak"]].to_numpy()
    seen, test = np.concatenate(result.rows[:2]), result.rows.test
    X = (X - X[seen].mean(axis=0)) / X[seen].std(axis=0)
    right = linear_model.LogisticRegression().fit(X[seen], DATA.y[seen]).score(X[test], DATA.y[test])
    assert errors.index.tolist() == ["ITID", "logistic regression", "random forest"]
    assert errors.iloc[:2].tolist() == pytest.approx([result.test_error, 100 * (1 - right)])
    assert 10 < errors["random forest"] < 40
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        beside_peers(result, DATA)
