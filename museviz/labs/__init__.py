"""The labs. Each shows itself in a notebook, and `museviz serve` gives each a page."""

from museviz.plots.notebook import keeping_design as _keeping_design

with _keeping_design():
    from museviz.labs.attributes.lab import AttributeLab
    from museviz.labs.compare.lab import CompareLab
    from museviz.labs.stream.lab import StreamLab
    from museviz.labs.training_server import follow

__all__ = ["AttributeLab", "CompareLab", "StreamLab", "follow"]
