"""The scikit-learn adapters, against its own checks and against the library underneath."""

import joblib
import numpy as np
import pandas as pd
import pytest

import museviz as mv
from tests.muse.helpers import drifting, same_model

pytest.importorskip("sklearn")

from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import shuffle
from sklearn.utils.estimator_checks import parametrize_with_checks

from museviz.adapters.sklearn import ADOrdering, IALClassifier, MuseRNNClassifier

ROW_ORDER = dict.fromkeys(
    ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
    "Each prediction is fed the one before it.",
) | {
    "check_sample_weight_equivalence_on_dense_data": "It shuffles the weighted rows, and their order matters."
}


@pytest.fixture(scope="module")
def wine():
    X, y = shuffle(*load_wine(return_X_y=True, as_frame=True), random_state=0)
    return X, y.map({0: "barolo", 1: "grignolino", 2: "barbera"})


@parametrize_with_checks(
    [MuseRNNClassifier(), MuseRNNClassifier(tuned=True), IALClassifier(), ADOrdering()],
    expected_failed_checks=lambda estimator: ROW_ORDER if isinstance(estimator, MuseRNNClassifier) else {},
)
def test_its_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Or one check is skipped.
    check(estimator)


@pytest.mark.parametrize("tuned", [False, True])
def test_fit_and_partial_fit_train_the_model_that_prequential_does(tuned):
    data, reference = drifting(3000, every=1000), (mv.MuseRNN.tuned if tuned else mv.MuseRNN)(window=200)
    mv.prequential(reference, data)
    whole = (
        MuseRNNClassifier(tuned=tuned, window=200, min_rows=1)
        .fit(data.X[:50], data.y[:50])
        .fit(data.X, data.y)
    )
    pieces = MuseRNNClassifier(tuned=tuned, window=200)
    for rows in np.split(np.arange(3000), [1, 700, 701]):
        pieces.partial_fit(data.X[rows], data.y[rows], classes=data.classes)
    assert same_model(whole.model_, reference) and same_model(pieces.model_, reference)
    np.testing.assert_array_equal(whole.predict(data.X[:99]), reference.predict(data.X[:99]))


def test_sample_weight_counts_as_under_prequential():
    data, reference = drifting(1000), mv.MuseRNN()
    weights = np.random.default_rng(0).choice([0, 0.5, 3], 1000)
    mv.prequential(reference, data, sample_weight=weights)
    pieces = MuseRNNClassifier(min_rows=1).fit(data.X[:400], data.y[:400], sample_weight=weights[:400])
    pieces.partial_fit(data.X[400:], data.y[400:], sample_weight=list(weights[400:]))
    assert same_model(pieces.model_, reference)
    ignoring = MuseRNNClassifier().fit(data.X[:300], data.y[:300], sample_weight=data.codes[:300] == 0)
    assert set(ignoring.predict(data.X)) == {data.classes[0]}


def test_fit_repeats_only_a_short_table():
    data = drifting(300)
    seen = [
        MuseRNNClassifier(min_rows=rows).fit(data.X, data.y).model_.rows_seen for rows in (300, 301, 1000)
    ]
    assert seen == [300, 600, 1200]


def test_a_late_class_takes_its_sorted_place():
    data = drifting(3000, every=3000)
    y = np.array(["a", "b", "c"])[data.y]
    model = MuseRNNClassifier().partial_fit(data.X[y != "a"][:50], y[y != "a"][:50]).partial_fit(data.X, y)
    assert model.classes_.tolist() == ["a", "b", "c"] != model.model_.classes
    assert model.predict(data.X).tolist() == model.model_.predict(data.X).tolist()
    with pytest.raises(mv.InputError, match="all text or all numbers"):
        model.partial_fit(data.X, data.y)


@pytest.mark.parametrize(
    ("classifier", "grid"),
    [
        (MuseRNNClassifier(), {"musernnclassifier__tuned": [False, True]}),
        (IALClassifier(), {"ialclassifier__approach": ["grouped", "batch"]}),
    ],
)
def test_in_a_pipeline_under_grid_search(wine, classifier, grid):
    grid = {**grid, "adordering__n_features_to_select": [1, 6]}
    search = GridSearchCV(make_pipeline(ADOrdering(), classifier), grid, cv=3, error_score="raise").fit(*wine)
    assert search.best_score_ > 0.8  # The largest class is 40%.
    assert set(search.predict(wine[0])) == set(wine[1])


def test_the_selector_keeps_the_head_of_the_ad_order(wine):
    X, y = wine
    ordering = mv.ial.ad_ordering(MinMaxScaler().fit_transform(X), y)
    selector = ADOrdering(3).set_output(transform="pandas").fit(X, y)
    np.testing.assert_allclose(selector.ad_, ordering.ad)
    pd.testing.assert_frame_equal(selector.transform(X), X.iloc[:, sorted(ordering.order[:3])])
    assert ADOrdering(scaling="none").fit(X, y).order_.tolist() == mv.ial.ad_ordering(X, y).order.tolist()


@pytest.mark.parametrize("criterion", ["ad", "wilks"])
def test_the_selector_never_prefers_a_constant(wine, criterion):
    X, y = wine[0].assign(constant=3.0, empty=np.nan), wine[1]
    X = X[["constant", "empty", *wine[0]]]
    selector = ADOrdering(13, criterion=criterion).fit(X, y)
    assert list(selector.get_feature_names_out()) == list(wine[0])
    ordering = mv.ial.wilks_ordering if criterion == "wilks" else mv.ial.ad_ordering
    assert (selector.order_[:13] - 2).tolist() == ordering(
        MinMaxScaler().fit_transform(wine[0]), y
    ).order.tolist()


def test_ial_uses_every_row_and_learns_a_class_of_one(wine):
    X, y = wine[0], ["rare", *wine[1][1:]]
    result = IALClassifier(validation_fraction=0.8).fit(X, y).result_
    assert sorted([*result.rows.training, *result.rows.validation]) == list(range(len(X)))
    assert len(result.learned) == 4 and result.feature_names == list(X.columns)


@pytest.mark.parametrize("estimator", [MuseRNNClassifier(), IALClassifier()])
def test_predicts_from_joblibs_read_only_memory(wine, estimator, tmp_path):
    joblib.dump(estimator.fit(*wine), tmp_path / "model")
    again = joblib.load(tmp_path / "model", mmap_mode="r")
    np.testing.assert_array_equal(again.predict_proba(wine[0]), estimator.predict_proba(wine[0]))


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (MuseRNNClassifier(eta=-1), "eta"),
        (IALClassifier(validation_fraction=1), "validation_fraction"),
        (IALClassifier(approach="best"), "approach"),
        (ADOrdering(14), "n_features_to_select"),
    ],
)
def test_bad_parameters_are_named_at_fit(wine, estimator, name):
    with pytest.raises(mv.InputError, match=name):
        estimator.fit(*wine)
