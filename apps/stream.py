"""The stream lab, for `panel serve apps/*.py --index stream`."""

from museviz.labs import StreamLab

StreamLab.page().servable(title="museviz")
