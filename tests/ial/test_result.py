import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.ial import APPROACHES, train
from tests.ial.tables import blob_data, blobs


@pytest.fixture(scope="module")
def ionosphere():
    return train(mv.datasets.load("ionosphere"))


@pytest.fixture(scope="module")
def frame():
    X, y = blobs(features=2)
    colours = np.array(["red", "green", "blue"])[y]
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "colour": colours, "kind": np.array(list("pqr"))[y]})


def test_the_recorded_weights_give_each_steps_error():
    data = blob_data()
    result = train(data, groups="2-(1-4)-3-5")
    training, rows = data.X[result.rows.training], result.rows.test
    X = ((data.X[rows] - training.min(axis=0)) / np.ptp(training, axis=0))[:, [1, 0, 3, 2, 4]]
    logits = np.zeros((len(X), 3))
    for part, error in zip(result.network.subnetworks, result.steps["test_error"], strict=True):
        if part.kept:
            logits += X[:, part.imports] @ part.links.weights.T + part.links.biases
        for unit in part.units:
            activity = (1 + np.tanh((X[:, part.reads] @ unit.input_weights + unit.bias) / 2)) / 2
            logits += np.outer(activity, unit.output_weights) + unit.biases
        assert error == pytest.approx(100 * np.mean(logits.argmax(axis=1) != data.y[rows]))


def test_a_frame_is_matched_by_name_and_its_text_is_encoded(frame):
    data = mv.Dataset(frame, "kind")
    result = train(data)
    expected = result.predict_proba(data.X)
    np.testing.assert_allclose(result.predict_proba(frame[frame.columns[::-1]]), expected)
    np.testing.assert_allclose(result.predict_proba(frame[4:5]), expected[4:5])
    assert result.predict(frame[:3]).tolist() == ["p", "q", "r"]
    blank = result.predict_proba([[*data.X[0, :2], np.nan, np.nan, np.nan]])
    np.testing.assert_allclose(result.predict_proba(frame[:1].assign(colour=None)), blank)


def test_an_array_is_matched_by_position_whatever_the_names():
    X, y = blobs(features=2)
    named, plain = (train(mv.Dataset(X, y, feature_names=names)) for names in (["x2", "x1"], None))
    np.testing.assert_array_equal(named.predict_proba(X), plain.predict_proba(X))


def test_other_features_are_refused(frame):
    result = train(mv.Dataset(frame, "kind"))
    with pytest.raises(mv.InputError, match="no feature 'b'"):
        result.predict(frame.rename(columns={"b": "c"}))
    with pytest.raises(mv.InputError, match="2 features, but 5"):
        result.predict([[1, 2]])
    with pytest.raises(mv.InputError, match="infinite"):
        result.predict([[np.inf] * 5])


def test_a_class_outside_the_training_rows_keeps_its_column():
    X, y = blobs()
    result = train(mv.Dataset(X, y + 1, classes=[0, 1, 2, 3]))
    shares = result.predict_proba(X)
    assert shares.shape == (120, 4) and not shares[:, 0].any()
    assert np.mean(result.predict(X) == y + 1) > 0.7


def test_explanations_give_the_recorded_numbers(ionosphere):
    table = ionosphere.first_pass_steps
    for step, row in table.iterrows():
        text = ionosphere.explain(step)
        assert text.startswith(f"Feature {row['features'][0] + 1} ({row['names']})")
        assert f"{'joins' if row['joined'] else 'begins'} group {row['group'] + 1}" in text
        assert all(f"{error:.2f}%" in text for error in table["training_error"][max(step - 1, 0) : step + 1])
    for step, row in ionosphere.steps.iterrows():
        text = ionosphere.explain_group(step)
        assert ("dropped" in text) != row["kept"] and f"{row['epochs']:,} epochs" in text


def test_a_constant_feature_is_pointed_out(ionosphere):
    assert "constant" in ionosphere.explain(ionosphere.ordering.order.tolist().index(1))
    assert "constant" not in ionosphere.explain(0)


@pytest.mark.parametrize(
    "options", [*({"approach": approach} for approach in list(APPROACHES)[1:]), {"groups": "5-(1-2)-(3-4)"}]
)
def test_only_a_first_pass_is_said_to_decide_groups(options):
    result = train(blob_data(), **options)
    texts = " ".join(result.explain(step) for step in range(5))
    assert result.first_pass_steps is None and "joins" not in texts and "begins" not in texts
    assert ("largest AD" in texts) == (options.get("approach") == "ad")


@pytest.mark.parametrize("step", [34, -35, 1.5, "1"])
def test_a_step_that_does_not_exist(ionosphere, step):
    with pytest.raises(mv.InputError, match="from 0 to 33"):
        ionosphere.explain(step)


def test_summaries_show_the_result_and_keep_text_as_text():
    X, y = blobs()
    labels = [*map(str, y[:-1]), "<i>"]
    result = train(mv.Dataset(X, labels, name="<b>mine</b>"), split="file")
    page = result._repr_html_()
    assert "&lt;b&gt;mine" in page and "&lt;i&gt;" in page and "<b>" not in page and "<i>" not in page
    for text in page, repr(result):
        assert f"{result.test_error:.2f}%" in text and result.notation in text
