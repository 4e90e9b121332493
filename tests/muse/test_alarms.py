"""An alarm means that the data changed: streams that do not drift, with late, few and weighted labels."""

import numpy as np
import pytest

import museviz as mv
from museviz.muse import drift
from tests.muse.helpers import both_presets, drifting


def alarms(make, data, seeds=range(3), cautious=True, **protocol):
    runs = (mv.prequential(make(seed=seed, cautious_alarms=cautious), data, **protocol) for seed in seeds)
    return sum(int((run.events["kind"] == "drift").sum()) for run in runs)


@both_presets
@pytest.mark.parametrize("protocol", [{"delay": 500}, {"chunk_size": 1000}, {"label_share": 0.1}], ids=str)
def test_errors_that_come_in_runs_raise_none(make, protocol):
    assert alarms(make, mv.datasets.load("markov"), **protocol) == 0


def test_a_rare_class_of_great_weight_raises_none():
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.03
    data = mv.Dataset(rng.normal(size=(len(y), 5)) + y[:, None], y)
    with_care, without = (
        alarms(mv.MuseRNN.tuned, data, cautious=on, class_weight="balanced") for on in (True, False)
    )
    assert with_care == 0 < without


def test_a_net_whose_own_error_wanders_raises_none():
    data = mv.datasets.compose("xor-20000-n0.05")
    with_care, without = (alarms(mv.MuseRNN, data, cautious=on, chunk_size=1000) for on in (True, False))
    assert with_care == 0 < without


@both_presets
@pytest.mark.parametrize("detector", ["hoeffding", "ddm"])
def test_rows_of_weight_0_change_nothing_whatever_their_labels(make, detector):
    data, ignored = drifting(6000, classes=2, every=10**6), np.arange(6000) // 1000 == 3
    runs = [
        mv.prequential(
            make(detector=detector, learned_feedback=False), mv.Dataset(data.X, y), sample_weight=~ignored
        )
        for y in (data.y, data.y ^ ignored)
    ]
    assert runs[0].predictions.tolist() == runs[1].predictions.tolist()
    assert runs[0].events["row"].tolist() == runs[1].events["row"].tolist()


@pytest.mark.parametrize("stay", [0.5, 0.8, 0.95])
def test_the_run_factor_is_the_variance_of_a_markov_chains_mean(stay):
    """A two-state chain that stays with that chance: its means vary stay / (1 − stay) times more."""
    errors = np.cumsum(np.random.default_rng(0).random(400_000) > stay) % 2
    measured = errors.reshape(-1, 500).mean(axis=1).var() / (0.25 / 500)
    assert drift.run_factor(errors, 200_000) == pytest.approx(measured, rel=0.15)
