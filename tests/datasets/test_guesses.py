"""The reader drops a row or a column only if it cannot be data, and follows what a format declares."""

import bz2
import gzip
import json
import lzma
import sys
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from museviz import InputError, read_table
from museviz.datasets import limits
from museviz.datasets.reader import memory_needed, parse_upload
from tests.datasets.test_reader import read, written

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
MAKERS = "maker,flow,heat,ok\n" + "Apex,0.25,2,0\nBorel,0.5,3,1\nCirro,0.75,7,0\n" * 4


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_file_gives_its_right_result(name):
    right = dict(EXPECTED[name]["right"])
    with warnings.catch_warnings(action="ignore"):
        data = read_table(CASES / name, **EXPECTED[name].get("options", {}))
    assert right.pop("note_names", "") in " ".join(data.notes)
    found = {"rows": len(data), "features": data.X.shape[1], "feature_names": data.feature_names}
    found["classes"] = len(data.classes) if isinstance(right.get("classes"), int) else data.classes
    found["values"] = np.unique(data.X).tolist()
    assert {key: found[key] for key in right} == right


@pytest.mark.parametrize(
    ("last_lines", "more_rows"),
    [
        ("Total,0.51,4,1", 1),
        ("Total,0.51,4,", 1),
        ("Sum,0.5,9,0\nTotal,0.1,1,1", 2),
        ("Total,6,48,4", 0),
        ("TOTAL:,6.0,48,", 0),
        ("Total,6,,", 0),
        ("Total,,,", 0),
        ("Total,6,48", 0),
        ("Total,6,48,\nAverage,0.5,4,\n\nSource: the plant", 0),
        ("Total,1,2,1\nTotal,7,50,5", 1),
    ],
)
@pytest.mark.parametrize("german", [False, True])
def test_a_total_goes_only_if_it_adds_up(last_lines, more_rows, german):
    text = MAKERS + last_lines + "\n"
    data = read(text.replace(",", ";").replace(".", ",") if german else text)
    assert (len(data), data.classes) == (12 + more_rows, [0, 1])


@pytest.mark.parametrize(
    ("line", "is_row"),
    [
        ("# 1,0.5,2,1", True),
        ("#7,0.5,2,1", True),
        ("% off,0.5,2,1", True),
        ('"two\n# lines",0.5,2,1', True),
        ("# checked by Ann", False),
        ("# checked, then, and, later", False),
        ("// Apex,0.5,2,1", False),
        ("# Apex,0.5,2,1", False),
    ],
)
@pytest.mark.parametrize("after", [0, 6, 12])
def test_a_line_that_begins_with_a_mark_is_a_row_if_it_can_be_one(line, is_row, after):
    lines = MAKERS.splitlines()
    data = read("\n".join(["# Plant 7", *lines[: after + 1], line, *lines[after + 1 :]]))
    assert len(data) == 12 + is_row and data.feature_names[-2:] == ["flow", "heat"]


def test_marks_in_every_row_in_a_header_and_in_a_workbook():
    assert len(read("bay,flow,ok\n" + "# 1,0.5,0\n# 2,0.7,1\n" * 3)) == 6
    assert len(read("a,b,ok\n" + "1.5,2,0\n#3.5,2,1\n# 3.5,2,1\n2.5,3,1\n" * 3)) == 6
    assert read("Foods\n\n%fat,b,ok\n" + "1.5,2,0\n2.5,3,1\n" * 3).feature_names == ["%fat", "b"]
    frame = pd.DataFrame({"bay": ["# 1", "east"] * 3, "flow": 0.5, "ok": [0, 1] * 3})
    assert len(read(written(lambda file: frame.to_excel(file, index=False)))) == 6


@pytest.mark.parametrize(
    ("name", "start", "is_data"),
    [
        ("age", 20, True),
        ("age", 1, True),
        ("year", 1990, True),
        ("heat", 5, True),
        ("t", 0, False),
        ("patient", 1, False),
        ("order no", 5001, False),
        ("id", 77, False),
    ],
)
def test_a_first_column_in_order_goes_only_if_it_is_a_counter(name, start, is_data):
    data = read(f"{name},flow,ok\n" + "".join(f"{start + n},0.5,{n % 2}\n" for n in range(30)))
    assert data.feature_names == [name] * is_data + ["flow"]


