"""A table that was read gives back the user's own headers and cells."""

import csv
import gzip
import io
import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museviz import InputError, read_table
from museviz.datasets import original
from museviz.datasets.export import own_cells_to_csv
from tests.datasets.test_reader import SAME, read

ROWS = [
    ["customer id", "zip", "paid", "share", "change", "note", "Churned?"],
    ["0017", "02139", "TRUE", "97%", "-1.50", "a, b", "1"],
    ["0018", "10001", "FALSE", "-5%", "-", "two\nlines", "0"],
    ["0019", "02139", "TRUE", "50%", "2e3", "", ""],
    ["0020", "94110", "FALSE", "1%", "NA", "a, b", "1"],
]


def saved(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("cells_in_a_block", [1, 15, 1000])
@pytest.mark.parametrize("delimiter", [",", ";"])
def test_every_cell_comes_back_as_it_was_typed(delimiter, cells_in_a_block, monkeypatch):
    monkeypatch.setattr(original, "_CELLS_IN_A_BLOCK", cells_in_a_block)
    untidy = [["Customers"], [], *ROWS[:3], [""] * 7, ROWS[0], *ROWS[3:]]
    own = read(gzip.compress(saved(untidy, delimiter).encode("utf-16"))).original
    assert list(own.left_out) == own.ids == ["customer id"]
    assert own.to_csv(ROWS[0]) == saved(ROWS, delimiter)
    assert own.to_csv(["share", "zip"]) == saved([[row[1], row[3], row[6]] for row in ROWS], delimiter)


def test_some_rows_give_back_only_their_own_cells():
    part = read(saved(ROWS))[1:][[2, 0]]
    assert part.original.to_csv(["customer id"]).split() == ["customer", "id,Churned?", "0018,0", "0020,1"]


@pytest.mark.parametrize("form", SAME)
def test_the_table_that_comes_back_is_read_as_the_first_was(form):
    data = read(SAME[form])
    assert read(data.original.to_csv(data.feature_names)).fingerprint == data.fingerprint


def test_repeated_headers_and_labels_from_a_second_file_keep_their_spelling(tmp_path):
    (tmp_path / "x.csv").write_text("a,a\n1.0,2.50\n3.0,4.50\n")
    (tmp_path / "y.csv").write_text("outcome\n+1\n-1\n")
    own = read_table(tmp_path / "x.csv", labels="y.csv").original
    assert own.to_csv(["a (2)"]).split() == ["a,outcome", "2.50,+1", "4.50,-1"]
    assert own.to_csv([]).split() == ["outcome", "+1", "-1"]


def test_what_was_left_out_does_not_travel():
    data = read(saved(ROWS), drop=["note"])
    assert b"0017" not in pickle.dumps(data) and b"two\nlines" not in pickle.dumps(data)
    with pytest.raises(InputError, match="no column called 'note'"):
        data.original.without_left_out().to_csv(["note"])


@settings(max_examples=100)
@given(st.text('=+-@\t\r\n ;,"a', min_size=2, max_size=6), st.sampled_from(",;"))
def test_no_cell_that_comes_back_can_start_a_formula(text, delimiter):
    exported = own_cells_to_csv(pd.DataFrame([["x", text, "x"]], dtype=object), delimiter)
    assert (
        next(csv.reader(io.StringIO(exported, newline=""), delimiter=delimiter))[1].replace("'", "") == text
    )
    for spreadsheets_delimiter in ",;":
        for row in csv.reader(io.StringIO(exported, newline=""), delimiter=spreadsheets_delimiter):
            assert not any(cell.startswith(tuple("=+-@")) for cell in row)
