"""A real server and a real browser."""

import shutil

import pytest

from tests.labs.browsing import PATIENCE, Visitor, serving

# The headless shell comes first: it builds no window around a page, which saves a third of a visit's work.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# An emulated graphics card costs more than painting without one.
FLAGS = ["--disable-background-networking", "--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture(scope="session")
def chromium():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    return executable


# Playwright holds the thread's event loop, which a lab outside a browser would take for a notebook's.
@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens a page, or a blank tab for None. No page may have an error, or ask another host for anything."""
    visitors, logged = [], len(server.log())

    def open_page(path, url=server.url, **options):
        visitors.append(Visitor(browser, url, **options))
        if path is not None:
            visitors[-1].page.goto(f"{url}/{path}")
        return visitors[-1].page

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
    assert "Traceback" not in server.log()[logged:]
