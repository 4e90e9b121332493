"""The attribute lab, for `panel serve apps/*.py --index stream`."""

from museviz.labs import AttributeLab

AttributeLab.page().servable(title="museviz")
