import itertools
import math
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from museviz import InputError, LiveRun, read_table
from museviz.datasets import growing_file, limits
from museviz.datasets.follow import follow
from tests.datasets.test_reader import SAME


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


def test_values_that_turn_up_later(log, stop):
    append(log, "a,colour,y\n,red,u\n")
    rows = follow(log, stop=stop)
    assert next(rows) == ({"colour=red": 1.0}, "u")
    append(log, "2,blue,v\n?,red,NA\n")
    assert next(rows) == ({"a": 2.0, "colour=red": 0.0, "colour=blue": 1.0}, "v")
    x, label = next(rows)
    assert math.isnan(x["a"]) and label is None


def good(start, stop):
    return "".join(f"{n}.5,{n % 7}.25,{'uv'[n % 2]}\n" for n in range(start, stop))


def take(rows, count):
    return [int(x["a"]) for x, _ in itertools.islice(rows, count)]


BAD_LINES = {
    "a word": (b"x,1,new", "'a' has 'x'"),
    "infinite": (b"inf,1,u", "'inf'"),
    "too many cells": (b"1,2,3,u", "4 cells"),
    "too few cells": (b"1,2", "2 cells"),
    "a message": (b"sensor restarted", "1 cell"),
    "a quote first": (b'"1,2,u', "quote"),
    "a quote last": (b'1,2,"u', "quote"),
    "another encoding": ("1,2,、".encode("shift_jis"), "neither UTF-8"),
    "zero bytes": (b"1,\0\0,u", "zero bytes"),
    "endless": (b"1" * 400_000, "long"),
}


@pytest.mark.parametrize("kind", BAD_LINES)
@pytest.mark.parametrize("before", [1, 5, 300])
def test_a_bad_line_is_skipped_and_told_now_and_after_a_restart(log, stop, caplog, monkeypatch, kind, before):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 150_000)
    line, cause = BAD_LINES[kind]
    append(log, "a,b,y\n" + good(0, before))
    running = follow(log, stop=stop)
    assert take(running, before) == [*range(before)]
    append(log, line + b"\n" + good(before, before + 3).encode())
    assert take(running, 3) == [*range(before, before + 3)]
    restarted = follow(log, stop=stop)
    assert take(restarted, before + 3) == [*range(before + 3)]
    for rows in (running, restarted):
        (note,) = rows.notes
        assert rows.skipped == 1 and cause in note and f"ine {before + 2}" in note
    assert f"log.csv: skipped line {before + 2}" in caplog.text


def test_a_quoted_cell_may_span_lines_and_a_stray_quote_takes_no_other_line_with_it(log, stop):
    append(log, 'a,y\n0,u\n1,"two\nlines"\n2,"v\n3,"u"\n4,"v\n\n5,u\n')
    rows = follow(log, stop=stop)
    assert [y for _, y in itertools.islice(rows, 4)] == ["u", "two\nlines", "u", "u"] and rows.skipped == 2


def test_a_flood_of_bad_lines_floods_neither_terminal_nor_page(log, stop, caplog):
    append(log, "a,b,y\n" + good(0, 300) + "oops\n" * 1500 + good(300, 301))
    assert len(take(rows := follow(log, stop=stop), 301)) == 301
    assert len(caplog.records) == 12 and "1,500 lines" in rows.notes[0] and len(rows.notes[0]) < 500


def test_an_id_or_a_class_past_the_limit_does_not_end_the_run(log, stop):
    append(log, "who,a,y\nfirst,0.5,c0\n")
    live = LiveRun(follow(log, stop=stop, rows=657))
    while live.run() is None:
        stop.wait(0.01)
    append(log, "".join(f"id{n},{n}.5,c{n if n < 260 else 1}\n" for n in range(1, 661)))
    run = live.wait()
    assert (
        len(run.classes) == 256 and run.feature_names[:2] == ["who=first", "a"] and run.data.X.shape[1] < 20
    )
    assert "like an id" in live.notes[0] and "Skipped 4 lines" in live.notes[1]


@pytest.mark.parametrize("stays_open", [True, False], ids=["posix", "windows"])
def test_it_carries_on_through_rotation_and_truncation(log, stop, monkeypatch, stays_open):
    monkeypatch.setattr(growing_file, "_STAYS_OPEN", stays_open)
    append(log, "a,b,y\n" + good(0, 3))
    assert take(rows := follow(log, stop=stop), 3) == [0, 1, 2]
    append(log, good(3, 4) + "99.5,1")
    log.rename(log.with_suffix(".1"))
    append(log, "y,b,a\nu,1.0,4.5\n")
    assert take(rows, 2) == [3, 4] and rows.skipped == 1
    log.write_text("a,b,y\n" + good(5, 50))  # It is longer than before by the time that it is next read.
    assert take(rows, 45) == [*range(5, 50)]
    log.with_suffix(".new").write_text("a,b,y\n" + good(5, 51))  # An editor saves it with one more row.
    log.with_suffix(".new").replace(log)
    assert take(rows, 1) == [50]
    log.write_bytes(bytes(500) + good(51, 52).encode())
    assert take(rows, 1) == [51]
    log.unlink()
    threading.Timer(0.2, append, [log, good(52, 53)]).start()
    assert take(rows, 1) == [52] and rows.notes[0] == "The file was replaced or emptied 4 times."


@pytest.mark.parametrize(
    "form", [f for f in SAME if any(w in f for w in ("gzip", "parquet", "xlsx", "arff"))]
)
def test_a_missing_file_or_another_format_is_refused(log, stop, form):
    with pytest.raises(InputError, match="does not exist"):
        follow(log.with_name("absent.csv"))
    append(log, SAME[form])
    with pytest.raises(InputError, match="plain CSV"):
        next(follow(log, stop=stop))


def test_rows_that_have_passed_are_not_kept(log, stop):
    append(log, "a,y\n" + f"1.5,{'u' * 500}\n" * 8000)
    next(rows := follow(log, stop=stop))
    tracemalloc.start()
    count = sum(1 for _ in itertools.islice(rows, 7999))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert count == 7999 and kept < log.stat().st_size / 4
