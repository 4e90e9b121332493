"""A run's measures against scikit-learn's, and its mistakes."""

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from tests.muse.helpers import drifting

sk = pytest.importorskip("sklearn.metrics")


def by_scikit_learn(run, rows):
    y, said, p = run.data.codes[rows], run.record.rows["predicted"][rows], run.probabilities[rows]
    known = (y >= 0) & (np.arange(2500)[rows] > 1)  # The first label is on row 1.
    y, said, p = y[known], said[known], p[known]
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

    known = (run.data.codes >= 0) & (np.arange(2500) > 1)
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
    assert run.mistakes()["row"].tolist() == [2, 5, 6]
    assert run.mistakes(changed=True, predicted="a")["row"].tolist() == [2, 6]
    assert run.mistakes(1, label="a")["row"].tolist() == [5]
    assert run.confusion().loc["c", "a"] == 1
    assert np.isnan(run.metrics(start=6)["auc"]) and np.isnan(run.metrics(start=3, stop=4)["macro_f1"])
    with pytest.raises(mv.InputError, match="no class 'z'"):
        run.mistakes(label="z")


@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "UTC", "+05:30"])
def test_the_time_goes_with_the_row(zone, tmp_path):
    made = drifting(5000)
    X = made.X + np.outer(np.arange(5000) >= 3000, [0, 0, 5, 0])
    times = pd.Series(pd.date_range("2024-03-29 00:00", periods=5000, freq="min", tz=zone))
    times[7] = pd.NaT
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(X, made.y, time=times, drifts=[3000]))
    run.save(tmp_path / "run")
    opened = mv.load(tmp_path / "run")
    for table in (opened.events, opened.mistakes(), opened.detections(), opened.windows):
        assert table["time"].tolist() == times[table.iloc[:, 0]].tolist()
    assert str(opened.time.tz) == str(run.time.tz) and opened.metrics() == run.metrics()
    run.save(tmp_path / "run", data=False)
    bare = mv.load(tmp_path / "run")
    assert bare.time is None and bare.metrics() == run.metrics()
    assert run.where(7) == "row 7" and run.where(61).startswith("row 61 (Fri 29 Mar 2024, 01:01")
    why = repr(run.explain(run.detections()["alarm"][0]))
    assert "Sun 31 Mar 2024" in why and "the mean of 'x3' rose" in why and why.count("the mean of") == 1
