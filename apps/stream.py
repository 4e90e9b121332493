"""The stream lab, for `panel serve --glob "apps/*.py" --index stream`."""

from museviz.labs import StreamLab

StreamLab.page().servable(title="museviz")
