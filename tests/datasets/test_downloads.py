import dataclasses
import gzip
import hashlib
import io
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from museviz import InputError
from museviz.datasets import catalogue, downloads, load, mnist, published, susy
from museviz.datasets.downloads import RawFile

RAW = b"header\n" + b"1,2,3,4,5,6,7,8,0\n8,7,6,5,4,3,2,1,1\n" * 50
SUSY = np.column_stack([np.arange(6000) % 2, np.random.default_rng(0).random((6000, 18))]).astype(np.float32)


def weather(*urls):
    file = RawFile("weather.csv", urls, hashlib.sha256(RAW).hexdigest())
    return dataclasses.replace(
        published.WEATHER, rows=100, files=[file], parse=lambda f: np.loadtxt(f, delimiter=",", skiprows=1)
    )


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def test_a_download_reports_progress_and_happens_once(folder, server):
    server.files["w"], calls = RAW, []
    table = weather(server.url + "w")
    first = table.load(100, lambda *call: calls.append(call))
    assert list(first.y[:2]) == ["dry", "rain"] and calls[-1] == (len(RAW), len(RAW))
    assert table.load(100, None).fingerprint == first.fingerprint
    assert server.asked == ["w"] and [path.name for path in folder.iterdir()] == ["weather.csv.gz"]


@pytest.mark.parametrize(("name", "cause"), [("other", "wrong hash"), ("cut", "broke off"), ("gone", "404")])
def test_a_failed_download_leaves_nothing_and_a_mirror_saves_it(folder, server, name, cause):
    server.files.update({"other": RAW + b"!", "cut": RAW, "all.zip": zipped("weather.csv", RAW)})
    server.broken.add("cut")
    with pytest.raises(InputError, match=cause):
        weather(server.url + name).load(100, None)
    assert not list(folder.iterdir())
    assert len(weather(server.url + name, server.url + "all.zip").load(100, None)) == 100


def test_a_busy_server_is_asked_again_but_not_for_ever(folder, server, monkeypatch):
    monkeypatch.setattr(downloads, "_BACKOFF_SECONDS", 0)
    server.files["w"], server.refusals["w"] = RAW, [503] * 4 + [429, 500, 502]
    with pytest.raises(InputError, match="answered 503"):
        weather(server.url + "w").load(100, None)
    assert len(weather(server.url + "w").load(100, None)) == 100 and len(server.asked) == 8


@pytest.mark.parametrize(("name", "layers"), [("w.csv", 1), ("w.gz", 0), ("w.gz", 1)])
def test_a_gzipped_reply_passes_the_hash(folder, server, name, layers):
    content = gzip.compress(RAW) if name.endswith(".gz") else RAW
    server.files[name], calls = gzip.compress(content) if layers else content, []
    server.encoded.add(name)
    file = RawFile(name, (server.url + name,), hashlib.sha256(content).hexdigest())
    assert downloads.fetch([file], lambda *call: calls.append(call)) == [content]
    assert calls[-1] == (len(server.files[name]),) * 2


def test_a_bad_certificate_is_named_with_its_cure_and_a_slow_handshake_is_awaited(
    folder, secure_server, monkeypatch
):
    secure_server.files["w"], table = RAW, weather(secure_server.url + "w")
    with pytest.raises(InputError, match=r"certificate is not trusted.*REQUESTS_CA_BUNDLE"):
        table.load(100, None)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", secure_server.certificate)
    secure_server.lag = 3.5
    assert len(table.load(100, None)) == 100


def test_every_published_file_has_a_second_address():
    tables = [published.ELECTRICITY, published.WEATHER, published.THYROID, published.SEMEION]
    assert all(len(set(file.urls)) > 1 for table in tables for file in table.files)


def test_cancelling_tries_no_mirror(folder, server):
    server.files["w"] = RAW
    with pytest.raises(ZeroDivisionError):
        weather(server.url + "w", server.url + "w").load(100, lambda done, total: 1 / 0)
    assert server.asked == ["w"] and not list(folder.iterdir())


def test_offline_it_says_what_to_put_where_and_that_works(folder, server):
    table = weather(server.closed + "weather.csv")
    with pytest.raises(InputError, match="no connection") as refusal:
        table.load(100, None)
    assert f"weather.csv from {server.closed}weather.csv and put it in {folder}" in str(refusal.value)
    (folder / "weather.csv").write_bytes(b"<html>")
    with pytest.raises(InputError, match="hash"):
        table.load(100, None)
    (folder / "weather.csv").write_bytes(RAW)
    assert table.ready() and len(table.load(100, None)) == 100


def test_an_unwritable_folder_sends_downloads_to_the_cache(folder, server):
    folder.rmdir()
    folder.touch()
    server.files["w"] = RAW
    weather(server.url + "w").load(100, None)
    assert (folder.parent / "cache" / "weather.csv.gz").exists()


@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08junk", gzip.compress(b"a,label\n1,0\n", mtime=0)])
@pytest.mark.parametrize(("name", "file"), [("weather", "weather.csv.gz"), ("rotated-mnist", "mnist.npz")])
def test_a_damaged_copy_is_named(folder, name, file, content):
    (folder / file).write_bytes(content)
    with pytest.raises(InputError, match=f"{file} is damaged"):
        load(name)


