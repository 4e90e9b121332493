"""Sweeps, from Python and from the command line."""

import dataclasses
import importlib.util
import io
import shutil

import pandas as pd
import pytest

import museviz as mv
from museviz.cli import main
from museviz.experiments import ablations, cells, sweeps
from museviz.learners.baselines import BASELINES

LINES = mv.datasets.load("lines", rows=3000)
TIMES = ["seconds", "rows_per_second"]


def test_each_row_is_the_run_that_it_names():
    seen = []
    data = [LINES, mv.datasets.load("markov", rows=2000)]
    table = mv.sweep(
        data,
        ["paper", "tuned"],
        eta=[0.2, 1],
        chunk_size=50,
        seeds=2,
        progress=lambda *step: seen.append(step),
    )
    assert len(table) == len(table.drop_duplicates(["data", "model", "eta", "seed"])) == 16
    assert seen[0][0] == 0 and seen[-1][0] == seen[-1][1] and table["error"].isna().all()
    for row in table.itertuples():
        model = (mv.MuseRNN if row.model == "paper" else mv.MuseRNN.tuned)(eta=row.eta, seed=row.seed)
        run = mv.prequential(model, data[row.data == "markov"], 50)
        assert (row.accuracy, row.layers, row.units) == (run.accuracy, run.layers, run.units)


def test_windows_add_up_to_the_run():
    windows, run = mv.sweep(LINES, windows=True), mv.prequential(mv.MuseRNN(), LINES)
    scored = windows["row"].diff().fillna(windows["row"] - 1)  # Row 0 comes before any label.
    assert (windows["accuracy"] * scored).sum() / scored.sum() == pytest.approx(run.accuracy)
    assert windows.set_index("row")["units"][run.windows["stop"]].tolist() == run.windows["units"].tolist()


def test_ial_sweeps_too():
    table = mv.sweep("glass", "ial", approach=["ad", "batch"], seeds=[3])
    wanted = [mv.ial.train(mv.datasets.load("glass"), a, seed=3).test_error for a in ("ad", "batch")]
    assert table["test_error"].tolist() == wanted


def test_a_baseline_is_not_repeated_for_what_it_ignores():
    table = mv.sweep(LINES, ["paper", "majority", "rnn"], eta=[0.2, 1], seeds=2, jobs=1)
    assert table["model"].value_counts().to_dict() == {"paper": 4, "rnn": 2, "majority": 1}


def test_each_ablation_switches_one_thing_off():
    whole, *others = ablations(mv.MuseRNN(eta=1)).values()
    changes = [other.settings.differences(whole.settings) for other in others]
    assert whole.settings.eta == 1 and all(list(change.values()) == [False] for change in changes)
    assert len({name for change in changes for name in change}) == len(others)


def test_data_sets_of_one_name_stay_apart():
    assert mv.sweep([LINES, LINES[:500]])["data"].tolist() == ["lines", "lines (2)"]


def test_threads_processes_and_a_cluster_agree():
    distributed = pytest.importorskip("distributed")

    def table(model, **where):
        return mv.sweep(LINES, model, eta=[0.2, 1], seeds=2, **where).drop(columns=TIMES)

    alone = table(["paper", "nse"], jobs=1)
    pd.testing.assert_frame_equal(table(["paper", "nse"], jobs=2), alone)
    pd.testing.assert_frame_equal(table("paper", jobs=2), alone[:4], check_dtype=False)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as c:
        pd.testing.assert_frame_equal(table(["paper", "nse"], cluster=c.scheduler_address), alone)
        with distributed.Client(c) as client:
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= len(
                alone
            )


def to_compute(*arguments, **keywords):
    """How many runs of a sweep are not in its cache."""
    seen = []
    mv.sweep(*arguments, jobs=1, progress=lambda done, total: seen.append(total - done), **keywords)
    return seen[0]


