"""The compiled tuned model against `Tuned`, its NumPy form, over whole runs."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse import constants as k
from museviz.muse.settings import MuseSettings
from museviz.muse.tuned import Tuned
from museviz.runs.explaining.planes import planes_of
from tests.muse.helpers import CHANGES, assert_same_run, drifting
from tests.muse.rules import messy


def returning(rows=900, every=300):
    """Two concepts take turns."""
    data = drifting(rows, classes=2, every=10**6)
    return mv.Dataset(data.X, (data.y + np.arange(rows) // every) % 2)


def noisy():
    """Labels that the near rows cannot improve on, so that they are asked only now and then."""
    data = drifting(500, classes=2, every=10**6)
    return mv.Dataset(data.X, data.y ^ (np.random.default_rng(1).random(500) < 0.1))


def rescaled():
    data = drifting(400, every=10**6)
    X = data.X.copy()
    X[0, 0], X[45:, 1] = -1e6, X[45:, 1] / 1000
    return mv.Dataset(X, data.y)


def bent_then_straight():
    return mv.datasets.compose("disc-150_line20-700")


SHORT = {"window": 100}
WEIGHTS = np.random.default_rng(0).choice([0, 0.5, 1, 3], 900)
# The data, the settings and the protocol.
CASES = {
    "a concept returns": (returning(), SHORT, {}),
    "chunks": (returning(), SHORT, {"chunk_size": 7}),
    "long chunks": (returning(), SHORT, {"chunk_size": 130}),
    "late labels": (returning(), SHORT, {"delay": 20}),
    "few labels": (returning(), SHORT, {"label_share": 0.7}),
    "weights": (returning(), SHORT, {"sample_weight": WEIGHTS}),
    "messy": (messy(), SHORT, {"chunk_size": 5}),
    "a full ring of near rows": (noisy(), {"near_rows": 30}, {}),
    "new scales": (rescaled(), {}, {}),
    "pruning": (bent_then_straight(), {"grow_layers": False}, {}),
    "capped": (drifting(700, every=230), {**SHORT, "max_units": 3, "max_layers": 2}, {}),
    "a detector": (returning(), {**SHORT, "detector": "ddm"}, {}),
    "many features": (drifting(120, features=k.JOINT_FEATURES + 1), {}, {}),
    "many classes": (drifting(120, classes=k.JOINT_CLASSES + 1), {}, {}),
    **{
        f"no {name}": (returning(450), {**SHORT, name: getattr(MuseSettings(), name)}, {"delay": 3})
        for name in CHANGES
    },
    **{
        f"no {name}": (returning(450), {**SHORT, name: False}, {})
        for name in ("hyperplane", "learned_feedback", "cautious_alarms")
    },
}


@functools.cache
def run_of(make, case):
    data, settings, protocol = CASES[case]
    return mv.prequential(make(**settings), data, **protocol)


@pytest.mark.parametrize("case", CASES)
def test_the_compiled_model_equals_the_numpy_form(case):
    fast, readable = run_of(mv.MuseRNN.tuned, case), run_of(Tuned, case)
    assert_same_run(fast, readable, atol=1e-4)
    np.testing.assert_allclose(fast.probabilities, readable.probabilities, atol=1e-3)


def test_those_runs_reach_every_kind_of_event():
    kinds = {kind for case in CASES for kind in run_of(mv.MuseRNN.tuned, case).events["kind"]}
    assert kinds >= {"grow", "prune", "unit cap", "drift", "layer", "layer cap", "reuse", "rescale"}


def test_they_agree_at_the_default_settings_through_a_drift_and_a_return():
    data = mv.datasets.compose("line20-1200-n0.05_xor-1200-n0.05_line20-400-n0.05")
    run = mv.prequential(Tuned(), data)
    assert (run.events["kind"] == "drift").any()
    assert_same_run(mv.prequential(mv.MuseRNN.tuned(), data), run, atol=1e-3)


def test_they_tell_the_same_story_and_draw_the_same_surface():
    fast, readable = run_of(mv.MuseRNN.tuned, "late labels"), run_of(Tuned, "late labels")
    plane = planes_of(fast).at(0)
    for row in {50, *fast.events.drop_duplicates("kind")["row"]}:
        assert repr(fast.explain(row)) == repr(readable.explain(row))
        pd.testing.assert_frame_equal(
            *(run.inspect(row).probabilities for run in (fast, readable)), atol=1e-4
        )
        np.testing.assert_allclose(
            *(run.replay.at(row).surface(plane, 8) for run in (fast, readable)), atol=1e-3
        )


def test_they_fork_alike():
    def forks(run):
        drift, reuse = (run.events.query("kind == @kind")["row"].iloc[0] for kind in ("drift", "reuse"))
        yield run.fork(drift, forbid="drift").fork(500, force="prune", forgetting=0.001)
        yield run.fork(reuse, forbid="reuse").fork(800, force="drift")

    for pair in zip(*(forks(run_of(make, "chunks")) for make in (mv.MuseRNN.tuned, Tuned)), strict=True):
        assert_same_run(*pair, atol=1e-4)
    with pytest.raises(mv.InputError, match="kalman cannot change"):
        run_of(Tuned, "chunks").fork(100, kalman=False)


@pytest.mark.parametrize("features", [4, k.JOINT_FEATURES + 1])
def test_a_second_call_carries_on_with_new_features_and_classes(features):
    data, runs = drifting(300, features, every=10**6), []
    for model in (mv.MuseRNN.tuned(**SHORT), Tuned(**SHORT)):
        mv.prequential(model, mv.Dataset(data.X[:210, :3], data.y[:210] % 2), delay=2)
        runs.append(mv.prequential(model, data[210:], delay=2))
    assert_same_run(*runs, atol=1e-4)


class Small(Tuned):
    most = mv.setting(3)

    def should_grow(self, layer, x, y_prev, y):
        return mv.Check("room", self.most - len(layer.units), 1)


def test_a_rule_can_subclass_it():
    model = Small(most=4, near_rows=50)
    run = mv.prequential(model, returning(250))
    assert run.units == 4 and run.accuracy > 0.85
    assert "room was 3" in str(run.explain(0))
    assert type(model) is Small and repr(model) == "Small(near_rows=50, most=4)"
    assert pickle.loads(pickle.dumps(model)).settings == model.settings
