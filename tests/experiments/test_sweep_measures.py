"""Sweeps and the command line give the measures and take the protocols of a run."""

import json

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.cli import main
from museviz.learners.baselines import peers
from museviz.runs.measuring.metrics import MEASURES
from tests.muse.helpers import drifting

PROTOCOL = {"chunk_size": 3, "delay": 40, "label_share": 0.5, "class_weight": {1: 2.5}}


def test_a_sweep_scores_as_a_run_does():
    pytest.importorskip("river")
    data = drifting(1500, classes=2, every=800)
    table = mv.sweep(data, ["tuned", "logistic", "no-change", "majority"], jobs=1, **PROTOCOL).set_index(
        "model"
    )
    ours = mv.prequential(mv.MuseRNN.tuned(), data, **PROTOCOL)
    theirs = mv.prequential(peers.river_model("logistic", 0, 2), data, **PROTOCOL)
    for name, run in {"tuned": ours, "logistic": theirs}.items():
        assert table.loc[name, list(MEASURES)].tolist() == pytest.approx([run.metrics()[m] for m in MEASURES])
    assert table["accuracy"].tolist()[2:] == [ours.metrics()["no_change"], ours.metrics()["majority"]]
    assert np.isnan(table.loc["majority", "auc"])
    assert table.loc["tuned", ["hits", "recalled", "misses"]].sum() == 1


def test_protocols_are_axes_of_a_sweep():
    data = drifting(1200, classes=2)
    table = mv.sweep(
        data, ["rnn", "nse"], delay=[0, 300], sample_weight=np.where(data.y, 20, 1), windows=True, jobs=1
    )
    assert table["error"].isna().all() and table.groupby(["model", "delay"]).ngroups == 4
    plain = mv.sweep(data, ["rnn", "nse"], windows=True, jobs=1)
    for model in ("rnn", "nse"):
        losses = [one["log_loss"][one["model"] == model].to_numpy() for one in (plain, table)]
        assert (losses[0] != losses[1][:60]).any() and (losses[1][:60] != losses[1][60:]).any()


def test_the_command_line_takes_a_protocol(tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(600, 2))
    y, weights = np.where(X[:, 0] > 1.3, "yes", "no"), np.arange(600) % 3 / 2
    pd.DataFrame({"a": X[:, 0], "w": weights, "b": X[:, 1], "y": y}).to_csv(tmp_path / "t.csv", index=False)
    flags = "--tuned --delay 9 --label-share 0.8 --class-weight yes=4 --sample-weight w --json"
    main(["run", str(tmp_path / "t.csv"), *flags.split()])
    found = json.loads(capsys.readouterr().out)
    keywords = {"delay": 9, "label_share": 0.8, "class_weight": {"yes": 4}, "sample_weight": weights}
    run = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, y), **keywords)
    assert (found["features"], found["auc"]) == (2, pytest.approx(run.metrics()["auc"]))
    assert found["findings"][0]["kind"] == "imbalance"
