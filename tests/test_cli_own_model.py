"""`--model` on the command line."""

import json
import sys

import pytest

import museviz as mv
from museviz.cli import main
from tests.learners.examples import Impatient

EXAMPLES = "tests.learners.examples"


def test_run_gives_the_librarys_figures_for_a_class_with_flags(capsys):
    assert (
        main(["run", "lines", "--rows", "300", "--model", f"{EXAMPLES}:Impatient", "--eta", "1", "--json"])
        == 0
    )
    run = mv.prequential(Impatient(eta=1), mv.datasets.load("lines", rows=300))
    printed = json.loads(capsys.readouterr().out)
    assert (printed["accuracy"], printed["units"]) == (run.accuracy, run.units)


def test_report_finds_a_model_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "my_trees.py").write_text("from river import tree\nmine = tree.HoeffdingTreeClassifier()\n")
    assert main(["report", "lines", "--rows", "300", "--model", "my_trees:mine"]) == 0
    assert "HoeffdingTreeClassifier" in (tmp_path / "replay.html").read_text(encoding="utf-8")


def test_the_run_up_to_an_error_is_saved_and_the_error_is_the_users_own(tmp_path):
    with pytest.raises(ZeroDivisionError) as caught:
        main(["run", "lines", "--model", f"{EXAMPLES}:Faulty", "--save", str(tmp_path / "a.museviz")])
    assert "row 300" in caught.value.__notes__[0]
    assert mv.load(tmp_path / "a.museviz").rows == range(300)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--model", "my_rules.py:Mine"], "takes module:name"),
        (["--model", "no_such_module:Mine"], "no module no_such_module"),
        (["--model", f"{EXAMPLES}:Nobody"], "nothing called Nobody"),
        (["--model", "sklearn.svm:SVC"], "not SVC"),
        (["--model", f"{EXAMPLES}:Sprouts", "--eta", "1"], "no setting for --eta"),
        (["--model", f"{EXAMPLES}:Sprouts", "--tuned"], "not both"),
    ],
)
def test_a_wrong_model_is_refused_by_name(capsys, flags, cause):
    assert main(["run", "lines", *flags]) == 2
    assert cause in capsys.readouterr().err
