"""Time travel, explanations, signals and what-ifs."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.plots.stream.tracks import WARNING_SHARE, drift_track
from museviz.runs.recording import checkpoints
from tests.muse.helpers import both_presets, drifting, every_variant, same_model


@every_variant
@pytest.mark.parametrize("chunk_size", [1, 300, 2500])
def test_the_model_at_a_row_repeats_the_rest_of_the_run(make, chunk_size):
    data, model = drifting(), make()
    run = mv.prequential(model, data, chunk_size)
    for row in (0, 1, 3999, 4000, 4321, 8999):
        then = run.model_at(row)
        assert then.predict(data.X[row : row + 1])[0] == run.predictions[row]
        rest = mv.prequential(then, data[row:], chunk_size)
        assert np.array_equal(rest.predictions, run.predictions[row:])
        assert same_model(then, model)
        # A recall is judged by the rows around it, which the rest of a run may lack.
        later = run.events.query("effective > @row and kind != 'recall'")
        assert rest.events.query("kind != 'recall'")["kind"].tolist() == later["kind"].tolist()
        assert rest.inspect(0).prediction == run.predictions[row]


def test_checkpoints_stay_within_their_budget(monkeypatch):
    data = drifting(200_000)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_BYTES", 3_000_000)
    run = mv.prequential(mv.MuseRNN(), data)
    states = run.replay.recording.checkpoints.kept
    assert len(states) > 2 and sum(state.size for state in states) <= 3_000_000
    assert np.array_equal(
        mv.prequential(run.model_at(190_001), data[190_001:]).predictions, run.predictions[190_001:]
    )


def test_a_replay_that_differs_says_so():
    run = mv.prequential(mv.MuseRNN(), drifting(500))
    run.record.rows["predicted"][100] += 1
    with pytest.warns(RuntimeWarning, match="other predictions"):
        run.model_at(200)


@both_presets
@pytest.mark.parametrize("chunk_size", [1, 1000])
def test_every_event_is_explained_by_numbers_that_fire_it(make, chunk_size):
    run = mv.prequential(make(), mv.datasets.load("lines"), chunk_size)
    wrong = run.predictions != run.data.y
    assert {"grow", "drift", "layer"} <= set(run.events["kind"])
    for row, events in run.events.groupby("row"):
        reasons = [reason for reason in run.explain(row).events if reason.kind != "winner"]
        assert [reason.kind for reason in reasons] == events["kind"].tolist()
        for reason, (_, event) in zip(reasons, events.iterrows(), strict=True):
            n = reason.numbers
            if reason.kind in ("recall", "rescale"):
                continue
            assert reason.nearness >= 1
            assert all(event[name] == n[name] for name in n.keys() & set(event.index))
            if reason.kind == "drift":
                tested = wrong[row + 1 - int(n["rows_since"]) :][: int(n["rows"])]
                before, after = np.split(tested, [int(n["cut"])])
                assert (n["error_before"], n["error_after"]) == pytest.approx((before.mean(), after.mean()))
                assert f"{n['gap']:.3f}"[:4] in reason.inequality


@both_presets
def test_a_change_of_winner_is_explained_by_the_scores(make):
    run = mv.prequential(make(), mv.datasets.load("lines"))
    row = run.signals(8000, 8200).winners.index[1] - 1
    (reason,) = (reason for reason in run.explain(row).events if reason.kind == "winner")
    layers = run.model_at(row + 1).layers
    new, old = layers[reason.numbers["new"] - 1], layers[reason.numbers["old"] - 1]
    assert new.is_winner
    assert (reason.numbers["new_score"], reason.numbers["old_score"]) == (new.score, old.score)


@both_presets
@pytest.mark.parametrize("chunk_size", [1, 300])
def test_one_row_end_to_end(make, chunk_size):
    data = drifting()
    run = mv.prequential(make(), data, chunk_size)
    seen = run.inspect(7777)
    layers = seen.layers
    assert seen.probabilities[layers["winner"]].to_numpy() == pytest.approx(
        run.model_at(7777).predict_proba(data.X[7777:7778])
    )
    own = layers["answer"]
    if seen.unblended is not None:
        own = own.mask(layers["winner"], seen.unblended.idxmax())
    step = np.where(own == seen.label, 1, -1) * run.settings.epsilon
    assert layers["score_after"].to_numpy() == pytest.approx(
        np.clip(layers["score_before"] + step, 0, 1).to_numpy()
    )


@both_presets
def test_signals_are_exact_at_single_rows_and_keep_every_event(make):
    run = mv.prequential(make(), mv.datasets.load("lines"))
    near = run.signals(7990, 8050)
    assert near.stride == 1
    for row in (7990, 8010, 8049):
        assert near.scores.loc[row].tolist() == [layer.score for layer in run.model_at(row + 1).layers]
        assert near.accuracy.loc[row, "accuracy"] == np.mean(
            (run.predictions == run.data.y)[row + 1 - near.span : row + 1]
        )
    far = run.signals(points=5)
    assert far.marks.groupby("kind")["count"].sum().to_dict() == run.events["kind"].value_counts().to_dict()
    assert far.sizes.sum(axis=1).max() == run.signals(points=24000).sizes.sum(axis=1).max()


@both_presets
@pytest.mark.parametrize("chunk_size", [1, 300])
def test_a_fork_shares_the_past_and_then_differs(make, chunk_size):
    data = drifting()
    run = mv.prequential(make(), data, chunk_size)
    assert np.array_equal(run.fork(4321).predictions, run.predictions)
    fork = run.fork(4321, eta=3.0)
    assert np.array_equal(fork.predictions[:4321], run.predictions[:4321])
    assert not np.array_equal(fork.predictions, run.predictions)
    assert (fork.model_at(4320).settings.eta, fork.model_at(4321).settings.eta) == (run.settings.eta, 3.0)
    again = mv.prequential(fork.model_at(100), data[100:], chunk_size)
    assert np.array_equal(again.predictions, fork.predictions[100:])


@both_presets
@pytest.mark.parametrize("chunk_size", [1, 300])
@pytest.mark.parametrize("kind", ["grow", "prune", "layer"])
def test_forcing_an_event(make, chunk_size, kind):
    run = mv.prequential(make(), drifting(), chunk_size)
    fork = run.fork(2345, force=kind)
    assert fork.events.query("forced")[["row", "kind"]].to_numpy().tolist() == [[2345, kind]]
    pd.testing.assert_frame_equal(fork.events.query("row < 2100"), run.events.query("row < 2100"))
    assert "forced" in fork.explain(2345).events[0].sentence


@pytest.mark.parametrize("kind", ["grow", "prune", "drift", "layer"])
def test_forbidding_an_event(kind):
    run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines"))
    row = run.events.query("kind == @kind")["row"].iloc[-1]
    nearby = run.fork(row, forbid=kind).events.query("@row <= row <= @row + 1")["kind"].tolist()
    assert "veto" in nearby and kind not in nearby


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ({"forbid": "drift"}, "no drift event"),
        ({"force": "rain"}, "force must"),
        ({"window": 50}, "cannot change"),
    ],
)
def test_an_impossible_fork_is_refused(what, message):
    with pytest.raises(mv.InputError, match=message):
        mv.prequential(mv.MuseRNN(), drifting(100)).fork(50, **what)


def test_an_explanation_draws_its_drift_test_in_a_notebook():
    run = mv.prequential(mv.MuseRNN(), drifting())
    explanation = run.explain(3999)
    page = ElementTree.fromstring(f"<p>{explanation._repr_html_().replace('<br>', '')}</p>")
    assert explanation.events[0].sentence in "".join(page.itertext())
    *_, mean = (line.get("points").split() for line in page.iter("polyline"))
    (_, before), (cut, _), _, (_, after) = (map(float, point.split(",")) for point in mean)
    assert after < before and cut == pytest.approx(150, abs=5)  # SVG's y runs downwards; the cut is midway


def test_a_forced_layer_is_not_blamed_on_a_drift():
    run = mv.prequential(mv.MuseRNN(grow_layers=False), mv.datasets.load("lines", rows=4100))
    said = repr(run.fork(4031, force="layer").explain(4031))
    assert "because you forced a new layer" in said and "of the drift" not in said


def test_at_the_cap_the_cap_is_the_reason():
    run = mv.prequential(mv.MuseRNN.tuned(max_units=2), mv.datasets.load("lines", rows=500))
    assert run.predictions[400] == run.data.y[400]
    assert "at the cap of 2 units" in run.explain(400).tests[0].sentence


def test_a_stable_drift_test_speaks_of_all_its_rows():
    run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines", rows=3100))
    error = (run.predictions != run.data.y)[1000:3000].sum() / 2000
    sentence = run.explain(3050).tests[-1].sentence
    assert f"stable: {error:.1%} of its 2,000 rows, from row 1,000 on, were wrong" in sentence


def test_under_the_burst_test_each_verdict_is_drawn_between_its_own_lines():
    signals = mv.prequential(mv.MuseRNN.tuned(window=100, alpha=0.01), mv.datasets.load("lines")).signals()
    marks = drift_track(signals, None).parts["marks"]
    heights = dict(zip(marks["x"], marks["y"], strict=True))
    states = signals.checks["state"]
    assert set(states) == {"stable", "warning", "drift"}
    for row, state in states.items():
        assert state == (
            "drift" if heights[row] > 1 else "warning" if heights[row] > WARNING_SHARE else "stable"
        )
