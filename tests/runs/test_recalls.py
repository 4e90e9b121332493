"""A concept that returns is met by the layer that learned it."""

import numpy as np
import pytest

import museviz as mv
from museviz import storage
from museviz.runs.recording.record import KINDS


def recalls(run):
    return run.events.query("kind == 'recall'")


@pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned])
def test_each_return_of_a_concept_is_one_recall_by_the_layer_that_knew_it(make):
    run = mv.prequential(make(), mv.datasets.load("lines"))
    found, returns = recalls(run), np.array(run.drifts[1:])
    assert len(found) == len(returns) and ((found["row"] - returns) // 150 == 0).all()
    winners = run.record.rows["winner"] + 1
    assert (winners[found["effective"]] == found["layer"]).all()
    assert (winners[found["row"]] != found["layer"]).all()
    first = run.explain(found["row"].iloc[0]).events[0]
    assert first.kind == "recall" and "was frozen, and now takes over" in first.sentence
    # A file holds none, so those saved by any release have them too.
    assert "recall" not in {KINDS[kind] for kind in run.replay.recording.record.events["kind"]}
    assert recalls(storage.loads(storage.dumps(run, data=False))).equals(found)


def test_new_concepts_are_not_recalls():
    run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-4000_line140-4000"))
    assert run.layers == 2 and recalls(run).empty
