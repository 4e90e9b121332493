import dataclasses
import itertools

import numpy as np
import pytest

import museviz as mv
from museviz.ial import APPROACHES, train
from museviz.ial.itid import groups_by_error, reason_to_stop_growing
from museviz.ial.network import Phase
from museviz.ial.published import TABLES
from museviz.ial.state import to_state
from tests.ial.tables import blob_data, blobs

every_approach = pytest.mark.parametrize("approach", APPROACHES)


@every_approach
def test_the_test_rows_change_nothing_but_the_test_error(approach):
    X, y = blobs()
    first = train(mv.Dataset(X, y), approach)
    X[first.rows.test] = 1000 * X[first.rows.test[::-1]]
    X[first.rows.test[0]] = np.nan
    y[first.rows.test] = 7  # A class that no other row has.
    second = train(mv.Dataset(X, y), approach)
    assert first.test_error < 40 and second.test_error == 100
    before, after = to_state(first)[1], to_state(second)[1]
    for name in before:
        not_test = np.s_[..., :2] if name in ("errors", "part_errors") else np.s_[:]
        np.testing.assert_array_equal(before[name][not_test], after[name][not_test], err_msg=name)


@every_approach
def test_the_errors_are_those_of_the_predictions(approach):
    data = blob_data()
    result = train(data, approach)
    last = result.network.parts[-1]
    for name, rows in result.rows._asdict().items():
        error = pytest.approx(100 * np.mean(result.predict(data.X[rows]) != data.y[rows]))
        assert getattr(result, f"{name}_error") == error
        assert getattr(last, f"{name}_error") == error


def test_each_approach_imports_in_its_own_way():
    X, y = blobs()
    data = mv.Dataset(X[:, ::-1], y)
    grouped, ad, contribution, original, batch = (train(data, a, scaling="none") for a in APPROACHES)
    by_ad = mv.ial.ad_ordering(data[ad.rows.training]).order.tolist()
    assert ad.groups == [[feature] for feature in by_ad]
    assert list(itertools.chain(*grouped.groups)) == by_ad
    assert (np.diff(contribution.contributions[contribution.ordering.order]) >= 0).all()
    assert contribution.groups[0] != [0]  # Feature 0 is noise.
    assert original.notation == "1-2-3-4-5"
    assert batch.notation == "(1-2-3-4-5)" and batch.network.top is None
    assert all(np.array_equal(r.rows.test, ad.rows.test) for r in (grouped, contribution, original, batch))


def test_an_equal_or_higher_error_joins_the_group():
    errors = [30, 25, 25, 24, 20, 22, 21, 23]
    groups = groups_by_error([1, 5, 6, 7, 4, 3, 0, 2], errors)
    assert mv.ial.format_groups(groups) == TABLES["diabetes"].orderings["grouped"]


def test_the_first_pass_decides_the_groups():
    result = train(blob_data(features=12))
    table = result.first_pass_steps
    assert table["joined"].tolist() == (table["training_error"].diff() >= 0).tolist()
    assert 1 < len(result.steps) == len(result.groups) < 12


def test_growth_stops_by_appendix_a():
    def reason(*losses, lowest=5.0, max_units=10):
        phases = [Phase(np.full(5, training), np.array([validation]), "") for training, validation in losses]
        return reason_to_stop_growing(phases, lowest, max_units)

    assert reason((10, 5)) is None
    assert reason((10, 0.09), lowest=0.09) == "good enough"
    assert reason((10, 5), (9.9995, 6)) == "no gain"
    assert reason((10, 5), (9.998, 6)) is None
    assert reason((10, 5), (10, 5)) is None
    assert reason((10, 5), (9, 5), max_units=1) == "unit limit"


def test_pruning_keeps_the_stage_with_the_lowest_validation_error():
    network = train(blob_data(features=12), "original").network
    lowest = np.inf
    for part in network.subnetworks:
        losses = [lowest, *(phase.validation_loss for phase in part.phases)]
        assert len(part.weights) == np.argmin(losses)
        lowest = min(losses)
    assert {part.kept for part in network.subnetworks} == {True, False}
    assert network.top.kept and len(network.top.imports) == 12 + 3


def test_only_units_that_read_earlier_features_learn_their_interplay():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    data = mv.Dataset(X, X[:, 0] * X[:, 1] > 0)

    def error(**options):
        # The median, because growth now and then stops on this problem's plateau.
        return np.median([train(data, "original", seed=seed, **options).test_error for seed in range(5)])

    assert error(ilia2=False) < 20
    assert error(ilia2=False, own_group=True) > 35
    assert error(own_group=True) < 20  # ILIA2 reads everything.


def test_the_numpy_form_learns_the_same_network():
    data = blob_data(features=3)
    compiled, readable = (train(data, max_units=1, max_epochs=25, compiled=c) for c in (True, False))
    assert compiled.groups == readable.groups
    np.testing.assert_allclose(compiled.predict_proba(data), readable.predict_proba(data), atol=1e-3)


