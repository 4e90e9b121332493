"""Without the extra, importing an adapter says what to install."""

import subprocess
import sys

SCRIPT = """
import importlib, sys
sys.modules.update(river=None, sklearn=None)
for name in ("river", "sklearn"):
    try:
        importlib.import_module("museviz.adapters." + name)
    except ImportError as error:
        print(error)
"""


def test_the_message_names_the_library_and_the_extra():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    river, sklearn = done.stdout.splitlines()
    assert "River" in river and "scikit-learn" in sklearn
    assert "museviz[peers]" in river and "museviz[peers]" in sklearn