@pytest.mark.parametrize("name", ["electricity", "weather", "thyroid", "semeion"])
def test_the_published_files_give_the_reference_tables(name, data_folder, folder):
    for file in getattr(published, name.upper()).files:
        if not (data_folder / "raw" / file.name).exists():
            pytest.skip("needs the published files in raw/")
        shutil.copy(data_folder / "raw" / file.name, folder)
    data, reference = load(name), pd.read_csv(data_folder / f"{name}.csv.gz")
    np.testing.assert_array_equal(data.X, reference.iloc[:, :-1])
    np.testing.assert_array_equal(data.codes, pd.factorize(reference.label, sort=True)[0])
    assert data.feature_names == list(reference.columns[:-1])
    assert load(name).fingerprint == data.fingerprint


def test_mnist_is_built_from_its_four_files(folder, server, monkeypatch):
    pixels, files = np.random.default_rng(0).integers(256, size=(8, 784), dtype=np.uint8), []
    parts = [
        bytes(16) + pixels[:6].tobytes(),
        bytes(16) + pixels[6:].tobytes(),
        bytes(8) + b"\0\1\2\3\4\5",
        bytes(8) + b"\6\7",
    ]
    for file, part in zip(mnist.FILES, parts, strict=True):
        server.files[file.name] = content = gzip.compress(part)
        files.append(RawFile(file.name, (server.url + file.name,), hashlib.md5(content).hexdigest(), "md5"))
    monkeypatch.setattr(mnist, "FILES", files)
    monkeypatch.setattr(mnist, "IMAGES", 8)
    data = mnist.permuted(8, None)
    assert list(data.y) == list(range(8))
    np.testing.assert_allclose(data.X.sum(axis=1), pixels.sum(axis=1) / 255, rtol=1e-5)
    assert mnist.permuted(8, None).fingerprint == data.fingerprint and len(server.asked) == 4


@pytest.fixture(scope="module")
def susy_file():
    np.savetxt(text := io.BytesIO(), SUSY, delimiter=",")
    return gzip.compress(text.getvalue(), 1)


@pytest.fixture
def susy_server(folder, server, susy_file, monkeypatch):
    server.files["SUSY.csv.gz"] = susy_file
    monkeypatch.setattr(susy, "URLS", (server.url + "SUSY.csv.gz", server.url + "susy.zip"))
    monkeypatch.setattr(susy, "ROWS", len(SUSY))
    return server


def test_susy_stops_early_and_a_cut_copy_is_not_the_whole(susy_server):
    calls = []
    data = load("susy", rows=100, progress=lambda *call: calls.append(call))
    np.testing.assert_array_equal(data.X, SUSY[:100, 1:])
    assert data.X.dtype == np.float32 and list(data.y[:2]) == ["background", "signal"]
    assert calls[-1][0] < calls[-1][1] / 2
    assert len(load("susy", rows=50)) == 50 and len(susy_server.asked) == 1
    assert not catalogue().set_index("name").ready["susy"]
    np.testing.assert_array_equal(load("susy", rows=6000).X, SUSY[:, 1:])
    assert catalogue().set_index("name").ready["susy"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_susy_falls_back_on_the_zip(susy_server, susy_file, folder, method):
    susy_server.broken.add("SUSY.csv.gz")
    with pytest.raises(InputError, match=r"broke off.*SUSY\.csv\.gz"):
        load("susy", rows=6000)
    assert not list(folder.iterdir())
    susy_server.files["susy.zip"] = zipped("SUSY.csv.gz", susy_file, method)
    np.testing.assert_array_equal(load("susy", rows=6000).X, SUSY[:, 1:])


def test_susy_from_a_short_file_in_the_folder(susy_server, folder):
    tidy = pd.DataFrame(np.roll(SUSY[:300], -1, axis=1), columns=[*susy.FEATURES, "label"])
    tidy.to_csv(folder / "susy.csv.gz", index=False)
    np.testing.assert_array_equal(load("susy", rows=300).X, SUSY[:300, 1:])
    with pytest.raises(InputError, match="ends after 300"):
        load("susy")
    assert not susy_server.asked


def test_diabetes_takes_only_the_users_copy(folder):
    with pytest.raises(InputError, match=r"withdrawn.*diabetes\.csv"):
        load("diabetes")
    X = np.random.default_rng(0).integers(200, size=(768, 8))
    rows = [",".join(map(str, row)) for row in X]
    header = "@relation d\n" + "".join(f"@attribute a{i} numeric\n" for i in range(8))
    header += "@attribute class {tested_negative,tested_positive}\n@data\n"
    for name, top, labels in [
        ("diabetes.csv", "", "01"),
        ("diabetes.arff", header, ["tested_negative", "tested_positive"]),
    ]:
        (folder / name).write_text(top + "".join(f"{row},{labels[i % 2]}\n" for i, row in enumerate(rows)))
        data = load("diabetes")
        np.testing.assert_array_equal(data.X, X)
        assert list(data.y[:2]) == ["negative", "positive"]
        (folder / name).unlink()
