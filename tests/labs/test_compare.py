"""The Compare lab, without a browser."""

import dataclasses
import importlib.util
import json
import random
import threading
import time
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

import museviz as mv
from museviz.datasets import downloads
from museviz.experiments.cells import Cell
from museviz.labs import CompareLab
from museviz.labs.compare import work
from museviz.labs.compare.pictures import Cards
from museviz.labs.compare.question import FIELDS, VIEWS, Question
from museviz.labs.stream.recipe import Recipe
from museviz.learners.baselines import BASELINES

LINES = mv.datasets.load("lines", rows=1500)
TIMES = ["seconds", "rows_per_second"]


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def picture_of(lab):
    until(lambda: lab.table is not None or lab._status.failure)
    assert not lab._status.failure
    return json.loads(lab._board.picture)


@pytest.fixture
def computed(monkeypatch):
    """The cells that are really computed, from an empty cache."""
    cells, compute = [], Cell.compute
    work.OUTCOMES.clear()
    monkeypatch.setattr(Cell, "compute", lambda cell, *more: cells.append(cell) or compute(cell, *more))
    return cells


@pytest.mark.parametrize("fields", [{"size": 3, "learning_rate": 0.02}, {"view": "ablations", "seeds": 2}])
@pytest.mark.parametrize("preset", ["paper", "tuned"])
def test_a_link_opens_the_run_that_it_stands_for(fields, preset):
    lab = CompareLab("markov", preset=preset, chunk_size=10, seed=7, **fields)
    card = picture_of(lab)["cards"][0]
    last = (card.get("cells") or card["rows"])[-1]
    recipe, complaints = Recipe.from_query(dict(parse_qsl(urlsplit(last["link"]).query)))
    model = mv.MuseRNN(**recipe.settings.as_dict())
    run = mv.prequential(model, mv.datasets.load(recipe.data), **dict(recipe.protocol))
    assert not complaints and run.accuracy == lab.table.query("seed == 7")["accuracy"].iloc[-1]


@pytest.mark.parametrize("view", VIEWS)
def test_the_python_on_show_makes_the_same_runs(view):
    lab = CompareLab(LINES[:300], view=view, size=3, seeds=2, eta=0.8, preset="tuned")
    code = picture_of(lab)["python"].replace("...  # your data", "mine").replace("**axes", "jobs=1, **axes")
    names = {"mine": LINES[:300]}
    exec(code + "\ntable = mv.sweep(data, model, jobs=1, **axes)", names)
    columns = lab.table.columns.drop(["model", *TIMES])
    pd.testing.assert_frame_equal(names["table"][columns], lab.table[columns])


def test_the_lab_shows_the_chart_that_its_python_draws():
    lab = CompareLab(LINES, view="seeds", seeds=2)
    marks = picture_of(lab)["cards"][0]["chart"]["marks"]
    figure = mv.plots.bands(mv.sweep(LINES, ["paper", "no-change"], seeds=2, windows=True, jobs=1))
    assert [(type(part).__name__, part.label) for part in figure] == [
        (m["element"], m["label"]) for m in marks
    ]
    for part, mark in zip(figure, marks, strict=True):
        assert mark["style"].items() <= part.opts.get().kwargs.items()
        for column, values in mark["table"].items():
            assert values == pytest.approx(part[column], abs=1e-3)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_has_its_cards_before_any_run_has_ended(view):
    question = Question({"view": view})
    picture = json.loads(Cards(question, question.cells(LINES), [], len(LINES)).json())
    assert picture["cards"] and not picture["headline"] and not picture["finished"]


def answered(view, change, ended=None):
    """The picture of a view whose runs have made-up outcomes: a real run's, with `change(labels)`."""
    question, data = Question({"view": view}), mv.datasets.compose("line20-300_line200-300")
    cells = question.cells(data)
    real = {key: value for key, value in cells[0].compute().items() if key != "retention"}
    results = [(cell, real | change(cell.labels)) for cell in cells[:ended]]
    return json.loads(Cards(question, cells, results, len(data)).json())


def test_a_detector_wins_only_with_evidence():
    def ddm_leads(labels):
        return {"detection_score": 0.9 if labels["detector"] == "ddm" else 0.5}

    def by_luck(labels):
        return {"detection_score": random.Random(str(labels)).uniform(0.5, 1)}

    assert answered("detectors", ddm_leads)["headline"] == [["DDM", "is the best here"]]
    for picture, words in (
        (answered("detectors", lambda labels: {"detection_score": 0.9}), "Too close to call"),
        (answered("detectors", by_luck), "Too close to call"),
        (answered("detectors", ddm_leads, ended=40), "No verdict yet: 40 of"),
    ):
        assert not picture["headline"]
        assert picture["verdict"].startswith(words)
    failing = answered(
        "detectors", lambda labels: {"error": "no"} if labels["seed"] == 3 else ddm_leads(labels)
    )
    assert not failing["headline"]
    assert "failed with seed 3" in failing["verdict"]


