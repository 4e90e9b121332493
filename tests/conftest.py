import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data sets. Tests that ask for it skip when there is none."""
    folder = os.environ.get("MUSEVIZ_DATA")
    if not folder or not (Path(folder) / "electricity.csv.gz").exists():
        pytest.skip("needs the real data sets: point MUSEVIZ_DATA at a folder that has them")
    return Path(folder)
