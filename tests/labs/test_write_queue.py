"""Every change reaches the page, however the writes to its socket overlap."""

import asyncio
from types import SimpleNamespace

from bokeh.document import Document
from panel.io import document as panel_document

from museviz.labs.shared.write_queue import mend_write_queue


class Connection:
    """Stands in for a page's connection. Its writes end when `written` does."""

    def __init__(self):
        self._socket, self.protocol = self, SimpleNamespace(create=lambda kind, events: events)
        self.sent, self.written = [], asyncio.get_running_loop().create_future()

    def write(self, msg):
        self.sent += msg
        return [self.written]


def test_a_change_queued_as_the_last_write_ends_is_sent(monkeypatch):
    monkeypatch.setitem(panel_document.extra_socket_handlers, Connection, Connection.write)
    mend_write_queue()

    async def overlap():
        document, connection = Document(), Connection()
        panel_document.schedule_write_events(document, [connection], ["progress"])
        await asyncio.sleep(0)
        connection.written.set_result(None)
        panel_document.schedule_write_events(document, [connection], ["result"])
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        return connection.sent

    assert asyncio.run(overlap()) == ["progress", "result"]
