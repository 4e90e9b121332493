"""Damaged caches, full disks, narrow encodings, coarse clocks and other people's laptops."""

import errno
import importlib
import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

import museviz as mv
from museviz.cli import main
from museviz.experiments.stopwatch import Stopwatch

ROOT = Path(__file__).parents[1]
KERNEL = "from museviz._compiled import compiled\n@compiled\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Load a small compiled function afresh and call it. It says whether the cache served."""
    (tmp_path / "tiny_kernel.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def start():
        sys.modules.pop("tiny_kernel", None)
        double = importlib.import_module("tiny_kernel").double
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    return start


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b"junk", lambda b: b[:150] + bytes(400) + b[550:]],
    ids=["empty", "cut", "junk", "a hole"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(start, tmp_path, suffix, damage):
    start()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [False, True]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_cannot_be_written_is_done_without(start, tmp_path, suffix):
    start()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()  # Permissions would not stop root.
    assert [start(), start()] == [False, False]


def test_with_no_writable_folder_each_start_compiles(start, tmp_path, monkeypatch):
    # Permissions do not stop root, so a file stands wherever a cache folder would have to be.
    for name in ("cache", "__pycache__", "home"):
        (tmp_path / name).touch()
    for variable in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert [start(), start()] == [False, False]


def test_the_end_of_a_file_is_not_taken_for_an_interruption(monkeypatch):
    def cut_off(*arguments, **keywords):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(mv.datasets, "catalogue", cut_off)
    with pytest.raises(EOFError):
        main(["datasets"])


@pytest.mark.parametrize("command", [["sweep", "--jobs", "1", "--out"], ["report", "--output"]])
def test_a_full_disk_leaves_the_old_file(command, tmp_path, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (old := tmp_path / "old").write_text("last week's")
    monkeypatch.setattr(os, "fsync", full)
    assert main([*command, str(old), "lines", "--rows", "200"]) == 2
    assert f"Cannot write {old}: No space left" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "last week's"


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii", "utf-8"])
def test_results_and_help_print_in_any_encoding(encoding, monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    run = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")[:5100])
    print(run, run.explain(4999), run.explain(300), run.inspect(300))
    printed = out.buffer.getvalue().decode(encoding)
    assert ("≥" if encoding in ("cp437", "utf-8") else ">=") in printed and "\\u" not in printed
    assert main(["run", "--help"]) == 0


def test_a_clock_that_ticks_as_on_windows_still_times_short_work(monkeypatch):
    fine = time.thread_time
    monkeypatch.setattr(time, "thread_time", lambda: fine() // 0.015625 * 0.015625)
    for work in (0.002, 0.02):
        stopwatch, began = Stopwatch(), fine()
        while fine() < began + work:
            pass
        assert work * 0.99 <= stopwatch.seconds() <= fine() - began + 0.016


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_names_an_old_python_and_recovers_from_one(tmp_path):
    def make(*arguments):
        variables = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        return subprocess.run(
            ["make", *arguments], cwd=tmp_path, env=variables, capture_output=True, text=True
        )

    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (old := tmp_path / "old").write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n')
    old.chmod(0o755)
    refused = make("run", f"PYTHON={old}")
    assert "needs Python 3.11" in refused.stderr and "3.9.6" in refused.stderr
    assert not (tmp_path / ".venv").exists()
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv" / "bin" / "python").symlink_to(old)
    (tmp_path / ".venv" / "app.stamp").touch()
    planned = make("--dry-run", "run").stdout
    assert "venv --clear" in planned and "pip install" in planned


@pytest.mark.skipif(
    not os.environ.get("MUSEVIZ_TEST_INSTALL"), reason="asks the index: set MUSEVIZ_TEST_INSTALL=1"
)
@pytest.mark.parametrize("system", ["apple-darwin", "pc-windows-msvc"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_every_dependency_has_a_wheel_for_each_laptop(processor, system):
    def resolve(*options):
        target = ["--python-platform", f"{processor}-{system}", "--python-version", "3.13", "--extra=files"]
        command = [sys.executable, "-m", "uv", "pip", "compile", "--python", sys.executable, "--no-header"]
        return subprocess.check_output([*command, *target, *options, ROOT / "pyproject.toml"], text=True)

    # An installer takes the newest version even if it must build it, so both choices have to agree.
    assert resolve() == resolve("--only-binary", ":all:")
