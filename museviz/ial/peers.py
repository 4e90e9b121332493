"""A training beside others on the same test rows: two standard models, or another training."""

from __future__ import annotations

import importlib.util

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.wording import counted
from museviz.ial.chance import equally_wrong
from museviz.ial.result import IALResult
from museviz.ial.rows import Scaler, rows_to_predict

NEEDS_SKLEARN = "Logistic regression and the random forest need scikit-learn: pip install scikit-learn."


def has_peers() -> bool:
    return importlib.util.find_spec("sklearn") is not None


def beside_peers(result: IALResult, data: Dataset) -> pd.Series:
    """The test errors, in %, of `result`, logistic regression and a random forest. It needs scikit-learn.

    The other two models get the same features and the same test rows. They need no validation rows to stop
    by, so they learn from those too.

    Parameters
    ----------
    result : IALResult
        A training that has test rows.
    data : Dataset
        The table that it was trained on.

    Returns
    -------
    Series

    Examples
    --------
    >>> import museviz as mv
    >>> glass = mv.datasets.load("glass")
    >>> mv.ial.beside_peers(mv.ial.train(glass, "batch"), glass).index.tolist()
    ['ITID', 'logistic regression', 'random forest']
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
    X = Scaler.fit(X[seen], "minmax", data.codes[seen]).inputs(X).T
    linear = linear_model.LogisticRegression(max_iter=1000)
    models = {
        "logistic regression": pipeline.make_pipeline(preprocessing.StandardScaler(), linear),
        "random forest": ensemble.RandomForestClassifier(random_state=result.settings.seed),
    }
    errors = {"ITID": result.test_error}
    for name, model in models.items():
        errors[name] = 100 * (1 - model.fit(X[seen], data.codes[seen]).score(X[test], data.codes[test]))
    return pd.Series(errors, name="test_error")


def wrong_rows(result: IALResult, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """For each of these rows of the table that `result` was trained on, whether it is misclassified."""
    return result.predict_proba(data[rows]).argmax(axis=1) != data.codes[rows]


def which_is_better(results: dict[str, IALResult], data: Dataset) -> str:
    """Whether one of two named trainings on the same split is wrong less often than chance explains."""
    (first, ours), (second, theirs) = (
        (name, wrong_rows(result, data, result.rows.test)) for name, result in results.items()
    )
    only_first, only_second = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    if only_first == only_second == 0:
        return (
            "Both are wrong on exactly the same test rows."
            if ours.any()
            else "Neither gets a test row wrong."
        )
    counts = (
        f"{counted(only_first, 'test row')} {'is' if only_first == 1 else 'are'} wrong only with {first}, "
        f"and {only_second:,} only with {second}"
    )
    if equally_wrong(ours, theirs) >= 0.05:
        return f"Too close to call: {counts}."
    return f"On this split it goes better with {first if only_first < only_second else second}: {counts}."
