"""The labs. Each shows itself in a notebook, and `museviz serve` gives each a page."""

from museviz.labs.stream.lab import StreamLab

__all__ = ["StreamLab"]
