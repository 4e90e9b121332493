"""Data: the Dataset, the catalogue, the stream generators and the reader for users' files."""

from museviz.datasets.composer import CONCEPTS, Segment, compose, format_segments, parse_segments
from museviz.datasets.dataset import Dataset
from museviz.datasets.entries import catalogue, load
from museviz.datasets.generators import stationary

__all__ = [
    "CONCEPTS",
    "Dataset",
    "Segment",
    "catalogue",
    "compose",
    "format_segments",
    "load",
    "parse_segments",
    "stationary",
]
