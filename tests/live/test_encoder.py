"""Rows of text, one at a time, against the table reader."""

import io
import warnings

import numpy as np
import pytest
from river import stream

import museviz as mv
from museviz.adapters.river import MuseRNNClassifier
from museviz.live.encoder import RowEncoder


def table(rows=1500):
    lines = ["at,who,a,b,sky,on,y"]
    for row, (a, b) in enumerate(np.random.default_rng(0).normal(size=(rows, 2)).round(3)):
        at, sky = np.datetime64("2024-03-01T00:00:00") + 60 * row, ["grey", "blue", "?"][row % 3]
        lines.append(
            f"{at},id-{row},{a},{'NA' if row % 50 == 9 else b},{sky},{row % 2 == 0},{'uv'[int(a > b)]}"
        )
    return "\n".join(lines) + "\n"


def adapter_run(rows):
    model = MuseRNNClassifier(tuned=True, record=True)
    for x, y in rows:
        model.predict_one(x)
        model.learn_one(x, y)
    return model.to_run()


@pytest.mark.parametrize(
    "run_of", [adapter_run, lambda rows: mv.LiveRun(rows, mv.MuseRNN.tuned()).wait()], ids=["adapter", "live"]
)
def test_rivers_text_rows_are_read_as_the_table_reader_reads_the_file(run_of, tmp_path):
    (tmp_path / "t.csv").write_text(table())
    whole = mv.read_table(tmp_path / "t.csv")
    with pytest.warns(UserWarning) as told:
        run = run_of(stream.iter_csv(io.StringIO(table()), target="y"))
    for column, name in zip(whole.X.T, whole.feature_names, strict=True):
        np.testing.assert_array_equal(run.data.X[1:, run.feature_names.index(name)], column[1:], name)
    assert len(run.feature_names) <= len(whole.feature_names) + 10
    assert (
        run.metrics(skip=500)["accuracy"]
        > mv.prequential(mv.MuseRNN.tuned(), whole).metrics(500)["accuracy"] - 0.03
    )
    said = " ".join(str(one.message) for one in told)
    assert [said.count(words) for words in ("read as numbers", "'at' is no feature", "like an id")] == [
        1,
        1,
        1,
    ]


def test_many_categories_all_get_a_column_in_time_and_without_a_warning():
    encoder = RowEncoder()
    with warnings.catch_warnings(action="error"):
        for town in np.random.default_rng(0).integers(150, size=3000):
            encoder.row_and_code({"town": f"town {town}"}, 0)
    assert len(encoder.features) == 150


@pytest.mark.filterwarnings("ignore:Numbers came as text")
def test_a_decimal_comma_is_read_once_it_is_certain():
    encoder = RowEncoder()
    with pytest.raises(mv.InputError, match="could mean"):
        encoder.row({"a": "1,234"})
    assert [encoder.row({"a": text}) for text in ("0,5", "1,234")] == [[0.5], [1.234]]
