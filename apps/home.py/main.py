"""A folder of hooks must have a page too. This one is the stream lab."""

from museviz.labs import StreamLab

StreamLab.page().servable(title="museviz")
