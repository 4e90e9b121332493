import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest

from museviz import InputError, read_table
from museviz.datasets import limits
from museviz.datasets.reader import parse_upload

CLEAN = "size,mass,colour,kind\n5.1,1234.5,red,café\n-4.25,2000,blue,tea\n,13000,red,café\n0.5,987,blue,tea\n"
NUMBERS = [[5.1, 1234.5, 0, 1], [-4.25, 2000, 1, 0], [np.nan, 13000, 0, 1], [0.5, 987, 1, 0]]
FRAME = pd.read_csv(io.StringIO(CLEAN))
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MARKED = CLEAN.replace("\n,", "\n?,")
ARFF = (
    "% about\n@RELATION 'a b'\n@attribute size numeric\n@attribute 'mass' REAL\n"
    "@attribute colour { red, 'blue' }\n@attribute kind {café,\"tea\"}\n@data\n\n"
)
ARFF_ROWS = MARKED.partition("\n")[2]


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def read(content, target=None, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), target, **options
    )


SAME = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": MARKED.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": MARKED.replace(",", " ").replace(".", ","),
    "semicolons": GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234").replace("13000", "13.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("13000", '"13,000"'),
    "thousands spaces": GERMAN.replace("13000", "13\u202f000"),
    "money and minus": CLEAN.replace("2000", "$2000").replace("-4", "−4").replace("0.5", "50%"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Drinks, by the cup\n\n" + CLEAN,
    "padded title": "Drinks;;;\nMade by;us;;\n;;;\n" + GERMAN,
    "title as wide as the table": "Drinks, hot, cold, all\n" + CLEAN,
    "title over spaces": "Drinks by the cup\n" + MARKED.replace(",", " "),
    "footer": CLEAN + "Total,17221.5,,\n\nSource: the menu\n",
    "comments": "# one, two\n" + CLEAN.replace("tea\n", "tea\n# three, four\n"),
    "header as comment": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "units": CLEAN.replace("kind\n", "kind\n-,-,-,-\n"),
    "padding": CLEAN.replace(",", " , "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas on rows": CLEAN.replace("café\n", "café,,\n"),
    "margin": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "header repeated": CLEAN.replace("\n,", "\nsize,mass,colour,kind\n,"),
    "pandas index": FRAME.to_csv(),
    "R row names": FRAME.to_csv(index_label=False),
    "parquet": written(FRAME.to_parquet),
    "xlsx": written(lambda file: FRAME.to_excel(file, startrow=2, startcol=1)),
    "arff": ARFF + ARFF_ROWS.replace("blue", " 'blue'").replace("tea", '"tea" % a remark'),
    "moa": ARFF + ARFF_ROWS.replace("\n", ",\n"),
    "sparse arff": ARFF
    + "{0 5.1,1 1234.5}\n{0 -4.25, 1 2000, 2 'blue', 3 tea}\n{0 ?,1 13000}\n0.5,987,blue,tea",
} | {f"missing as {mark}": CLEAN.replace("\n,", f"\n{mark},") for mark in ("NA", "?", "-", "n/a ", "None")}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_equals_the_clean_one(form):
    data = read(SAME[form])
    assert data.feature_names == ["size", "mass", "colour=blue", "colour=red"]
    np.testing.assert_array_equal(data.X, NUMBERS)
    assert list(data.y) == ["café", "tea"] * 2


@pytest.mark.parametrize("text", [CLEAN, GERMAN, "1,2,0\n3,4,1\n" * 2, "a,u,no\nb,v,yes\n" * 2])
def test_without_a_header_no_row_is_lost(text):
    data = read(re.sub("^size.*\n", "", text))
    assert len(data) == 4 and data.feature_names[0].startswith("x1")


@pytest.mark.parametrize(
    "header", ["0,1,2", "0,1,label", "2019,2020,class", "a,2020,class", "a,a,", "My, own, data\n\na,b,c"]
)
def test_odd_headers_are_not_rows(header):
    assert len(read(header + "\n" + "0.5,1.5,u\n2.5,3.5,v\n" * 3)) == 6


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",0,1,2\n0,1,5,0\n1,3,4,1\n", ["0", "1"]),
        ("leaf length  leaf width  kind\n1.5  2  u\n2.5  3  v\n", ["leaf length", "leaf width"]),
        ("Ours, 2024\n\nsize,kind\nbig,u\nbig,v\n", ["size=big"]),
        ("1,2,y\n1,2,n\n", ["x1", "x2"]),
    ],
)
def test_the_names_are_found(text, names):
    data = read(text)
    assert (data.feature_names, len(data)) == (names, 2)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("1 2 ?", [1, 2, None]),
        ("TRUE false NA", [True, False, None]),
        ("01 1 02", ["01", "1", "02"]),
        ("+ - ?", ["+", "-", None]),
        ("None Mild -", ["None", "Mild", None]),
        ("9007199254740993 9007199254740992 ?", [2**53 + 1, 2**53, None]),
        ("0.5 1.5 0.5", [0.5, 1.5, 0.5]),
        ("猫 кот 猫", ["猫", "кот", "猫"]),
        ("Market-1 Market-2 Market-1", ["Market-1", "Market-2", "Market-1"]),
    ],
)
def test_labels_come_back_as_they_were(cells, labels):
    data = read("a,label\n" + "".join(f"1.5,{cell}\n" for cell in cells.split()))
    assert [(label, type(label)) for label in data.y.tolist()] == [(label, type(label)) for label in labels]


