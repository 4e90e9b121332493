"""River's classifiers, with River's defaults. Ensembles have ten members."""

from __future__ import annotations

from typing import Any

import numpy as np

from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.learners.baselines.answers import Answers
from museviz.learners.river_models import Teaching
from museviz.runs.recording.protocol import Protocol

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


def river_peer(name: str, data: Dataset, protocol: Protocol, seed: int, progress: Progress) -> Answers:
    model, said = river_model(name, seed, len(data.classes)), np.empty(len(data), np.int32)
    shares, weights = np.zeros((len(data), len(data.classes))), protocol.weights(data.codes, data.classes)
    teach, size = Teaching(model), protocol.chunk_size

    def features(row: int) -> dict[int, float]:
        return {j: value for j, value in enumerate(data.X[row].tolist()) if value == value}

    for row in range(len(data)):
        if row % _REPORT_ROWS == 0:
            progress(row, len(data))
        p = model.predict_proba_one(features(row))
        said[row] = max(p, key=p.get, default=-1)
        shares[row] = [p.get(code, 0.0) for code in range(len(data.classes))]
        due = row + 1 - protocol.delay
        for past in range(due - size, due) if due > 0 and due % size == 0 else ():
            if past % _REPORT_ROWS == 1:
                progress(row, len(data))
            if (code := int(data.codes[past])) >= 0:
                teach(model, features(past), code, 1.0 if weights is None else weights[past])
    return Answers(said, shares)
