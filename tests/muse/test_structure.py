"""Growth, pruning, drift and layers."""

import numpy as np
import pytest

import museviz as mv
from museviz.muse import equations
from museviz.muse.drift import DRIFT, STABLE, check_drift
from tests.muse.helpers import both_presets, drifting, same_weights, winner


def drift_rate(before, after, trials):
    rng, rates = np.random.default_rng(0), np.repeat([before, after], 1000)
    return np.mean([check_drift(rng.random(2000) < rates).state == DRIFT for _ in range(trials)])


def test_the_detectors_hit_and_false_alarm_rates():
    assert drift_rate(0.1, 0.3, 300) == 1
    assert 0.55 < drift_rate(0.1, 0.2, 300) < 0.8
    assert drift_rate(0.1, 0.1, 2000) == drift_rate(0.4, 0.4, 2000) == 0


def test_a_falling_error_is_no_drift():
    assert check_drift(np.repeat([1, 0], 1000)).state == STABLE


@both_presets
def test_only_the_winner_changes(make):
    run = mv.prequential(make(), drifting(), chunk_size=500)
    before, after = run.model_at(8000), run.model_at(8500)
    unchanged = [same_weights(*pair) for pair in zip(before.layers, after.layers, strict=True)]
    assert len(unchanged) > 1
    assert unchanged == [not layer.is_winner for layer in after.layers]


def test_a_drift_adds_a_copy_of_the_best_layer():
    run = mv.prequential(mv.MuseRNN(learning_rate=0.02), drifting(4000))
    best = run.windows.iloc[:3].sort_values("accuracy", kind="stable").iloc[-1]
    assert run.events.query("kind in ['drift', 'layer']")["row"].tolist() == [3999, 3999]
    # With no learning at the drift's own row, the new layer is the bare copy.
    added = run.fork(3999, learning_rate=0.0).model_at(4000).layers[1]
    assert same_weights(added, run.model_at(best["stop"] - 1).layers[0])
    assert (added.score, added.is_winner) == (pytest.approx(best["accuracy"]), True)


def test_a_warned_window_is_rehearsed_by_the_new_layer():
    def flipped(share):
        data = drifting(5000, classes=2, every=5000)
        flips = np.random.default_rng(1).random(5000) < np.repeat([0, 0, 0, share, 0.45], 1000)
        return mv.prequential(mv.MuseRNN(), mv.Dataset(data.X, data.y ^ flips))

    runs = (flipped(share) for share in np.arange(0.08, 0.14, 0.002))
    run = next(run for run in runs if run.windows["drift"].tolist()[3:] == ["warning", "drift"])
    unwarned = run.fork(3999, forbid="warning")
    assert run.replay.end.state.net.layers["seen"][1] == 1001
    assert unwarned.replay.end.state.net.layers["seen"][1] == 1
    assert same_weights(run.model_at(5000).layers[0], unwarned.model_at(5000).layers[0])


def test_the_gini_check_passes_over_a_candidate_that_would_dominate():
    # At a large η one unit can outshine the others by orders of magnitude.
    data = drifting(40)
    run = mv.prequential(mv.MuseRNN(eta=10, learning_rate=0, grow_units=False, prune_units=False), data)
    for row in range(10, 30):
        run = run.fork(row, force="grow")
    grown = run.record.events
    assert (grown["candidates"] > 1).any()
    assert ((grown["gini_after"] > grown["gini_before"]) | (grown["candidates"] == 10)).all()
    for event in grown[grown["candidates"] > 1]:
        row = event["row"]
        x = equations.standardise(data.X[row], data.X[: row + 1].mean(axis=0), data.X[: row + 1].std(axis=0))
        H = equations.forward(
            winner(run.model_at(row + 1)).weights, x, np.eye(3)[data.y[row - 1]], run.settings
        ).H
        assert equations.gini(H) == pytest.approx(event["gini_after"])


def test_pruning_folds_the_least_active_unit_into_the_bias():
    run = mv.prequential(mv.MuseRNN(), drifting(600)).fork(500, force="prune", learning_rate=0.0)
    before, after = winner(run.model_at(500)), winner(run.model_at(501))
    weakest = before.mean_activations.argmin()
    assert set(before.units) - set(after.units) == {before.units[weakest]}
    share = before.weights.V[:, weakest] * before.mean_activations[weakest]
    assert after.weights.c == pytest.approx(before.weights.c + share)


@both_presets
def test_caps_hold_and_show_in_the_trace(make):
    run = mv.prequential(make(max_units=2, max_layers=1), drifting())
    assert (run.layers, run.windows["units"].max()) == (1, 2)
    assert {"unit cap", "layer cap"} <= set(run.events["kind"])


@pytest.mark.parametrize(
    ("switch", "kind"), [("grow_units", "grow"), ("prune_units", "prune"), ("grow_layers", "layer")]
)
def test_a_switch_turns_its_event_off(switch, kind):
    data = mv.datasets.load("lines")
    assert kind in set(mv.prequential(mv.MuseRNN(), data).events["kind"])
    assert kind not in set(mv.prequential(mv.MuseRNN(**{switch: False}), data).events["kind"])


@both_presets
def test_lives_agree_with_the_model_at_any_row(make):
    run = mv.prequential(make(), mv.datasets.load("lines"))
    lives = run.lives.fillna({"pruned": 10**9})
    for row in (1, 40, 5000, 12345, 24000):
        alive = lives[(lives["born"] < row) & (lives["pruned"] >= row)]
        expected = {(layer.number, unit) for layer in run.model_at(row).layers for unit in layer.units}
        assert set(zip(alive["layer"], alive["unit"], strict=True)) == expected
