"""Drift detectors in place of the paper's test, its significance level, and forced drifts."""

import numpy as np
import pytest
from river import drift

import museviz as mv
from museviz.muse import detectors
from museviz.muse.algorithm import Algorithm
from museviz.muse.drift import DRIFT
from museviz.plots.stream.tracks import draw_tracks
from tests.muse.helpers import drifting
from tests.muse.test_algorithm import assert_same_run

DATA = drifting(1500, every=500)
QUICK = {"window": 100, "learning_rate": 0.1}
every_model = pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned, Algorithm])


class Scripted:
    """Warns on rows 520 to 532, and finds a drift on row 533."""

    def __init__(self):
        self.row, self.drift_detected, self.warning_detected = -1, False, False

    def update(self, error):
        self.row += 1
        self.warning_detected, self.drift_detected = 520 <= self.row < 533, self.row == 533


def rows_of(run, kind):
    return run.events.query("kind == @kind")["row"].tolist()


@every_model
@pytest.mark.parametrize("detector", [drift.ADWIN(), drift.binary.DDM()], ids=["ADWIN", "DDM"])
def test_the_net_acts_on_the_alarms_that_the_detector_gives_alone(make, detector):
    run, alone, alarms = mv.prequential(make(detector=detector, **QUICK), DATA), detector.clone(), []
    for row, wrong in enumerate(run.predictions != DATA.y):
        alone.update(int(wrong))
        alarms += [row] * alone.drift_detected
    assert set(rows_of(run, "drift")) <= set(alarms)
    # Those that it passes over come while the error is falling.
    wrong = run.predictions != DATA.y
    rises = [
        row for row in alarms if wrong[row - 29 : row + 1].mean() > wrong[row - 200 : row - 29].mean() + 0.2
    ]
    alarms = rows_of(run, "drift")
    assert rises and set(rises) <= set(alarms)
    acted = run.events.query("kind in ('layer', 'reuse')")
    assert acted["row"].tolist() == alarms and (acted["effective"] - acted["row"]).max() <= 10
    name = type(detector).__name__
    assert f"{name} found a drift" in repr(run.explain(alarms[0])) and name in repr(run.explain(5))
    assert f"Alarms of {name}" in [drawing.title for drawing in draw_tracks(run, None, 0, len(DATA))]
    assert (run.windows["drift"] == "drift").sum() == len({row // 100 for row in alarms})
    later = mv.prequential(run.model_at(505), DATA[505:])
    assert later.predictions.tolist() == run.predictions[505:].tolist()


@pytest.mark.parametrize("chunk_size", [1, 7, 130])
@pytest.mark.parametrize("detector", [Scripted(), "ddm"], ids=["scripted", "ddm"])
def test_the_compiled_model_equals_the_algorithm(detector, chunk_size):
    makers = mv.MuseRNN, Algorithm
    assert_same_run(
        *(mv.prequential(make(detector=detector, **QUICK), DATA[:700], chunk_size) for make in makers)
    )


def test_a_new_layer_learns_from_the_rows_of_the_warning():
    class Sudden(Scripted):
        def update(self, error):
            super().update(error)
            self.warning_detected = False

    warned, sudden = (
        mv.prequential(mv.MuseRNN(detector=d, **QUICK), DATA[:540]) for d in (Scripted(), Sudden())
    )
    assert rows_of(warned, "warning") == [520] and rows_of(sudden, "warning") == []
    assert warned.predictions.tolist() == sudden.predictions.tolist()
    assert not np.allclose(warned.replay.end.part(1).outgoing[:, 0], sudden.replay.end.part(1).outgoing[:, 0])
    assert rows_of(warned.fork(533, forbid="drift"), "layer") == []


@pytest.mark.parametrize("name", detectors.RIVERS)
def test_each_named_detector_finds_a_gross_drift(name):
    run = mv.prequential(mv.MuseRNN(detector=name, learning_rate=0.1), drifting(3000, every=2000))
    assert any(2000 <= row < 2500 for row in rows_of(run, "drift"))


def alarms_on(detector, rates, lengths, seed):
    errors = np.random.default_rng(seed).random(sum(lengths)) < np.repeat(rates, lengths)
    watch = detectors.Watch.of(detector, 1000, 1e-4)
    heard = (watch.hear(row, [0] * 10, errors[row : row + 10]) for row in range(0, len(errors), 10))
    return [alarm for alarms in heard for alarm in alarms if alarm.check.state == DRIFT]


RIVERS = {
    **{name: name for name in detectors.RIVERS},
    "kswin": detectors.Given(drift.KSWIN(window_size=60, stat_size=20, seed=0)),
    "two-sided hddm-a": detectors.Given(drift.binary.HDDMA(two_sided_test=True)),
    "two-sided hddm-w": detectors.Given(drift.binary.HDDMW(two_sided_test=True)),
}


@pytest.mark.parametrize("detector", RIVERS.values(), ids=list(RIVERS))
def test_a_rise_is_a_drift_and_a_fall_is_not(detector):
    rise = alarms_on(detector, [0.05, 0.7], [500, 300], seed=1)
    assert any(alarm.row >= 500 and abs(alarm.cut_row - 500) < 30 for alarm in rise)
    fall = alarms_on(detector, [0.7, 0.05], [500, 300], seed=1)
    assert not [alarm.row for alarm in fall if alarm.row >= 500]
    assert all(alarm.check.gap > 0 for alarm in rise + fall)


@pytest.mark.parametrize("name", detectors.RIVERS)
def test_a_rise_is_found_after_a_larger_fall(name):
    alarms = alarms_on(name, [0.6, 0.02, 0.6], [300, 1500, 600], seed=2)
    assert any(alarm.row >= 1800 and abs(alarm.cut_row - 1800) < 30 for alarm in alarms)


@pytest.mark.parametrize(
    ("given", "cause"), [(drift.ADWIN, r"ADWIN\(\)"), (3, "drift_detected"), ("x", "adwin")]
)
def test_anything_else_is_refused(given, cause):
    with pytest.raises(mv.InputError, match=cause):
        mv.MuseRNN(detector=given)


@every_model
def test_alpha_sets_the_bound(make):
    strict, lax = (mv.prequential(make(alpha=alpha, **QUICK), DATA[:200]) for alpha in (1e-8, 0.01))
    assert strict.windows["drift_bound"].iloc[-1] > lax.windows["drift_bound"].iloc[-1]


@every_model
def test_a_fork_can_force_a_drift(make):
    fork = mv.prequential(make(**QUICK), DATA[:450]).fork(333, force="drift")
    assert fork.events.query("row == 333 and kind in ('drift', 'layer')")["forced"].tolist() == [True, False]
    assert "Drift, because you forced it." in repr(fork.explain(333))


def test_both_force_a_drift_alike():
    runs = (mv.prequential(make(**QUICK), DATA[:800]) for make in (mv.MuseRNN, Algorithm))
    assert_same_run(*(run.fork(333, force="drift") for run in runs))
