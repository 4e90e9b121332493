"""Each patch to a whole server does what it is there for. They change the process, so they run in another."""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.labs.browsing import PANEL_SERVE, serving
from tests.labs.stream_page import ready

# Builds a page before and after the patches, and counts the calls that each is meant to spare.
PROBE = """
import cProfile, gc, json, pstats
import panel as pn
from bokeh.application import Application
from bokeh.document import Document
from panel.io import server
from panel.io.resources import Resources
from museviz.labs import server_patches
from museviz.labs.shared.page import frame
from museviz.labs.shared.controls import button

def build():
    document = Document()
    page = frame("stream", pn.Column(*(button("Go", "Help.", print) for _ in range(5))), [], False)
    document.add_root(root := page.get_root(document))
    Application().initialize_document(document)
    server.bundle_resources([root], Resources(mode="server"))
    return sorted(type(model).__name__ for model in document.models)

def measure():
    build()
    with cProfile.Profile() as profile:
        models = build()
    calls = {}
    for (_, _, name), (count, *_) in pstats.Stats(profile).stats.items():
        calls[name] = calls.get(name, 0) + count
    return {"models": models, "calls": calls, "searched": len(gc.get_objects()), "trims": len(gc.callbacks)}

before = measure()
for patch in (*server_patches.SPEED_PATCHES, server_patches.return_freed_memory):
    patch()
gc.collect()
print(json.dumps([before, measure()]))
"""


@pytest.fixture(scope="module")
def pages():
    return json.loads(subprocess.check_output([sys.executable, "-c", PROBE], text=True).splitlines()[-1])


def test_the_patches_spare_work_and_leave_the_page_as_it_was(pages):
    before, after = pages
    assert after["models"] == before["models"]
    for spared in ("process_validation_issues", "_bundle_path", "bundle_resources"):
        assert before["calls"][spared] > 0 == after["calls"].get(spared, 0)
    assert after["searched"] < before["searched"] / 10
    assert after["trims"] - before["trims"] == (sys.platform == "linux")


def test_panel_serve_opens_on_the_stream_lab_and_links_no_style_to_a_cdn(visit, tmp_path):
    """With no lifetime, the page's first session is gone before its socket opens, as on a slow connection."""
    brief = ("--check-unused-sessions", "20", "--unused-session-lifetime", "1")
    with serving(tmp_path, *brief, command=PANEL_SERVE) as server:
        with urllib.request.urlopen(server.url) as front:
            assert Path(front.url).name == "stream"
        ready(visit("stream?row=0", server.url))
        assert "Traceback" not in server.log()
