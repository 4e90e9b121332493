"""A followed file that is edited, deleted or given another header."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from museviz import InputError
from museviz.cli.common import follow_file, open_data
from museviz.datasets import growing_file
from museviz.datasets.follow import follow
from museviz.datasets.seen_rows import SeenRows, key_of
from museviz.datasets.wording import with_flags, without_options
from museviz.labs.shared.reading_controls import in_dialog_words
from tests.datasets.test_follow import append, good, take


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(growing_file, "_POLL_SECONDS", 0.005)


def save(path, text):
    """As an editor does."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


BAD = "n.k.,1.25,u\n"
BEFORE = "My log\na,b,y\n" + good(0, 5) + BAD + good(6, 1510)
EDITS = {
    "the bad cell": (BEFORE.replace("n.k.", "5.5"), [5]),
    "the bad cell, at the same length": (BEFORE.replace("n.k.", "5.50"), [5]),
    "the bad line removed": (BEFORE.replace(BAD, ""), []),
    "a learned cell": (BEFORE.replace("\n9.5,", "\n-9.55,"), []),
    "the last cell": (BEFORE.replace("\n1509.5,", "\n-1.5,"), []),
    "every label": (BEFORE.replace(",u\n", ",up\n"), []),
    "a name": (BEFORE.replace("a,b,y", "a,bee,y"), []),
    "a row put in": (BEFORE.replace("\n9.5,", "\n7000.5,1,u\n9.5,"), [7000]),
    "rows removed": (BEFORE.replace(good(20, 90), ""), []),
    "rows moved": (
        BEFORE.replace(good(900, 950), "").replace(good(20, 21), good(900, 950) + good(20, 21), 1),
        [],
    ),
    "sorted": ("a,b,y\n" + "".join(sorted(BEFORE.splitlines(keepends=True)[2:])), []),
    "only the end kept": ("a,b,y\n" + good(1400, 1510), []),
    "a spreadsheet's digits": (BEFORE.replace(".25,", ".2500,").replace("\n", "\r\n"), []),
}


@pytest.mark.parametrize("edit", EDITS)
def test_after_an_edit_no_row_comes_twice(log, stop, edit):
    append(log, BEFORE)
    assert len(take(rows := follow(log, stop=stop), 1509)) == 1509 and rows.skipped == 1
    text, new = EDITS[edit]
    save(log, text + good(1510, 1513))
    assert take(rows, len(new) + 3) == [*new, 1510, 1511, 1512]
    assert rows.skipped == ("n.k." in text) and "edited 1 time" in " ".join(rows.notes)
    assert "replaced" not in " ".join(rows.notes)
    # A second edit is told from the file as the first left it.
    save(log, text.replace("1505.5,", "1505.75,") + good(1510, 1514))
    assert take(rows, 1) == [1513]


def test_a_row_that_is_spoiled_and_mended_is_not_learned_again(log, stop):
    append(log, "a,b,y\n" + good(0, 40))
    take(rows := follow(log, stop=stop), 40)
    save(log, "a,b,y\n" + good(0, 41).replace("\n9.5,", "\noops,"))
    assert take(rows, 1) == [40] and rows.skipped == 1
    save(log, "a,b,y\n" + good(0, 42))
    assert take(rows, 1) == [41] and rows.skipped == 0


def matched(old, new):
    seen = SeenRows()
    for row in old:
        seen.add(key_of(*row))
    seen.start_again()
    return seen.match([key_of(*row) for row in new])


@pytest.mark.parametrize("values", [2, 5, 100])
@pytest.mark.parametrize("seed", range(5))
def test_rows_of_few_values_are_told_from_old_ones(values, seed):
    rng = np.random.default_rng(seed)
    old, new = ([([value], None) for value in rng.integers(values, size=size)] for size in (1500, 300))
    assert matched(old, new) == [] and not matched(old, new[:3])
    at = int(rng.integers(1400))
    for edited in ([*old[:at], ([-1], None), *old[at + 1 :]], old[:at] + old[at + 1 :]):
        assert matched(old, edited + new) == [True] * len(edited) + [False] * 300


def test_equal_values_at_other_times_are_new_rows_unless_the_times_are_only_written_otherwise():
    def day(form):
        return [([1.0], form.format(minute)) for minute in range(60)]

    assert matched(day("2024-03-05 17:{:02}"), day("2024-03-06 17:{:02}")) == []
    assert matched(day("2024-03-05 17:{:02}"), day("05/03/2024 17:{:02}")) == [True] * 60