def test_own_order_and_groups():
    data = blob_data()
    assert train(data, groups="5-(1-3)-(4-2)").groups == [[4], [0, 2], [3, 1]]
    assert train(data, "batch", groups=[4, [0, 2], [3, 1]]).notation == "5-(1-3)-(4-2)"
    assert train(data, "contribution", order="5-...-1").notation == "5-4-3-2-1"
    regrouped = train(data, order=[4, 3, 2, 1, 0])
    assert regrouped.first_pass.order.tolist() == [4, 3, 2, 1, 0]
    assert regrouped.title == "Your order, grouped"


def test_giving_back_the_groups_found_gives_the_same_network():
    data = blob_data()
    found = train(data, seed=3)
    again = train(data, seed=3, groups=found.notation)
    np.testing.assert_array_equal(again.predict_proba(data), found.predict_proba(data))


def test_several_networks_share_groups_and_are_averaged():
    data = blob_data()
    result = train(data, networks=3)
    assert all(network.groups == result.groups for network in result.networks)
    each = np.array([dataclasses.replace(result, networks=(n,)).predict_proba(data) for n in result.networks])
    mean = result.predict_proba(data)
    assert (each.min(axis=0) - 1e-9 <= mean).all() and (mean <= each.max(axis=0) + 1e-9).all()
    assert not any(np.allclose(mean, one) for one in each)


def test_splits():
    data = blob_data(rows=214)
    in_file = train(data, "batch", split="file").rows
    assert [len(rows) for rows in in_file] == [107, 54, 53]
    assert np.concatenate(in_file).tolist() == list(range(214))
    first, other = (np.concatenate(train(data, "batch", seed=seed).rows).tolist() for seed in (1, 2))
    assert first != other and sorted(first) == list(range(214))


def test_the_file_split_reaches_the_papers_order(data_folder):
    result = train(mv.datasets.load("thyroid"), "ad", split="file", scaling="none")
    assert result.notation == TABLES["thyroid"].orderings["ad"]


def test_given_rows_need_no_test_rows():
    data = blob_data()
    result = train(data, rows=(range(60), range(60, 90)))
    assert np.isnan(result.test_error) and result.steps["test_error"].isna().all()
    assert "Test error" not in repr(result)
    assert np.mean(result.predict(data[90:]) == data.y[90:]) > 0.7


def test_missing_values_and_labels():
    X, y = blobs()
    X[::7, 1] = X[:, 4] = np.nan
    result = train(mv.Dataset(X, [None] * 20 + y[20:].tolist()))
    assert np.concatenate(result.rows).min() == 20 and result.test_error < 40
    filled = X[:1].copy()
    filled[0, 1] = np.nanmean(X[result.rows.training, 1])
    np.testing.assert_allclose(result.predict_proba(X[:1]), result.predict_proba(filled))
    assert len(result.notes) == 2


@every_approach
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "column", [[0, 1, 0, 1], [5] * 4, [np.nan] * 4, [-1e308, 1e308, 0, 1], [0, 1e-320, 1e300, -1e300]]
)
def test_tiny_and_odd_tables_give_a_result(approach, column):
    data = mv.Dataset(np.array(column)[:, None], list("abab"))
    result = train(data, approach, split="file")
    np.testing.assert_allclose(result.predict_proba(data).sum(axis=1), 1)
    assert result.explain(0).startswith("Feature 1")


@every_approach
def test_progress_counts_up_to_its_total(approach):
    calls = []
    train(blob_data(), approach, networks=2, progress=lambda done, total: calls.append((done, total)))
    done, totals = zip(*calls, strict=True)
    assert list(done) == sorted(done) and set(totals) == {done[-1]}


def test_raising_from_progress_cancels_inside_a_step():
    seen = []

    def cancel(done, total):
        seen.append(done)
        if len(seen) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        train(blob_data(), "batch", progress=cancel)
    assert seen == [0, 0, 0]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (blobs(), {}, "takes a Dataset"),
        (blob_data(rows=3), {}, "at least 4"),
        (blob_data(classes=1), {}, "one class.*two or more"),
        (mv.Dataset(np.eye(4), list("aabb")), {"split": "file"}, "one class.*random split"),
        (mv.Dataset(np.eye(8) * 1e300, list("ab") * 4), {"scaling": "none", "split": "file"}, "minmax"),
        (blob_data(), {"approach": "best"}, "one of grouped"),
        (blob_data(), {"network": 2}, "Did you mean networks"),
        (blob_data(), {"order": "1-...-5", "groups": "1-...-5"}, "not both"),
        (blob_data(), {"order": "(1-2)-3-4-5"}, "brackets"),
        (blob_data(), {"groups": "1-2"}, "Left out"),
        (blob_data(), {"rows": [range(9)]}, "rows must be"),
        (blob_data(), {"rows": (range(9), [120])}, "0 to 119"),
        (blob_data(), {"rows": (range(9), [])}, "No validation row"),
        (blob_data(), {"rows": (range(9), [10], [8])}, "apart"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(mv.InputError, match=message):
        train(data, **options)


@pytest.mark.parametrize(("name", "most"), [("glass", 37), ("ionosphere", 9.5)])
def test_mean_error_over_twenty_splits(name, most):
    data = mv.datasets.load(name)
    assert np.mean([train(data, seed=seed).test_error for seed in range(20)]) <= most
