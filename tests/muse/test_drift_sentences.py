"""What Why? says of the drift test is true of the rows that it names."""

import re

import pytest

import museviz as mv
from tests.muse.helpers import both_presets

LINES = mv.datasets.load("lines", rows=8000)
STABLE = re.compile(r"stable: ([\d.]+%) of its ([\d,]+) rows, from row ([\d,]+) on, were wrong")


def drift_reason(run, row):
    return next(test for test in run.explain(row).tests if test.kind == "drift")


@both_presets
@pytest.mark.parametrize("delay", [0, 200])
def test_a_stable_test_gives_the_error_of_the_rows_that_it_names(make, delay):
    run = mv.prequential(make(), LINES, delay=delay)
    found = [STABLE.search(drift_reason(run, row).sentence) for row in range(1001, 8000, 1000)]
    assert any(found)
    for share, rows, first in (match.groups() for match in found if match):
        tested = slice(start := int(first.replace(",", "")), start + int(rows.replace(",", "")))
        assert f"{(run.predictions[tested] != LINES.y[tested]).mean():.1%}" == share


@both_presets
@pytest.mark.parametrize("delay", [0, 200])
def test_a_continued_run_speaks_only_of_its_own_tests(make, delay):
    mv.prequential(model := make(), LINES[:3000], delay=delay)
    assert "in this run so far" in drift_reason(mv.prequential(model, LINES[3000:], delay=delay), 3).sentence


def test_a_test_that_could_not_have_fired_is_no_near_miss():
    # No label comes twice within the delay, so every answer is wrong.
    run = mv.prequential(
        mv.MuseRNN.tuned(), mv.Dataset(LINES.X[:1200], [n // 10 for n in range(1200)]), delay=50
    )
    reason = drift_reason(run, 1100)
    assert "not even an error of 100%" in reason.sentence and not reason.inequality
