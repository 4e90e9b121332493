"""A server that goes away, and a password."""

import signal

from playwright.sync_api import expect

import museviz as mv
from tests.labs.browsing import serving
from tests.labs.stream_page import at_row, shows_run


def test_a_page_says_that_its_server_is_gone_and_returns_to_its_view(visit, tmp_path):
    with serving(tmp_path) as server:
        page = visit("stream?data=shapes&eta=1.5&row=500", server.url)
        at_row(page, 500)
        notice = page.get_by_text("The server is not answering")
        server.process.send_signal(signal.SIGSTOP)  # The socket stays open, as when a cable is pulled.
        try:
            expect(notice).to_be_visible()
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(notice).to_be_hidden()
    expect(notice).to_be_visible()
    expect(page.locator(".sidebar .needs-python")).to_have_attribute("inert", "")
    page.get_by_label("Current row").fill("900")
    with serving(tmp_path, port=int(server.url.rpartition(":")[2])):
        at_row(page, 900)
        expect(notice).to_be_hidden()
        shows_run(page, mv.prequential(mv.MuseRNN(eta=1.5), mv.datasets.load("shapes")))


def test_a_link_survives_a_mistyped_password_and_there_is_a_way_out(visit, tmp_path):
    with serving(tmp_path, "--basic-auth", "chalk") as server:
        page = visit("stream?data=shapes&row=123", server.url)
        for password in ("chalc", "chalk"):
            page.get_by_label("Password").fill(password)
            page.keyboard.press("Enter")
            expect(
                page.get_by_role("alert") if password == "chalc" else page.locator(".stage")
            ).to_be_visible()
        at_row(page, 123)
        page.get_by_role("link", name="Log out").click()
        page.goto(f"{server.url}/compare")
        expect(page.get_by_label("Password")).to_be_visible()
