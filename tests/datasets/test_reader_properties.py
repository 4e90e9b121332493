import csv
import io
import itertools

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from museviz import InputError
from museviz.datasets.export import to_csv
from museviz.datasets.reader import parse_upload, values

WORDS = st.sampled_from(
    ["red", "dark blue", "a,b", "c;d", 'say "hi"', "it's", "é", "猫", "=x", "<b>", "two\nlines"]
)
NUMBERS = st.one_of(st.floats(-1e9, 1e9), st.integers(-999, 999).map(float), st.just(np.nan))


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 7))
    columns = {
        f"f{at}": [0.5, 0.25, *draw(st.lists(NUMBERS, min_size=rows, max_size=rows))]
        for at in range(draw(st.integers(1, 4)))
    }
    for name in ("word", "label"):
        columns[name] = ["red", "é", *draw(st.lists(WORDS, min_size=rows, max_size=rows))]
    return pd.DataFrame(columns)


@settings(max_examples=150)
@given(
    tables(),
    st.sampled_from([(",", "."), (",", ","), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "NA", "?", "-"]),
    st.sampled_from(["", "My table\n", "Results, second try\n\n"]),
    st.booleans(),
)
def test_any_way_of_saving_a_table_gives_it_back(frame, marks, encoding, ending, gap, title, index):
    text = title + frame.to_csv(sep=marks[0], decimal=marks[1], na_rep=gap, index=index, lineterminator="\n")
    data = parse_upload("t.csv", text.replace("\n", ending).encode(encoding)).to_dataset()
    expected = pd.get_dummies(frame.drop(columns="label"), prefix_sep="=")
    assert data.feature_names == list(expected.columns)
    np.testing.assert_allclose(data.X, expected.astype(float), rtol=1e-12)
    assert list(data.y) == list(frame.label)


PIECES = st.sampled_from(
    [*",,,;\t \n\n\n\r\"'.-?#{}%", "1", "2.5", "1,234", "a", "b", "inf", "NA", "é", "\0", "true", "# "]
)
STARTS = st.sampled_from(
    ["", "a,b\n", "a,b,c\n1,2,u\n3,4,v\n", "@relation r\n@attribute a real\n@attribute b {a,b}\n@data\n"]
)


@settings(max_examples=300)
@given(STARTS, st.lists(PIECES, max_size=30).map("".join))
def test_any_text_is_read_or_refused_in_one_line(start, text):
    try:
        table = parse_upload("t.csv", (start + text).encode())
        assert len(table.describe()) == table.preview().shape[1]
        data = table.to_dataset()
    except InputError as refusal:
        assert str(refusal).startswith("t.csv: ") and "\n" not in str(refusal)
    else:
        assert len(data.classes) > 1 and not np.isinf(data.X).any()


@settings(max_examples=150)
@given(st.text('=+-@\t\r\n ;,"a', min_size=1, max_size=6))
def test_no_exported_text_can_start_a_formula(text):
    exported = to_csv(pd.DataFrame({"n": [-1.5], text: [text], "c": pd.Categorical([text])}))
    assert next(iter(pd.read_csv(io.StringIO(exported)).n)) == -1.5
    for row in csv.reader(io.StringIO(exported, newline="")):
        assert len(row) == 3 and row[1].replace("'", "") == text
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row[1:])
    for row in csv.reader(io.StringIO(exported.replace("-1.5", "0"), newline=""), delimiter=";"):
        assert not any(cell.startswith(tuple("=+-@")) for cell in row)


def test_exported_numbers_stay_numbers():
    frame = pd.DataFrame({"label": [-1, "-2.5", "-2+3", None]}, index=[5, 5, 6, 7])
    assert to_csv(frame).split() == ["label", "-1", "-2.5", "'-2+3", '""']


def test_cells_read_in_bulk_equal_cells_read_one_by_one():
    pieces = ["", "-", "0", "12", "345", ".", ",", " ", "'"]
    cells = sorted({"".join(parts).strip() for parts in itertools.product(pieces, repeat=5)})
    np.testing.assert_array_equal(values.all_readings(cells), [values.readings(cell) for cell in cells])
