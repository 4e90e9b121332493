"""River's classifiers, with River's defaults. Ensembles have ten members."""

from __future__ import annotations

from typing import Any

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset

_REPORT_ROWS = 100


def river_model(name: str, seed: int, classes: int) -> Any:
    from river import ensemble, forest, linear_model, multiclass, preprocessing, tree

    if name == "bagging":
        return ensemble.BaggingClassifier(tree.HoeffdingTreeClassifier(), seed=seed)
    if name == "boosting":
        return ensemble.AdaBoostClassifier(tree.HoeffdingTreeClassifier(), seed=seed)
    if name == "arf":
        return forest.ARFClassifier(seed=seed)
    if name == "adaptive-tree":
        return tree.HoeffdingAdaptiveTreeClassifier(seed=seed)
    linear = linear_model.LogisticRegression()
    return preprocessing.StandardScaler() | (
        multiclass.OneVsRestClassifier(linear) if classes > 2 else linear
    )


def river_peer(name: str, data: Dataset, chunk_size: int, seed: int, progress: Progress) -> np.ndarray:
    model, said = river_model(name, seed, len(data.classes)), np.empty(len(data), np.int32)

    def features(row: int) -> dict[int, float]:
        return {j: value for j, value in enumerate(data.X[row].tolist()) if value == value}

    for start in range(0, len(data), chunk_size):
        chunk = range(start, min(start + chunk_size, len(data)))
        for row in chunk:
            if row % _REPORT_ROWS == 0:
                progress(row, len(data))
            guess = model.predict_one(features(row))
            said[row] = -1 if guess is None else guess
        for row in chunk:
            if row % _REPORT_ROWS == 1:
                progress(chunk[-1], len(data))
            if (code := int(data.codes[row])) >= 0:
                model.learn_one(features(row), code)
    return said
