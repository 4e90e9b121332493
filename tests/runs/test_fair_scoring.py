"""Every model is scored on the same rows, as River scores its own, and calls in sequence equal one call."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from tests.muse.helpers import drifting
from tests.runs.kinds import every_kind

river = pytest.importorskip("river")
from river import active, drift, ensemble, evaluate, forest, linear_model, metrics, naive_bayes, tree  # noqa: E402

DATA = drifting(600, classes=2, every=300)


def as_river_rows(data):
    return [
        (dict(zip(data.feature_names, x, strict=True)), y)
        for x, y in zip(data.X.tolist(), data.y.tolist(), strict=True)
    ]


@pytest.mark.parametrize("delay", [0, 150])
@pytest.mark.parametrize(
    "model",
    [tree.HoeffdingTreeClassifier(), naive_bayes.GaussianNB(), forest.ARFClassifier(3, seed=1)],
    ids=lambda model: type(model).__name__,
)
def test_a_river_models_figures_are_rivers_own(model, delay):
    theirs = metrics.Accuracy() + metrics.CohenKappa() + metrics.BalancedAccuracy() + metrics.MacroF1()
    # River's delay counts the row itself: with 1, a label arrives before the next row.
    evaluate.progressive_val_score(as_river_rows(DATA), model.clone(), theirs, delay=delay + 1)
    run = mv.prequential(model.clone(), DATA, delay=delay)
    ours = [run.metrics()[name] for name in ("accuracy", "kappa", "balanced_accuracy", "macro_f1")]
    assert ours == pytest.approx(theirs.get())
    counts = run.confusion().to_numpy()
    assert counts.tolist() == [[theirs[0].cm[y][said] for said in (0, 1)] for y in (0, 1)]
    assert mv.sweep(DATA, model, delay=delay, jobs=1)["accuracy"].item() == run.accuracy


def test_no_table_scores_a_row_before_the_first_label():
    run = mv.prequential(mv.MuseRNN(window=100), DATA, delay=199)
    wrong = np.flatnonzero(run.predictions != DATA.y)
    assert wrong[0] < 200
    assert run.mistakes()["row"].tolist() == wrong[wrong >= 200].tolist()
    assert run.metrics() == run.metrics(skip=200)
    for table in (run.by_class(), run.by_change(), run.calibration()):
        assert table["rows"].sum() == 400
    assert run.windows["accuracy"].isna().tolist() == [True] * 2 + [False] * 4
    assert run.signals().accuracy.loc[:199].isna().all(axis=None)


def test_the_confusion_matrix_counts_rows_on_which_a_model_gave_no_answer():
    weights = np.arange(600) >= 50
    run = mv.prequential(tree.HoeffdingTreeClassifier(), DATA, sample_weight=weights)
    table = run.confusion()
    assert (table.columns[-1], table.iloc[:, -1].sum()) == (None, 50)
    assert np.trace(table) / table.to_numpy().sum() == run.accuracy


@every_kind
@pytest.mark.parametrize(
    "protocol",
    [{"delay": 120}, {"chunk_size": 70, "delay": 15, "label_share": 0.8, "class_weight": "balanced"}],
    ids=["late", "chunked and balanced"],
)
def test_calls_in_sequence_equal_one_call(make, protocol):
    data, model = DATA[:400], make()
    whole = mv.prequential(make(), data, **protocol)
    parts = [mv.prequential(model, data[start : start + 100], **protocol) for start in range(0, 400, 100)]
    np.testing.assert_array_equal(np.vstack([part.probabilities for part in parts]), whole.probabilities)
    rows = np.concatenate([part.events["row"] + 100 * at for at, part in enumerate(parts)])
    assert rows.tolist() == whole.events["row"].tolist()
    assert parts[-1].accuracy == whole.measure("accuracy", start=300)


def test_a_later_call_replays_explains_and_saves(tmp_path):
    data, protocol = drifting(3000, every=1400), {"delay": 500, "class_weight": "balanced"}
    whole = mv.prequential(mv.MuseRNN.tuned(), data, **protocol)
    mv.prequential(model := mv.MuseRNN.tuned(), data[:1700], **protocol)
    model.save(tmp_path / "model")
    later = mv.prequential(mv.load(tmp_path / "model"), data[1700:], **protocol)
    # The drift's labels arrive in the later call, which numbers their rows from its own first.
    assert -500 < later.events.query("kind == 'drift'")["row"].iloc[0] < 0
    later.save(tmp_path / "run")
    for run in (later, mv.load(tmp_path / "run")):
        assert run.predictions.tolist() == whole.predictions[1700:].tolist()
        np.testing.assert_array_equal(
            run.model_at(1200).predict_proba(data.X[:5]), whole.model_at(2900).predict_proba(data.X[:5])
        )
        assert run.signals(1200, 1300).stride == 1
        assert run.explain(1299).row == 1299
        mv.plots.tracks(run)


def test_a_sweep_reaches_the_seeds_inside_other_models():
    from river import feature_extraction
    from sklearn.linear_model import SGDClassifier
    from sklearn.multiclass import OneVsRestClassifier

    def small_forest():
        return forest.ARFClassifier(2, grace_period=10)

    models = {
        "wrapper": drift.DriftRetrainingClassifier(small_forest()),
        "vote": ensemble.VotingClassifier([small_forest(), naive_bayes.GaussianNB(), small_forest()]),
        "pipeline": feature_extraction.RBFSampler(n_components=3) | linear_model.LogisticRegression(),
        "scikit-learn": OneVsRestClassifier(SGDClassifier()),
    }
    first, again = (mv.sweep(DATA[:120], models, chunk_size=10, seeds=2, jobs=1) for _ in range(2))
    assert first["seed"].tolist() == [0, 1] * 4
    pd.testing.assert_series_equal(first["log_loss"], again["log_loss"])
    assert (first.groupby("model")["log_loss"].nunique() == 2).all()
    unasked = mv.sweep(DATA[:120], models, chunk_size=10, jobs=1)
    assert unasked["log_loss"].tolist() == first["log_loss"][::2].tolist()


def test_a_sweep_skips_rows_and_survives_a_cache_that_cannot_be_written(tmp_path, caplog):
    (tmp_path / "file").touch()
    table = mv.sweep(DATA, ["paper", "no-change"], skip=200, cache=tmp_path / "file" / "cache", jobs=1)
    expected = mv.prequential(mv.MuseRNN(), DATA).metrics(skip=200)
    assert table["accuracy"].tolist() == [expected["accuracy"], expected["no_change"]]
    assert "2 runs could not be kept" in caplog.text
    with pytest.raises(mv.InputError, match="only 600 rows"):
        mv.sweep(DATA, skip=600)


@pytest.mark.parametrize("make", [forest.ARFClassifier, ensemble.SRPClassifier])
def test_an_ensemble_that_builds_its_members_late_is_recorded_as_it_grows(make):
    X = np.random.default_rng(0).normal(size=(900, 2))
    model = make(n_models=3, seed=0)
    run = mv.prequential(model, mv.Dataset(X, (X.sum(axis=1) > 0) ^ (np.arange(900) >= 600)))
    members = [getattr(member, "model", member) for member in model]
    assert run.sizes[1].iloc[0] == 3
    assert run.events.query("kind == 'split'")["row"].min() > 1
    assert run.units == sum(member.n_nodes or 1 for member in members)
    found = (
        model.n_drifts_detected() if make is forest.ARFClassifier else sum(m.n_drifts_detected for m in model)
    )
    events = run.record.events[run.events["kind"].to_numpy() == "drift"]
    assert events["candidates"].sum() == found > 0


def test_an_active_learner_gets_only_the_labels_that_it_asks_for():
    model = active.EntropySampler(linear_model.LogisticRegression(), seed=0)
    run, said = mv.prequential(model.clone(), DATA), []
    for x, y in as_river_rows(DATA):
        answer, asks = model.predict_one(x)
        said.append(answer)
        if asks:
            model.learn_one(x, y)
    assert run.predictions.tolist() == said
    mv.plots.surface(run, 300)
