"""Sends visitors of the bare address to the stream lab, and gets the labs ready before the first one comes.

Panel runs a script only when someone opens it, but it runs a folder's hooks as it starts. This folder is
named like a script so that `panel serve apps/*.py` takes it with the others.
"""

from museviz.labs import server_patches

server_patches.open_on_the_stream_lab()


def on_server_loaded(server_context: object) -> None:
    server_patches.apply()
