"""The labs and figures in a real JupyterLab, in a browser that may reach no other host."""

import re

import pytest
from playwright.sync_api import expect

import museviz as mv
from tests.labs.jupyter import Notebook, jupyter_lab
from tests.labs.stream_page import at_row, chart_data, choose, cursor, open_tab, ready, shows_run

pytest.importorskip("jupyterlab")

ENDLESS = """
import itertools, time

taken = 0

def endless():
    global taken
    data = mv.datasets.load("lines")
    for pair in itertools.cycle(zip(data.X, data.y)):
        taken += 1
        time.sleep(0.001)
        yield pair
"""


@pytest.fixture(scope="module")
def jupyter(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    with jupyter_lab(folder) as server:
        yield server, folder


@pytest.fixture
def notebook(browser, jupyter, request):
    """Opens a notebook of some cells. Afterwards, it may have had no error and asked no other host."""
    (server, folder), opened = jupyter, []

    def open_notebook(first, *rest):
        cells = [f"import museviz as mv\n{first}", *rest]
        path = folder / (re.sub(r"\W", "_", request.node.name) + ".ipynb")
        opened.append(Notebook(browser, server, path, cells, height=1300))
        return opened[0]

    yield open_notebook
    complaints = opened[0].page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
    opened[0].close()
    assert opened[0].faults + complaints == []


def lines_run(**settings):
    return mv.prequential(mv.MuseRNN(**settings), mv.datasets.load("lines"))


@pytest.mark.parametrize("comms", ["default", "ipywidgets"])  # VS Code uses the second.
def test_the_stream_lab_plays_explains_and_reruns(notebook, comms):
    book = notebook(f"import panel\npanel.config.comms = {comms!r}\nmv.labs.StreamLab()")
    book.run(0)
    page, run = ready(book.page), lines_run()
    shows_run(page, run)
    expect(page.locator(".readout")).to_have_text(re.compile(r"row \d+,\d{3}"))
    assert chart_data(page, "Accuracy", "rules")["x"] == [row - 0.5 for row in run.drifts]

    page.get_by_label("Current row").fill("4999")
    at_row(page, 4999)
    expect(page.locator(".why")).to_contain_text(run.explain(4999).events[0].sentence)

    page.get_by_role("button", name="Tuned").click()
    shows_run(page, mv.prequential(mv.MuseRNN.tuned(), run.data))

    # These arrive after the lab has been drawn, with styles of their own.
    open_tab(page, "Export")
    expect(page.get_by_text("mv.MuseRNN.tuned(")).to_be_visible()
    page.get_by_text("Upload", exact=True).click()
    expect(page.get_by_label("Choose a file", exact=True)).to_be_attached()


def test_play_is_beside_the_net_and_the_lab_comes_back_after_a_reload(notebook):
    book = notebook("mv.labs.StreamLab(row=100)")
    book.run(0)
    page, tuned = book.page, mv.prequential(mv.MuseRNN.tuned(), mv.datasets.load("lines"))
    at_row(page, 100)
    for width in (1366, 1024):
        page.set_viewport_size({"width": width, "height": 768})
        page.locator(".headline").scroll_into_view_if_needed()
        for part in (page.get_by_role("button", name="Play", exact=True), page.get_by_label("The network's")):
            expect(part).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Tuned").click()
    shows_run(page, tuned)
    book.command("docmanager:save")
    for row in (5000, 9000):
        page.get_by_label("Current row").fill(str(row))
        at_row(page, row)
        page.reload()
        book.wait_for_kernel()
        at_row(page, row)
        shows_run(page, tuned)
        assert chart_data(page, "Accuracy", "rules")["x"] == [row - 0.5 for row in tuned.drifts]
    page.get_by_role("button", name="Paper").click()
    shows_run(page, lines_run())


def test_the_lab_and_jupyter_keep_their_keys_apart_in_any_width_and_theme(notebook):
    book = notebook("mv.labs.StreamLab(row=100)", "", "")
    output, page = book.run(0), book.page
    at_row(page, 100)

    page.locator(".headline").click()
    for key in ("ArrowRight", "ArrowDown", "a", "d", "d", "y", "ArrowRight"):
        page.keyboard.press(key)
    at_row(page, 102)
    expect(book.cells).to_have_count(3)
    expect(book.cells.first).to_have_class(re.compile("jp-CodeCell.*jp-mod-active"))

    book.cells.nth(1).locator(".cm-content").click()
    for key in ("Space", "ArrowLeft", "End", "Escape", "ArrowRight", "Home", "b"):
        page.keyboard.press(key)
    expect(book.cells).to_have_count(4)
    assert cursor(page) == 102

    book.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator(".stage")).to_have_css("color", "rgb(255, 255, 255)")
    for width in (1440, 1024, 700):
        page.set_viewport_size({"width": width, "height": 1300})
        expect(page.locator(".readout")).to_be_visible()
        page.wait_for_function(
            "(area) => [...area.querySelectorAll('*')].every((e) => e.scrollWidth <= area.clientWidth + 1)",
            arg=output.element_handle(),
        )