LONG = "a,b,label\n\n" + "1.5,2,u\n2.5,3,v\n" * 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LONG + "1,oops,u\n", "'b' has 'oops' in line 403"),
        (LONG + '1,2,"u\nu"\n-inf,2,u\n', "'a' has -inf in line 405"),
        (LONG + "1e999,2,u\n", "'a' has .* in line 403, which is infinite"),
        (LONG + "1,2\n1,2,u\n", "Line 403 has 2 cells"),
        (LONG + "1,2,3,u\n", "Line 403 has 4 cells"),
        (LONG + "1,2,3,4,5,u\n", "Line 403 has 6 cells"),
        (LONG + '1,2,"u\n1,2,v\n', "Line 403 opens a quote"),
        (LONG + '1,2,"u\n1,2,"v\n', "Line 403 opens a quote"),
        (LONG + '"1,5",2,u\n', "'1,5' in line 403"),
        (LONG + "1,2,u\0\n1,2,u\n", "Line 403 holds a zero byte"),
        ("a,b,label\n1,2,3,u\n1,2,v\n1,2,u\n", "Line 2 has 4 cells"),
        ("a,b,label\n1,2\n1,2,v\n1,2,u\n", "Line 2 has 2 cells"),
        ("1,2\n1,2,v\n1,2,u\n", "Line 1 has 2 cells"),
        ("a,b,label\ncm,kg,name\n1,2,v\n1,2,u\n", "'cm' in line 2"),
        ("a,b,label\nx,2,v\n1,2,v\n1,2,u\n3,4,u\n", "'x' in line 2"),
        ("a;label\n1.234;u\n2.500;v\n", r"'1.234' in line 2, which could mean 1.234 or 1234.*decimal="),
        ('a,label\n"1,234",u\n5,v\n', "could mean 1234 or 1.234"),
        ("1.5,2020,kind\n" + "1.5,2,u\n2.5,3,v\n" * 5, "header=True"),
        ("a,r\n1,EU\n2,NA\n3,AS\n", "'NA' in line 3.*missing="),
        ("a,price\n" + "".join(f"1,{n}.5\n" for n in range(30)), "'price' looks continuous.*0.5 in line 2"),
        ("a,label\n1,u\n2,u\n", "'label' has a single class.*line 2"),
        ("a,day\n1,2020-01-01\n2,2020-01-02\n", "dates"),
        ("a,b\n1,、\n2,猫\n".encode("shift_jis"), "UTF-8, UTF-16 or Windows-1252.*encoding="),
        (ARFF + "1,2,pink,tea\n1,2,red,café", "'pink' in line 9"),
        (ARFF + "{9 1}", "Line 9 is not a sparse row"),
        ("a,b,label\n1,5,2,u\n3,5,4,v\n", "Line 1 has 3 cells"),
        ("a,label\n" + "".join(f"{n} kg,{n % 2}\n" for n in range(30)), "'0 kg' in line 2.*unit"),
        ("a,label\n1,u\nx,w\n1,v\n1,u\n", "'x' in line 3"),
        ("a,kind\nx,w\n1,v\n1,u\n", "'x' in line 2"),
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "one column"),
        ("id,label\n1,u\n2,v\n", "No feature is left"),
        ('{"a": 1, "b": 2}', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1", "not a table"),
        (SAME["gzip"][:-9], "cut short"),
        (SAME["xlsx"][:-99], "damaged"),
        (SAME["parquet"][:-99], "damaged"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_cannot_be_read_gets_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "first_column"),
    [
        ("a;y\n1.234;u\n2.500;v\n", {"decimal": ","}, [1234, 2500]),
        ("a;y\n1.234;u\n2.500;v\n", {"decimal": "."}, [1.234, 2.5]),
        ("a;b;y\n1.234;0,5;u\n2.500;1;v\n", {}, [1234, 2500]),
        ("a;b;y\n1.234;1;u\n" + "1;1;v\n" * 300 + "1;0,5;v\n", {}, [1234] + [1] * 301),
        ("a,y\n-999,u\n2,v\n", {"missing": [-999]}, [np.nan, 2]),
        ("a,y\n1,EU\n2,NA\n", {"missing": []}, [1, 2]),
        ("a,y\n1,u\nx,v\n", {"as_text": "a"}, [1, 0]),
        ("id,y\n1,u\n2,v\n", {"keep": ["id"]}, [1, 2]),
        ("y,a,b\nu,inf,1\nv,1,2\n", {"target": 0, "drop": ["a"]}, [1, 2]),
        ("p:q\na:y\n1:u\n2:v\n", {"delimiter": ":", "skip_lines": 1}, [1, 2]),
        ("a,b\n1,кошка\n2,собака\n".encode("cp1251"), {"encoding": "cp1251"}, [1, 2]),
        ("a,b\n1,u\n2,v\n".encode("utf-16-be"), {"encoding": "utf-16-be"}, [1, 2]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_doubt_is_settled(content, options, first_column):
    np.testing.assert_array_equal(read(content, **options).X[:, 0], first_column)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("plain_rows", [1, 5000])
def test_one_odd_sign_is_read_rightly_in_a_short_file_and_at_the_end_of_a_long_one(encoding, plain_rows):
    for label in ["£", "€", "½", "°C", "œuf", "ÉTÉ"]:
        data = read(("a;y\n" + "1;u\n" * plain_rows + f"2;{label}\n").encode(encoding))
        assert data.y[-1] == label
        assert any("Windows-1252" in note for note in data.notes) == (encoding == "cp1252")


def test_an_upload_shows_what_was_understood_before_the_choice():
    rows = "".join(
        f"{n},C{n},0{n % 9 + 1}/02/2024,{n or 'x'},{n % 2 or ''},{'uv'[n % 2]}\n" for n in range(30)
    )
    table = parse_upload("C:\\files\\mine.csv", ("no,customer,day,odd,gaps,label\n" + rows).encode())
    about = table.describe()
    assert list(about.kind) == ["id", "id", "date", "number", "number", "text"]
    assert list(about.use) == ["left out", "left out", "time", "problem", "feature", "target"]
    assert about.missing[4] == 15 and table.preview(1).iloc[0].tolist() == [
        "0",
        "C0",
        "01/02/2024",
        "x",
        "",
        "u",
    ]
    with pytest.raises(InputError, match=r"^mine\.csv: Column 'odd' has 'x' in line 2"):
        table.to_dataset()
    data = table.to_dataset(drop=["odd"])
    assert (data.name, data.feature_names) == ("mine", ["gaps"])
    assert "'gaps' has 15 missing values." in data.notes and any("'day' is kept as" in n for n in data.notes)


def test_paths_frames_and_arrays(tmp_path):
    (tmp_path / "drinks.csv").write_text(CLEAN, encoding="utf-8")
    assert read_table(tmp_path / "drinks.csv").fingerprint == read_table(FRAME).fingerprint
    np.testing.assert_array_equal(read_table(FRAME.to_numpy()).X, NUMBERS)
    assert read_table(np.array([[5, 0], [7, 1]])).classes == [0, 1]
    assert read_table(FRAME.assign(kind=["1", "2", " 1", None])).y.tolist() == ["1", "2", "1", None]
    for source, options, message in [
        (tmp_path / "absent.csv", {}, "does not exist"),
        (tmp_path, {}, "not a file"),
        (FRAME, {"target": "Kind"}, "Did you mean 'kind'"),
        (FRAME, {"decimals": ","}, "Did you mean 'decimal'"),
        (FRAME.assign(mass=[1, 2, "x", 4]), {}, "'x' in row 2"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(source, **options)


@pytest.mark.parametrize("form", ["clean", "gzip", "parquet", "xlsx", "arff"])
@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 3), ("MAX_FEATURES", 2), ("MAX_CELLS", 9), ("MAX_UPLOAD_BYTES", 9)]
)
def test_limits_hold_for_every_format(form, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="the limit"):
        parse_upload("f", content.encode() if isinstance(content := SAME[form], str) else content)


def test_the_unpacked_size_is_limited_whatever_the_file_claims(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    for content in (gzip.compress(bytes(20_000)) + gzip.compress(b"a"), SAME["xlsx"]):
        with pytest.raises(InputError, match="unpacks to more than"):
            parse_upload("f", content)


def test_5000_features_and_200_classes_are_within_the_limits():
    wide = np.column_stack([np.random.default_rng(0).integers(9, size=(4, 5000)), [0, 1, 0, 1]])
    assert read(pd.DataFrame(wide).to_csv(index=False)).X.shape == (4, 5000)
    assert len(read("a,y\n" + "".join(f"0.5,{n % 200}\n" for n in range(300))).classes) == 200
