"""The compiled model against Algorithm 1 in NumPy, over whole runs."""

import inspect
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse import algorithm
from museviz.muse.algorithm import Algorithm
from tests.muse.helpers import assert_same_run, drifting
from tests.muse.rules import CASES, QUICK, RULES, run_of


def broken(old, new):
    """Algorithm with one edit."""
    source = inspect.getsource(algorithm)
    assert source.count(old) == 1
    edited = dict(vars(algorithm))
    exec(source.replace(old, new), edited)
    return type("Broken", (edited["Algorithm"], Algorithm), {})


@pytest.mark.parametrize("case", CASES)
def test_the_compiled_model_equals_the_algorithm(case):
    assert_same_run(run_of(mv.MuseRNN, case), run_of(Algorithm, case))


@pytest.mark.parametrize("rule", RULES)
def test_the_compiled_model_keeps_the_rule(rule):
    """It equals the algorithm on a stream where the algorithm with this rule broken does not."""
    case, old, new = RULES[rule]
    assert_same_run(run_of(mv.MuseRNN, case), run_of(Algorithm, case))
    without = run_of(broken(old, new), case)
    with pytest.raises(AssertionError):
        assert_same_run(run_of(Algorithm, case), without)


def test_they_agree_through_a_drift_at_the_default_settings():
    # Rounding differences grow tenfold every few hundred rows, so the two part ways on a much longer stream.
    data = mv.datasets.compose("line20-1500_line140-510")
    run = mv.prequential(Algorithm(), data)
    assert {"grow", "prune", "drift", "layer"} <= set(run.events["kind"])
    assert_same_run(mv.prequential(mv.MuseRNN(), data), run)


@pytest.mark.parametrize("case", ["chunks", "warnings"])
def test_they_tell_the_same_story(case):
    fast, readable = run_of(mv.MuseRNN, case), run_of(Algorithm, case)
    for row in {5, 333, *fast.events.drop_duplicates("kind")["row"]}:
        assert repr(fast.explain(row)) == repr(readable.explain(row))
        pd.testing.assert_frame_equal(fast.inspect(row).layers, readable.inspect(row).layers, atol=1e-7)
    for name in ("scores", "bias", "variance"):
        tables = [getattr(run.signals(300, 600), name) for run in (fast, readable)]
        pd.testing.assert_frame_equal(*tables, atol=1e-7)


def test_they_fork_alike():
    def forked(run):
        drift, growth = (run.events.query("kind == @kind")["row"].iloc[0] for kind in ("drift", "grow"))
        later = run.fork(drift, forbid="layer").fork(400, force="layer", eta=1.5)
        return later.fork(450, force="prune").fork(460, force="grow"), run.fork(growth, forbid="grow")

    for pair in zip(forked(run_of(mv.MuseRNN, "chunks")), forked(run_of(Algorithm, "chunks")), strict=True):
        assert_same_run(*pair)


def test_a_second_call_carries_on_with_new_features_and_classes():
    data = drifting(500, every=200)
    first = mv.Dataset(data.X[:210, :3], data.y[:210] % 2)
    runs = []
    for model in (mv.MuseRNN(**QUICK), Algorithm(**QUICK)):
        mv.prequential(model, first, 7)
        runs.append(mv.prequential(model, data[210:], 7))
    assert_same_run(*runs)


def test_the_model_at_a_row_repeats_the_run_from_there():
    run = run_of(Algorithm, "chunks")
    again = mv.prequential(run.model_at(333), run.data[333:], 7)
    assert again.predictions.tolist() == run.predictions[333:].tolist()


def test_they_agree_on_a_live_stream():
    data = drifting(500, every=200)
    rows = [
        ({f"x{j}": x[j] for j in range(2 + (n > 99))}, y)
        for n, (x, y) in enumerate(zip(data.X, data.y, strict=True))
    ]
    assert_same_run(
        *(mv.LiveRun(rows, make(**QUICK), horizon=200).wait() for make in (mv.MuseRNN, Algorithm))
    )


def test_it_runs_in_a_plain_loop():
    data, model, said = CASES["drifts"][0], Algorithm(**QUICK), []
    model.start(4, 3)
    for x, label in zip(data.X, data.codes, strict=True):
        row = model.test(x)
        said.append(row.prediction)
        row.label = label
        model.learn([row])
    assert np.array_equal(said, run_of(mv.MuseRNN, "drifts").predictions)


def test_they_agree_on_weighted_rows():
    data, weights = drifting(500, every=250), np.random.default_rng(0).choice([0, 0.5, 1, 2], 500)
    runs = [mv.prequential(make(**QUICK), data, sample_weight=weights) for make in (mv.MuseRNN, Algorithm)]
    assert_same_run(*runs)


def test_a_subclass_hears_what_happens_through_one_hook():
    class Listening(Algorithm):
        heard = ()

        def report(self, kind, row, **facts):
            self.heard += ((row, kind),) * (kind not in ("scores", "drift test"))

    model = Listening(**QUICK)
    events = mv.prequential(model, CASES["drifts"][0]).events.query("kind != 'recall'")
    assert len(events) and sorted(model.heard) == sorted(zip(events["row"], events["kind"], strict=True))


def test_the_kernel_can_be_stepped_through_as_plain_python():
    code = """
import inspect
import museviz as mv
from museviz.engine.kernel.step import advance
assert inspect.isfunction(advance)
data = mv.datasets.compose("line20-200_line140-100")
for make in (mv.MuseRNN, mv.MuseRNN.tuned):
    print(mv.prequential(make(window=50), data, delay=2).predictions.tolist())
"""
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    data = mv.datasets.compose("line20-200_line140-100")
    runs = [mv.prequential(make(window=50), data, delay=2) for make in (mv.MuseRNN, mv.MuseRNN.tuned)]
    assert list(map(json.loads, said.splitlines())) == [run.predictions.tolist() for run in runs]


def test_it_refuses_the_tuned_models_settings():
    with pytest.raises(mv.InputError, match="kalman is not part of the paper's model"):
        Algorithm(kalman=True)
