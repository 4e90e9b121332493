import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import museviz as mv
from museviz.ial import format_groups, parse_groups
from museviz.ial.published import TABLES


@pytest.mark.parametrize(
    "given_as", ["2-(3-4)-1", " 2, (3 4), 1 ", "2–(3–4)–(1)", [1, (2, 3), 0], [[1], np.array([2, 3]), [0]]]
)
def test_ways_to_write_the_same_groups(given_as):
    assert parse_groups(given_as, 4) == [[1], [2, 3], [0]]


def test_dots_stand_for_a_run():
    assert format_groups(parse_groups("1-2-...-4-(8-…-5)")) == "1-2-3-4-(8-7-6-5)"


@given(st.permutations(range(12)), st.sets(st.integers(1, 11)))
def test_text_round_trip(order, cuts):
    groups = [part.tolist() for part in np.split(np.array(order), sorted(cuts))]
    assert parse_groups(format_groups(groups), 12) == groups


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("1-2-4", "No such feature: 4.*from 1 to 3"),
        ("0-1-2", "No such feature: 0"),
        ([1, 2, 3], "No such feature: 3.*from 0 to 2"),
        ("1-(2-2)-3", "Repeated: 2"),
        ("3", "Left out: 1, 2"),
        ("1-(2-3", "left open"),
        ("1-2)-3", r"expect '\)'"),
        ("(1-(2-3))", r"expect '\('"),
        ("1-two-3", "expect 't'"),
        ("1.5-2-3", r"expect '\.'"),
        ("1-...-999999999", r"expect '\.\.\.'"),
        ("1-()-2-3", "empty"),
        ("", "empty"),
        ([0, 1.5, 2], "whole numbers"),
        (3, "whole numbers"),
    ],
)
def test_mistakes_are_named(groups, message):
    with pytest.raises(mv.InputError, match=message):
        parse_groups(groups, 3)


@pytest.mark.parametrize(
    ("name", "features"),
    [("diabetes", 8), ("glass", 9), ("thyroid", 21), ("ionosphere", 34), ("musk1", 166), ("semeion", 256)],
)
def test_the_quoted_tables_agree_with_themselves(name, features):
    table = TABLES[name]
    for approach, error in table.errors.items():
        assert format_groups(parse_groups(table.orderings[approach], features)) == table.orderings[approach]
        improvement = 100 * (1 - error / table.errors["batch"])
        assert table.improvements[approach] == pytest.approx(improvement, abs=0.01)
