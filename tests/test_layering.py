"""Imports run one way, and views use only what a Run offers them."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import museviz

PACKAGE = Path(museviz.__file__).parent
TIERS = [
    "muse",
    "datasets drawings",
    "runs",
    "engine ial",
    "learners",
    "live storage",
    "experiments adapters",
    "plots",
    "labs",
    "cli",
]
TIER = {name: tier for tier, names in enumerate(TIERS) for name in names.split()}


def parsed(*packages):
    for package in packages:
        for path in sorted((PACKAGE / package).rglob("*.py")):
            yield path.relative_to(PACKAGE).as_posix(), ast.parse(path.read_text(encoding="utf-8"))


def imports(node, function=""):
    """Each dotted name that is imported anywhere under `node`, with the function that imports it."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        assert not getattr(node, "level", 0), "Imports are absolute."
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from ((prefix + alias.name, function) for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imports(child, node.name if isinstance(node, ast.FunctionDef) else function)


def test_every_package_has_a_tier():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(TIER)


def test_a_package_imports_only_from_lower_tiers():
    upwards = {
        (path, other, function)
        for package in TIER
        for path, tree in parsed(package)
        for name, function in imports(tree)
        if name.startswith("museviz.") and (other := name.split(".")[1]) in TIER
        if other != package and TIER[other] >= TIER[package]
    }
    assert {(other, function) for _, other, function in upwards} == {("storage", "save")}, upwards


def test_the_papers_algorithm_knows_nothing_of_the_tuned_model_or_of_forks():
    source = (PACKAGE / "muse/algorithm.py").read_text(encoding="utf-8")
    used = {name.split(".")[2] for name, _ in imports(ast.parse(source)) if name.startswith("museviz.muse.")}
    assert used == {"check", "constants", "drift", "equations", "settings"}
    assert not re.search("numba|kalman|fork|veto|journal", source, re.IGNORECASE)


WITH_ONLY_NUMPY = """
import sys

class OnlyNumPy:
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "numpy", "museviz"}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumPy())
import numpy as np
from museviz.muse.algorithm import Algorithm
from museviz.muse.tuned import Tuned

for model in (Algorithm(learning_rate=0.1), Tuned()):
    model.start(2, 2)
    right = []
    for x in np.random.default_rng(0).normal(size=(600, 2)):
        row = model.test(x)
        row.label = int(x[0] > x[1])
        model.learn([row])
        right.append(row.prediction == row.label)
    print(np.mean(right[300:]))
"""


def test_the_method_learns_with_only_numpy_installed():
    said = subprocess.run(
        [sys.executable, "-c", WITH_ONLY_NUMPY], capture_output=True, text=True, check=False
    )
    assert said.returncode == 0, said.stderr
    paper, tuned = map(float, said.stdout.split())
    assert paper > 0.85 and tuned > 0.95


def test_views_do_not_import_the_compiled_engine():
    inside = "museviz.engine."
    found = [(path, name) for path, tree in parsed("labs", "plots") for name, _ in imports(tree)]
    assert found and [one for one in found if one[1].startswith(inside) and "MuseRNN" not in one[1]] == []


def test_views_touch_no_private_field_of_a_run_or_a_model():
    def attributes(tree):
        return [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]

    def of_self(node):
        return getattr(node.value, "id", "") in ("self", "cls")

    private = {"recording", "rows_before"}  # These two count rows as the learner does.
    for _, tree in parsed("runs", "muse", "engine", "ial", "learners", "live"):
        private |= {node.attr for node in attributes(tree) if of_self(node) and re.match("_[a-z]", node.attr)}
    assert "_state" in private
    touched = {
        (path, ast.unparse(node))
        for path, tree in parsed("labs", "plots")
        for node in attributes(tree)
        if node.attr in private and not of_self(node) and ast.unparse(node) != "training.recording"
    }
    assert touched == set()
