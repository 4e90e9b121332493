"""Files of every format still open. Learning differs between CPUs by rounding, so nothing relies on it."""

import json
from pathlib import Path

import numpy as np
import pytest

import museviz as mv
from museviz.storage.archive import VERSION

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings("ignore:Replaying this run here")


@pytest.fixture(params=range(1, VERSION + 1))
def folder(request):
    return HERE / f"format-{request.param}"


def facts(folder):
    return json.loads((folder / "facts.json").read_text())


@pytest.mark.parametrize("name", ["model", "tuned", "ial"])
def test_predictions(folder, name):
    thing = mv.load(folder / f"{name}.museviz")
    assert thing.classes == ["rain", "sun"] and thing.feature_names == ["pressure", "wind"]
    np.testing.assert_allclose(
        thing.predict_proba(facts(folder)["rows"]), facts(folder)["probabilities"][name], atol=1e-5
    )


@pytest.mark.parametrize("name", ["model", "tuned"])
def test_a_model_carries_on(folder, name):
    model = mv.load(folder / f"{name}.museviz")
    mv.prequential(model, mv.load(folder / "run.museviz").data)
    assert model.rows_seen == 502 + 600


def test_the_run(folder):
    run = mv.load(folder / "run.museviz")
    right = run.predictions == run.data.y
    # The first chunk came before any label, so it is not scored. Releases before format 3 did score it.
    assert run.accuracy == np.mean(right[4:])
    assert facts(folder)["accuracy"] == np.mean(right if folder.name < "format-3" else right[4:])
    assert run.events["kind"].tolist() == facts(folder)["events"]
    assert (run.model_at(249).settings.epsilon, run.model_at(250).settings.epsilon) == (0.1, 0.2)


def test_the_result(folder):
    result = mv.load(folder / "ial.museviz")
    assert (result.groups, result.test_error) == (facts(folder)["groups"], facts(folder)["test_error"])


def test_a_tuned_model_of_format_1_has_the_later_settings_off():
    settings = mv.load(HERE / "format-1" / "tuned.museviz").settings
    assert not (settings.sturdy_scaler or settings.same_again or settings.near_rows or settings.quick_test)


def test_what_format_2_added():
    folder = HERE / "format-2"
    late, stills = (mv.load(folder / f"{name}.museviz") for name in ("late", "stills"))
    assert (late.protocol.delay, late.protocol.label_share) == (7, 0.5)
    assert str(late.time[90]) == "2024-03-05 01:30:00"
    assert np.mean(late.predictions == late.data.y) == facts(folder)["late"]
    assert stills.predictions.tolist() == facts(folder)["stills"]