def test_a_deleted_file_is_said_to_be_deleted_until_it_is_back(log, stop, caplog):
    append(log, "a,b,y\n" + good(0, 3))
    take(rows := follow(log, stop=stop), 3)
    log.unlink()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(take, rows, 1)
        while "deleted" not in caplog.text and not stop.wait(0.01):
            pass
        assert len(rows.notes) == 1 and "deleted" in rows.notes[0]
        append(log, "a,b,y\n" + good(3, 4))
        assert coming.result() == [3]
    assert "deleted" not in " ".join(rows.notes) and caplog.text.count("deleted") == 1


@pytest.mark.parametrize("new_file", [True, False])
@pytest.mark.parametrize(
    ("lines", "said"),
    [("a,bee,y\n7.5,2,u\n", "'b' is now called 'bee'"), ("a,c,b,y\n7.5,9,2,u\n", "gained 'c'")],
)
def test_a_changed_header_is_said_and_its_rows_are_read_by_name(log, stop, lines, said, new_file):
    append(log, "a,b,y\n" + good(0, 3))
    take(rows := follow(log, stop=stop), 3)
    (save if new_file else append)(log, lines)
    assert next(rows) == ({"a": 7.5, "b": 2}, "u")
    assert "The header changed" in rows.notes[0] and said in rows.notes[0] and rows.skipped == 0


@pytest.mark.parametrize("lines", ["a,y\n7.5,u\n", "p,q,r\n7.5,2,u\n", "a;b;y\n7,5;2;u\n"])
def test_rows_under_a_header_that_lacks_a_column_are_not_read(log, stop, caplog, lines):
    append(log, "a,b,y\n" + good(0, 3))
    take(rows := follow(log, stop=stop), 3)
    save(log, lines + "a,b,y\n" + good(3, 4))
    assert take(rows, 1) == [3] and rows.skipped == 0
    assert "The header changed in line 1: it has lost" in caplog.text and "not read" in caplog.text


def test_later_rows_are_judged_as_the_reader_judges_them(log, stop):
    append(log, "bay,a,y\neast,1.5,yes\nwest,2.5,no\n")
    take(rows := follow(log, stop=stop), 2)
    append(log, "# a remark\n# 1,3.5,yes.\nNA,4.5,No\n")
    (first, yes), (second, no) = itertools.islice(rows, 2)
    assert (first["bay=# 1"], second["bay=NA"], yes, no) == (1, 1, "yes", "no")


def test_advice_names_a_flag_on_the_command_line_and_a_control_in_a_page(log, caplog):
    append(log, "a,b,y\n" + good(0, 5) + BAD + good(6, 9))
    with pytest.raises(InputError) as refusal:
        open_data(str(log), {})
    list(rows := follow_file(log, {"rows": 8}))
    for message in (str(refusal.value), caplog.text):
        assert all(flag in message for flag in ("--missing", "--as-text", "--drop")) and "=" not in message
    assert without_options(rows.notes[0]).endswith("'n.k.' in line 7, among numbers. Correct it.")
    in_page = in_dialog_words(rows.notes[0])
    assert all(control in in_page for control in ("“Missing marks”", "“Read as text”", "“Leave out”"))


@pytest.mark.parametrize(
    ("advice", "flags", "controls"),
    [
        ("header=True or header=False", "--header or --no-header", "“Header: Yes” or “Header: No”"),
        ("keep=['my id']", "--keep 'my id'", "“Keep: my id”"),
        ('member=["X", "y"]', "--member X --member y", "“Member: X, y”"),
        ('decimal=","', "--decimal ,", "“Decimal mark: Comma”"),
        ("skip_lines=2", "--skip-lines 2", "“Lines to skip: 2”"),
        ("target=[…]", "--target", "“One-hot target”"),
        ("the cell 'time=noon'", "the cell 'time=noon'", "the cell 'time=noon'"),
    ],
)
def test_each_form_of_advice_is_reworded(advice, flags, controls):
    assert (with_flags(advice), in_dialog_words(advice)) == (flags, controls)


def test_an_edit_in_place_is_found_in_a_file_longer_than_one_comparison(log, stop, monkeypatch):
    monkeypatch.setattr("museviz.datasets.follow._ROWS_TO_COMPARE", 200)
    append(log, BEFORE)
    take(rows := follow(log, stop=stop), 1509)
    log.write_text(BEFORE.replace("n.k.", "5.50"))
    assert take(rows, 1) == [5]
    append(log, good(1510, 1511))
    assert take(rows, 1) == [1510] and rows.skipped == 0
