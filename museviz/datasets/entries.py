"""The catalogue: every data set that `load` knows by name."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import pandas as pd

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import diabetes, generators, lesson_streams, mnist, published, susy
from museviz.datasets.dataset import Dataset
from museviz.datasets.wording import choices, quoted


@dataclasses.dataclass(frozen=True)
class _Origin:
    source: str
    # Gives at least the rows asked for.
    load: Callable[[int, Progress | None], Dataset]
    ready: Callable[[], object] = lambda: True


@dataclasses.dataclass(frozen=True)
class _Entry:
    title: str
    kind: str
    shape: tuple[int, int, int]  # Rows, features, classes.
    origin: _Origin
    description: str
    credit: str


def _generated(make: Callable[[], Dataset]) -> _Origin:
    return _Origin("generated", lambda rows, progress: make())


def _shipped(name: str, classes: dict[int, str]) -> _Origin:
    return _Origin("shipped", lambda rows, progress: published.shipped(name, classes))


def _downloaded(table: published.Download) -> _Origin:
    return _Origin("download", table.load, table.ready)


_MNIST = "MNIST: LeCun, Cortes and Burges; CC BY-SA 3.0"
_GLASSES = {
    1: "building, float",
    2: "building, non-float",
    3: "vehicle, float",
    5: "container",
    6: "tableware",
    7: "headlamp",
}
# fmt: off
_ENTRIES = {
    "lines": _Entry(
        "Lines", "stream", (24_000, 2, 2), _generated(generators.lines),
        "A straight border swings between two angles every 4,000 rows, so old concepts return.", "museviz"),
    "shapes": _Entry(
        "Shapes", "stream", (60_000, 2, 2), _generated(generators.shapes),
        "XOR and a disc take turns every 10,000 rows, and no straight border fits either.", "museviz"),
    "markov": _Entry(
        "Markov", "stream", (30_000, 3, 3), _generated(generators.markov),
        "Three classes follow each other in a cycle, so the last label says more than the features.",
        "museviz"),
    "shift": _Entry(
        "Shift", "stream", (lesson_streams.SHIFT_ROWS, 2, 2), _generated(lesson_streams.shift),
        "The rows move halfway through, while the border between the classes stays where it is.", "museviz"),
    "streaks": _Entry(
        "Streaks", "stream", (lesson_streams.STREAKS_ROWS, 2, 2), _generated(lesson_streams.streaks),
        "The border never moves, but the wrong labels come in streaks, so errors are not independent.",
        "museviz"),
    "electricity": _Entry(
        "Electricity", "stream", (45_312, 8, 2), _downloaded(published.ELECTRICITY),
        "Whether the price of power in New South Wales goes up or down, every half hour.", "Harries 1999"),
    "weather": _Entry(
        "Weather", "stream", (18_159, 8, 2), _downloaded(published.WEATHER),
        "Whether it rains, from fifty years of daily readings at one station.",
        "NOAA; prepared by Elwell and Polikar 2011, Ditzler and Polikar 2013"),
    "sea": _Entry(
        "SEA", "stream", (100_000, 3, 2), _generated(generators.sea),
        "A threshold on the sum of two features jumps every 12,500 rows, and a third feature is noise.",
        "After Street and Kim 2001"),
    "hyperplane": _Entry(
        "Hyperplane", "stream", (120_000, 4, 2), _generated(generators.hyperplane),
        "One flat border gradually gives way to another around row 50,000.", "After MOA, Bifet et al. 2010"),
    "susy": _Entry(
        "SUSY", "stream", (susy.ROWS, 18, 2), _Origin("download", susy.load, susy.ready),
        "Simulated collisions, signal or background, with no drift; 900 MB unless cut short.",
        "Baldi, Sadowski and Whiteson 2014, UCI; CC BY 4.0"),
    "rotated-mnist": _Entry(
        "Rotated MNIST", "stream", (mnist.ROTATED_ROWS, 784, 10),
        _Origin("download", mnist.rotated, mnist.ready),
        "Handwritten digits, turned by a new angle every 13,000 rows.", _MNIST),
    "permuted-mnist": _Entry(
        "Permuted MNIST", "stream", (mnist.IMAGES, 784, 10), _Origin("download", mnist.permuted, mnist.ready),
        "Handwritten digits with their pixels shuffled in three ways, of which the first returns.", _MNIST),
    "glass": _Entry(
        "Glass", "table", (214, 9, 6), _shipped("glass", _GLASSES),
        "The kind of glass, from a fragment's oxides and refractive index.", "German 1987, UCI; CC BY 4.0"),
    "ionosphere": _Entry(
        "Ionosphere", "table", (351, 34, 2), _shipped("ionosphere", {0: "bad", 1: "good"}),
        "Whether a radar return shows structure in the ionosphere.",
        "Sigillito, Wing, Hutton and Baker 1989, UCI; CC BY 4.0"),
    "musk1": _Entry(
        "Musk1", "table", (476, 166, 2), _shipped("musk1", {0: "non-musk", 1: "musk"}),
        "Whether a molecule smells of musk, from the shape of one of its conformations.",
        "Chapman and Jain 1994, UCI; Dietterich et al. 1997"),
    "thyroid": _Entry(
        "Thyroid", "table", (7200, 21, 3), _downloaded(published.THYROID),
        "Thyroid function from a patient's history and blood tests, normal in 93% of rows.",
        "Quinlan; this version by Werner 1992, UCI"),
    "semeion": _Entry(
        "Semeion", "table", (1593, 256, 10), _downloaded(published.SEMEION),
        "Handwritten digits of 16 × 16 black or white pixels.",
        "Semeion Research Center and Tattile, UCI; CC BY 4.0"),
    "diabetes": _Entry(
        "Diabetes", "table", (diabetes.ROWS, 8, 2), _Origin("own copy", diabetes.load, diabetes.own_copy),
        "The onset of diabetes; its owner withdrew it, so it needs your own copy in the data folder.",
        "Smith et al. 1988; NIDDK"),
}
# fmt: on


def load(name: str, *, rows: int | None = None, progress: Progress | None = None) -> Dataset:
    """A data set of the `catalogue`. What is not in the data folder is downloaded once.

    Parameters
    ----------
    name : str
        One of the catalogue's names.
    rows : int, optional
        Take only this many rows, from the start.
    progress : callable, optional
        During a download it is called with the bytes done and their total. It can raise to cancel.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.load("lines", rows=10_000).drifts
    [4000, 8000]
    """
    key = str(name).strip().lower().replace("_", "-")
    if key not in _ENTRIES:
        raise InputError(f"There is no data set called {quoted(name)}. {choices(name, _ENTRIES)}")
    entry = _ENTRIES[key]
    rows = entry.shape[0] if rows is None else min(generators.ROWS.check(rows), entry.shape[0])
    data = entry.origin.load(rows, progress)[:rows]
    data.name, data.is_public = key, True
    return data


def catalogue() -> pd.DataFrame:
    """The data sets that `load` knows.

    Returns
    -------
    DataFrame
        A row for each, with its `name`, size, `source`, `description` and `credit`. `ready` says whether it
        loads without a network.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.catalogue().set_index("name").loc["glass", ["rows", "features"]].tolist()
    [214, 9]
    """
    return pd.DataFrame(
        [
            (
                name,
                e.title,
                e.kind,
                *e.shape,
                e.origin.source,
                bool(e.origin.ready()),
                e.description,
                e.credit,
            )
            for name, e in _ENTRIES.items()
        ],
        columns=[
            *("name", "title", "kind", "rows", "features", "classes"),
            *("source", "ready", "description", "credit"),
        ],
    )
