"""Both presets on whole streams, mean of five seeds."""

import numpy as np
import pytest

import museviz as mv

FLOORS = {
    "electricity": 74.5,
    "weather": 74.5,
    "sea": 92.4,
    "hyperplane": 92.6,
    "rotated-mnist": 76.3,
    "permuted-mnist": 81,
}


def mean_accuracy(data, chunk_size, make=mv.MuseRNN, **settings):
    runs = (mv.prequential(make(seed=seed, **settings), data, chunk_size) for seed in range(5))
    return 100 * np.mean([run.metrics(skip=1000)["accuracy"] for run in runs])


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_and_size_with_labels_every_1000_rows(name, request):
    if name not in ("sea", "hyperplane"):
        request.getfixturevalue("data_folder")
    data = mv.datasets.load(name)
    runs = [mv.prequential(mv.MuseRNN(seed=seed), data, 1000) for seed in range(5)]
    assert 100 * np.mean([run.metrics(skip=1000)["accuracy"] for run in runs]) >= FLOORS[name]
    assert np.mean([run.layers for run in runs]) <= 6
    assert "mnist" in name or np.mean([run.units / run.layers for run in runs]) <= 10
    assert all(run.events.query("kind == 'grow'")["row"].is_unique for run in runs)


def test_no_seed_is_stuck_with_too_few_units():
    data = mv.datasets.load("markov")[:10_000]
    assert min(mv.prequential(mv.MuseRNN(seed=seed), data).accuracy for seed in range(10)) > 0.7


def test_lines_shows_every_kind_of_change():
    kinds = mv.prequential(mv.MuseRNN(), mv.datasets.load("lines")).events["kind"]
    assert set(kinds) == {"grow", "prune", "drift", "layer", "recall"}


TUNED_FLOORS = FLOORS | {"electricity": 78.1, "weather": 76.96, "hyperplane": 92.64, "permuted-mnist": 83.87}


@pytest.mark.parametrize("name", TUNED_FLOORS)
def test_the_tuned_model_reaches_table_iii(name, request):
    if name not in ("sea", "hyperplane"):
        request.getfixturevalue("data_folder")
    run = mv.prequential(mv.MuseRNN.tuned(), mv.datasets.load(name), 1000)
    assert 100 * run.metrics(skip=1000)["accuracy"] >= TUNED_FLOORS[name]
    assert run.layers <= 8
    assert name != "sea" or run.events["units"].max() <= 20


def test_learned_feedback_beats_the_printed_term_on_markov_labels():
    data = mv.datasets.load("markov")
    assert mean_accuracy(data, 1) >= mean_accuracy(data, 1, learned_feedback=False) + 20


@pytest.mark.parametrize(
    ("make", "name", "floor", "gain"),
    [(mv.MuseRNN, "lines", 0.9, 0.25), (mv.MuseRNN.tuned, "shapes", 0.92, 0.04)],
)
def test_layers_recall_a_returning_concept(make, name, floor, gain):
    data = mv.datasets.load(name)
    returns = np.concatenate([np.arange(row, row + 500) for row in data.drifts[1:]])

    def recall(**settings):
        runs = [mv.prequential(make(seed=seed, **settings), data) for seed in range(5)]
        assert max(run.layers for run in runs) <= 3
        return np.mean([run.predictions[returns] == data.y[returns] for run in runs])

    assert recall() >= max(floor, recall(grow_layers=False) + gain)
