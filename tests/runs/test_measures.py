"""A run's measures against scikit-learn's, its mistakes, detections and attributions."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.runs.measuring.detections import detection_scores, detections_table
from tests.muse.helpers import drifting
from tests.runs.kinds import every_kind

sk = pytest.importorskip("sklearn.metrics")


def by_scikit_learn(run, rows):
    y, said, p = run.data.codes[rows], run.record.rows["predicted"][rows], run.probabilities[rows]
    y, said, p = y[y >= 0], said[y >= 0], p[y >= 0]
    return {
        "accuracy": sk.accuracy_score(y, said),
        "kappa": sk.cohen_kappa_score(y, said),
        "balanced_accuracy": sk.balanced_accuracy_score(y, said),
        "macro_f1": sk.f1_score(y, said, average="macro"),
        "log_loss": sk.log_loss(y, p),
        "auc": sk.roc_auc_score(y, p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr"),
    }


@pytest.mark.parametrize("classes", [2, 4])
def test_the_measures_are_scikit_learns(classes):
    made = drifting(2500, classes=classes, every=900)
    names = np.array([*"dcba"[:classes], None])
    labels = names[np.where(np.arange(2500) % 7, made.codes, -1)]
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(made.X, labels, classes=names[:-1]))
    for found, rows in (
        (run.metrics(), slice(None)),
        (run.metrics(300), slice(300, None)),
        (run.metrics(start=850, stop=1200), slice(850, 1200)),
        (run.windows.iloc[1], slice(1000, 2000)),
    ):
        expected = by_scikit_learn(run, rows)
        assert {name: found[name] for name in expected} == pytest.approx(expected)

    known = run.data.codes >= 0
    y, said, p = labels[known], run.predictions[known], run.probabilities[known]
    assert run.confusion().to_numpy().tolist() == sk.confusion_matrix(y, said, labels=run.classes).tolist()
    np.testing.assert_allclose(
        run.by_class()[["precision", "recall", "f1", "rows"]].T,
        sk.precision_recall_fscore_support(y, said, labels=run.classes),
    )
    assert run.by_class()["auc"].iloc[0] == pytest.approx(sk.roc_auc_score(y == "d", p[:, 0]))
    from sklearn.calibration import calibration_curve

    table = run.calibration()
    right, sure = calibration_curve(y == said, p.max(axis=1), n_bins=10)
    np.testing.assert_allclose(table[["accuracy", "confidence"]].T, [right, sure])
    assert run.metrics()["calibration_error"] == pytest.approx(
        np.average(abs(right - sure), weights=table.rows)
    )


def test_mistakes_are_told_apart_by_class_and_by_change_of_label():
    from river import dummy

    data = mv.Dataset(np.zeros((8, 1)), ["a", "a", "b", None, "b", "a", "c", "c"])
    run = mv.prequential(dummy.NoChangeClassifier(), data)
    assert run.by_change().to_numpy().tolist() == [[3, 3, 0], [3, 0, 1]]
    assert run.by_change(2, 5)["rows"].tolist() == [1, 1]
    assert run.mistakes()["row"].tolist() == [0, 2, 5, 6]
    assert run.mistakes(changed=True, predicted="a")["row"].tolist() == [2, 6]
    assert run.mistakes(1, label="a")["row"].tolist() == [5]
    assert run.confusion().loc["c", "a"] == 1
    assert np.isnan(run.metrics(start=6)["auc"]) and np.isnan(run.metrics(start=3, stop=4)["macro_f1"])
    with pytest.raises(mv.InputError, match="no class 'z'"):
        run.mistakes(label="z")


def test_alarms_are_matched_to_drifts():
    table = detections_table(np.array([50, 130, 150, 320, 900]), [100, 200, 300, 500], within=250)
    assert table.astype(object).fillna(-1).to_numpy().tolist() == [
        [50, "false alarm", -1, 50, -1],
        [100, "hit", 100, 130, 30],
        [150, "false alarm", -1, 150, -1],
        [200, "miss", 200, -1, -1],
        [300, "hit", 300, 320, 20],
        [500, "miss", 500, -1, -1],
        [900, "false alarm", -1, 900, -1],
    ]
    assert list(detection_scores(table).values()) == [2, 2, 3, 25, 4 / 9]

    run = mv.prequential(mv.MuseRNN.tuned(), drifting(6000))
    alarm = run.events.query("kind == 'drift'")["row"].item()
    assert run.detections()[["outcome", "delay"]].to_numpy().tolist() == [["hit", alarm - 3000]]
    assert run.detections([5500])["outcome"].tolist() == ["false alarm", "miss"]
    assert mv.prequential(mv.MuseRNN(), drifting(500)).detections().empty


@every_kind
def test_an_attribution_sums_to_the_lead_of_the_answer(make):
    X = np.random.default_rng(0).normal(size=(400, 3))
    X[300] = 0.2, 1.5, 0.3
    run = mv.prequential(make(), mv.Dataset(X, (X[:, 1] > 0).astype(int)), delay=3)
    p = np.sort(run.probabilities[300])
    for split in (run.attribution(300), run.feature_attribution(300)):
        assert split.sum() == pytest.approx(np.log(p[1] / p[0]), abs=1e-6)
        assert split.attrs["answer"] == run.predictions[300]


def test_a_linear_models_attribution_is_its_weights_times_the_row():
    from sklearn.linear_model import SGDClassifier

    data = drifting(200, classes=2)
    run = mv.prequential(SGDClassifier("log_loss", alpha=0.1, random_state=0), data)
    sign = 1 if run.predictions[150] else -1
    expected = sign * run.model_at(150).coef_[0] * (data.X[150] - data.X[:150].mean(axis=0))
    np.testing.assert_allclose(run.attribution(150).iloc[:-1], expected, atol=1e-9)


def test_the_tuned_model_leans_on_the_previous_label_where_labels_repeat():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    split = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, np.arange(3000) // 50 % 3)).attribution(2920)
    assert {"unit 1", "direct links", "memory", "previous label", "bias"} <= set(split.index)
    assert split["previous label"] > 2 > abs(split["direct links"])


@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "UTC", "+05:30"])
def test_the_time_goes_with_the_row(zone, tmp_path):
    made = drifting(5000)
    X = made.X + np.outer(np.arange(5000) >= 3000, [0, 0, 5, 0])
    times = pd.Series(pd.date_range("2024-03-29 00:00", periods=5000, freq="min", tz=zone))
    times[7] = pd.NaT
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(X, made.y, time=times, drifts=[3000]))
    for data in (True, False):
        run.save(tmp_path / "run", data=data)
        opened = mv.load(tmp_path / "run")
        for table in (opened.events, opened.mistakes(), opened.detections(), opened.windows):
            assert table["time"].tolist() == times[table.iloc[:, 0]].tolist()
        assert str(opened.time.tz) == str(run.time.tz) and opened.metrics() == run.metrics()
    assert run.where(7) == "row 7" and run.where(61).startswith("row 61 (Fri 29 Mar 2024, 01:01")
    why = repr(run.explain(run.detections()["alarm"][0]))
    assert "Sun 31 Mar 2024" in why and "x3 rose" in why and "x1" not in why
