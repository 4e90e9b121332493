"""Each patch to Panel is still needed, and works.

A `test_panel_still_...` test reproduces a fault without our patch. If an upgrade makes it fail, delete the
patch that its docstring names.
"""

import ast
import asyncio
import gc
import logging
import re
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import panel as pn
import panel_material_ui as pmui
import pytest
from bokeh.document import Document
from panel.custom import JSComponent
from panel.io import document as panel_document
from panel.io import notebook, resources
from panel.models.comm_manager import CommManager
from panel.util import edit_readonly
from pyviz_comms import Comm
from tornado.websocket import WebSocketClosedError

import museviz
from museviz.plots import notebook_patches
from museviz.plots import panel_patches as patches


class Connection:
    """Stands in for a page's connection. Its writes end when `written` does."""

    def __init__(self):
        self._socket, self.protocol = self, SimpleNamespace(create=lambda kind, events: events)
        self.sent, self.written = [], asyncio.get_running_loop().create_future()

    def write(self, msg):
        self.sent += msg
        return [self.written]


class RecordingComm(Comm):
    """Stands in for a notebook's open channel to its page."""

    def __init__(self):
        super().__init__()
        self._comm, self.sent = True, ""

    def send(self, data=None, **more):
        self.sent += data or ""


class PatchedRow(notebook_patches.NotebookRoot, pn.Row):
    pass


class Output:
    """A layout shown as a notebook shows it, and what has been sent to its page since."""

    def __init__(self, layout, content=None):
        self.pane, self.comm = content or pn.pane.HTML("before"), RecordingComm()
        self.layout = layout(self.pane)
        with pytest.MonkeyPatch.context() as patch:
            manager = SimpleNamespace(get_server_comm=lambda: self.comm, get_client_comm=lambda **_: Comm())
            patch.setattr(pn.state, "_comm_manager", manager)
            self.html = self.layout._repr_mimebundle_()[0]["text/html"]
        [self.ref] = self.layout._models

    def hear(self, text, *more):
        """Take a message from the page, which changes the pane's name to `text`, and has `more` events."""
        model = self.pane._models[self.ref][0]
        event = {"kind": "ModelChanged", "model": model.ref, "attr": "name", "new": text}
        message = {"header": {"msgid": "1", "msgtype": "PATCH-DOC"}, "metadata": {}, "_buffers": {}}
        self.layout._on_msg(self.ref, CommManager(), {**message, "content": {"events": [event, *more]}})


@pytest.fixture(autouse=True)
def unpatched(monkeypatch):
    """Panel as it is installed, whatever other tests have patched."""
    hooks = [hook for hook in pn.Row._preprocessing_hooks if hook.__module__ != notebook_patches.__name__]
    monkeypatch.setattr(pn.viewable.Viewable, "_preprocessing_hooks", hooks)
    monkeypatch.setattr(panel_document, "_dispatch_msgs", patches._unpatched_dispatch)
    monkeypatch.setattr(logging.getLogger("asyncio"), "filters", [])
    monkeypatch.setitem(panel_document.extra_socket_handlers, Connection, Connection.write)
    monkeypatch.setattr(pn.extension, "_loaded", True)
    monkeypatch.setattr(pn.state, "_location", None)
    monkeypatch.setattr(pn.state, "_views", {})
    with pn.config.set(console_output="disable"):
        yield


def test_panel_still_has_the_browser_compile_a_plain_script():
    """PlainComponent"""

    def bundle_of(base, script):
        component = type("Plain", (base,), {"_esm": script})()
        return component.get_root(Document()).bundle

    assert bundle_of(JSComponent, "export function render() {}") is None
    scripts = ("export function render() {}", "export function render() { return 1; }")
    assert len({bundle_of(patches.PlainComponent, script) for script in scripts} - {None}) == 2


