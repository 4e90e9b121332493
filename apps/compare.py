"""The Compare lab, for `panel serve --glob "apps/*.py" --index stream`."""

from museviz.labs import CompareLab

CompareLab.page().servable(title="museviz")
