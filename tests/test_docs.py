"""The manual's code runs, its links lead somewhere, and its lists are whole."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from museviz.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_python_runs(page, tmp_path):
    if "import torch" in "".join(blocks(page, "python")):
        pytest.importorskip("torch", reason="needs PyTorch: install the extra called torch")
    script = tmp_path / "page.py"
    script.write_text("\n".join(blocks(page, "python")))
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_command_lines_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(ROOT / "docs" / "command-line.md", "console")).splitlines()
    commands = [shlex.split(line)[2:] for line in lines if line.startswith("$ museviz")]
    assert commands and [main(command) for command in commands] == [0] * len(commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == [
        "index.md"
    ]


def test_the_conda_environment_has_every_dependency():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = re.findall(r"^ +- (\S+)$", (ROOT / "environment.yml").read_text(), re.MULTILINE)
    assert {one for one in needed if ";" not in one} <= set(listed)  # A marker is about wheels.
