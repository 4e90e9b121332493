"""Changes in the inputs: those that were planted are found, and a steady stream has none."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import museviz as mv
from museviz.plots.stream.details import draw_features
from museviz.runs.explaining import column_changes
from museviz.runs.explaining.shifts import place_sentence

ROWS, AT = 6000, 3500
NAMES = ["flow", "heat", "hum", "tilt", "dust"]
TIME = pd.date_range("2024-03-01", periods=ROWS, freq="min")


def sensors(seed=0, memory=0.0, columns=5):
    noise = np.random.default_rng(seed).normal(size=(ROWS + 500, columns))
    X = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[500:]
    return X, (X[:, 0] + X[:, 1] > 0).astype(int)


def run_on(X, y, **keywords):
    names = NAMES if X.shape[1] == len(NAMES) else None
    return mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, y, feature_names=names, **keywords))


def found(run):
    shifts = run.shifts()
    assert (shifts["row"] - AT).abs().le(100).all()
    return sorted(zip(shifts["feature"], shifts["kind"], strict=True))


@pytest.mark.parametrize("memory", [0, 0.9, 0.99])
def test_a_jump_in_sensors_that_predict_nothing_is_found_with_or_without_labels(memory):
    X, y = sensors(1, memory)
    X[AT:, 2:4] += 3
    run = run_on(X, y, time=TIME)
    assert (
        found(run) == found(run_on(X, [None] * ROWS, classes=[0, 1])) == [("hum", "level"), ("tilt", "level")]
    )
    shift = run.shifts().iloc[0]
    assert shift["time"] == TIME[shift["row"]] and run.where(shift["row"]) in shift["sentence"]
    column = X[:, NAMES.index(shift["feature"])]
    assert (shift["before"], shift["after"]) == pytest.approx(
        (column[AT - 200 : AT].mean(), column[AT : AT + 200].mean()), abs=0.4
    )


@pytest.mark.parametrize(("factor", "verb"), [(3, "rose"), (0.3, "fell"), (0, "fell")])
def test_a_change_of_spread(factor, verb):
    X, y = sensors(2)
    X[AT:, 4] *= factor
    run = run_on(X, y)
    assert found(run) == [("dust", "spread")]
    assert run.shifts()["after"][0] == pytest.approx(factor, rel=0.2) and verb in run.shifts()["sentence"][0]


def test_inverted_sensors_are_named_at_the_drift_with_its_own_time():
    X, y = sensors(3)
    X[AT:, :2] *= -1
    run = run_on(np.where(np.arange(ROWS)[:, None] % 17 == np.arange(5), np.nan, X), y, time=TIME)
    assert found(run) == [("flow", "relation"), ("heat", "relation")]
    expected = np.corrcoef(X[:AT, 0], y[:AT])[0, 1]
    assert run.shifts()[["before", "after"]].to_numpy() == pytest.approx(
        np.array([[expected, -expected]] * 2), abs=0.15
    )
    drift = run.events.query("kind == 'drift' and row >= @AT")["row"].iloc[0]
    sentence = run.explain(drift).shifts
    assert run.where(drift) in sentence and [name for name in NAMES if name in sentence] == ["flow", "heat"]


def test_a_drift_that_no_column_shows_names_none_and_never_a_clock():
    X, _ = sensors(4)
    rows = np.arange(ROWS)
    X[:, 2:] = np.column_stack([rows, rows % 1440, rows // 800 % 7])
    run = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, (X[:, 0] * X[:, 1] > 0) ^ (rows >= AT)))
    drifts = run.events.query("kind == 'drift'")["row"]
    assert run.shifts().empty and len(drifts)
    assert all(run.explain(row).shifts.startswith("No lasting change") for row in drifts)


def with_wild_cells(seed):
    X, y = sensors(seed)
    X[np.random.default_rng(seed).integers(ROWS, size=20), 3] = -99999
    return X, y


def slow_wander_under_noise(seed):
    """The classes' shares wander with the columns, while the rule stays."""
    X = sensors(seed, 0.999)[0] + sensors(seed + 10)[0]
    return X, X[:, 0] + X[:, 1] > 0


