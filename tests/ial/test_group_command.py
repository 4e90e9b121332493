import json

import pandas as pd
import pytest

import museviz as mv
from museviz.cli import main
from tests.ial.tables import blobs


def test_json_is_the_librarys_result(capsys):
    assert main(["group", "glass", "--seed", "3", "--networks", "2", "--own-group", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    result = mv.ial.train(mv.datasets.load("glass"), seed=3, networks=2, own_group=True)
    assert (printed["groups"], printed["test_error"]) == (result.groups, result.test_error)


def test_a_file_with_a_named_target_and_own_groups(tmp_path, capsys):
    X, y = blobs(features=3)
    path = tmp_path / "mine.csv"
    pd.DataFrame({"kind": y, "a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}).to_csv(path, index=False)
    assert main(["group", str(path), "--target", "kind", "--groups", "3-(1-2)", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["groups"], printed["feature_names"]) == ([[2], [0, 1]], ["a", "b", "c"])


def test_the_summary_lists_every_feature(capsys):
    assert main(["group", "musk1", "--approach", "batch"]) == 0
    printed = capsys.readouterr().out
    assert "Test error" in printed and mv.ial.format_groups([range(166)]) in printed


@pytest.mark.parametrize(
    ("flags", "message"), [(["--approach", "best"], "one of grouped"), (["--order", "1-2"], "Left out")]
)
def test_bad_input_is_one_line(flags, message, capsys):
    assert main(["group", "glass", *flags]) == 2
    out, error = capsys.readouterr()
    assert out == "" and message in error and error.count("\n") == 1
