"""Figures: a result in, a figure out."""

__all__: list[str] = []