def test_na_is_a_category_of_a_text_feature_and_a_gap_elsewhere():
    text = "region,flow,ok\nNA,NA,yes\nEU,1,no\n-,2,NA\nnull,3,no\n"
    with pytest.warns(UserWarning, match="'NA' was read as missing"):
        data = read(text)
    assert data.feature_names == ["region=-", "region=EU", "region=NA", "flow"]
    np.testing.assert_array_equal(data.X[[0, 3]], [[0, 0, 1, np.nan], [np.nan, np.nan, np.nan, 3]])
    assert list(data.y) == ["yes", "no", None, "no"]
    assert read(text, missing=["NA", "-", "null"]).feature_names == ["region=EU", "flow"]
    kept = read(text, keep=["region", "ok"])
    assert "region=null" in kept.feature_names and kept.classes == ["NA", "no", "yes"]


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("outcome,a,b", "outcome"),
        ("Class,a,b", "Class"),
        ("label,x,y", "label"),
        ("class,a,target", "target"),
        ("kind,a,b", "b"),
    ],
)
@pytest.mark.parametrize("index", [False, True])
def test_a_first_column_is_the_target_by_its_name(header, target, index):
    frame = pd.DataFrame([["u", 0.5, "p"], ["v", 1.5, "q"]] * 3, columns=header.split(","))
    assert list(read(frame.to_csv(index=index)).y) == list(frame[target])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("yes,no,yes.,no.,no.", ["no", "yes"]),
        ("Yes,yes,YES,yes,No", ["No", "yes"]),
        ("yes,ｙｅｓ,yes,no", ["no", "yes"]),
        ("Y,y,Y,N", ["N", "Y"]),
        ("<=50K,>50K,>50K.", ["<=50K", ">50K"]),
        ("dark  blue,dark blue,red", ["dark blue", "red"]),
        ("A,a,B,b", ["A", "B", "a", "b"]),
        ("AA,Aa,aa", ["AA", "Aa", "aa"]),
        ("AaBb,AABB,other", ["AABB", "AaBb", "other"]),
        ("top+,top,top-", ["top", "top+", "top-"]),
    ],
)
def test_labels_that_differ_only_in_their_typing_are_one_class(labels, classes):
    text = "a,label\n" + "".join(f"1.5,{label}\n" for label in labels.split(","))
    data, spellings = read(text), set(labels.split(","))
    assert data.classes == classes and (data.codes >= 0).all()
    assert any("one class" in note for note in data.notes) == (len(classes) < len(spellings))
    assert set(read(text, as_text="label").classes) == spellings


def test_a_header_that_is_repeated_in_a_table_of_text_is_no_row():
    data = read(("size,tone,pick\n" + "s,dark,yes\nm,pale,no\nl,dark,no\n" * 2) * 3)
    assert (len(data), data.classes, data.feature_names[0]) == (18, ["no", "yes"], "size=l")


def test_rows_of_text_that_recur_are_no_part_of_the_header():
    assert len(read("a,b,label\n" + "u,p,yes\nv,q,no\n" * 4)) == 8


def test_codes_that_are_mostly_digits_are_ids_and_a_slip_is_still_a_slip():
    def table(odd):
        cells = [odd(n) if n % 5 == 0 else str(937_527 + 1013 * n) for n in range(60)]
        return "booking,width,ok\n" + "".join(f"{cell},1.5,{n % 2}\n" for n, cell in enumerate(cells))

    assert read(table(lambda n: f"QX {3021 + n}")).feature_names == ["width"]
    for odd, named in [
        (lambda n: f"{n}00 kg" if n else "7", "500 kg"),
        (lambda n: n if n != 5 else "O5", "O5"),
    ]:
        with pytest.raises(InputError, match=f"'{named}' in line 7, among numbers"):
            read(table(odd))


