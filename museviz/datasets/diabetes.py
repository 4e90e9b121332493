"""Pima Indians Diabetes. Its owner withdrew it, so it is only ever read from the user's own copy."""

from __future__ import annotations

from pathlib import Path

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import downloads
from museviz.datasets.dataset import Dataset
from museviz.datasets.reader import read_table

ROWS = 768
_LABELS = dict.fromkeys(["0", "false", "no", "neg", "negative"], "negative") | dict.fromkeys(
    ["1", "true", "yes", "pos", "positive"], "positive"
)
FEATURES = ["pregnancies", "glucose", "pressure", "triceps", "insulin", "mass", "pedigree", "age"]


def own_copy() -> Path | None:
    stems = ("diabetes", "pima-indians-diabetes", "pima")
    return downloads.find(*(stem + end for stem in stems for end in (".csv", ".csv.gz", ".arff", ".data")))


def load(rows: int, progress: Progress | None) -> Dataset:
    if not (path := own_copy()):
        raise InputError(
            "Diabetes was withdrawn by its owner, so museviz neither ships nor downloads it. If you have a "
            f"copy, put it in {downloads.writable_folder()} as diabetes.csv or diabetes.arff."
        )
    own = read_table(path)
    labels = [_LABELS.get(str(label).lower().removeprefix("tested_")) for label in own.y]
    if own.X.shape != (ROWS, len(FEATURES)) or None in labels:
        raise downloads.damaged(path, f"it should have {ROWS} rows: 8 features, then a label such as 0 or 1")
    return Dataset(own.X, labels, feature_names=FEATURES)
