"""Pima Indians Diabetes. Its owner withdrew it, so it is only ever read from the user's own copy."""

from __future__ import annotations

from pathlib import Path

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import downloads
from museviz.datasets.dataset import Dataset

FEATURES = ["pregnancies", "glucose", "pressure", "triceps", "insulin", "mass", "pedigree", "age"]


def own_copy() -> Path | None:
    stems = ("diabetes", "pima-indians-diabetes", "pima")
    return downloads.find(*(stem + end for stem in stems for end in (".csv", ".csv.gz", ".arff", ".data")))


def load(rows: int, progress: Progress | None) -> Dataset:
    raise InputError(
        "Diabetes was withdrawn by its owner, so museviz neither ships nor downloads it. If you have a copy, "
        f"put it in {downloads.writable_folder()} as diabetes.csv or diabetes.arff."
    )
