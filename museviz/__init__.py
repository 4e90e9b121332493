"""Watch a neural network build itself, and ask it why."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from museviz import datasets, experiments, ial
    from museviz._errors import InputError
    from museviz._settings import setting
    from museviz.datasets import Dataset
    from museviz.datasets.reader import read_table
    from museviz.engine.model import MuseRNN
    from museviz.experiments import sweep
    from museviz.learners.prequential import prequential
    from museviz.learners.watching.watch import watch
    from museviz.live.live_run import LiveRun
    from museviz.muse.check import Check
    from museviz.runs.recording.network import Network
    from museviz.runs.recording.snapshot import Part
    from museviz.runs.run import Run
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
    "watch",
]

# Each part is loaded when it is first asked for, so that `museviz.muse` needs nothing but NumPy.
_PACKAGES = ("adapters", "datasets", "experiments", "ial", "labs", "muse", "plots", "storage")
_MODULE_OF = {
    "Check": "museviz.muse.check",
    "Dataset": "museviz.datasets",
    "InputError": "museviz._errors",
    "LiveRun": "museviz.live.live_run",
    "MuseRNN": "museviz.engine.model",
    "Network": "museviz.runs.recording.network",
    "Part": "museviz.runs.recording.snapshot",
    "Run": "museviz.runs.run",
    "load": "museviz.storage",
    "prequential": "museviz.learners.prequential",
    "read_table": "museviz.datasets.reader",
    "setting": "museviz._settings",
    "sweep": "museviz.experiments",
    "watch": "museviz.learners.watching.watch",
}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _MODULE_OF:
        globals()[name] = getattr(importlib.import_module(_MODULE_OF[name]), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_PACKAGES})
