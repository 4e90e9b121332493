"""A wrong answer to a notebook's exercise gets a hint. tests/test_notebooks.py gives each the right one."""

import importlib.util
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.muse.algorithm import Algorithm

FOLDER = Path(__file__).parents[1] / "notebooks"
spec = importlib.util.spec_from_file_location("exercises", FOLDER / "exercises.py")
exercises = importlib.util.module_from_spec(spec)
spec.loader.exec_module(exercises)


class Nervous:
    drift_detected = False

    def update(self, error):
        self.drift_detected = bool(error)


class Repeater:
    last = 0

    def test(self, raw):
        return self.last

    def learn(self, raw, label):
        self.last = label


def diagonal_wilks(X, y):
    within = sum(X[y == label].var(axis=0) * np.mean(y == label) for label in np.unique(y))
    return np.prod(within / X.var(axis=0))


@pytest.fixture(scope="module")
def slips():
    """By exercise: the words of the hint, then a wrong answer, and then what its cell passes on."""
    data = mv.datasets.compose("line20-2000_line200-1000_line20-300")
    run, glass = mv.prequential(mv.MuseRNN(), data), mv.datasets.load("glass")
    unpaired = mv.prequential(mv.MuseRNN(), mv.Dataset(data.X[::-1], data.y))
    birth, table = run.events["row"][0], pd.DataFrame(glass.X)
    table.columns = glass.feature_names
    errors = pd.DataFrame({"ad": [30, 20], "grouped": [25, 22]}, index=["glass"] * 2)
    rare = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(data.X, data.X[:, 0] > 0.9))
    sensors = mv.prequential(mv.MuseRNN(), mv.Dataset(pd.DataFrame({"humidity": data.X[:, 0]}), data.y))
    return {
        "1.1": ("That is the accuracy", lambda labels, answers: np.mean(labels == answers)),
        "1.2": ("keep its label", unpaired, data),
        "1.3": ("chunks of 1", run, data),
        "2.1": ("whatever its sign", lambda d, eta: np.exp(-eta * d / d.max())),
        "2.2": ("Divide it by the smallest", np.exp([0.05, 0.5])),
        "2.3": ("teacher=False", [1, 1], lambda teacher: [1, teacher]),
        "3.1": ("π is", lambda mean, sd, min_mean, min_sd: mean + sd >= min_mean + 2 * min_sd),
        "3.2": ("still born", run, run, birth),
        "3.3": ("should be 2 numbers", 0.7),
        "4.1": ("square root", lambda n, m, alpha: (1 / n + 1 / m) * np.log(1 / alpha) / 2),
        "4.2": ("only by √2", 2000),
        "4.3": ("np.clip", lambda scores, right, step: scores + np.where(right, step, -step)),
        "4.4": ("not true drifts", [5, 5], run, run),
        "5.1": ("diagonals", diagonal_wilks),
        "5.2": ("Count from 1", 1, table, glass.y),
        "5.3": ("made of numbers", "second", table, glass.y),
        "5.4": ("discriminability", [1, 1]),
        "6.1": ("a tie joins", lambda errors: [1] * len(errors)),
        "6.2": ("less the error with them", [-5, 2], errors),
        "6.3": ("into a set", 1, glass),
        "6.4": ("root of the number", lambda gains: gains.mean() > gains.std()),
        "7.1": ("still reads the humidity", sensors, sensors),
        "7.2": ("the run itself", run, run),
        "7.3": ("each row once", run, SimpleNamespace(n_samples=1250)),
        "8.1": ("not a percentage", 100, Repeater, data),
        "8.2": ("whatever the scores", Algorithm, data[1000:]),
        "8.3": ("at once", mv.prequential(mv.MuseRNN(window=250), data[:1500]).predictions, data),
        "9.1": ("should be a run", True, run, birth),
        "9.2": ("never done well", Nervous),
        "9.3": ("Catch the error", run, data),
        "10.1": ("plain accuracy", lambda labels, answers: np.mean(labels == answers), rare),
        "10.2": ("by_change", 0.5),
        "10.3": ("detections", 7, data),
    }


@pytest.mark.parametrize("number", exercises.CHECKS)
def test_a_wrong_answer_gets_a_hint_about_that_mistake(number, slips, capsys):
    words, *arguments = slips[number]
    exercises.check(number, *arguments)
    assert re.match(f"✗.*{re.escape(words)}", capsys.readouterr().out)
