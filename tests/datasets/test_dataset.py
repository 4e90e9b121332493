import pickle

import numpy as np
import pandas as pd
import pytest

from museviz import Dataset, InputError, read_table

X = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    "y",
    [
        ["b", "a", "b"],
        [7, -1, 7],
        [True, False, True],
        [1, "1", 2.5],
        [(0, 1), (1, 0), (0, 1)],
        [3, None, 4],
        [2**70, 1, 1],
        pd.Series([3, None, 4], dtype="Int64"),
        pd.Series(["u", None, "v"], dtype="category"),
        pd.Series(["u", None, "v"]),
        np.array([0.5, np.nan, 2.0]),
        np.array(["u", "v", "u"]),
        ["a", "\ud800", "a"],
    ],
)
def test_labels_come_back_as_they_were(y):
    data = Dataset(X, y)
    for given, code in zip(y, data.codes, strict=True):
        if pd.isna(given) is True:
            assert code == -1
        else:
            plain = given.item() if isinstance(given, np.generic) else given
            assert (data.classes[code], type(data.classes[code])) == (plain, type(plain))


def test_the_callers_arrays_are_neither_frozen_nor_followed():
    mine, labels = X.copy(), np.array([0, 1, 0])
    data = Dataset(mine, labels)
    mine[0, 0] = labels[0] = 9
    assert (data.X[0, 0], data.y[0]) == (0, 0)
    for each in (data, data[1:], data[[2, 0]], pickle.loads(pickle.dumps(data))):
        assert not any(array.flags.writeable for array in (each.X, each.y, each.codes))


def test_a_large_array_is_shared_only_if_it_cannot_change():
    large, labels = np.zeros((1_000_000, 18), dtype=np.float32), np.zeros(1_000_000, dtype=int)
    (window := large.view()).flags.writeable = False
    made = [Dataset(given, labels) for given in (large, window)]
    large[0, 0] = 9
    assert [data.X[0, 0] for data in made] == [0, 0]
    assert np.shares_memory(Dataset(made[0][5:].X, labels[5:]).X, made[0].X)


def test_a_stray_cell_among_numbers_is_named_and_true_categories_stay():
    widths = [f"{n}.5" for n in range(30)]
    frame = pd.DataFrame({"width": [*widths[:3], "4.1-", *widths[4:]], "doors": ["2", "4", "more"] * 10})
    with pytest.raises(InputError, match=r"'width' holds '4\.1-' in row 3"):
        Dataset(frame, [0, 1] * 15)
    assert Dataset(frame[["doors"]], [0, 1] * 15).feature_names == ["doors=2", "doors=4", "doors=more"]
    assert len(Dataset(frame[["width"]].astype("category"), [0, 1] * 15).feature_names) == 30


def test_rows_are_never_paired_against_their_index():
    frame = pd.DataFrame({"a": [3.0, 1.0, 2.0], "y": ["c", "a", "b"]})
    features, labels = frame[["a"]].sort_values("a"), frame["y"]
    for make in (Dataset, lambda X, y: read_table(X, labels=y)):
        with pytest.raises(InputError, match="same index in different orders"):
            make(features, labels)
        assert list(make(features, labels.loc[features.index]).y) == ["a", "b", "c"]
    # Each row with the next row's label: the indexes differ on purpose.
    assert list(Dataset(frame[["a"]][:-1], labels[1:]).y) == ["a", "b"]


def test_a_frame_is_encoded_by_value_even_one_row_at_a_time():
    frame = pd.DataFrame(
        {"n": [1, None, 3], "colour": ["red", "blue", None], "day": pd.date_range("2020", periods=3), "y": 1}
    )
    data = Dataset(frame, "y")
    assert data.feature_names == ["n", "colour=blue", "colour=red"]
    np.testing.assert_array_equal(data.X, [[1, 0, 1], [np.nan, 1, 0], [3, np.nan, np.nan]])
    assert Dataset(frame[:1], "y").feature_names == ["n", "colour=red"]


def test_a_slice_moves_the_drifts_and_keeps_the_classes():
    part = Dataset(np.zeros((10, 1)), [0] * 9 + [1], drifts=[2, 5, 8])[2:8]
    assert (len(part), part.drifts, part.classes) == (6, [3], [0, 1])


def test_the_fingerprint_follows_the_content_only():
    data = Dataset(X, [0, 1, 0])
    assert data.fingerprint == Dataset(X.tolist(), np.array([0, 1, 0]), name="other").fingerprint
    others = [data[:2], data[:0], Dataset(X + 1, [0, 1, 0]), Dataset(X, [0, 1, 1]), Dataset(X, list("aba"))]
    assert len({each.fingerprint for each in [data, *others]}) == 6


def test_the_summary_keeps_text_as_text():
    data = Dataset(X, ["<i>", "b", None], feature_names=["<u>", "v"], name="<script>")
    assert "3 rows, 2 features, 2 classes, 1 unlabelled row" in repr(data)
    assert not any(tag in data._repr_html_() for tag in ("<i>", "<u>", "<script>"))


@pytest.mark.parametrize(
    ("features", "y", "details", "message"),
    [
        (X, [0, 1], {}, "3 rows, but y has 2"),
        ([1, 2, 3], [0, 1, 0], {}, "rows by features"),
        ([[1, 2], [3]], [0, 1], {}, "differ in length"),
        (np.empty((0, 2)), [], {}, "no rows"),
        ([[1, 2], [3, -np.inf]], [0, 1], {}, "'x2' is infinite in row 1"),
        ([[1], ["oops"]], [0, 1], {}, "'oops' in row 1"),
        (X, np.eye(3), {}, "one label a row"),
        (X, [[0], [1], [0]], {}, "single value"),
        (X, [0, 1, 2], {"classes": [0, 1]}, "label 2 in row 2"),
        (X, [0, 1, 0], {"feature_names": ["a", "a"]}, "More than one"),
        (X, [0, 1, 0], {"drifts": [7]}, "drifts"),
        (X, [0, 1, 0], {"image_shape": (2, 2)}, "image_shape"),
        (np.zeros((300, 1)), range(300), {}, "limit is 256"),
    ],
)
def test_bad_input_is_named(features, y, details, message):
    with pytest.raises(InputError, match=message):
        Dataset(features, y, **details)
