"""Data: the Dataset, the catalogue, the stream generators and the reader for users' files."""

from museviz.datasets.dataset import Dataset

__all__ = ["Dataset"]
