import io
import pickle

import numpy as np
import pandas as pd
import pytest

from museviz import Dataset, InputError, read_table

TIMES = pd.date_range("2024-03-12 17:20", periods=4, freq="9h").as_unit("us")


def read(cells, name="at", **options):
    rows = "".join(f"{cell};{row}.5;{row % 2}\n" for row, cell in enumerate(cells))
    return read_table(io.StringIO(f"{name};heat;label\n{rows}"), **options)


def said(data):
    return " ".join(data.notes)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%d.%m.%y %H:%M",
        "%d %b %Y %H:%M",
        "%a, %d %b %Y %H:%M:%S",
        "%B %d, %Y %H:%M",
        "%Y年%m月%d日 %H:%M",
        "%Y-%m-%d %H:%M CET",
        "%Y%m%d%H%M%S",
        "%d/%m/%Y;%H:%M:%S",
    ],
)
def test_the_time_is_kept_and_is_no_feature(form):
    data = read(TIMES.strftime(form), "day;hour" if ";" in form else "time")
    assert data.feature_names == ["heat"] and list(data.time) == list(TIMES)
    assert "left out" not in said(data) and "uneven" not in said(data)


def test_numbers_as_times():
    for unit, size in (("s", 10**6), ("ms", 10**3)):
        assert list(read(TIMES.asi8 // size, time="at").time) == list(TIMES.tz_localize("UTC")), unit
    assert list(read([45363.75, 45364], "date").time.strftime("%F %R")) == [
        "2024-03-12 18:00",
        "2024-03-13 00:00",
    ]
    assert read([3, 9], time="at", time_format="s").time[1].second == 9
    with pytest.raises(InputError, match=r"'at', such as 3.*time_format="):
        read([3, 9], time="at")


def test_zones():
    one = read(["2024-03-31T01:30+01:00", "2024-03-31T01:40+01:00"])
    assert str(one.time[0]) == "2024-03-31 01:30:00+01:00"
    summer = read(["2024-03-31T01:59+01:00", "2024-03-31T03:00+02:00"])
    assert list(summer.time.strftime("%R %Z")) == ["00:59 UTC", "01:00 UTC"] and "UTC" in said(summer)


def test_odd_times_are_noted_and_no_row_moves():
    minutes = ["00", "01", "01", "03", "02", "03", "50"]
    data = read([*(f"2024-03-12 17:{minute}" for minute in minutes), "", "soon"])
    assert list(data.X[:, 0]) == [row + 0.5 for row in range(9)]
    for words in ("backward in 1 row, first in row 4", "repeated in 1 row", "47 min, before row 6", "'soon'"):
        assert words in said(data)
    assert list(data.time.isna()) == [False] * 7 + [True] * 2


def test_a_date_that_reads_both_ways_is_noted_and_can_be_settled():
    cells = ["01/02/2024", "01/03/2024", "01/04/2024"]
    assert list(read(cells).time.day) == [2, 3, 4] and "month first" in said(read(cells))
    assert list(read(cells, time_format="%d/%m/%Y").time.month) == [2, 3, 4]


def test_which_column_is_the_time():
    cells = ["1990-01-01;2024-01-01", "1970-01-01;2024-01-02"]
    assert read(cells, "born;seen").time.name == "seen"
    assert read(cells, "born;seen", time="born").time.name == "born"
    assert read(cells, "born;seen", time=False).time is None
    assert read(TIMES, drop="at").time is None and read(["17:20", "17:21"]).time is None


def test_a_frame_s_time_survives_slices_and_pickling():
    frame = pd.DataFrame({"heat": [1.0, 2, 3, 4], "label": [0, 1, 0, 1]})
    zoned = TIMES.tz_localize("Europe/Paris")
    for data in (
        Dataset(frame.set_index(zoned), "label"),
        Dataset(frame.assign(at=zoned), "label"),
        Dataset(frame.assign(at=zoned.astype(str)), "label", time="at"),
        Dataset(frame[["heat"]].to_numpy(), frame.label, time=list(zoned), feature_names=["heat"]),
        read_table(frame.set_index(zoned)),
    ):
        assert data.feature_names == ["heat"]
        for rows in (slice(1, 3), [3, 0], np.array([True, False, True, False])):
            assert list(pickle.loads(pickle.dumps(data[rows])).time) == list(zoned[rows])
    assert Dataset(frame, "label")[1:].time is None
    with pytest.raises(InputError, match="one time for each of the 4 rows"):
        Dataset(frame, "label", time=TIMES[:2])


def test_a_timestamp_as_a_text_feature_is_warned_of():
    with pytest.warns(UserWarning, match="'at' holds dates.*time='at'"):
        assert "Warning" in said(read(TIMES, keep="at"))
    with pytest.warns(UserWarning, match="'at' holds dates"):
        Dataset(pd.DataFrame({"at": TIMES.astype(str)}), [0, 1, 0, 1])
