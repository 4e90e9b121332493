"""Rows that arrive one by one."""

import itertools
import queue

import numpy as np
import pytest
from river import datasets, tree

import museviz as mv
from museviz import storage
from museviz.live import tape
from museviz.live.tape import Tape
from museviz.runs.recording.protocol import Protocol
from tests.learners.examples import Impatient
from tests.muse.helpers import both_presets, drifting


def late_comers(rows=6000):
    """A third feature and a third class turn up part of the way through."""
    for i, (a, b, c) in enumerate(np.random.default_rng(0).uniform(-1, 1, (rows, 3))):
        x = {"a": a, "b": b} | ({"c": c} if i >= 1234 else {})
        yield x, "late" if i >= 2345 and c > 0.5 else "up" if a > 0 else "down"


@both_presets
@pytest.mark.parametrize("chunk_size", [1, 50])
def test_the_run_does_not_depend_on_how_rows_are_batched_and_replays_exactly(make, chunk_size):
    at_once = mv.LiveRun(late_comers(), make(), chunk_size=chunk_size).wait()
    trickled = Tape(make(), Protocol(chunk_size))
    for i, pair in enumerate(late_comers()):
        trickled.add(*pair)
        if i % 97 == 0:
            trickled.learn()
    trickled.learn(last=True)
    assert trickled.run().predictions.tolist() == at_once.predictions.tolist()
    assert "late" not in at_once.predictions[:2346] and "late" in at_once.predictions
    assert at_once.model_at(1200).feature_names == ["a", "b"]
    rest = mv.prequential(at_once.model_at(1111), at_once.data[1111:], chunk_size)
    assert rest.predictions.tolist() == at_once.predictions[1111:].tolist()
    assert at_once.inspect(0).prediction is None


def test_memory_is_bounded_and_time_travel_reaches_the_horizon(monkeypatch):
    monkeypatch.setattr(tape, "MAX_SUMMARIES", 10)
    data = drifting(20_000)
    whole = mv.LiveRun(zip(data.X, data.y, strict=True)).wait()
    live = mv.LiveRun(zip(data.X, data.y, strict=True), horizon=2000)
    run = live.wait()
    assert 2000 <= len(run.rows) <= 2500 and run.rows.stop == 20_000
    assert run.model_at(18_001).predict(data.X[18_001:18_002])[0] == whole.predictions[18_001]
    assert run.signals().start == run.rows.start
    with pytest.raises(mv.InputError, match="horizon"):
        run.model_at(100)
    windows = live.windows
    assert len(windows) < 15
    assert np.average(windows["accuracy"], weights=windows["scored"]) == pytest.approx(whole.accuracy)


def test_pausing_loses_no_row():
    rows = queue.Queue()
    live = mv.LiveRun(iter(rows.get, None))
    live.pause()
    for pair in [*late_comers(300), None]:
        rows.put(pair)
    assert live.wait(timeout=0.1) is None
    live.resume()
    assert len(live.wait().rows) == 300


def test_an_endless_stream_can_be_stopped():
    live = mv.LiveRun(itertools.cycle(late_comers(100)))
    live.stop()
    live.wait(timeout=60)
    assert live.ended


def test_a_river_stream_and_text_features():
    assert mv.LiveRun(datasets.Phishing()).wait().accuracy > 0.75
    colours = np.random.default_rng(0).choice(["red", "blue"], 2000).tolist()
    run = mv.LiveRun(({"colour": colour}, colour == "red") for colour in colours).wait()
    assert sorted(run.feature_names) == ["colour=blue", "colour=red"]
    assert run.metrics(skip=1500)["accuracy"] > 0.95


def test_a_bad_row_ends_the_stream_and_keeps_what_came_before():
    live = mv.LiveRun([*late_comers(50), ({"a": float("inf")}, "up")])
    with pytest.raises(mv.InputError, match="'a' is infinite"):
        live.wait()
    assert len(live.run().rows) == 50


