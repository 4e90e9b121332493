"""A wheel and a git URL, each installed with no extras in an empty environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.caching import UserWideCacheLocator
from playwright.sync_api import expect

from tests.labs.browsing import serving

ROOT = Path(__file__).parents[2]
STAGE = ".stage:not(.waiting)"
READY = {"stream": STAGE, "attributes": STAGE, "compare": '.answer[aria-busy="false"]'}

pytestmark = pytest.mark.skipif(
    not os.environ.get("MUSEVIZ_TEST_INSTALL"), reason="builds whole environments: set MUSEVIZ_TEST_INSTALL=1"
)


def make_read_only(package):
    """Permissions do not stop root, so a file stands wherever a cache folder would have to be."""
    for parent in {path.parent for path in package.rglob("*.py")}:
        (parent / "__pycache__").touch()


def lend_compiled_code(package, cache_of):
    """Put this checkout's compiled code where the copy would keep its own, which saves a minute."""
    for kernel in package.rglob("kernel"):
        (cache := cache_of(kernel)).mkdir(parents=True, exist_ok=True)
        for file in (ROOT / "museviz" / kernel.relative_to(package) / "__pycache__").glob("*.nb[ic]"):
            shutil.copy(file, cache)


@pytest.mark.parametrize("source", ["wheel", "git, read-only"])
def test_an_installed_copy_serves_every_lab_and_runs_the_command_line(visit, tmp_path, source):
    environment, requirement = tmp_path / "environment", f"git+{ROOT.as_uri()}"
    variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MUSEVIZ_DATA")}

    def call(*command):
        return subprocess.check_output(list(map(str, command)), cwd=tmp_path, env=variables, text=True)

    # uv fetches the declared dependencies in seconds, and pip then installs museviz as a user would.
    uv, pip = (sys.executable, "-m", "uv"), (sys.executable, "-m", "pip")
    python, museviz = environment / "bin" / "python", environment / "bin" / "museviz"
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    call(*uv, "pip", "install", "--python", python, "--requirements", ROOT / "pyproject.toml")
    if source == "wheel":
        call(*uv, "build", "--wheel", "--python", python, "--out-dir", tmp_path, ROOT)
        call(*pip, "--python", python, "install", *tmp_path.glob("museviz-*.whl"))
    else:
        call(*pip, "--python", python, "install", "--no-compile", requirement)
    (package,) = environment.glob("lib/*/site-packages/museviz")
    if source == "wheel":
        lend_compiled_code(package, lambda kernel: kernel / "__pycache__")
    else:
        make_read_only(package)
        variables["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        subpath = UserWideCacheLocator.get_suitable_cache_subpath
        lend_compiled_code(package, lambda kernel: tmp_path / "cache" / "numba" / subpath(kernel / "step.py"))

    assert json.loads(call(museviz, "run", "lines", "--json"))["accuracy"] > 0.9
    assert json.loads(call(museviz, "group", "ionosphere", "--json"))["test_error"] < 25
    with serving(tmp_path, command=(museviz, "serve", "--no-browser"), cwd=tmp_path, env=variables) as server:
        for route, ready in READY.items():
            page = visit(route, server.url)
            expect(page.locator(ready).first).to_be_visible()
            expect(page.get_by_role("alert")).to_have_count(0)
        assert "Traceback" not in server.log()
