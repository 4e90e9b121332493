"""A subclass of Algorithm that overrides one step."""

import traceback

import numpy as np
import pytest

import museviz as mv
from museviz.labs.stream.report import report_html
from museviz.muse.algorithm import Algorithm
from museviz.plots.stream.tracks import draw_tracks
from tests.learners.examples import Faulty, Impatient
from tests.muse.helpers import drifting

DATA = drifting(500, every=250)


@pytest.fixture(scope="module")
def run():
    return mv.prequential(Impatient(window=50, max_units=200), DATA)


def test_a_check_becomes_events_a_sentence_and_a_track(run):
    grown = run.events.query("kind == 'grow'")
    assert len(grown) > 3 and (grown["level"] >= 1.5).all() and (grown["limit"] == 1.5).all()
    event = grown.iloc[-1]
    (reason,) = (one for one in run.explain(int(event["row"])).events if one.kind == "grow")
    assert f"loss was {event['level']:.4g}" in reason.sentence and reason.rule == "loss ≥ threshold"
    calm = next(row for row in range(100, 200) if row not in set(run.events["row"]))
    assert "loss is" in run.explain(calm).tests[0].sentence and "bias" not in repr(run.explain(calm))
    fired = run.signals(points=500).bias.query("level >= limit").index
    assert fired.tolist() == grown["row"].tolist()
    titles = [drawing.title for drawing in draw_tracks(run, None, 0, 500)]
    assert titles[-3:-1] == ["Your check for growth", "Variance ÷ threshold"]


def test_time_travel_forks_and_the_replay_page_work(run):
    row = int(run.events.query("kind == 'grow'")["row"].iloc[1])
    assert (
        mv.prequential(run.model_at(row), DATA[row:]).predictions.tolist() == run.predictions[row:].tolist()
    )
    assert run.inspect(row).prediction == run.predictions[row] and row in set(run.lives["born"])
    assert run.fork(row, forbid="grow").events.query("row == @row")["kind"].tolist() == ["veto"]
    assert run.fork(row, surprise=99.0).events.query("kind == 'grow'")["row"].max() < row
    assert "Impatient(window=50, max_units=200)" in (page := report_html(run)) and "loss was" in page


def test_a_setting_is_checked_and_belongs_to_its_class():
    assert Impatient(surprise=2).surprise == 2.0 and repr(Impatient(surprise=2)) == "Impatient(surprise=2.0)"
    with pytest.raises(mv.InputError, match="surprise must be a number"):
        Impatient(surprise="high")
    with pytest.raises(mv.InputError, match="no setting called 'surprise'"):
        Algorithm(surprise=2)


def test_other_steps_can_be_overridden():
    class Odd(Algorithm):
        def should_grow(self, layer, x, y_prev, y):
            return self.rows_seen % 100 == 0

        def make_unit(self, weights, x):
            return x + 7, 0.0, np.zeros(len(weights.c))

        def score(self, right):
            for layer, hit in zip(self.layers, right, strict=True):
                layer.score += hit

    run = mv.prequential(Odd(prune_units=False, learning_rate=0.0), DATA)
    assert run.events["row"].tolist() == [99, 199, 299, 399, 499]
    assert run.replay.end.part(0).incoming.min() > 0
    scores = next(one for one in draw_tracks(run, None, 0, 500) if one.title == "Layer scores")
    assert scores.high > 0.9 * run.accuracy * 500


@pytest.mark.parametrize(
    ("chunk_size", "kept", "where"), [(1, 300, "on row 300"), (7, 294, "rows 294 to 300")]
)
def test_an_error_keeps_its_traceback_its_row_and_the_run(chunk_size, kept, where):
    model = Faulty()
    with pytest.raises(ZeroDivisionError) as raised:
        mv.prequential(model, DATA, chunk_size)
    assert traceback.extract_tb(raised.tb)[-1].name == "should_prune" and where in raised.value.__notes__[0]
    whole = mv.prequential(model, DATA[:kept], chunk_size)
    assert raised.value.run.predictions.tolist() == whole.predictions.tolist()
    assert repr(raised.value.run.explain(kept - 1)) == repr(whole.explain(kept - 1))


def test_a_rule_that_returns_nothing_is_told_so():
    class Silent(Algorithm):
        def should_grow(self, layer, x, y_prev, y):
            pass

    with pytest.raises(TypeError, match=r"should_grow must return a museviz\.Check"):
        mv.prequential(Silent(), DATA)


def test_a_sweep_varies_its_setting_on_other_cores_and_notices_edits(tmp_path):
    def rule(threshold):
        class Local(Impatient):
            def should_prune(self, layer, x, y_prev, y):
                return mv.Check("size", len(layer.units), threshold)

        return Local()

    data = DATA[:200]
    table = mv.sweep(data, {"mine": rule(3), "paper": "paper"}, surprise=[1, 9], jobs=2, cache=tmp_path)
    assert table["model"].tolist() == ["mine", "mine", "paper"] and table["error"].isna().all()
    assert table["accuracy"][0] == mv.prequential(rule(3).remade(surprise=1), data).accuracy
    edited = mv.sweep(data, rule(30), surprise=9, jobs=1, cache=tmp_path)
    assert edited["parameters"][0] == mv.prequential(rule(30).remade(surprise=9), data).parameters
    assert len(list(tmp_path.iterdir())) == 4
