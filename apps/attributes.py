"""The attribute lab, for `panel serve --glob "apps/*.py" --index stream`."""

from museviz.labs import AttributeLab

AttributeLab.page().servable(title="museviz")
