"""Files of format 1 still open. Learning differs between CPUs by rounding, so none of this relies on it."""

import json
from pathlib import Path

import numpy as np
import pytest

import museviz as mv

FOLDER = Path(__file__).parent / "format-1"
FACTS = json.loads((FOLDER / "facts.json").read_text())


@pytest.mark.parametrize("name", ["model", "tuned", "ial"])
def test_predictions(name):
    thing = mv.load(FOLDER / f"{name}.museviz")
    assert thing.classes == ["rain", "sun"] and thing.feature_names == ["pressure", "wind"]
    np.testing.assert_allclose(thing.predict_proba(FACTS["rows"]), FACTS["probabilities"][name], atol=1e-5)


@pytest.mark.parametrize("name", ["model", "tuned"])
def test_a_model_carries_on(name):
    model = mv.load(FOLDER / f"{name}.museviz")
    mv.prequential(model, mv.load(FOLDER / "run.museviz").data)
    assert model.rows_seen == 502 + 600


@pytest.mark.filterwarnings("ignore:Replaying this run here")
def test_the_run():
    run = mv.load(FOLDER / "run.museviz")
    assert run.accuracy == FACTS["accuracy"] == np.mean(run.predictions == run.data.y)
    assert run.events["kind"].tolist() == FACTS["events"]
    assert (run.model_at(249).settings.epsilon, run.model_at(250).settings.epsilon) == (0.1, 0.2)


def test_the_result():
    result = mv.load(FOLDER / "ial.museviz")
    assert (result.groups, result.test_error) == (FACTS["groups"], FACTS["test_error"])
