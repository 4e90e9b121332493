import io
import json

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.ial import train
from museviz.ial.state import from_state, to_state
from tests.ial.tables import blob_data, blobs


def through_a_file(result):
    header, arrays = to_state(result)
    file = io.BytesIO()
    np.savez(file, **arrays)
    file.seek(0)
    return from_state(json.loads(json.dumps(header, allow_nan=False)), np.load(file, allow_pickle=False))


@pytest.fixture(scope="module")
def state():
    return to_state(train(blob_data(), criterion="wilks"))


@pytest.mark.parametrize(
    "options",
    [
        {"networks": 2},
        {"criterion": "wilks"},
        {"approach": "contribution", "own_group": True},
        {"approach": "batch", "max_epochs": 27},
        {"groups": "6-(1-2)-(3-4-5)", "ilia2": False},
        {"rows": (range(80), range(80, 120))},
    ],
)
def test_round_trip(options):
    data = mv.Dataset(*blobs(features=6), image_shape=(2, 3))
    result = train(data, **options)
    again = through_a_file(result)
    np.testing.assert_array_equal(again.predict_proba(data), result.predict_proba(data))
    pd.testing.assert_frame_equal(again.steps, result.steps)
    assert [again.explain(step) for step in range(6)] == [result.explain(step) for step in range(6)]
    assert (repr(again), again.image_shape) == (repr(result), (2, 3))
    np.testing.assert_equal(to_state(again), to_state(result))


@pytest.mark.parametrize(
    ("labels", "stored"),
    [([False, True], [False, True]), ([1, "a"], [1, "a"]), ([(1, 2), (3, 4)], ["(1, 2)", "(3, 4)"])],
)
def test_labels(labels, stored):
    result = train(mv.Dataset(blobs(classes=2)[0], labels * 60), "batch")
    assert repr(through_a_file(result).classes) == repr(stored)


def test_stand_ins_and_the_numbers_of_chosen_columns_are_kept():
    X, y = blobs()
    X[y == 0, 1], X[::9, 3] = np.nan, -99999
    data = mv.Dataset(X, y)
    result = train(data, columns=["x2", "x4"])
    again = through_a_file(result)
    assert np.isfinite(again.scaler.stand_ins).sum() == 2 and again.feature_numbers == [2, 4]
    np.testing.assert_array_equal(again.predict_proba(data), result.predict_proba(data))
    header, arrays = to_state(result)
    with pytest.raises(mv.InputError, match="stand_ins"):
        from_state(header, {**arrays, "stand_ins": arrays["stand_ins"] * np.inf})


def test_a_damaged_array_is_refused(state):
    header, arrays = state
    for name, array in arrays.items():
        damaged = [array.astype(str), array[None]]
        may_be_nan = "errors" in name or name == "centres"
        damaged += [array - 1000] if array.dtype.kind == "i" else [] if may_be_nan else [array * np.nan]
        damaged += [] if name.endswith(("_rows", "_ratios")) else [array[:-1]]
        damaged += [] if name.endswith("_rows") else [np.concatenate([array, array[-1:]])]
        for wrong in damaged:
            with pytest.raises(mv.InputError, match="damaged"):
                from_state(header, {**arrays, name: wrong})
        without = {key: value for key, value in arrays.items() if key != name}
        if name == "feature_numbers":  # Formats 1 and 2 have none.
            assert from_state(header, without).feature_numbers == [1, 2, 3, 4, 5]
        elif name == "centres":  # Format 1 has none.
            assert from_state(header, without).ordering.centres is None
        else:
            with pytest.raises(mv.InputError, match=name):
                from_state(header, without)


def test_a_damaged_header_is_refused(state):
    header, arrays = state
    changes = [{name: wrong} for name in header for wrong in (7, [[]])]
    for change in [*changes, {"top": False}, {"settings": {"networks": 2}}, {"settings": {"seed": "x"}}]:
        with pytest.raises(mv.InputError):
            from_state({**header, **change}, arrays)