ROWS = [{"amount": n + 0.5, "city": "Lyon" if n % 3 else "Porto \ud83d", "label": n % 2} for n in range(1200)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [LINES, "// from the shop\n" + LINES, "# a, b\n\n" + LINES, json.dumps(ROWS), json.dumps(ROWS, indent=1)],
    ids=["lines", "a comment", "another", "a list", "an indented list"],
)
def test_json_gives_its_rows(text):
    data = read(text)
    assert data.X[:, 0].tolist() == [row["amount"] for row in ROWS]
    assert data.y.tolist() == [row["label"] for row in ROWS] and data.X.shape[1] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exported, today, by, me\n" + LINES, "Line 1 .* not valid JSON"),
        (LINES + '{"amount": 1\n' + LINES, "Line 1,201 .* not valid JSON"),
        (LINES + '{"amount": "many", "label": 1}', "'many' in line 1,201"),
        (json.dumps(ROWS)[:-1], "cut short"),
        ("a,b\n1,u\n2,v\n", "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_jsonl_file_is_never_read_as_csv(text, message):
    with pytest.raises(InputError, match=message):
        parse_upload("shop.jsonl.gz", gzip.compress(text.encode())).to_dataset()


def test_json_keys_may_come_late_and_rows_may_be_lists():
    data = read(LINES + '{"late": {"heat": 2}, "label": 1}')
    assert data.feature_names[-1] == "late.heat" and data.X[-1, -1] == 2 and data.classes == [0, 1]
    for text in ("[1.5, 2, 0]\n[2.5, 3, 1]\n", "[[1.5, 2, 0],\n[2.5, 3, 1]]"):
        assert read(text).X.tolist() == [[1.5, 2], [2.5, 3]] and read(text).feature_names == ["x1", "x2"]


@pytest.mark.parametrize(
    ("pattern", "cells", "first"),
    [
        ('"dd/MM/yyyy"', "01/03/2024 01/04/2024", "2024-03-01"),
        ("MM/dd/yy", "01/03/24 02/03/24", "2024-01-03"),
        ("\"yyyy-dd-MM'T'HH.mm\"", "2024-01-03T17.20 2024-01-04T09.00", "2024-03-01 17:20"),
        ("", "2024-01-03T17:20:00 2024-01-04T09:00:00", "2024-01-03 17:20"),
    ],
)
def test_an_arff_date_is_read_by_its_declared_pattern(pattern, cells, first):
    header = f"@relation r\n@attribute at date {pattern}\n@attribute x real\n@attribute ok {{a,b}}\n@data\n"
    data = read(
        header + "".join(f'"{cell}",1,{label}\n' for cell, label in zip(cells.split(), "ab", strict=True))
    )
    assert data.time[0] == pd.Timestamp(first)


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_quoted_arff_value_is_a_value(delimiter):
    header = "@relation r\n@attribute s string\n@attribute x real\n@attribute ok {'?',b}\n@data\n"
    cells = ["'?'", "?", "'null'", "'a, b'", "'# 1'", "'50% {1}'", r"'it\'s'", "'?'", "Total"]
    rows = [[cell, "1", label] for cell, label in zip(cells, ["'?'", "?", *"b" * 7], strict=True)]
    data = read(header + "\n".join(map(delimiter.join, rows)))
    values = ["# 1", "50% {1}", "?", "Total", "a, b", "it's", "null"]
    assert data.feature_names == [*(f"s={value}" for value in values), "x"]
    assert list(data.y[:3]) == ["?", None, "b"] and np.isnan(data.X[1, 0])


def test_libsvm_is_read_as_scikit_learn_reads_it_and_without_it(monkeypatch):
    datasets = pytest.importorskip("sklearn.datasets")
    rng = np.random.default_rng(0)
    X, y = rng.integers(1, 9, (40, 6)) / 4 * (rng.random((40, 6)) < 0.6), rng.choice([-1, 1], 40)
    files = [
        written(lambda file, how=how: datasets.dump_svmlight_file(X, y, file, **how))
        for how in ({"zero_based": True}, {"zero_based": False, "query_id": range(40), "comment": "made up"})
    ]
    monkeypatch.setitem(sys.modules, "sklearn.datasets", None)
    for content in files:
        assert read(content).X.tolist() == X.tolist() and read(content).y.tolist() == y.tolist()
    assert read("0 1:34 2:16\n1 1:59 2:11\n").X.tolist() == [[34, 16], [59, 11]]
    for line in ("1 2:x", "1 2:1 2:3", "1,2 1:1", "1 99999999999:1"):
        with pytest.raises(InputError, match="line 4 is not"):
            read("0 1:3\n" * 3 + line + "\n")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0)])
def test_a_packed_file_past_the_limit_is_refused_before_it_is_kept(pack, monkeypatch):
    packed = pack(b"1,2\n" * 250_000) * 30
    assert memory_needed(packed) == limits.MEMORY_PER_BYTE * 30_000_000
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 25_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to more than 25 MB"):
        parse_upload("f", packed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < limits.MAX_FILE_BYTES / 2
