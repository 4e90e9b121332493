import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

LONGEST = ("test_installation.py", "test_jupyter.py", "test_notebooks.py")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail the run if any test is skipped")


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is still busy with one when the others have finished."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


def pytest_sessionfinish(session):
    if not session.config.getoption("--fail-on-skip") or hasattr(session.config, "workerinput"):
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter.stats.get("skipped"):
        reporter.write_line("\nThe run fails, because tests were skipped.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data sets. Tests that ask for it skip when there is none."""
    folder = os.environ.get("MUSEVIZ_DATA")
    if not folder or not (Path(folder) / "electricity.csv.gz").exists():
        pytest.skip("needs the real data sets: point MUSEVIZ_DATA at a folder that has them")
    return Path(folder)
