"""Two standard models on the split of a training, to show whether ITID is worth its trouble."""

from __future__ import annotations

import importlib.util

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.ial.result import IALResult
from museviz.ial.rows import Scaler, rows_to_predict

NEEDS_SKLEARN = "Logistic regression and the random forest need scikit-learn: pip install scikit-learn."


def has_peers() -> bool:
    return importlib.util.find_spec("sklearn") is not None


def beside_peers(result: IALResult, data: Dataset) -> pd.Series:
    """The test errors, in %, of `result`, logistic regression and a random forest. It needs scikit-learn.

    `data` is the table that `result` was trained on. The other two models get the same features and the same
    test rows. They need no validation rows to stop by, so they learn from those too.
    """
    if not has_peers():
        raise ImportError(NEEDS_SKLEARN)
    from sklearn import ensemble, linear_model, pipeline, preprocessing

    seen, test = np.union1d(*result.rows[:2]), result.rows.test
    if not len(test):
        raise InputError("This result has no test rows. Train it with some.")
    if not isinstance(data, Dataset) or len(data) <= max(seen.max(), test.max()):
        raise InputError("Give the Dataset that this result was trained on.")
    X = rows_to_predict(data, result.feature_names)
    X = Scaler.fit(X[seen], "minmax").inputs(X).T
    linear = linear_model.LogisticRegression(max_iter=1000)
    models = {
        "logistic regression": pipeline.make_pipeline(preprocessing.StandardScaler(), linear),
        "random forest": ensemble.RandomForestClassifier(random_state=result.settings.seed),
    }
    errors = {"ITID": result.test_error}
    for name, model in models.items():
        errors[name] = 100 * (1 - model.fit(X[seen], data.codes[seen]).score(X[test], data.codes[test]))
    return pd.Series(errors, name="test_error")