def test_a_live_stream_pauses_resumes_and_rests_when_its_cell_runs_again(notebook):
    book = notebook(ENDLESS, "mv.labs.StreamLab(endless())", "was = taken\ntime.sleep(0.3)\ntaken - was > 1")
    book.run(0)
    book.run(1)
    page = ready(book.page)

    def moves_on():
        expect(page.locator(".readout")).not_to_have_text(page.locator(".readout").inner_text())

    moves_on()
    page.get_by_text("Pause the stream").click()
    expect(page.get_by_text("Resume the stream")).to_be_visible()
    expect(book.run(2)).to_contain_text("False")
    page.get_by_text("Resume the stream").click()
    expect(page.get_by_text("Pause the stream")).to_be_visible()
    expect(book.run(2)).to_contain_text("True")
    moves_on()

    book.cells.nth(1).locator(".cm-content").fill("pass")
    book.run(1)
    expect(book.run(2)).to_contain_text("False")


def test_the_attribute_lab_plays_and_reruns(notebook):
    book = notebook("mv.labs.AttributeLab()")
    book.run(0)
    page, glass = ready(book.page), mv.datasets.load("glass")
    expect(page.locator(".readout")).to_have_text(re.compile(r"step [2-9]"))
    expect(page.locator(".overall")).to_contain_text(f"{mv.ial.train(glass).test_error:.1f}%")
    assert chart_data(page, "Rows misclassified", "lines")["xs"]
    choose(page, "Data", "Ionosphere")
    result = mv.ial.train(mv.datasets.load("ionosphere"))
    expect(page.locator(".overall")).to_contain_text(f"{result.test_error:.1f}%")


def test_the_compare_lab_fills_in_and_opens_a_run(notebook):
    book = notebook("mv.labs.CompareLab(size=3)")
    book.run(0)
    cells = book.page.locator(".answer .cell").filter(has_text=re.compile(r"\d"))
    expect(cells).to_have_count(9)
    accuracy = cells.first.inner_text()
    cells.first.click()
    expect(ready(book.page).locator(".overall b").first).to_have_text(f"{accuracy}%")
    book.page.get_by_role("tab", name="Seeds").click()
    expect(book.page.locator(".bands-card canvas").first).to_be_visible()


def test_figures_show_from_one_call_and_again_after_a_reload(notebook):
    book = notebook(
        "run = mv.prequential(mv.MuseRNN(), mv.datasets.load('lines'))",
        "mv.plots.side_by_side(mv.sweep(run.data, seeds=2))",
        "mv.plots.tracks(run)",
    )
    book.run(0)
    for cell in (1, 2):
        expect(book.run(cell).locator("canvas").first).to_be_visible()

    book.command("notebook:clear-all-cell-outputs")
    book.command("docmanager:save")
    book.page.reload()
    book.wait_for_kernel()
    expect(book.run(2).locator("canvas").first).to_be_visible()


def test_figures_need_no_network_once_the_labs_are_imported(notebook):
    book = notebook(
        "from museviz.labs import StreamLab\ndata = mv.datasets.load('lines')",
        "mv.plots.side_by_side(mv.sweep(data, seeds=2))",
        "mv.plots.tracks(mv.prequential(mv.MuseRNN(), data))",
    )
    book.run(0)
    for cell in (1, 2):
        expect(book.run(cell).locator("canvas").first).to_be_visible()
