"""The command line."""

import json
import socket
import subprocess
import sys

import pytest

import museviz as mv
from museviz.cli import main


def test_run_prints_one_json_object_with_the_librarys_figures(capsys, tmp_path):
    flags = [
        "--eta",
        "1",
        "--chunk-size",
        "10",
        "--seed",
        "3",
        "--no-grow-layers",
        "--save",
        str(tmp_path / "a.museviz"),
    ]
    assert main(["run", "lines", "--tuned", "--json", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    run = mv.prequential(mv.MuseRNN.tuned(eta=1, seed=3, grow_layers=False), mv.datasets.load("lines"), 10)
    assert [printed[key] for key in ("rows", "features", "classes", "accuracy")] == [
        24000,
        2,
        2,
        run.accuracy,
    ]
    assert mv.load(tmp_path / "a.museviz").accuracy == run.accuracy


def test_run_reads_a_file_with_the_readers_options(capsys, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "kind;size;extra\n" + "".join(f"{'ab'[i % 2]};{i % 2},{i:03};{i % 7}\n" for i in range(200))
    )
    assert main(["run", str(path), "--target", "kind", "--drop", "extra", "--decimal", ",", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rows"], printed["features"]) == (200, 1)


def test_datasets_lists_the_catalogue(capsys):
    assert main(["datasets"]) == 0
    assert {line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]} == set(
        mv.datasets.catalogue()["name"]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nowhere.csv"], "neither a file nor"),
        (["run", "lines", "--eta", "-1"], "eta must be"),
        (["run", "lines", "--eta", "big"], "--eta"),
        (["run", "lines", "--chunk-size", "0"], "chunk_size"),
        (["run", "lines", "--target", "y"], "for files"),
        (["run", "lines", "--save", "no/such/folder/a.museviz"], "no folder"),
        (["run"], "DATA"),
        (["report", "nowhere.museviz"], "nowhere.museviz"),
        (["serve", "--follow", "nowhere.csv"], "does not exist"),
        (["serve", "--tuned"], "--follow"),
        (["dance"], "dance"),
    ],
)
def test_bad_input_is_one_line_and_status_2(capsys, arguments, cause):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and cause in err


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "museviz", "serve", "--no-browser", "--port", port]
        done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert (done.returncode, done.stderr) == (
        2,
        f"museviz: Port {port} is in use. Choose another with --port.\n",
    )


def test_importing_museviz_loads_no_plotting_or_peer_library():
    code = (
        "import sys, museviz; print({'panel', 'bokeh', 'holoviews', 'river', 'sklearn'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
