"""The patches to the insides of Panel that a notebook needs. `panel_patches.py` says how they are tested.

The figures import this file as well as the labs. Importing panel-material-ui restyles every later figure,
so only the functions that need it import it.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.models import UIElement
from panel.io import resources
from panel.io.notebook import patch_inline_stylesheets
from panel.models import ReactComponent
from pyviz_comms import PYVIZ_PROXY, JupyterCommManager

# Patches that let a notebook work with no network

_LINKED_STYLE = re.compile(rf'{re.escape(resources.CDN_DIST)}(\w[\w/-]*\.css)[^"\\]*')


@contextlib.contextmanager
def keeping_design() -> Iterator[None]:
    """Undo the change that importing panel-material-ui makes to Panel's default design.

    That design would restyle a notebook's later figures, and it loads its styles from a CDN.
    """
    design = pn.config.design
    yield
    pn.config.design = design


def library_scripts() -> tuple[list[str], str]:
    """The sources of Bokeh's and Panel's scripts, and the script that connects them to the kernel.

    `pn.extension()` links to these on a CDN. Its inline mode is no help: see `material_bundle`.
    """
    with resources.set_resource_mode("inline"):
        bundle = resources.bundle_resources(None, resources.Resources(mode="inline"), enable_mathjax=False)
    return bundle.js_raw, f"{PYVIZ_PROXY}\n{JupyterCommManager.js_manager}"


def material_bundle() -> tuple[str, str]:
    """The CDN address from which panel-material-ui's widgets load their script, and that script.

    A page is given the script once. Panel's inline mode would repeat this megabyte for every widget.
    """
    from panel_material_ui.base import BUNDLE_PATH, CDN_DIST

    return CDN_DIST, BUNDLE_PATH.read_text(encoding="utf-8")


def inline_styles() -> None:
    """Have Panel send its style sheets with all that it shows. It would link to them on a CDN."""
    _add_hook(_inline_styles)


def drop_material_fonts() -> None:
    """Unlink the widgets' style sheet on the CDN. It holds only a font, which the labs can do without."""
    _add_hook(_drop_fonts)


def _add_hook(hook: Callable[[Any, Any], None]) -> None:
    """Have Panel call `hook(view, root)` on all that it is about to show, at first and as it changes."""
    if hook not in (hooks := pn.viewable.Viewable._preprocessing_hooks):
        hooks.append(hook)


def _inline_styles(_: Any, root: Any) -> None:
    for model in root.select({"type": UIElement}):
        patch_inline_stylesheets(model)


def _drop_fonts(_: Any, root: Any) -> None:
    from panel_material_ui.base import CDN_DIST

    for model in root.select({"type": ReactComponent, "css_bundle": CDN_DIST.replace(".js", ".css")}):
        model.css_bundle = None


def _inline_styles_sent_on(comm: Any) -> None:
    """A pane whose text changes sends its links to style sheets again, and no hook sees that message."""
    send = comm.send
    comm.send = lambda data=None, **more: send(data and _LINKED_STYLE.sub(_as_data_url, data), **more)


def _as_data_url(link: re.Match[str]) -> str:
    sheet = resources.DIST_DIR / link[1]
    if not sheet.exists():
        return link[0]
    return f"data:text/css;base64,{base64.b64encode(sheet.read_bytes()).decode()}"


# Patches to a notebook's messages

# The page sends this once it has drawn the output (see `connection.js`).
READY = "museviz is ready"
# While a root has this tag, Panel keeps its changes and does not send them.
_HOLD = "embedded"


class NotebookRoot(pn.viewable.Viewable):
    """A base class for the outermost layout of an output that starts changing as soon as it is shown.

    It mends four faults:

    - Panel sends changes before the page has drawn the output, and the page drops them. Here they are held
      until the page says `READY`.
    - Panel discards held changes when it takes a message from the page. Here messages wait until the changes
      have been sent.
    - A message may hold several events, and the reply to one discards the changes that the others made. Here
      each event is a message of its own.
    - Panel takes a message on the thread that delivers it. JupyterLab has a thread for that, whose updates
      would interleave with the kernel's. Here messages move to the kernel's event loop.
    """

    def __init__(self, *objects: Any, **params: Any) -> None:
        super().__init__(*objects, **params)
        self._unread: list[Any] = []
        self._on_kernel: Callable[..., Any] = lambda callback, *arguments: callback(*arguments)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        with contextlib.suppress(RuntimeError):
            self._on_kernel = asyncio.get_running_loop().call_soon_threadsafe
        if pn.config.comms in ("vscode", "ipywidgets"):
            return _widget_of(self, self._on_kernel)._repr_mimebundle_()
        return super()._repr_mimebundle_(include, exclude)

    def _render_model(self, doc: Any = None, comm: Any = None) -> Any:
        root = super()._render_model(doc, comm)
        root.tags = [_HOLD]
        _inline_styles_sent_on(comm)
        return root

    def _on_msg(self, ref: str, manager: Any, msg: Any) -> None:
        self._on_kernel(self._receive, ref, manager, msg)

    def _receive(self, ref: str, manager: Any, msg: Any) -> None:
        if ref not in self._models:
            return
        events = msg["content"]["events"]
        self._unread += [msg | {"content": msg["content"] | {"events": [event]}} for event in events]
        root = pn.state._views[ref][1]
        if root.tags and READY not in str(msg):
            return
        root.tags = []
        pn.io.push_notebook(self)
        while self._unread:
            super()._on_msg(ref, manager, self._unread.pop(0))