def test_an_interrupted_sweep_resumes(tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mv.sweep(LINES, seeds=5, cache=tmp_path, progress=interrupt)
    assert to_compute(LINES, seeds=5, cache=tmp_path) == 3
    next(tmp_path.iterdir()).write_text("{ cut sh")
    assert to_compute(LINES, seeds=5, cache=tmp_path) == 1
    kept, fresh = mv.sweep(LINES, seeds=5, cache=tmp_path), mv.sweep(LINES, seeds=5)
    pd.testing.assert_frame_equal(kept.drop(columns=TIMES), fresh.drop(columns=TIMES))


def test_no_stale_run_is_reused(tmp_path):
    X = LINES.X.copy()
    X[-1, -1] += 1e-9
    assert [to_compute(LINES, cache=tmp_path) for _ in range(2)] == [1, 0]
    assert to_compute(mv.Dataset(X, LINES.y, name="lines"), cache=tmp_path) == 1
    for change in ({"eta": 0.6}, {"seed": 1}, {"chunk_size": 2}, {"prune_units": False}):
        assert to_compute(LINES, cache=tmp_path, **change) == 1


@pytest.mark.parametrize(
    ("model", "source"),
    [
        ("paper", "engine/kernel/step.py"),
        ("rnn", "learners/baselines/kernel/bptt.py"),
        ("ial", "ial/itid.py"),
    ],
)
def test_changed_code_changes_the_key(model, source, tmp_path, monkeypatch):
    [cell], copy = sweeps.plan(LINES, model, None, {}), tmp_path / "museviz"
    shutil.copytree(cells._PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__", "labs", "datasets"))
    monkeypatch.setattr(cells, "_PACKAGE", copy)
    monkeypatch.setattr(cells, "_code", cells._code.__wrapped__)
    before = cell.key
    (copy / "cli/run.py").write_text("")
    assert cell.key == before
    (copy / source).write_text("")
    assert cell.key != before


def test_a_failed_run_is_reported_and_not_kept(tmp_path, monkeypatch):
    monkeypatch.setitem(BASELINES, "nse", dataclasses.replace(BASELINES["nse"], predict=lambda *_: 1 / 0))
    table = mv.sweep(LINES, ["nse", "paper"], jobs=1, cache=tmp_path)
    assert table["error"].fillna("").tolist() == ["ZeroDivisionError: division by zero", ""]
    assert table["accuracy"].isna().tolist() == [True, False] and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"etaa": [1]}, "Did you mean eta"),
        ({"eta": [0.5, -1]}, "eta must be"),
        ({"eta": []}, "no values"),
        ({"seeds": 0}, "no values"),
        ({"seeds": 10**12}, "Give fewer"),
        ({"seeds": 2, "seed": 1}, "not both"),
        ({"model": "tunde"}, "Did you mean 'tuned'"),
        ({"model": ["ial", "paper"]}, "apart"),
        ({"model": "ial", "windows": True}, "no windows"),
        ({"model": "rnn", "eta": 1}, "no setting eta"),
        ({"data": LINES.X}, "must be a Dataset"),
        ({"jobs": 0}, "jobs must be"),
        ({"cluster": "no-such-scheme://"}, "Dask"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(mv.InputError, match=message):
        mv.sweep(**{"data": LINES, **keywords})


def test_without_river_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(mv.InputError, match=r"museviz\[peers\]"):
        mv.sweep(LINES, "arf")


def test_the_command_gives_the_functions_table(capsys):
    flags = "--rows 3000 --eta 0.2:1:3 --prune-units on,off --seeds 2 --chunk-size 10"
    assert main(["sweep", "lines", *flags.split()]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out)).drop(columns=[*TIMES, "error"])
    wanted = mv.sweep(LINES, eta=[0.2, 0.6, 1], prune_units=[True, False], seeds=2, chunk_size=10)
    pd.testing.assert_frame_equal(printed, wanted.drop(columns=[*TIMES, "error"]))


@pytest.mark.parametrize("flags", ["--eta fast", "--eta 0:1:1", "--approach ad", "--out no/such/folder.csv"])
def test_the_command_refuses_bad_flags_in_one_line(flags, capsys):
    assert main(["sweep", "lines", *flags.split()]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1
