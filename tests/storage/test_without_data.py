"""What is made to be shared holds no row. Values are planted in the data, and searched for in each member."""

import base64
import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.lib.recfunctions import structured_to_unstructured
from scipy.stats import zscore

import museviz as mv
from museviz import storage
from museviz.cli import main
from museviz.storage.without_data import without_data
from tests.runs.kinds import MAKERS
from tests.storage.helpers import again, assert_same_run, tree_of

ROWS = 450
TIMES = pd.date_range("2031-07-09 03:00", periods=ROWS, freq="61s")
WEIGHTS = 1 + np.random.default_rng(1).random(ROWS)


@pytest.fixture(scope="module")
def data():
    X = np.random.default_rng(0).normal(loc=[7, -13, 29, 41], size=(ROWS, 4))
    y = (X[:, 0] + X[:, 1] > -6) ^ (np.arange(ROWS) >= 300)
    return mv.Dataset(X, y.astype(int), time=TIMES, name="weather")


def members(content):
    """The text of a saved file, and each of its arrays as floats."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        arrays = {name: np.load(archive.open(name)) for name in archive.namelist() if name.endswith(".npy")}
        text = archive.read("museviz.json").decode()
    text += arrays.get("stills/reasons.npy", np.zeros(0)).tobytes().decode()
    plain = (structured_to_unstructured(a, float) if a.dtype.names else a for a in arrays.values() if a.size)
    return text, [array.astype(float) for array in plain]


def holds_rows(array, X):
    """Whether some line of the array follows a feature over 40 rows in turn, on any scale."""
    tables = [table[:, :40] for table in (array, array.T) if table.ndim == 2 and table.shape[1] >= 40]
    pieces = np.nan_to_num(np.vstack([np.zeros((0, 40)), *tables]), posinf=0, neginf=0)
    pieces = pieces[pieces.std(axis=1) > 1e-9]
    stretches = np.lib.stride_tricks.sliding_window_view(X, 40, axis=0).reshape(-1, 40)
    return len(pieces) > 0 and (zscore(pieces, axis=1) @ zscore(stretches, axis=1).T).max() / 40 > 0.9


def holds_values(array, values):
    return (
        np.isin(array.clip(-1e6, 1e6).astype(np.float32), values.astype(np.float32)).sum() > values.size / 50
    )


def leaks(content, data):
    text, arrays = members(content)
    microseconds = TIMES.as_unit("us").asi8.astype(float)
    found = {
        "rows": any(holds_rows(array, data.X) or holds_values(array, data.X) for array in arrays),
        "times": "2031" in re.sub(r"[\d.e-]{8,}(?<!2031-07-09)", "", text)
        or any((array > 1e15).any() and np.isin(microseconds, array).any() for array in arrays),
        "weights": any(holds_values(array, WEIGHTS) for array in arrays),
    }
    return {name for name, is_there in found.items() if is_there}


@pytest.mark.parametrize("kind", ["paper", "tuned", "algorithm", "network", "river", "scikit-learn"])
def test_a_run_without_data_holds_no_row_time_or_weight(kind, data):
    """The last 45 labels are still waiting as the run ends."""
    run = mv.prequential(MAKERS[kind](), data[:120], sample_weight=WEIGHTS[:120], delay=45, chunk_size=5)
    whole, without = storage.dumps(run), storage.dumps(run, data=False)
    assert {"times", "weights"} <= leaks(whole, data)
    assert leaks(without, data) == set() == leaks(storage.dumps(storage.loads(whole), data=False), data)
    bare = storage.loads(without)
    assert bare.time is None and bare.metrics()["accuracy"] == run.accuracy
    assert bare.events.equals(run.events.drop(columns="time"))


def test_a_run_without_data_keeps_its_record_but_not_its_scaler(data):
    run = mv.prequential(mv.MuseRNN.tuned(window=100), mv.Dataset(data.X, data.y))
    assert_same_run(again(run, data=False), run)
    end = without_data(tree_of(run))["end"]["net"]
    assert not end["scaler"].any() and not end["recent"].any()


@pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned])
def test_a_model_without_data_holds_no_row_and_goes_on(make, data, tmp_path):
    model = mv.prequential(make(window=100), data, delay=60).model_at(250)
    assert "rows" in leaks(storage.dumps(model), data)
    model.save(path := tmp_path / "model.museviz", data=False)
    assert leaks(path.read_bytes(), data) == set()
    bare = mv.load(path)
    assert (bare.predict(data[:250]) == model.predict(data[:250])).mean() > 0.85
    more = data[np.arange(1500) % 300]
    assert mv.prequential(bare, more).accuracy > mv.prequential(model, more).accuracy - 0.05


def test_the_near_rows_are_found_when_they_are_there(data):
    """They are standardised, so no planted value would show them."""
    near = tree_of(mv.prequential(mv.MuseRNN.tuned(), data[100:]))["end"]["net"]["near"]
    assert holds_rows(near[:, 200:], data.X)


def test_the_papers_model_without_data_predicts_as_before(data):
    mv.prequential(model := mv.MuseRNN(), data)
    np.testing.assert_array_equal(again(model, data=False).predict_proba(data), model.predict_proba(data))


def test_the_mean_of_one_row_is_left_out(data):
    mv.prequential(model := mv.MuseRNN(), data[:1])
    assert not any(holds_values(array, data.X[0]) for array in members(storage.dumps(model, data=False))[1])


def test_an_array_that_nobody_listed_stays_out(data):
    mv.prequential(model := mv.MuseRNN(), data)
    tree = tree_of(model)
    tree["state"]["net"]["added_later"] = data.X
    assert not without_data(tree)["state"]["net"]["added_later"].any()


def test_an_ial_result_without_data_predicts_as_before_and_has_no_centres(data):
    result = mv.ial.train(data, max_units=1, max_epochs=25)
    bare = again(result, data=False)
    np.testing.assert_array_equal(bare.predict_proba(data.X), result.predict_proba(data.X))
    assert result.ordering.centres is not None and bare.ordering.centres is None


def numbers_in(node):
    """Each list of numbers in a page's contents, and each packed array read as floats."""
    if isinstance(node, dict):
        node = list(node.values())
    if isinstance(node, str) and re.fullmatch(r"[A-Za-z0-9+/]{400,}=*", node):
        packed = base64.b64decode(node)
        yield np.nan_to_num(np.frombuffer(packed[: len(packed) // 4 * 4], np.float32)).clip(-1e6, 1e6)
    elif isinstance(node, list) and all(isinstance(value, int | float) for value in node):
        yield np.array(node, float)
    elif isinstance(node, list):
        for child in node:
            yield from numbers_in(child)


def test_a_replay_holds_own_rows_only_when_asked(data, tmp_path):
    pd.DataFrame(data.X[:130, :2]).assign(label=data.y[:130]).to_csv(
        table := tmp_path / "lines.csv", index=False
    )
    mv.prequential(mv.MuseRNN(), own := mv.read_table(table)).save(saved := tmp_path / "own.museviz")
    lines = mv.datasets.load("lines", rows=130)

    def gives_back(X, *arguments):
        assert main(["report", *map(str, arguments), "-o", str(tmp_path / "replay.html")]) == 0
        page = (tmp_path / "replay.html").read_text(encoding="utf-8")
        contents = json.loads(re.search(r'id="contents">(.*?)</script>', page, re.DOTALL)[1])
        return any(holds_rows(found[None, at:], X) for found in numbers_in(contents) for at in (0, 40, 80))

    assert gives_back(own.X, table, "--with-rows") and gives_back(lines.X, "lines", "--rows", 130)
    assert not gives_back(own.X, table) and not gives_back(own.X, saved)