class ReloadableRoot(NotebookRoot):
    """A base class for a list layout that must come back after the browser reloads the notebook.

    A browser that reloads the notebook draws the output as it first was, and connects to the kernel again. It
    has missed every change since, so all but the first object, which holds the connection, are sent anew.
    """

    objects: list[Any]

    def __init__(self, *objects: Any, **params: Any) -> None:
        super().__init__(*objects, **params)
        self._reloaded: set[str] = set()  # the ids of the outputs that are out of date

    def _render_mimebundle(self, model: Any, doc: Any, comm: Any, location: Any = None) -> Any:
        bundle = super()._render_mimebundle(model, doc, comm, location)
        from_page = self._comms[model.id][1]
        connect, openings = from_page._on_open, itertools.count()

        def opened(message: Any) -> None:
            connect(message)
            if next(openings):
                self._reloaded.add(model.id)

        from_page._on_open = opened
        return bundle

    def _receive(self, ref: str, manager: Any, msg: Any) -> None:
        """What an outdated page says is dropped, since it would set the lab back."""
        # A page echoes each change, and the echo of an emptied layout would remove its new models.
        events = [one for one in msg["content"]["events"] if one.get("attr") not in ("objects", "children")]
        if ref in self._reloaded:
            if READY not in str(msg):
                return
            self._reloaded.remove(ref)
            self._render_again(pn.state._views[ref][1])
            events = [event for event in events if READY in str(event)]
        super()._receive(ref, manager, msg | {"content": msg["content"] | {"events": events}})

    def _render_again(self, root: Any) -> None:
        objects = list(self.objects)
        self.objects = objects[:1]
        # The new models wait for the hooks that unlink them from the CDN, and go out with the page's answer.
        # The tag is added unseen by Bokeh: a page that sent it back would have its later messages held too.
        list.append(root.tags, _HOLD)
        self.objects = objects
        self._preprocess(root)


def _widget_of(layout: Any, on_kernel: Callable[..., Any]) -> Any:
    """The layout as an ipywidget, which is how VS Code shows it. It mends the same faults as `NotebookRoot`.

    Panel's own widget also leaves the layout out of its document, so a component's messages go nowhere.
    """
    from bokeh.core.json_encoder import serialize_json
    from jupyter_bokeh.widgets import BokehModel

    fonts = material_bundle()[0].replace(".js", ".css")

    def offline(text: str) -> str:
        return _LINKED_STYLE.sub(_as_data_url, text).replace(fonts, "data:text/css,")

    class Widget(BokehModel):
        held: list[Any] | None = None

        def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
            state = super().get_state(key, drop_defaults)
            if key is None:  # A page is about to draw it, which may be after a reload.
                state["render_bundle"] = offline(serialize_json(self._model_to_traits(self._model)))
                self.held = []
            return state

        def send(self, content: Any, buffers: Any = None) -> None:
            if isinstance(content.get("payload"), str):
                content["payload"] = offline(content["payload"])
            if self.held is None:
                super().send(content, buffers)
            else:
                self.held.append((content, buffers))

        def _sync_model(self, *message: Any) -> None:
            on_kernel(self.take, *message)

        def take(self, widget: Any, content: dict[str, Any], buffers: Any) -> None:
            if self.held is not None and READY in str(content):
                held, self.held = self.held, None
                for message in held:
                    self.send(*message)
            super()._sync_model(widget, content, buffers)

    document = Document()
    # Panel would discard the changes that it had held back, taking this for a page that is not connected yet.
    document.hold = lambda *_: None
    document.add_root(root := layout.get_root(doc=document))
    return Widget(root)
