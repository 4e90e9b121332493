"""One model of each kind that `prequential` takes."""

import pytest

import museviz as mv
from museviz.muse.algorithm import Algorithm
from tests.learners.examples import Sprouts

MAKERS = {
    "paper": lambda: mv.MuseRNN(window=100),
    "tuned": lambda: mv.MuseRNN.tuned(window=100),
    "algorithm": lambda: Algorithm(window=100),
    "network": Sprouts,
    "river": lambda: pytest.importorskip("river.linear_model").LogisticRegression(),
    "river without weights": lambda: pytest.importorskip("river.naive_bayes").GaussianNB(),
    "scikit-learn": lambda: pytest.importorskip("sklearn.linear_model").SGDClassifier(
        "log_loss", alpha=0.1, random_state=0
    ),
}
every_kind = pytest.mark.parametrize("make", MAKERS.values(), ids=list(MAKERS))
