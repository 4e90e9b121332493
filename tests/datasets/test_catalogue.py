import urllib.parse

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from museviz import InputError
from museviz.datasets import (
    CONCEPTS,
    Segment,
    catalogue,
    compose,
    format_segments,
    load,
    parse_segments,
    stationary,
)

LISTED = catalogue().set_index("name")


@pytest.mark.parametrize("name", LISTED.index.drop(["susy", "diabetes"]))
def test_each_set_is_what_the_catalogue_says(name, request):
    entry = LISTED.loc[name]
    request.getfixturevalue("data_folder" if entry.source == "download" else "folder")
    data, head = load(name), load(name, rows=100)
    assert (*data.X.shape, len(data.classes)) == (entry.rows, entry.features, entry.classes)
    assert (head.name, head.classes, head.drifts) == (name, data.classes, [])
    np.testing.assert_array_equal(head.X, data.X[:100])


def test_only_generated_and_shipped_sets_are_ready_at_first(folder):
    table = catalogue()
    assert list(table.ready) == list(table.source.isin(["generated", "shipped"]))


@pytest.mark.parametrize("name", ["hyperplane", "glass", "ionosphere", "musk1"])
def test_equal_to_the_reference_file(name, data_folder):
    reference, data = pd.read_csv(data_folder / f"{name}.csv.gz"), load(name)
    np.testing.assert_array_equal(data.X, reference.iloc[:, :-1])
    np.testing.assert_array_equal(data.codes, pd.factorize(reference.label, sort=True)[0])


def test_hyperplane_starts_with_javas_numbers():
    # The fifth to eighth nextDouble() of new java.util.Random(1).
    assert load("hyperplane", rows=1).X.tolist() == [[0.967756, 0.006117, 0.963705, 0.939865]]


def test_sea_has_its_thresholds_and_noise():
    data = load("sea")
    rule = data.X[:, :2].sum(axis=1).reshape(8, -1) > np.array([[0.8, 0.9, 0.7, 0.95] * 2]).T
    assert (rule != data.y.reshape(8, -1)).mean(axis=1) == pytest.approx([0.0952] * 4 + [0] * 4)
    assert data.drifts == list(range(12_500, 100_000, 12_500))


def test_the_teaching_streams_follow_their_rules():
    lines, shapes, markov = load("lines"), load("shapes"), load("markov")
    facing = np.radians(np.repeat([20, 140] * 3, 4000))
    side = np.cos(np.arctan2(lines.X[:, 1], lines.X[:, 0]) - facing) > 0
    assert (side != lines.y).mean() == pytest.approx(0.02, abs=0.003)
    assert (shapes.y[10_000:20_000] == (np.hypot(*shapes.X[10_000:20_000].T) ** 2 < 0.63)).all()
    assert (np.diff(markov.y) % 3 == 1).mean() == pytest.approx(0.9 + 0.1 / 3, abs=0.005)


def test_the_mnist_streams_are_the_digits_changed(data_folder):
    images = np.load(data_folder / "mnist.npz")["images"] / 255
    rotated, permuted = load("rotated-mnist", rows=13_001), load("permuted-mnist")
    angle = np.random.default_rng(0).uniform(0, 180, 5)[1]
    expected = ndimage.rotate(images[13_000].reshape(28, 28), angle, reshape=False, order=1)
    np.testing.assert_allclose(rotated.X[-1].reshape(rotated.image_shape), expected, atol=1e-6)
    assert (rotated.X.dtype, rotated.drifts) == (np.float32, [13_000])
    np.testing.assert_allclose(np.sort(permuted.X[20_000]), np.sort(images[20_000]), atol=1e-6)
    likeness = np.corrcoef(permuted.X.reshape(4, -1, 784).mean(axis=1))[0]
    assert likeness[3] > 0.99 and abs(likeness[1:3]).max() < 0.2


def test_a_wrong_name_or_length_is_refused():
    with pytest.raises(InputError, match="Did you mean 'electricity'"):
        load("electrcity")
    with pytest.raises(InputError, match="rows must be"):
        load("sea", rows=0)


@pytest.mark.parametrize("concept", CONCEPTS)
def test_each_concept_is_balanced(concept):
    assert compose([Segment(concept, 10_000)]).y.mean() == pytest.approx(0.5, abs=0.03)


def test_a_gradual_change_is_a_ramp():
    data = compose("line20-1000_line200-12000-t8000_line200-10")
    new = data.y != (data.X @ [np.cos(np.radians(20)), np.sin(np.radians(20))] > 0)
    shares = new[1000:13_000].reshape(6, -1).mean(axis=1)
    assert shares == pytest.approx([0.125, 0.375, 0.625, 0.875, 1, 1], abs=0.03)
    assert data.drifts == [1000]


def test_editing_a_segment_leaves_the_others():
    np.testing.assert_array_equal(compose("xor-9_disc-50").X[9:], compose("ring-20_disc-50").X[20:])
    assert compose("xor-9", seed=1).fingerprint != compose("xor-9").fingerprint


SEGMENTS = st.builds(
    Segment, st.sampled_from(list(CONCEPTS)), st.integers(99, 9999), st.floats(0, 0.5), st.integers(0, 99)
)


@given(st.lists(SEGMENTS, min_size=1, max_size=5))
def test_the_text_form_is_exact_and_fits_a_url(segments):
    text = format_segments(segments)
    assert parse_segments(text) == segments
    assert urllib.parse.quote(text, safe="") == text


@pytest.mark.parametrize(
    "spec",
    [
        "",
        "xor",
        "blob-10",
        "xor-0",
        "xor-10-n0.9",
        "xor-10-t11",
        "xor-5000000_xor-1",
        "xor-1_" * 99,
        [],
        [1],
        3,
    ],
)
def test_a_bad_composition_is_refused(spec):
    with pytest.raises(InputError):
        compose(spec)


def test_the_stationary_stream_is_only_partly_linear():
    data = stationary(20_000)
    weights = np.linalg.lstsq(data.X, data.y - 0.5)[0]
    assert 0.62 < ((data.X @ weights > 0) == data.y).mean() < 0.78
    assert stationary(100).fingerprint == data[:100].fingerprint