def test_panel_still_strands_a_change_queued_as_a_write_ends():
    """mend_write_queue"""

    async def overlap():
        document, connection = Document(), Connection()
        panel_document.schedule_write_events(document, [connection], ["progress"])
        await asyncio.sleep(0)
        connection.written.set_result(None)
        panel_document.schedule_write_events(document, [connection], ["result"])
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        return connection.sent

    assert asyncio.run(overlap()) == ["progress"]
    patches.mend_write_queue()
    assert asyncio.run(overlap()) == ["progress", "result"]


def test_panel_still_tells_every_page_that_the_server_is_busy():
    """unlink_busy"""
    plain, patched = pmui.Page(busy_indicator=None), pmui.Page(busy_indicator=None)
    patches.unlink_busy(patched)
    with edit_readonly(pn.state), pn.state.param.update(busy=True):
        assert (plain.busy, patched.busy) == (True, False)


def test_panel_still_leaves_a_closed_tabs_write_to_be_logged(caplog):
    """silence_closed_sockets"""

    async def fail_a_write(error):
        connection = Connection()
        panel_document.write_events(Document(), [connection], ["progress"])
        connection.written.set_exception(error())
        await asyncio.sleep(0)

    def logged(error):
        gc.collect()
        caplog.clear()
        asyncio.run(fail_a_write(error))
        gc.collect()
        return [record.exc_info[0] for record in caplog.records if record.name == "asyncio"]

    assert logged(WebSocketClosedError) == [WebSocketClosedError]
    patches.silence_closed_sockets()
    assert (logged(WebSocketClosedError), logged(OSError)) == ([], [OSError])


