"""The Compare lab, for `panel serve --glob "apps/*.py"`."""

from museviz.labs import CompareLab, server_patches

server_patches.apply()
CompareLab.page().servable(title="museviz")