def test_the_order_of_keys_does_not_matter():
    rows = list(late_comers(1500))
    backwards = [(dict(reversed(x.items())), y) for x, y in rows]
    assert mv.LiveRun(rows).wait().predictions.tolist() == mv.LiveRun(backwards).wait().predictions.tolist()


def test_a_spent_iterator_or_one_without_labels_is_told():
    mv.LiveRun(rows := late_comers(10)).wait()
    with pytest.raises(mv.InputError, match="spent"):
        mv.LiveRun(rows).wait()
    with pytest.warns(UserWarning, match="before its first label"):
        assert mv.LiveRun([({"a": 1}, None)]).wait() is None


@pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned, Impatient], ids=["paper", "tuned", "own"])
@pytest.mark.parametrize(
    "protocol",
    [
        {"delay": 170, "chunk_size": 3},
        {"label_share": 0.3, "label_seed": 2, "class_weight": "balanced", "delay": 5},
        {"class_weight": {1: 3}},
    ],
)
def test_late_few_or_weighted_labels_give_the_run_of_prequential(make, protocol):
    data = drifting(1500, every=500)
    whole = mv.prequential(make(window=100), data, **protocol)
    rows = zip(data.X, data.y, strict=True)
    run = mv.LiveRun(rows, make(window=100), classes=data.classes, horizon=800, **protocol).wait()
    first = run.rows.start
    assert first > 0 and run.predictions.tolist() == whole.predictions[first:].tolist()
    assert run.accuracy == whole.metrics(skip=first)["accuracy"]
    assert run.sizes.iloc[0].sum() == sum(whole.replay.at(first).sizes) or protocol["delay"]
    assert run.inspect(1400).prediction == whole.predictions[1400] and not run.replay.differs
    assert run.signals().start == first and len(run.lives) and run.windows["start"].iloc[0] == first
    assert all(run.explain(row).events for row in run.events["row"] if row >= first)
    assert storage.loads(storage.dumps(run)).accuracy == run.accuracy


@pytest.mark.parametrize("make", [mv.MuseRNN, Impatient, tree.HoeffdingTreeClassifier])
@pytest.mark.parametrize("protocol", [{}, {"chunk_size": 50, "delay": 7}])
def test_a_late_class_is_an_event_whose_sentence_is_true(make, protocol):
    rows = list(late_comers(2500))
    run = mv.LiveRun(rows, make(), horizon=1000, **protocol).wait()
    (event,) = run.events[run.events["kind"] == "new class"].itertuples()
    assert event.row == [label for _, label in rows].index("late")
    assert [run.replay.at(row).width[1] for row in (event.effective - 1, event.effective)] == [2, 3]
    (reason,) = [reason for reason in run.explain(event.row).events if reason.kind == "new class"]
    assert "'late'" in reason.sentence and f"row {event.effective:,}" in reason.sentence
    assert reason.sentence in str(storage.loads(storage.dumps(run)).explain(event.row))


def test_classes_that_open_a_stream_or_were_named_are_no_events():
    named = mv.LiveRun(late_comers(2500), classes=["up", "down", "late"]).wait()
    opening = mv.LiveRun(({"a": row}, row % 10) for row in range(100)).wait()
    assert "new class" not in {*named.events["kind"], *opening.events["kind"]}


def test_a_model_whose_labels_are_still_on_their_way_goes_on_as_if_unbroken():
    data, protocol = drifting(1500, every=500), {"delay": 40, "class_weight": "balanced"}
    whole = mv.prequential(mv.MuseRNN(window=100), data, **protocol)
    mv.prequential(model := mv.MuseRNN(window=100), data[:700], **protocol)
    rest = mv.LiveRun(zip(data.X[700:], data.y[700:], strict=True), model, **protocol).wait()
    assert rest.predictions.tolist() == whole.predictions[700:].tolist()
    assert rest.signals().start == 0 and storage.loads(storage.dumps(rest)).accuracy == rest.accuracy
