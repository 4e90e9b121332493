"""Mends a race in Panel's queue of changes that wait for a busy socket.

A write that ends marks the queue as idle, even if a change joined it meanwhile. That change then stays
unsent until the next one, so a page would say "Reading the file" for ever.
"""

from __future__ import annotations

from bokeh.document import Document
from panel.io import document as panel_document

_panels_dispatch = panel_document._dispatch_msgs


async def _dispatch(document: Document) -> None:
    if document in panel_document._WRITE_MSGS:
        panel_document._WRITE_BLOCK[document] = True
    await _panels_dispatch(document)


def mend_write_queue() -> None:
    panel_document._dispatch_msgs = _dispatch
