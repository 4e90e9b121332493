import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import museviz as mv
from museviz.ial import ad_ordering, discriminability, format_groups
from museviz.ial.published import TABLES
from tests.ial.tables import blobs


def papers_ad(X, y):
    """Eqs. 2 and 9, word for word."""

    def std(points):
        return np.sqrt(((points - points.mean(axis=0)) ** 2).sum() / (len(points) - 1))

    classes = [X[y == label] for label in np.unique(y)]
    return std(np.array([rows.mean(axis=0) for rows in classes])) / sum(std(rows) for rows in classes)


def minmax(data):
    span = np.ptp(data.X, axis=0)
    return (data.X - data.X.min(axis=0)) / np.where(span > 0, span, 1), data.y


def assert_published(ordering, name, first_values):
    assert format_groups(ordering.order) == TABLES[name].orderings["ad"]
    assert ordering.ad[:3] == pytest.approx(first_values, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "rows", "first_values"),
    [("thyroid", 3600, [0.588990, 0.572431, 0.549262]), ("semeion", 796, [0.140623, 0.129173, 0.122345])],
)
def test_first_half_gives_the_papers_order(data_folder, name, rows, first_values):
    assert_published(ad_ordering(mv.datasets.load(name)[:rows]), name, first_values)


def test_proben1_glass_gives_the_papers_order(data_folder):
    path = data_folder / "raw" / "glass1.dt"
    if not path.exists():
        pytest.skip("needs PROBEN1's glass1.dt in the data folder's raw/")
    table = np.loadtxt(path, skiprows=7)[:107]
    ordering = ad_ordering(table[:, :9], table[:, 9:].argmax(axis=1))
    assert_published(ordering, "glass", [0.322636, 0.289551, 0.252300])


def test_scaled_glass_gives_the_papers_order():
    assert_published(ad_ordering(*minmax(mv.datasets.load("glass"))), "glass", [0.289786, 0.268756, 0.246571])


def test_ionospheres_constant_column_ranks_second():
    ordering = ad_ordering(*minmax(mv.datasets.load("ionosphere")))
    assert format_groups(ordering.order[:10]) == "1-2-3-5-7-4-9-31-33-6"
    assert ordering.ad[:3] == pytest.approx([0.462813, 0.462813, 0.428399], abs=1e-6)


@given(st.integers(0, 1000), st.integers(1, 5), st.integers(2, 4))
def test_every_candidate_matches_the_papers_equations(seed, features, classes):
    X, y = blobs(23, features, classes, seed)
    ordering = ad_ordering(X, y)
    for step, chosen in enumerate(ordering.order):
        earlier = ordering.order[:step].tolist()
        expected = [np.nan if f in earlier else papers_ad(X[:, [*earlier, f]], y) for f in range(features)]
        np.testing.assert_allclose(ordering.candidates(step), expected)
        assert chosen == np.nanargmax(expected)
        assert ordering.ad[step] == pytest.approx(expected[chosen])
    np.testing.assert_array_equal(discriminability(X, y), ordering.candidates(0))


def test_a_tie_goes_to_the_first_feature():
    X, y = blobs(features=2)
    assert ad_ordering(X[:, [1, 0, 0]], y).order.tolist() == [1, 2, 0]


def test_columns_without_spread():
    y = np.array([0] * 3 + [1] * 7 + [2])
    X = np.column_stack([np.full(11, 0.1), 0.1 * (y + 1), np.full(11, np.nan)])
    assert discriminability(X, y).tolist() == [0, np.inf, 0]


def test_missing_values_and_labels_are_passed_over():
    X, y = blobs()
    holed, labels = X.copy(), y.astype(object)
    holed[:20, 0] = np.nan
    holed[y == 2, 1] = np.nan
    labels[100:] = None
    X, y = X[:100], y[:100]
    expected = [papers_ad(X[20:, :1], y[20:]), papers_ad(X[y < 2, 1:2], y[y < 2]), papers_ad(X[:, 2:3], y)]
    np.testing.assert_allclose(discriminability(mv.Dataset(holed, labels))[:3], expected)


def test_minus_one_is_a_label_like_any_other():
    X, y = blobs(classes=2)
    np.testing.assert_array_equal(discriminability(X, 2 * y - 1), discriminability(X, y))


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_extreme_units_change_nothing(factor):
    X, y = blobs()
    np.testing.assert_allclose(ad_ordering(X * factor, y).ad, ad_ordering(X, y).ad)


def test_memory_does_not_grow_with_the_square_of_the_features():
    X, y = blobs(rows=12, features=3000)
    tracemalloc.start()
    ad_ordering(X, y).candidates(-1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2


@pytest.mark.parametrize("function", [ad_ordering, discriminability])
def test_bad_input_is_refused(function):
    with pytest.raises(mv.InputError, match="two or more"):
        function([[1], [2], [3]], ["a", "a", None])
    with pytest.raises(mv.InputError, match="labels"):
        function([[1], [2]])
