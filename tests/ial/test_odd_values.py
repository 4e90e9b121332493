"""Wild values and blanks, as the network reads them."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import museviz as mv
from museviz.ial.chance import independence
from museviz.ial.odd_values import ordinary_range
from museviz.ial.rows import Scaler

RNG = np.random.default_rng(0)
BELL, CODES = RNG.normal(size=400), np.arange(400) % 2


@pytest.mark.parametrize(
    ("ordinary", "wild"),
    [
        (BELL, [-99999] * 3),
        (BELL, [-999] * 300),
        (BELL, [-9999, -999, 500, 1e300]),
        (BELL > 0, [99] * 4),
        (BELL > 1.9, [-99999] * 3),
        (BELL, []),
        (np.exp(BELL), []),
        (np.where(BELL > 1.5, RNG.uniform(50, 500, 400), 0), []),
        (BELL + 1000 * (np.arange(400) % 5 == 0), []),
        ([1, 2, 3, 900], []),
    ],
)
def test_only_what_lies_far_beyond_a_gap_is_wild(ordinary, wild):
    column = np.concatenate([ordinary, wild, [np.nan]])
    assert ordinary_range(column) == (np.min(ordinary), np.max(ordinary))


def read(column, scaling="minmax"):
    return Scaler.fit(column[:, None], scaling, CODES).inputs(column[:, None])[0]


def test_a_code_that_tells_nothing_is_read_near_the_mean_and_spoils_no_other_value():
    column, coded = BELL + 3 * CODES, np.arange(400) < 60
    ordinary, values = column[~coded], read(np.where(coded, -999, column))
    assert values[~coded] == pytest.approx((ordinary - ordinary.min()) / np.ptp(ordinary))
    assert values[coded] == pytest.approx(values[~coded].mean(), abs=0.07)


def test_wild_values_of_one_class_stay_apart_from_the_others():
    faulty = (np.arange(400) < 40) & (CODES == 1)
    values = read(np.where(faulty, 5000, BELL))
    assert np.abs(values[faulty] - 0.5).min() > 0.5


def test_a_common_far_value_stays_apart_even_if_it_tells_nothing_alone():
    off = np.arange(400) < 160
    values = read(np.where(off, 0, 230 + BELL + CODES))
    assert values[off].max() < values[~off].min()


@pytest.mark.parametrize("scaling", ["minmax", "none"])
def test_a_blank_is_the_mean_unless_it_goes_with_the_class(scaling):
    at_random = np.arange(400) < 100
    values = read(np.where(at_random, np.nan, BELL), scaling)
    assert values[at_random] == pytest.approx(values[~at_random].mean())
    values = read(np.where(CODES == 1, np.nan, BELL), scaling)
    assert not values[CODES == 0].min() <= values[1] <= values[CODES == 0].max()


def test_the_g_test_is_scipys():
    flags, codes = BELL > 0.5, RNG.integers(3, size=400)
    table = [np.bincount(codes[flags]), np.bincount(codes[~flags])]
    assert independence(flags, codes) == pytest.approx(
        chi2_contingency(table, lambda_="log-likelihood").pvalue
    )


def test_a_network_that_large_inputs_stall_says_so():
    glass = mv.datasets.load("glass")
    data, said = mv.Dataset(100 * glass.X, glass.y), []
    for seed in range(12):
        result = mv.ial.train(data, "batch", scaling="none", seed=seed, batch_units=0)
        commonest = np.bincount(data.codes[result.rows.training]).max() / len(result.rows.training)
        said.append(any("Try scaling" in note for note in result.notes))
        assert said[-1] == (result.training_error > 100 * (1 - commonest) + 5)
    assert any(said) and mv.ial.train(data, "batch").notes == []
