"""A visitor without a browser: it speaks Bokeh's protocol over a websocket, and costs next to nothing."""

import asyncio
import json
import re
import uuid

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


def _walk(tree):
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _walk(branch)


def _map(**entries):
    return {"type": "map", "entries": list(entries.items())}


class Guest:
    @classmethod
    async def arrive(cls, url, path):
        self = cls()
        page = await AsyncHTTPClient(force_instance=True).fetch(f"{url}/{path}", request_timeout=300)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode()).group(1)
        address = f"{url.replace('http', 'ws')}/{path.split('?')[0]}/ws"
        request = HTTPRequest(address, headers={"Origin": url}, request_timeout=300)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**28)
        await self._socket.read_message()  # The server's greeting.
        self._scenes, self._document = asyncio.Queue(), asyncio.Future()
        self._listening = asyncio.create_task(self._listen())
        await self._send("PULL-DOC-REQ", {})
        self._models = [node for node in _walk(await self._document) if "attributes" in node]
        await self._event("document_ready")
        return self

    async def scene(self):
        """The next run that the stream lab is sent. Its tracks come in the same message."""
        message = json.loads(await asyncio.wait_for(self._scenes.get(), 300))
        assert message["answers"]["charts"]["drawings"]
        return message["scene"]

    async def release_slider(self, label, value):
        slider = next(model for model in self._models if model["attributes"].get("label") == label)
        change = {"kind": "ModelChanged", "model": {"id": slider["id"]}, "new": value}
        await self._patch({**change, "attr": "value"}, {**change, "attr": "value_throttled"})

    def leave(self):
        self._listening.cancel()
        self._socket.close()

    async def _event(self, name, **values):
        event = {"type": "event", "name": name, "values": _map(**values)}
        await self._patch({"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event})

    async def _patch(self, *events):
        await self._send("PATCH-DOC", {"events": events})

    async def _send(self, kind, content):
        for part in ({"msgid": uuid.uuid4().hex, "msgtype": kind}, {}, content):
            await self._socket.write_message(json.dumps(part))

    async def _listen(self):
        while (text := await self._socket.read_message()) is not None:
            if isinstance(text, bytes) or not ('"scene"' in text or text.startswith('{"doc"')):
                continue
            content = json.loads(text)
            if "doc" in content:
                self._document.set_result(content)
            for node in _walk(content):
                if scene := node.get("new") if node.get("attr") == "scene" else node.get("scene"):
                    self._scenes.put_nowait(scene)