def test_an_ablation_is_a_loss_only_beyond_chance():
    def accuracy(labels):
        noise = random.Random(str(labels)).gauss(0, 0.01)
        return {"accuracy": 0.9 + noise - 0.1 * (labels["model"] == "No pruning")}

    picture = answered("ablations", accuracy)
    worse, close = picture["verdict"].split("Too close to call")
    assert "no pruning" in worse and "sigmoid units" in close
    assert picture["headline"][1][1] == "points: no pruning"
    assert len(answered("ablations", accuracy, ended=30)["headline"]) == 1


def test_the_ablations_show_the_retention_that_their_python_draws():
    data = mv.datasets.compose("line20-400_line200-400")
    picture = picture_of(CompareLab(data, view="ablations", seeds=2, seed=5, delay=10))
    cards = [card for card in picture["cards"] if card["kind"] == "matrix"]
    assert len(cards) == 2
    for card in cards:
        kept = eval(card["call"], {"mv": mv, "data": data, "retention": lambda kept: kept})
        assert card["scores"] == (100 * kept.matrix).round(1).to_numpy().tolist()


def test_visitors_share_their_work(computed):
    labs = [CompareLab(LINES, size=3) for _ in range(3)]
    assert len({json.dumps(picture_of(lab)["cards"]) for lab in labs}) == 1 and len(computed) == 9
    picture_of(CompareLab(LINES, size=4, metric="units"))
    assert len(computed) == 16


def test_partial_results_show_and_closing_stops_the_work(monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(data, chunk_size, seed, progress):
        started.set()
        try:
            while len(data) == len(LINES):
                progress(0, 1)
                time.sleep(0.01)
        except BaseException:
            stopped.set()
            raise

    work.OUTCOMES.clear()
    monkeypatch.setitem(BASELINES, "no-change", dataclasses.replace(BASELINES["no-change"], predict=endless))
    lab = CompareLab(LINES, view="seeds", seeds=2)
    until(lambda: started.is_set() and "mean accuracy" in lab._board.picture and lab._status.activity)
    assert lab.table is None and not json.loads(lab._board.picture)["finished"]
    lab.close()
    assert stopped.wait(30) and not lab._board.busy


def test_without_river_the_race_runs_and_says_what_it_would_add(monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *more: None if name == "river" else find(name, *more)
    )
    lab = CompareLab(LINES, view="race")
    [note] = picture_of(lab)["notes"]
    assert "museviz[peers]" in note and "Adaptive random forest" in note
    assert "AdaBoost.OLM" in note
    assert " ".join(lab.table["model"]) == "paper tuned no-change majority rnn nse pnn den hat"


def test_a_failed_run_is_marked_and_the_others_show(monkeypatch):
    work.OUTCOMES.clear()
    monkeypatch.setitem(BASELINES, "no-change", dataclasses.replace(BASELINES["no-change"], predict=None))
    picture = picture_of(CompareLab(LINES, view="seeds", seeds=2))
    assert picture["notes"][-1].startswith("1 run failed") and picture["cards"][0]["chart"]["marks"]


def test_each_field_of_a_link_is_checked_alone():
    bad = {"size": "999", "seeds": "1e9", "rows": "9999999", "eta": "nan", "data": "/etc", "view": "<b>"}
    question, complaints = Question.from_query({**bad, "epsilon": "0.3"})
    assert len(complaints) == len(bad) and question.fields() == {"data": "lines", "epsilon": 0.3}
    assert all(setting.choices or setting.bounds for setting in FIELDS.values())


def test_a_link_downloads_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "folders", lambda: [tmp_path])
    monkeypatch.setattr(downloads, "transfer", lambda *_: pytest.fail("it tried to download"))
    lab = CompareLab(query={"data": "susy", "size": "3"})
    picture_of(lab)
    assert "susy is not downloaded" in lab._status.note and set(lab.table["data"]) == {"lines"}


@pytest.mark.parametrize("fields", [{"size": 99}, {"sise": 3}, {"source": "nothing"}, {"source": [1, 2]}])
def test_bad_keywords_are_refused(fields):
    with pytest.raises(mv.InputError):
        CompareLab(**fields)


def test_in_a_notebook_a_cell_opens_below():
    lab = CompareLab(LINES, size=3)
    lab._board._handle_msg({"open": picture_of(lab)["cards"][0]["cells"][0]["link"]})
    until(lambda: lab._opened.run is not None)
    assert lab._opened.run.accuracy == lab.table["accuracy"][0]
    lab.close()