def test_panel_still_changes_its_design_when_the_widgets_are_imported():
    """keeping_design"""
    code = (
        "import panel as pn\n"
        "from museviz.plots.notebook_patches import keeping_design\n"
        "with keeping_design():\n"
        "    import panel_material_ui\n"
        "    print(pn.config.design is None)\n"
        "print(pn.config.design is None)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]


def test_panel_still_links_to_its_scripts(monkeypatch):
    """library_scripts"""
    shown = []
    monkeypatch.setattr("IPython.display.publish_display_data", lambda data, **_: shown.append(data))
    notebook.load_notebook(inline=pn.config.inline)
    assert f"{resources.CDN_DIST}panel.min.js" in str(shown)
    panel_script = (resources.DIST_DIR / "panel.min.js").read_text(encoding="utf-8")
    assert any(panel_script.strip() in source for source in notebook_patches.library_scripts()[0])


def test_panel_still_links_to_the_widgets_script_or_repeats_it():
    """material_bundle"""
    address, source = notebook_patches.material_bundle()

    def page(buttons):
        return Output(pn.Row, pn.Row(*(pmui.Button() for _ in range(buttons)))).html

    assert address in page(1)
    with pn.config.set(inline=True):
        assert len(page(2)) - len(page(1)) > len(source)


def test_panel_still_links_to_its_style_sheets():
    """inline_styles"""
    assert resources.CDN_DIST in Output(pn.Row).html
    notebook_patches.inline_styles()
    assert resources.CDN_DIST not in Output(pn.Row).html


def test_panel_still_links_to_the_widgets_font():
    """drop_material_fonts"""
    fonts = notebook_patches.material_bundle()[0].replace(".js", ".css")
    assert fonts in Output(pn.Row, pmui.Button()).html
    notebook_patches.drop_material_fonts()
    assert fonts not in Output(pn.Row, pmui.Button()).html


def test_panel_still_sends_links_to_style_sheets_past_its_hooks():
    """_inline_styles_sent_on"""
    notebook_patches.inline_styles()
    plain, patched = (Output(layout, pn.pane.Markdown("before")) for layout in (pn.Row, PatchedRow))
    for output in (plain, patched):
        output.hear(notebook_patches.READY)
        output.pane.object = "after"
    assert resources.CDN_DIST in plain.comm.sent
    assert resources.CDN_DIST not in patched.comm.sent and "data:text/css" in patched.comm.sent


def test_panel_still_sends_changes_before_the_page_is_ready():
    """NotebookRoot, which holds them"""
    plain, patched = Output(pn.Row), Output(PatchedRow)
    plain.pane.object = patched.pane.object = "after"
    assert "after" in plain.comm.sent and not patched.comm.sent
    patched.hear(notebook_patches.READY)
    assert "after" in patched.comm.sent


def test_panel_still_discards_held_changes_when_it_takes_a_message():
    """NotebookRoot, which makes messages wait"""
    plain, patched = Output(pn.Row), Output(PatchedRow)
    root = pn.state._views[plain.ref][1]
    root.tags = [notebook_patches._HOLD]
    for output in (plain, patched):
        output.pane.object = "after"
        output.hear("an early message")
    root.tags = []
    pn.io.push_notebook(plain.layout)
    patched.hear(notebook_patches.READY)
    assert "after" not in plain.comm.sent and "after" in patched.comm.sent


def test_panel_still_loses_a_change_when_a_later_event_of_its_message_is_answered():
    """NotebookRoot, which splits messages"""

    class Echo(JSComponent):
        _esm = "export function render() {}"

        def _handle_msg(self, data):
            self._send_msg(data)

    def typed(layout):
        box, echo = pn.widgets.TextInput(), Echo()
        output = Output(layout, pn.Row(box, echo))
        output.hear(notebook_patches.READY)
        first, second = (one._models[output.ref][0].ref for one in (box, echo))
        values = {"type": "map", "entries": [["model", second], ["data", "hello"]]}
        question = {"type": "event", "name": "data_event", "values": values}
        output.hear(
            "both",
            {"kind": "ModelChanged", "model": first, "attr": "value", "new": "typed"},
            {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": question},
        )
        return box.value

    assert (typed(pn.Row), typed(PatchedRow)) == ("", "typed")


def test_panel_still_leaves_a_widgets_layout_out_of_its_document():
    """_widget_of"""
    layout = pn.Row()
    pn.ipywidget(layout)
    [(_, root, document, _)] = (pn.state._views[ref] for ref in layout._models)
    assert root.document is not document


def test_panel_still_links_to_a_cdn_in_a_process_that_did_not_send_the_page():
    """share_page_between_processes"""
    root = pn.Column().get_root(Document())
    assert any(resources.CDN_DIST in getattr(sheet, "url", "") for sheet in root.stylesheets)


def test_panel_still_takes_a_message_on_the_thread_that_delivers_it():
    """NotebookRoot, which moves messages to the kernel's loop"""

    async def taken_on_the_loop(layout):
        output, threads = Output(layout), []
        model = output.pane._models[output.ref][0]
        model.on_change("name", lambda attr, old, new: threads.append(threading.current_thread()))
        await asyncio.to_thread(output.hear, notebook_patches.READY)
        return [thread is threading.current_thread() for thread in threads]

    assert asyncio.run(taken_on_the_loop(pn.Row)) == [False]
    assert asyncio.run(taken_on_the_loop(PatchedRow)) == [True]


def test_no_other_file_reaches_into_panel():
    """Custom components may use the private names that Panel documents for them."""
    documented = {"_esm", "_stylesheets", "_handle_msg", "_send_msg", "_repr_mimebundle_"}
    private = {name for kind in (JSComponent, pmui.Row) for name in dir(kind) if re.match("_[a-z]", name)}
    library = r"(pn|pmui|panel\w*|bokeh|pyviz_comms)"
    reach = re.compile(rf"\b{library}(\.\w+)*\._[a-z]|^from {library}\b.* import .*\b_[a-z]", re.MULTILINE)
    found = {}
    for path in Path(museviz.__file__).parent.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if not re.search(r"^(import|from) (panel|bokeh)", text, re.MULTILINE):
            continue
        nodes = list(ast.walk(ast.parse(text)))
        names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        subclasses = [node for node in nodes if isinstance(node, ast.ClassDef) and node.bases]
        names |= {node.name for kind in subclasses for node in kind.body if isinstance(node, ast.FunctionDef)}
        if used := names & private - documented | {match[0] for match in reach.finditer(text)}:
            found[path.name] = used
    assert "panel_patches.py" in found and all(name.endswith("_patches.py") for name in found), found
