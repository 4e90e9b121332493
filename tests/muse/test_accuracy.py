"""The paper's model on whole streams, mean of five seeds."""

import numpy as np
import pytest

import museviz as mv

FLOORS = {
    "electricity": 73,
    "weather": 74.3,
    "sea": 92.4,
    "hyperplane": 92.6,
    "rotated-mnist": 76.3,
    "permuted-mnist": 81,
}


def mean_accuracy(data, chunk_size, make=mv.MuseRNN, **settings):
    runs = (mv.prequential(make(seed=seed, **settings), data, chunk_size) for seed in range(5))
    return 100 * np.mean([run.metrics(skip=1000)["accuracy"] for run in runs])


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_with_labels_every_1000_rows(name, request):
    if name not in ("sea", "hyperplane"):
        request.getfixturevalue("data_folder")
    assert mean_accuracy(mv.datasets.load(name), 1000) >= FLOORS[name]


def test_learned_feedback_beats_the_printed_term_on_markov_labels():
    data = mv.datasets.load("markov")
    assert mean_accuracy(data, 1) >= mean_accuracy(data, 1, learned_feedback=False) + 20


def test_layers_recall_a_returning_concept():
    data = mv.datasets.load("lines")
    returns = np.concatenate([np.arange(row, row + 500) for row in data.drifts[1:]])

    def recall(**settings):
        runs = (mv.prequential(mv.MuseRNN(seed=seed, **settings), data) for seed in range(5))
        return np.mean([run.predictions[returns] == data.y[returns] for run in runs])

    assert recall() >= 0.9
    assert recall(grow_layers=False) < 0.7
