"""Alarms and recalls against the true drifts, and the clock that a detector must beat."""

import pytest

import museviz as mv
from museviz.runs.measuring import detections
from museviz.runs.measuring.detections import Response, clock_scores, detection_scores, detections_text
from tests.muse.helpers import drifting


def test_alarms_and_recalls_are_matched_to_drifts():
    alarms = [Response(row, row + 7) for row in (50, 130, 150, 320, 900)]
    recalls = [Response(row, row + 7) for row in (110, 205, 800)]
    table = detections.detections_table(alarms, [100, 200, 300, 500], 250, recalls)
    assert table.drop(columns="credit").astype(object).fillna(-1).to_numpy().tolist() == [
        [50, "false alarm", -1, 50, 57, -1],
        [100, "hit", 100, 130, 137, 37],
        [150, "false alarm", -1, 150, 157, -1],
        [200, "recalled", 200, -1, 212, 12],
        [300, "hit", 300, 320, 327, 27],
        [500, "miss", 500, -1, -1, -1],
        [900, "false alarm", -1, 900, 907, -1],
    ]
    credit = 3 - (30 + 5 + 20) / 250
    assert list(detection_scores(table).values()) == pytest.approx([2, 1, 1, 3, 76 / 3, 6 / 10, credit / 5])


@pytest.mark.parametrize("delay", [0, 300])
def test_the_delay_counts_the_wait_for_the_label(delay):
    run = mv.prequential(mv.MuseRNN.tuned(), drifting(6000), delay=delay)
    hit = run.detections().query("outcome == 'hit'").iloc[0]
    assert hit["delay"] == hit["alarm"] + delay - 3000
    assert run.detections([5500])["outcome"].tolist()[-1] == "miss"


def test_a_concept_that_an_old_layer_takes_over_is_found():
    run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines"))
    table = run.detections()
    assert table["outcome"].tolist() == ["hit"] + ["recalled"] * 4
    for recall in table[1:].itertuples():
        winners = run.record.rows["winner"]
        assert winners[recall.drift - 1] != winners[recall.known + 1]
    assert detections_text(table).startswith("5 of 5 found (1 by an alarm, 4 by a recall)")

    # No clock comes near it, however often it rings.
    clocks = [
        clock_scores(run.rows, tuple(run.drifts), every=every) for every in (200, 1000, 2000, 2500, 4000)
    ]
    assert (
        max(clock["detection_score"] for clock in clocks) < 0.4 < detection_scores(table)["detection_score"]
    )
    assert clocks[3]["hits"] == pytest.approx(5 * 2000 / 2500, abs=0.05)


def test_a_sweep_counts_false_alarms_where_nothing_drifts():
    data = drifting(1500, every=10_000)
    table = mv.sweep(data, detector=["hoeffding", "eddm"], jobs=1)
    runs = [mv.prequential(mv.MuseRNN(detector=name), data) for name in table["detector"]]
    assert not data.drifts
    assert table["false_alarms"].tolist() == [(run.events["kind"] == "drift").sum() for run in runs]
