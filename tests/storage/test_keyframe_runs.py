"""A run whose model cannot be saved keeps its record and keyframes, and says what it cannot do."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from river import drift, forest, tree
from sklearn.naive_bayes import GaussianNB

import museviz as mv
from museviz.labs.stream.report import report_html
from museviz.runs.explaining.planes import planes_of
from museviz.storage import archive, dumps, loads
from tests.learners.examples import Impatient, Sprouts

DATA = mv.datasets.load("lines")[3000:5000]
MODELS = {
    "rule": lambda: Impatient(surprise=2.0, window=200),
    "network": Sprouts,
    "tree": lambda: tree.HoeffdingTreeClassifier(grace_period=50),
    "forest": lambda: forest.ARFClassifier(n_models=2, seed=0),
    "bayes": GaussianNB,
    "detector": lambda: mv.MuseRNN(detector=drift.ADWIN()),
}


@pytest.mark.parametrize("name", MODELS)
def test_it_opens_with_its_record_words_and_pictures(name):
    run = mv.prequential(MODELS[name](), DATA, chunk_size=50 if name == "bayes" else 1)
    content = dumps(run)
    opened = loads(dumps(loads(content)))

    assert (opened.predictions == run.predictions).all()
    for table in ("events", "windows", "sizes"):
        pd.testing.assert_frame_equal(getattr(opened, table), getattr(run, table))
    pd.testing.assert_frame_equal(opened.lives, run.lives, atol=1e-6)
    assert opened.replay.end.call == run.replay.end.call
    for event in run.record.events[:5]:
        sentences = [reason.sentence for reason in opened.explain(int(event["row"])).events]
        assert run.replay.explainer.reason(run, event).sentence in sentences

    plane, rows = planes_of(run).at(0), opened.replay.checkpoint_rows
    assert len(rows) > 30
    still = opened.replay.recording.checkpoints.before(rows[20])
    np.testing.assert_allclose(
        still.surface(plane, 32), run.replay.at(rows[20]).surface(plane, 32), atol=0.002
    )
    assert opened.name in report_html(opened)

    for ask in (opened.model_at, opened.inspect, opened.fork):
        with pytest.raises(mv.InputError, match=r"record and keyframes .* cannot replay a row"):
            ask(100)
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        assert "tests.learners" not in json.dumps(json.loads(file.read("museviz.json")))
        assert all(name.endswith((".json", ".npy")) for name in file.namelist())


def test_a_users_settings_are_kept():
    opened = loads(dumps(mv.prequential(Impatient(surprise=2.0), DATA[:300])))
    assert opened.settings.surprise == 2.0


def test_a_run_with_a_named_detector_replays():
    run = mv.prequential(mv.MuseRNN(detector="adwin"), DATA)
    opened = loads(dumps(run))
    assert (run.events["kind"] == "drift").any()
    assert (opened.fork(1990, epsilon=0.2).predictions[:1990] == run.predictions[:1990]).all()


def test_a_model_is_refused_rather_than_saved_without_its_detectors_memory():
    model = mv.MuseRNN(detector="adwin")
    assert loads(dumps(model)).settings.detector == "adwin"
    mv.prequential(model, DATA[:100])
    with pytest.raises(mv.InputError, match="ADWIN, would need a pickle"):
        dumps(model)
    later = mv.prequential(model, DATA[100:300])
    assert loads(dumps(later)).data is None


@pytest.mark.parametrize(
    "spoil",
    [
        lambda stills: stills["planes"][0].update(features=[9, 0]),
        lambda stills: stills.update(reasons=np.frombuffer(b"[]", np.uint8)),
        lambda stills: stills.update(title=3),
        lambda stills: stills["pictures"].pop("0"),
        lambda stills: stills["pictures"]["0"].update(sizes=[5]),
        lambda stills: stills["parts"]["0"].update(bias=np.zeros(7, np.float32)),
    ],
)
def test_damaged_keyframes_are_refused(spoil):
    tree = archive.read(io.BytesIO(dumps(mv.prequential(Sprouts(), DATA[:200]))))
    spoil(tree["stills"])
    file = io.BytesIO()
    archive.write(file, tree)
    with pytest.raises(mv.InputError, match="damaged"):
        loads(file.getvalue())
