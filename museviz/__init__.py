"""Watch a neural network build itself, and ask it why."""

import importlib
from types import ModuleType

from museviz import datasets, experiments, ial
from museviz._errors import InputError
from museviz._settings import setting
from museviz.datasets import Dataset
from museviz.datasets.reader import read_table
from museviz.experiments import sweep
from museviz.learners.prequential import prequential
from museviz.live.live_run import LiveRun
from museviz.muse.model import MuseRNN
from museviz.runs.explanation import Check
from museviz.runs.network import Network
from museviz.runs.run import Run
from museviz.runs.snapshot import Part
from museviz.storage import load

__all__ = [
    "Check",
    "Dataset",
    "InputError",
    "LiveRun",
    "MuseRNN",
    "Network",
    "Part",
    "Run",
    "datasets",
    "experiments",
    "ial",
    "load",
    "prequential",
    "read_table",
    "setting",
    "sweep",
]


def __getattr__(name: str) -> ModuleType:
    # These two load Panel and Bokeh, so they wait until they are asked for.
    if name in ("labs", "plots"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
