"""The stream lab, for `panel serve --glob "apps/*.py"`."""

from museviz.labs import StreamLab, server_patches

server_patches.apply()
StreamLab.page().servable(title="museviz")
