"""Published tables: shipped in the package, or downloaded once and kept in a tidy form.

The tidy form is NAME.csv.gz: a header, the features, then an integer `label`.
"""

from __future__ import annotations

import dataclasses
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from museviz._progress import Progress
from museviz.datasets import downloads
from museviz.datasets.dataset import Dataset
from museviz.datasets.downloads import GITHUB, UCI, UCI_ZIPS, RawFile


def _dataset(tidy: pd.DataFrame, classes: Mapping[int, Any], **details: Any) -> Dataset:
    codes = pd.Index(classes).get_indexer(tidy["label"])
    if (codes < 0).any():
        raise ValueError("it has an unknown label")
    labels = pd.Series(classes.values()).to_numpy()[codes]
    return Dataset(
        tidy.drop(columns="label").astype(float), labels, classes=list(classes.values()), **details
    )


def shipped(name: str, classes: Mapping[int, str]) -> Dataset:
    return _dataset(pd.read_csv(Path(__file__).with_name("shipped") / f"{name}.csv.gz"), classes)


@dataclasses.dataclass(frozen=True)
class Download:
    name: str
    rows: int
    features: Sequence[str]
    classes: Mapping[int, Any]
    files: Sequence[RawFile]
    # From one raw file to its features and, last, its label.
    parse: Callable[[io.BytesIO], Any]
    image_shape: tuple[int, int] | None = None

    def ready(self) -> bool:
        return bool(downloads.find(f"{self.name}.csv.gz")) or all(downloads.find(f.name) for f in self.files)

    def load(self, rows: int, progress: Progress | None) -> Dataset:
        if path := downloads.find(f"{self.name}.csv.gz"):
            with downloads.reading(path):
                tidy = pd.read_csv(path)
                if tidy.shape != (self.rows, len(self.features) + 1):
                    raise ValueError(f"it should have {self.rows:,} rows of {len(self.features)} features")
                return _dataset(tidy, self.classes, image_shape=self.image_shape)
        parts = [self.parse(io.BytesIO(content)) for content in downloads.fetch(self.files, progress)]
        tidy = pd.DataFrame(np.vstack(parts), columns=[*self.features, "label"]).astype({"label": int})
        downloads.store(
            f"{self.name}.csv.gz", lambda file: tidy.to_csv(file, index=False, compression="gzip")
        )
        return _dataset(tidy, self.classes, image_shape=self.image_shape)


def _electricity(file: io.BytesIO) -> np.ndarray:
    table = pd.read_csv(file, compression="zip")
    return np.column_stack([table.iloc[:, :-1], table["class"] == "UP"])


def _semeion(file: io.BytesIO) -> np.ndarray:
    table = np.loadtxt(file)
    return np.column_stack([table[:, :256], table[:, 256:].argmax(axis=1)])


def pixel_names(side: int) -> list[str]:
    return [f"px_{row}_{column}" for row in range(side) for column in range(side)]


def _thyroid_file(name: str, digest: str) -> RawFile:
    return RawFile(name, (f"{UCI}thyroid-disease/{name}", f"{UCI_ZIPS}102/thyroid+disease.zip"), digest)


ELECTRICITY = Download(
    "electricity",
    45_312,
    ["date", "day", "period", "nswprice", "nswdemand", "vicprice", "vicdemand", "transfer"],
    {0: "DOWN", 1: "UP"},
    [
        RawFile(
            "electricity.zip",
            (
                f"{GITHUB}MaxHalford/maxhalford.github.io/d2e2164548a9ba0476f5c74f8d395bad4e408ea4"
                "/static/files/datasets/electricity.zip",
                "https://maxhalford.github.io/files/datasets/electricity.zip",
            ),
            "67f1717e40fca99f4dea6aa88c3de6ce47256c352635c66e3fe111da065407e9",
        )
    ],
    _electricity,
)
_WEATHER_COMMIT = "f1eb9f068c3450233721c3beac6fb0e880e9e7d7"
WEATHER = Download(
    "weather",
    18_159,
    [
        *("temperature", "dew_point", "sea_level_pressure", "visibility", "mean_wind_speed"),
        *("max_sustained_wind_speed", "max_temperature", "min_temperature"),
    ],
    {0: "dry", 1: "rain"},
    [
        RawFile(
            "weather.csv",
            (
                f"{GITHUB}scikit-multiflow/streaming-datasets/{_WEATHER_COMMIT}/weather.csv",
                f"https://cdn.jsdelivr.net/gh/scikit-multiflow/streaming-datasets@{_WEATHER_COMMIT}/weather.csv",
            ),
            "3c38f05bdc5c4cb115f122414c66976e3662c875d96d7199d9e47fc46aff150e",
        )
    ],
    pd.read_csv,
)
THYROID = Download(
    "thyroid",
    7200,
    [
        *(
            "age",
            "sex",
            "on_thyroxine",
            "query_on_thyroxine",
            "on_antithyroid_medication",
            "sick",
            "pregnant",
        ),
        *(
            "thyroid_surgery",
            "I131_treatment",
            "query_hypothyroid",
            "query_hyperthyroid",
            "lithium",
            "goitre",
        ),
        *("tumor", "hypopituitary", "psych", "TSH", "T3", "TT4", "T4U", "FTI"),
    ],
    {1: "primary hypothyroid", 2: "compensated hypothyroid", 3: "normal"},
    [
        _thyroid_file("ann-train.data", "3da53a156bda36cb0c97e9f4b6b111c9226c54c4aa00230de5604b787c47e3a6"),
        _thyroid_file("ann-test.data", "c649ea19416e78c7996cfaaa2a9e281cb597d4b075aaa68c494fc3e4ee3aa30b"),
    ],
    np.loadtxt,
)
SEMEION = Download(
    "semeion",
    1593,
    pixel_names(16),
    {digit: digit for digit in range(10)},
    [
        RawFile(
            "semeion.data",
            (f"{UCI}semeion/semeion.data", f"{UCI_ZIPS}178/semeion+handwritten+digit.zip"),
            "f43228ae3da5ea6a3c95069d53450b86166770e3b719dcc333182128fe08d4b1",
        )
    ],
    _semeion,
    image_shape=(16, 16),
)
