"""What is loaded is what was saved, and carries on as it would have."""

import copy
import datetime
import decimal
import enum
import os
import pickle

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz import storage
from museviz.muse.settings import MuseSettings
from museviz.storage import archive
from tests.muse.helpers import both_presets, drifting, every_variant, same_model
from tests.storage.helpers import again, assert_same, assert_same_run, small_run, tree_of

pytestmark = pytest.mark.filterwarnings("error:Replaying this run here")
DATA = drifting(3000, every=900)


def assert_replays(run):
    loaded = again(run)
    assert_same_run(loaded, run)
    assert loaded.data.fingerprint == run.data.fingerprint
    for row in (run.rows.stop, run.rows.start, run.rows[len(run.rows) // 2]):
        assert same_model(loaded.model_at(row), run.model_at(row))
        assert storage.dumps(again(run.model_at(row))) == storage.dumps(run.model_at(row))
    return loaded


@every_variant
@pytest.mark.parametrize(("chunk", "row"), [(1, 0), (1, 1234), (70, 1234), (700, 2099)])
def test_a_model_carries_on_exactly_even_from_the_middle_of_a_chunk(make, chunk, row):
    run = mv.prequential(make(window=100), DATA, chunk)
    model = run.model_at(row)
    loaded = again(model)
    assert_same(loaded._state, model._state)
    assert mv.prequential(loaded, DATA[row:], chunk).predictions.tolist() == run.predictions[row:].tolist()
    assert same_model(loaded, run.model_at(len(DATA)))


@both_presets
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_pickle_and_deepcopy(make, twin):
    model = make(window=100)
    assert twin(model).settings == model.settings
    mv.prequential(model, DATA[:1234])
    other = twin(model)
    assert_same_run(mv.prequential(other, DATA[1234:]), mv.prequential(model, DATA[1234:]))


@both_presets
def test_an_untrained_model(make):
    loaded = again(make(eta=0.7, seed=5))
    assert_same_run(mv.prequential(loaded, DATA), mv.prequential(make(eta=0.7, seed=5), DATA))


@every_variant
def test_a_run_replays_and_explains(make):
    run = mv.prequential(make(window=100), DATA, 7)
    row = int(run.events["row"].iloc[-1])
    assert str(assert_replays(run).explain(row)) == str(run.explain(row))


@both_presets
def test_forks(make):
    run = small_run(make)
    vetoed = run.fork(int(run.events.query("kind == 'grow'")["row"].iloc[-1]), forbid="grow")
    assert "veto" in set(assert_replays(vetoed).events["kind"])
    assert_same_run(assert_replays(run).fork(300, force="grow"), run.fork(300, force="grow"))


def test_a_fork_from_one_preset_to_the_other():
    presets = mv.MuseRNN, mv.MuseRNN.tuned
    for first, then in (presets, presets[::-1]):
        changes = then().settings.differences(first().settings)
        movable = {name: value for name, value in changes.items() if name not in MuseSettings.fixed}
        assert_replays(small_run(first).fork(280, **movable))


@both_presets
def test_a_second_call_with_other_features_and_classes(make):
    model = make(window=100)
    mv.prequential(model, DATA[:1050])
    more = drifting(900, features=6, classes=4, every=500)
    labels = [None if row % 9 == 0 else label for row, label in enumerate(more.y.tolist())]
    X = more.X[:, ::-1].astype(np.float32)
    assert_replays(mv.prequential(model, mv.Dataset(X, labels, feature_names=more.feature_names[::-1])))


@both_presets
@pytest.mark.parametrize(("horizon", "first"), [(800, 2200), (4000, 0)])
def test_a_live_run_that_meets_a_feature_and_a_class_late(make, horizon, first):
    rows = enumerate(zip(DATA.X, DATA.y, strict=True))
    stream = ((x[: 3 + (row > 2500)], "late" if row > 2700 and y else y) for row, (x, y) in rows)
    run = mv.LiveRun(stream, make(window=100), chunk_size=5, horizon=horizon).wait()
    assert assert_replays(run).rows == range(first, 3000)


def test_without_data_no_row_is_in_the_file():
    run = small_run()
    loaded = again(again(run, data=False))
    assert_same_run(loaded, run)
    assert loaded.data is None and len(loaded.signals().accuracy)
    assert tree_of(loaded)["end"]["recent"] is None
    assert storage.dumps(loaded) == storage.dumps(run, data=False)
    with pytest.raises(mv.InputError, match="without its data"):
        loaded.model_at(5)


@pytest.mark.parametrize(
    "classes",
    [
        [True, False],
        [2**70, -1],
        [1.0, float("inf")],
        ["1", 1],
        ["=雨\n", ""],
        [b"\xff", b"a"],
        [("a", 1), ("a", (2.5, None))],
        [decimal.Decimal("1.10"), datetime.time(9, 30)],
        [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)],
        [pd.Timestamp("2020-01-01", tz="UTC"), pd.Timestamp("2020-01-01 00:00:00.000000001", tz="UTC")],
        [pd.Period("2020Q1"), pd.Timedelta(days=1)],
        list(pd.cut([0, 1], [-np.inf, 0.5, 1])),
    ],
    ids=ascii,
)
def test_labels_come_back_as_they_were(classes):
    data = mv.Dataset(DATA.X[:40], classes * 20)
    run = mv.prequential(mv.MuseRNN(), data)
    for thing in (run, run.model_at(40), mv.ial.train(data, max_units=0)):
        assert [(type(c), c) for c in again(thing).classes] == [(type(c), c) for c in thing.classes]
    assert again(run).data.y.tolist() == data.y.tolist()


def test_what_cannot_be_saved_is_refused():
    data = mv.Dataset(DATA.X[:2], list(enum.Enum("Colour", "red blue")))
    with pytest.raises(mv.InputError, match="is a Colour"):
        storage.dumps(mv.prequential(mv.MuseRNN(), data))
    with pytest.raises(mv.InputError, match="not a Dataset"):
        storage.dumps(data)


def test_an_ial_result(tmp_path):
    result = mv.ial.train(DATA[:200], networks=2)
    result.save(tmp_path / "a.museviz")
    loaded = mv.load(tmp_path / "a.museviz")
    assert str(loaded) == str(result) and loaded.steps.equals(result.steps)
    np.testing.assert_array_equal(loaded.predict_proba(DATA), result.predict_proba(DATA))


def test_what_is_too_large_to_compress_still_opens(monkeypatch):
    monkeypatch.setattr(archive, "MAX_INFLATED_BYTES", 1000)
    assert_replays(small_run())


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space"), mv.InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, failure, raised):
    def fail(*_, **__):
        raise failure

    path = tmp_path / "a.museviz"
    mv.MuseRNN(seed=9).save(path)
    monkeypatch.setattr(archive.npy, "write_array", fail)
    with pytest.raises(raised):
        small_run().save(path)
    assert list(tmp_path.iterdir()) == [path] and mv.load(path).settings.seed == 9


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_saving_over_a_private_file_keeps_it_private(tmp_path):
    (path := tmp_path / "a.museviz").touch(0o600)
    mv.MuseRNN().save(str(path))
    assert path.stat().st_mode & 0o777 == 0o600


def test_bad_paths(tmp_path):
    for path in (tmp_path, tmp_path / "no" / "such", None):
        with pytest.raises(mv.InputError, match=r"Cannot write|path must be"):
            mv.MuseRNN().save(path)
        with pytest.raises(mv.InputError, match=r"Cannot read|path must be"):
            mv.load(path)