STEADY = {
    "slow wander under noise": slow_wander_under_noise,
    "wandering": lambda seed: sensors(seed, 0.99),
    "random walk": lambda seed: (sensors(seed)[0].cumsum(axis=0), sensors(seed)[1]),
    "wild cells": with_wild_cells,
    "lamp": lambda seed: (sensors(seed)[0] + 10 * (np.arange(ROWS)[:, None] % 700 < 250), sensors(seed)[1]),
    "constant and blank": lambda seed: (sensors(seed)[0] * [1, 1, 0, np.nan, 1] + 0.1, sensors(seed)[1]),
}


@pytest.mark.parametrize("make", STEADY.values(), ids=list(STEADY))
def test_a_steady_stream_has_none(make):
    assert all(run_on(*make(seed)).shifts().empty for seed in range(3))


def test_a_hundred_steady_columns_have_none():
    shifts = run_on(*sensors(5, 0.5, columns=100)).shifts()
    assert shifts.empty and {"row", "feature", "kind"} <= set(shifts.columns)


def test_wild_cells_do_not_hide_a_shift_and_its_numbers_read_differently():
    X, y = with_wild_cells(6)
    X[AT:, 3] += 3
    X[:, 3] = 0.415 + X[:, 3] / 100_000
    run = run_on(X, y)
    assert found(run) == [("tilt", "level")]
    assert "rose from 0.415 to 0.41503." in run.shifts()["sentence"][0]


def test_a_shift_is_marked_on_its_own_line_in_features():
    X, y = sensors(7)
    X[AT:, 3] += 3
    run = run_on(X, y)
    drawing = draw_features(run, 0, ROWS)
    marks = pd.DataFrame(drawing.parts["marks"])
    assert marks["x"].tolist() == run.shifts()["row"].tolist()
    assert [drawing.ticks[height] for height in marks["y"]] == ["tilt"]


@pytest.mark.parametrize("rows", [1, 60, 199, 260])
def test_a_short_stream_has_none(rows):
    X, y = sensors(8)
    assert run_on(X[:rows], y[:rows], classes=[0, 1]).shifts().empty


def test_a_run_without_its_data_says_why_it_has_none(tmp_path):
    run_on(*sensors()).save(tmp_path / "run.museviz", data=False)
    with pytest.raises(mv.InputError, match="does not hold its rows"):
        mv.load(tmp_path / "run.museviz").shifts()


def test_a_very_long_stream_is_read_in_steps_and_its_rows_keep_their_numbers(monkeypatch):
    monkeypatch.setattr(column_changes, "MOST_ROWS", 2000)
    X, y = sensors(9)
    X[AT:, 2] += 3
    X[AT:, 0] *= -1
    assert found(run_on(X, y)) == [("flow", "relation"), ("hum", "level")]


def test_a_drift_is_told_with_the_shift_nearest_to_its_rise_and_not_the_largest():
    X, y = sensors()
    X[AT - 600 :, 4] += 20
    X[AT:, 0] += 3
    run = run_on(X, y)
    drift = run.events.query("kind == 'drift' and row >= @AT")["row"].iloc[0]
    assert sorted(run.shifts()["feature"]) == ["dust", "flow"]
    why = repr(run.explain(drift))
    assert "the mean of 'flow' rose" in why and "the mean of 'dust'" not in why


def test_two_shifts_of_one_column_in_one_place_each_have_their_row():
    steps = [
        column_changes.Shift(row, "dust", "level", 0, size, size) for row, size in ((3000, 9), (3080, 5))
    ]
    sentence = place_sentence(run_on(*sensors()), steps)
    assert "to 9 at row 3,000" in sentence and "to 5 at row 3,080" in sentence
