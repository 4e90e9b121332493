"""Each public function and class says what it takes, and has an example that runs."""

import doctest
import importlib
import inspect

import pytest

from tests.release.surface import MODULES

OTHERS = ["muse.algorithm:Algorithm", "muse.tuned:Tuned", "muse.drift:check_drift"]


def public_names():
    for name in MODULES:
        module = importlib.import_module(f"museviz.{name}".rstrip("."))
        yield from (f"{name}:{member}" for member in module.__all__)
    yield from OTHERS


def find(name):
    module, member = name.split(":")
    return getattr(importlib.import_module(f"museviz.{module}".rstrip(".")), member)


@pytest.mark.parametrize("name", [name for name in public_names() if callable(find(name))])
def test_a_public_name_has_its_parameters_and_an_example_that_runs(name, tmp_path, monkeypatch):
    thing = inspect.unwrap(find(name))
    text = inspect.getdoc(thing) or ""
    assert "Examples\n--------" in text
    if inspect.isfunction(thing) and inspect.signature(thing).parameters:
        assert "Parameters\n----------" in text

    if "import torch" in text or "from torch" in text:
        pytest.importorskip("torch", reason="needs PyTorch: install the extra called torch")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    results = [runner.run(example) for example in doctest.DocTestFinder().find(thing, name, globs={})]
    assert sum(result.attempted for result in results) and not any(result.failed for result in results)
