"""Forward selection by Wilks' lambda, against determinants that are computed directly."""

import json

import numpy as np
import pytest

import museviz as mv
from museviz.cli import main
from museviz.ial import train, wilks, wilks_ordering
from tests.ial.tables import blob_data, blobs, planted


def direct_lambda(X, y, features):
    rows = X[:, features]
    total = rows - rows.mean(axis=0)
    within = np.vstack([rows[y == label] - rows[y == label].mean(axis=0) for label in np.unique(y)])
    ridge = 0.01 * np.diag((total**2).sum(axis=0))
    return np.linalg.det(within.T @ within + ridge) / np.linalg.det(total.T @ total + ridge)


def mixed(rows, features, classes, seed):
    """Features that are correlated, and in very different units."""
    X, y = blobs(rows, features, classes, seed)
    rng = np.random.default_rng(seed)
    return (X + 0.4 * X @ rng.normal(size=(features, features))) * 10.0 ** rng.integers(-2, 3, features), y


@pytest.mark.parametrize("shape", [(50, 6, 2), (101, 9, 5), (8, 14, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_every_candidate_is_a_ratio_of_determinants_and_the_least_is_taken(shape, seed):
    X, y = mixed(*shape, seed)
    ordering = wilks_ordering(X, y)
    for step, chosen in enumerate(ordering.order):
        earlier = ordering.order[:step].tolist()
        direct = [np.nan if f in earlier else direct_lambda(X, y, [*earlier, f]) for f in range(X.shape[1])]
        np.testing.assert_allclose(ordering.candidates(step), direct, rtol=1e-7)
        assert chosen == np.nanargmin(direct) and ordering.lambdas[step] == pytest.approx(direct[chosen])


def test_a_very_wide_table_is_swept_as_far_as_its_size_allows(monkeypatch):
    X, y = mixed(10, 40, 2, 0)
    whole = wilks_ordering(X, y)
    monkeypatch.setattr(wilks, "MOST_NUMBERS", 100)
    short = wilks_ordering(X, y)
    assert short.ratios.shape == X.shape and sorted(short.order) == list(range(40))
    np.testing.assert_allclose(short.lambdas, [*whole.lambdas[:10], *[np.nan] * 30])
    assert "of what the first 9 features leave" in train(
        mv.Dataset(X, y), "ad", criterion="wilks", max_units=0, rows=(range(10), range(10))
    ).explain(20)


def test_planted_columns_come_where_they_should():
    data = mv.Dataset(planted(), "label")
    names = [data.feature_names[feature] for feature in wilks_ordering(data).order]
    assert set(names[:4]) <= {"strong", "weak", "region=north", "region=east"}
    assert names[-1] == "constant"


def test_units_gaps_and_unlabelled_rows():
    X, y = blobs()
    plain = wilks_ordering(X, y)
    odd = np.vstack([X * [1e200, 1e-200, -1, 1, 1] + [0, 0, 0, 1e6, 0], np.full(5, 99)])
    np.testing.assert_allclose(wilks_ordering(odd, [*y, None]).lambdas, plain.lambdas, rtol=1e-6)
    gaps, filled = X.copy(), X.copy()
    gaps[:9, 0], filled[:9, 0] = np.nan, X[9:, 0].mean()
    np.testing.assert_allclose(wilks_ordering(gaps, y).lambdas, wilks_ordering(filled, y).lambdas)
    with pytest.raises(mv.InputError, match="these rows have 1"):
        wilks_ordering(X, np.zeros(len(X)))


def test_training_follows_the_criterion_on_the_training_rows_alone():
    data = mv.datasets.load("ionosphere")
    result = train(data, criterion="wilks", max_units=1)
    ordering = wilks_ordering(data[result.rows.training])
    assert [feature for group in result.groups for feature in group] == ordering.order.tolist()
    np.testing.assert_allclose(result.first_pass_steps["wilks"], ordering.lambdas)
    assert result.title == "Grouped Wilks order" and "AD" not in result.explain(1)
    assert f"least Wilks’ lambda, {ordering.lambdas[1]:.4f}" in result.explain(1)
    assert "Feature 2 " in result.explain(-1) and "constant" in result.explain(-1)


def test_lambda_is_also_given_along_an_order_of_your_own():
    data = blob_data()
    result = train(data, "ad", criterion="wilks", order=[4, 2, 0, 1, 3])
    rows = data[result.rows.training]
    assert result.steps["wilks"][2] == pytest.approx(direct_lambda(rows.X, rows.y, [4, 2, 0]))


def test_the_command_line_takes_the_criterion(capsys):
    assert main(["group", "glass", "--criterion", "wilks", "--json"]) == 0
    wanted = train(mv.datasets.load("glass"), criterion="wilks").groups
    assert json.loads(capsys.readouterr().out)["groups"] == wanted != train(mv.datasets.load("glass")).groups
