"""Watch a neural network build itself, and ask it why."""

from museviz import datasets, ial
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.reader import read_table
from museviz.muse.live import LiveRun
from museviz.muse.model import MuseRNN
from museviz.muse.run import Run, prequential
from museviz.storage import load

__all__ = [
    "Dataset",
    "InputError",
    "LiveRun",
    "MuseRNN",
    "Run",
    "datasets",
    "ial",
    "load",
    "prequential",
    "read_table",
]
