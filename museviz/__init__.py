"""Watch a neural network build itself, and ask it why."""

from museviz import datasets, ial
from museviz._errors import InputError
from museviz.datasets import Dataset

__all__ = ["Dataset", "InputError", "datasets", "ial"]
