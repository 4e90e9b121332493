"""The attribute lab, for `panel serve --glob "apps/*.py"`."""

from museviz.labs import AttributeLab, server_patches

server_patches.apply()
AttributeLab.page().servable(title="museviz")
