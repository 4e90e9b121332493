"""The clock time of live rows."""

import pandas as pd
import pytest

import museviz as mv
from museviz.datasets.follow import follow

TIMES = pd.date_range("2024-02-01 22:00", periods=600, freq="h", unit="us")
pytestmark = pytest.mark.filterwarnings("ignore:'at' is no feature")


def rows(written):
    return [({"a": row % 7, "at": at}, row % 7 > 3) for row, at in enumerate(written)]


@pytest.mark.parametrize(
    ("written", "keywords"),
    [
        (TIMES.to_pydatetime(), {}),
        (TIMES.strftime("%Y-%m-%dT%H:%M:%S"), {}),
        (TIMES.strftime("%d/%m/%Y %H:%M"), {}),
        (TIMES.strftime("%H.%M on %d%m%y"), {"time": "at", "time_format": "%H.%M on %d%m%y"}),
        (TIMES.asi8 // 10**6, {"time": "at"}),
    ],
    ids=["datetimes", "ISO", "day first", "a named form", "seconds"],
)
def test_each_row_keeps_its_time_past_the_horizon(written, keywords):
    run = mv.LiveRun(rows(written), horizon=200, **keywords).wait()
    assert run.feature_names == ["a"] and run.rows.start > 0
    assert list(run.data.time.tz_localize(None)) == list(TIMES[run.rows.start :])


def test_a_time_that_is_wrong_or_unwanted():
    assert mv.LiveRun(rows(TIMES), time=False).wait().data.time is None
    with pytest.raises(mv.InputError, match=r"no 'At' for its time\. Did you mean 'at'"):
        mv.LiveRun(rows(TIMES), time="At").wait()
    live = mv.LiveRun(rows(["soon"] * 9), time="at")
    assert live.wait().data.time is None and "cannot be read as dates" in live.notes[0]


@pytest.mark.parametrize(
    ("header", "form", "keywords"),
    [
        ("at", "%d.%m.%Y %H:%M", {}),
        ("clock,day", "%H:%M,%Y-%m-%d", {}),
        ("at", "%Y%m%d%H%M%S", {"time": "at"}),
    ],
)
def test_a_followed_file_has_the_times_that_the_reader_finds(tmp_path, header, form, keywords):
    lines = [f"{at},{row % 7}.5,{'uv'[row % 2]}\n" for row, at in enumerate(TIMES.strftime(form))]
    (path := tmp_path / "log.csv").write_text(f"{header},a,y\n" + "".join(lines))
    run, whole = mv.LiveRun(follow(path, rows=600, **keywords)).wait(), mv.read_table(path, **keywords)
    assert list(run.data.time) == list(whole.time) == list(TIMES) and run.feature_names == ["a"]
