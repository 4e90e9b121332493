"""MUSE-RNN, incremental attribute learning and the AD ordering as scikit-learn estimators."""

from __future__ import annotations

import dataclasses
from typing import Any, Self

import numpy as np

from museviz import ial
from museviz._errors import InputError
from museviz._settings import Setting
from museviz.adapters._shared import MUSE_DEFAULTS, keep_settings, needing, new_model, with_keywords
from museviz.datasets import Dataset
from museviz.ial.rows import Scaler
from museviz.learners.prequential import prequential
from museviz.runs.recording.protocol import Protocol

with needing("scikit-learn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = ["ADOrdering", "IALClassifier", "MuseRNNClassifier"]

# There are no test rows to split off: testing is the caller's job.
_IAL_DEFAULTS = {name: value for name, value in ial.IALSettings().as_dict().items() if name != "split"}
_MIN_ROWS = Setting("min_rows", 5000, "Fewest rows", "A shorter table is repeated.", bounds=(1, 10**6))
_VALIDATION = Setting("validation_fraction", 1 / 3, "Validation", "Held-out share.", bounds=(0.01, 0.9))
_AS_NUMBERS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


class _Estimator(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _labelled(self, X: Any, y: Any, **checks: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, **_AS_NUMBERS, **checks)
        check_classification_targets(y)
        return X, y

    def _dataset(self, X: np.ndarray, y: Any, classes: Any = None) -> Dataset:
        return Dataset(X, y, feature_names=getattr(self, "feature_names_in_", None), classes=classes)


class _Classifier(ClassifierMixin, _Estimator):
    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class for each row of `X`."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _new_rows(self, X: Any) -> Dataset:
        check_is_fitted(self, "classes_")
        X = validate_data(self, X, reset=False, **_AS_NUMBERS)
        return self._dataset(X, np.full(len(X), np.nan))


class MuseRNNClassifier(_Classifier):
    """MUSE-RNN. It is recurrent: rows are a stream, and their order matters.

    After fitting, `model_` is the `museviz.MuseRNN`.

    Parameters
    ----------
    tuned
        Start from the settings of `museviz.MuseRNN.tuned`, not the paper's.
    min_rows
        `fit` goes over a table as often as it takes to learn from this many rows. `partial_fit` goes once.
    **settings
        The keywords of `museviz.MuseRNN`. None is the preset's value.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.utils import shuffle
    >>> X, y = shuffle(*load_iris(return_X_y=True), random_state=0)
    >>> from museviz.adapters.sklearn import MuseRNNClassifier
    >>> MuseRNNClassifier(tuned=True).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.85
    True
    """

    @with_keywords(MUSE_DEFAULTS)
    def __init__(self, *, tuned: bool = False, min_rows: int = _MIN_ROWS.default, **settings: Any) -> None:
        self.tuned, self.min_rows = tuned, min_rows
        keep_settings(self, MUSE_DEFAULTS, settings)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Start afresh. `sample_weight` says how much each row counts, from 0 to 1,000."""
        return self._learn(X, y, None, sample_weight, _MIN_ROWS.check(self.min_rows), afresh=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Carry on with the next rows. `classes` is optional: a new class may come at any time."""
        return self._learn(X, y, classes, sample_weight, 1, afresh=not hasattr(self, "model_"))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The rows are taken as the next ones of the stream, each fed the prediction before it."""
        rows = self._new_rows(X)
        columns = [self.model_.classes.index(label) for label in self.classes_.tolist()]
        return self.model_.predict_proba(rows)[:, columns]

    def _learn(self, X: Any, y: Any, classes: Any, weights: Any, min_rows: int, afresh: bool) -> Self:
        model = new_model(self) if afresh else self.model_
        X, y = self._labelled(X, y, reset=afresh)
        found = np.unique(y if classes is None else classes)
        if not afresh and _is_text(found) != _is_text(self.classes_):
            raise InputError("Labels must be all text or all numbers. Give them as in the first call.")
        data, passes = self._dataset(X, y, found), -(-min_rows // len(X))
        if weights is not None:
            (protocol := Protocol(sample_weight=weights)).check(data)
            weights = np.asarray(protocol.sample_weight)
            if min_rows > 1 and not np.any(weights):
                raise InputError("Every sample_weight is zero, so there is nothing to learn from.")
            weights = np.tile(weights, passes)
        rows = data if passes == 1 else data[np.tile(np.arange(len(X)), passes)]
        prequential(model, rows, sample_weight=weights)
        self.model_: Any = model
        self.classes_ = found if afresh else np.union1d(self.classes_, found)
        return self


class IALClassifier(_Classifier):
    """Incremental attribute learning in groups.

    After fitting, `result_` is the `IALResult` and `groups_` its groups of features.

    Parameters
    ----------
    validation_fraction
        The share of each class's rows that decides when a sub-network stops growing. The default is the
        paper's.
    **settings
        The settings of `museviz.ial.train`, except `split`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.utils import shuffle
    >>> X, y = shuffle(*load_iris(return_X_y=True), random_state=0)
    >>> from museviz.adapters.sklearn import IALClassifier
    >>> IALClassifier().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.8
    True
    """

    @with_keywords(_IAL_DEFAULTS)
    def __init__(self, *, validation_fraction: float = _VALIDATION.default, **settings: Any) -> None:
        self.validation_fraction = validation_fraction
        keep_settings(self, _IAL_DEFAULTS, settings)

    def fit(self, X: Any, y: Any) -> Self:
        """Hold out validation rows, and train as `museviz.ial.train` does."""
        options = {name: getattr(self, name) for name in _IAL_DEFAULTS}
        seed, share = ial.IALSettings(**options).seed, _VALIDATION.check(self.validation_fraction)
        X, y = self._labelled(X, y)
        classes = np.unique(y)
        data = self._dataset(X, y, classes)
        self.result_ = ial.train(data, rows=_hold_out(data.codes, share, seed), **options)
        self.classes_, self.groups_ = classes, self.result_.groups
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The logistic outputs, scaled to sum to 1. They are not calibrated."""
        rows = self._new_rows(X)
        return self.result_.predict_proba(rows)


class ADOrdering(SelectorMixin, _Estimator):
    """Selects the first features of an order, and leaves the kept columns in their own order.

    After fitting, `order_` is the order from 0, `ad_` the AD after each step, and `ranking_` each feature's
    place from 1. Constant features come last.

    Parameters
    ----------
    n_features_to_select
        How many to keep; half of them if it is None.
    scaling
        "minmax", as in training, or "none".
    criterion
        "ad", the paper's, or "wilks", which usually chooses better.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.utils import shuffle
    >>> X, y = shuffle(*load_iris(return_X_y=True), random_state=0)
    >>> from museviz.adapters.sklearn import ADOrdering
    >>> ADOrdering(n_features_to_select=2).fit_transform(X, y).shape
    (150, 2)
    """

    def __init__(
        self, n_features_to_select: int | None = None, *, scaling: str = "minmax", criterion: str = "ad"
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.scaling, self.criterion = scaling, criterion

    def fit(self, X: Any, y: Any) -> Self:
        """Order the features of `X` by how well they separate the classes in `y`."""
        settings = ial.IALSettings(scaling=self.scaling, criterion=self.criterion)
        X, y = self._labelled(X, y, ensure_min_samples=2)
        count = Setting("n_features_to_select", max(X.shape[1] // 2, 1), "", "", bounds=(1, X.shape[1]))
        kept = count.default if self.n_features_to_select is None else count.check(self.n_features_to_select)
        scaled = Scaler.fit(X, settings.scaling, np.unique(y, return_inverse=True)[1]).scaled(X)
        ordering = ial.ad_ordering(scaled, y)
        order = ial.wilks_ordering(scaled, y).order if settings.criterion == "wilks" else ordering.order
        # A constant leaves AD as it was, so the others keep their order when it moves to the end.
        ordering = dataclasses.replace(ordering, order=order[ordering.constant[order].argsort(kind="stable")])
        self.order_, self.ad_, self.ranking_ = ordering.order, ordering.ad, ordering.order.argsort() + 1
        self.support_ = self.ranking_ <= kept
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_


def _is_text(labels: np.ndarray) -> bool:
    return isinstance(labels[0], str)


def _hold_out(codes: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and validation rows. Every class trains, however few its rows."""
    rng, held = np.random.default_rng(seed), np.zeros(len(codes), bool)
    for code in np.unique(codes):
        rows = rng.permutation(np.flatnonzero(codes == code))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return np.flatnonzero(~held), np.flatnonzero(held if held.any() else ~held)
