"""A cell is one model on one data set with one seed: the unit that is computed, kept and resumed."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from museviz._errors import InputError
from museviz._progress import Progress
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.wording import quoted
from museviz.engine.model import MuseRNN
from museviz.experiments.ial_scoring import score_ial
from museviz.experiments.scoring import score_baseline, score_model, score_muse
from museviz.ial import IALSettings
from museviz.learners.baselines import BASELINES
from museviz.learners.river_models import is_river_classifier
from museviz.muse.settings import MuseSettings
from museviz.runs.recording.protocol import Protocol

# What a cell measured, in JSON's types; or {"error": text} if it failed.
Outcome = dict[str, Any]

SKIP = Setting(
    "skip", 0, "Rows skipped", "The measures leave out this many rows at the start.", bounds=(0, 10**9)
)

_PACKAGE = Path(__file__).parent.parent
_WINDOWS = 60
_RUNNING = (
    "experiments/scoring.py",
    "muse/**/*.py",
    "engine/**/*.py",
    "runs/**/*.py",
    "learners/*.py",
    "_compiled.py",
)


@dataclass(frozen=True, eq=False)
class Cell:
    labels: Mapping[str, Any]  # Its columns in a table; they do not change what is computed.
    data: Dataset
    score: Callable[..., Outcome]
    options: Mapping[str, Any]
    sources: tuple[str, ...]
    libraries: tuple[str, ...] = ("numpy", "numba")

    @property
    def key(self) -> str:
        """Changes with the options, the data, the code that computes the cell and the libraries under it."""
        parts = [
            self.score.__name__,
            self.options,
            self.data.fingerprint,
            self.data.drifts,
            _code(self.sources, self.libraries),
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_fingerprint).encode()).hexdigest()[
            :32
        ]

    def with_retention(self, *labels: int) -> Cell:
        """The same run, whose outcome also has its retention after each of those numbers of labels."""
        options = {**self.options, "retention": labels}
        return replace(self, options=options, sources=(*self.sources, "datasets/unseen.py"))

    def compute(self, progress: Progress = lambda done, total: None) -> Outcome:
        try:
            return self.score(self.data, progress, **self.options)
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}"}


Result = tuple[Cell, Outcome]


@functools.cache
def _code(sources: tuple[str, ...], libraries: tuple[str, ...]) -> list[str]:
    paths = sorted(path for pattern in sources for path in _PACKAGE.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
    return [digest, *map(importlib.metadata.version, libraries)]


def _fingerprint(thing: Any) -> str:
    """Of a user's model or detector: all that it holds, and the files in which its classes are written."""
    pickled = cloudpickle.dumps(thing)
    names = [name for name in list(sys.modules) if name != "__main__" and name.encode() in pickled]
    files = {getattr(sys.modules[name], "__file__", None) for name in names}
    sources = [Path(file).read_bytes() for file in sorted(filter(None, files)) if file.endswith(".py")]
    return hashlib.sha256(b"".join([pickled, *sources])).hexdigest()


@dataclass(frozen=True, eq=False)
class Terms(Protocol):
    """A protocol, and how its runs are scored."""

    skip: int = SKIP.default
    window: int | None = None  # Rows for each point of a curve; else as many as suit the stream.

    def check(self, data: Dataset) -> None:
        super().check(data)
        if self.skip >= len(data):
            raise InputError(f"skip is {self.skip:,}, and {quoted(data.name)} has only {len(data):,} rows.")

    def options(self, data: Dataset) -> dict[str, Any]:
        options = {"chunk_size": self.chunk_size, **self.differences()}
        if isinstance(self.class_weight, dict):
            options["class_weight"] = list(self.class_weight.items())
        if self.sample_weight is not None:
            options["sample_weight"] = self.sample_weight.tolist()
        return {**options, "skip": self.skip, "window": self.window or -(-len(data) // _WINDOWS)}


def muse_cell(labels: Mapping[str, Any], data: Dataset, settings: MuseSettings, terms: Terms) -> Cell:
    return Cell(labels, data, score_muse, {**terms.options(data), "settings": settings.as_dict()}, _RUNNING)


def model_cell(labels: Mapping[str, Any], data: Dataset, model: Any, terms: Terms) -> Cell:
    """For any untrained model that `prequential` takes."""
    if isinstance(model, MuseRNN):
        return muse_cell(labels, data, model.settings, terms)
    options = {**terms.options(data), "model": model}
    libraries = ("numpy", "river") if is_river_classifier(model) else Cell.libraries
    return Cell(labels, data, score_model, options, (*_RUNNING, "learners/networks/*.py"), libraries)


def baseline_cell(labels: Mapping[str, Any], data: Dataset, name: str, seed: int, terms: Terms) -> Cell:
    baseline = BASELINES[name]
    options = {**terms.options(data), "name": name, "seed": seed if baseline.seeded else 0}
    libraries = ("river",) if baseline.from_river else Cell.libraries
    sources = (
        "experiments/scoring.py",
        "runs/measuring/metrics.py",
        "runs/recording/protocol.py",
        *baseline.sources,
    )
    return Cell(labels, data, score_baseline, options, sources, libraries)


def ial_cell(labels: Mapping[str, Any], data: Dataset, settings: IALSettings) -> Cell:
    sources = ("experiments/ial_scoring.py", "ial/**/*.py", "_compiled.py")
    return Cell(labels, data, score_ial, {"settings": settings.as_dict()}, sources)
