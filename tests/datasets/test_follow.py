import itertools
import math
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from museviz import InputError, read_table
from museviz.datasets.follow import follow
from tests.datasets.test_reader import SAME


@pytest.fixture
def stop():
    """Set after a while, so that a fault cannot hang the tests."""
    timer = threading.Timer(20, (event := threading.Event()).set)
    timer.start()
    yield event
    timer.cancel()
    event.set()


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "log.csv").touch()
    return path


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)


@pytest.mark.parametrize(
    "form", [f for f in SAME if not any(w in f for w in ("gzip", "parquet", "xlsx", "arff", "moa"))]
)
def test_it_reads_what_the_reader_reads(form, log, stop):
    append(log, SAME[form])
    data, rows = read_table(log), list(itertools.islice(follow(log, stop=stop), 4))
    assert [list(x) for x, _ in rows] == [data.feature_names] * 4
    np.testing.assert_array_equal([list(x.values()) for x, _ in rows], data.X)
    assert [label for _, label in rows] == list(data.y)


def test_it_waits_for_a_header_and_for_the_end_of_a_line(log, stop):
    rows = follow(log, "y", stop=stop)
    with ThreadPoolExecutor(1) as pool:
        for pieces, expected in [
            (["My log\n", "y;a\r", "\n1;2", ",5\r\n"], ({"a": 2.5}, 1)),
            ([";1.2", "34\r\n"], ({"a": 1234.0}, None)),
            ([b"caf\xc3", b"\xa9;3\n"], ({"a": 3.0}, "café")),
        ]:
            coming = pool.submit(next, rows)
            for piece in pieces:
                assert not wait([coming], 0.08).done
                append(log, piece)
            assert coming.result() == expected
        coming = pool.submit(list, rows)
        stop.set()
        assert coming.result() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_an_accent_may_come_late_and_be_split_between_reads(log, stop, encoding):
    labels = ["u", "£", "café", "€5"]
    lines = ["a,y\n", *(f"1,{label}\n" for label in labels)]
    content, rows = "".join(lines).encode(encoding), follow(log, stop=stop)
    for count, label in enumerate(labels, start=2):
        # Each write ends a line, and goes on into the middle of the next one's last character.
        end = len("".join(lines[: count + 1]).encode(encoding)) - (3 if "16" in encoding else 2)
        append(log, content[log.stat().st_size : end if count < len(lines) else None])
        assert next(rows) == ({"a": 1.0}, label)


def test_a_line_in_another_encoding_is_named_in_its_turn(log, stop):
    append(log, "a,y\n1,u\n2,、\n".encode("shift_jis"))
    rows = follow(log, stop=stop)
    assert next(rows)[1] == "u"
    with pytest.raises(InputError, match=r"line 3 is neither.*encoding="):
        next(rows)


def test_values_that_turn_up_later(log, stop):
    append(log, "a,colour,y\n,red,u\n")
    rows = follow(log, stop=stop)
    assert next(rows) == ({"colour=red": 1.0}, "u")
    append(log, "2,blue,v\n?,red,NA\n")
    assert next(rows) == ({"a": 2.0, "colour=red": 0.0, "colour=blue": 1.0}, "v")
    x, label = next(rows)
    assert math.isnan(x["a"]) and label is None


@pytest.mark.parametrize(
    ("line", "message"), [("x,u", "'a' has 'x' in line 5"), ("inf,u", "line 5"), ("1,2,u", "Line 5")]
)
def test_a_bad_line_is_named_in_its_turn(log, stop, line, message):
    append(log, f"a,y\n1,u\n\n2,v\n{line}\n")
    rows = follow(log, stop=stop)
    assert [next(rows)[1], next(rows)[1]] == ["u", "v"]
    with pytest.raises(InputError, match=message):
        next(rows)


def test_a_missing_or_shrinking_file_is_refused(log, stop):
    with pytest.raises(InputError, match="does not exist"):
        follow(log.with_name("absent.csv"))
    append(log, "a,y\n1,u\n")
    next(rows := follow(log, stop=stop))
    log.write_text("")
    with pytest.raises(InputError, match="cut short"):
        next(rows)


def test_rows_that_have_passed_are_not_kept(log, stop):
    append(log, "a,y\n" + f"1.5,{'u' * 500}\n" * 8000)
    next(rows := follow(log, stop=stop))
    tracemalloc.start()
    count = sum(1 for _ in itertools.islice(rows, 7999))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert count == 7999 and kept < log.stat().st_size / 4
