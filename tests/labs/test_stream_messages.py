"""What the stream lab sends and when, with no browser."""

import base64
import json
from types import SimpleNamespace

import numpy as np
import pytest

import museviz as mv
from museviz.labs.shared.jobs import Unwatched
from museviz.labs.shared.state import State
from museviz.labs.stream import drag, scene
from museviz.labs.stream.charts import OtherRuns, charts
from museviz.labs.stream.lineup import DisplayedRuns, Lineup
from museviz.labs.stream.prepared_run import PreparedRun
from museviz.labs.stream.recipe import Recipe
from museviz.labs.stream.script import script
from museviz.labs.stream.work import Runner
from museviz.plots.stream.tracks import draw_tracks
from museviz.runs.explaining.keyframes import keyframe_rows
from museviz.runs.explaining.planes import planes_of
from tests.labs.stream_page import result_of


@pytest.fixture(scope="module")
def picture():
    run = mv.prequential(mv.MuseRNN(), mv.datasets.compose("line20-3000_xor-3000"))
    return PreparedRun(scene.StagedRun(run, planes_of(run)), OtherRuns(), (None, None), None)


def test_the_first_message_holds_the_screen_and_no_more(picture):
    run, place = picture.run, {"start": 1000, "stop": 5000, "measure": "kappa"}
    message = json.loads(picture.first_message(Unwatched(), place, 4321, 400))
    answers = message["answers"]
    assert [frame["row"] for frame in message["scene"]["film"]["frames"]] == [-1]
    [frame] = answers["moment"]["film"]["frames"]
    assert (frame["row"], frame["size"]) == (4321, run.sizes.loc[:4321].iloc[-1].sum())
    latest = int(run.events["row"].searchsorted(4321, "right")) - 1
    assert str(latest) in answers["moment"]["reasons"]
    assert [answers["charts"][name] for name in place] == list(place.values())
    assert not any("notes" in drawing for drawing in answers["charts"]["drawings"])
    assert float(answers["measured"]["view"]) == pytest.approx(run.measure("kappa", 1000, 5000), abs=1e-3)


def test_packed_lines_are_the_drawings_own(picture):
    sent = charts("tracks", picture.run, OtherRuns(), 2000, 2100)["drawings"]
    for message, drawing in zip(sent, draw_tracks(picture.run, None, 2000, 2100), strict=True):
        for column, shift in (("xs", 2000), ("ys", 0)):
            for text, values in zip(message["lines"][column], drawing.parts["lines"][column], strict=True):
                np.testing.assert_array_equal(np.frombuffer(base64.b64decode(text), "<f4") + shift, values)
        assert message["notes"] == drawing.parts["notes"]
    assert len(sent[0]["notes"]["text"]) == 100


@pytest.mark.parametrize("view", [(0, 6000), (2990, 3002), (5999, 6000)])
def test_the_pieces_of_a_film_cover_its_view_and_hold_every_keyframe(picture, view):
    row, filmed, explained = view[0], set(), set()
    while row < view[1]:
        piece = json.loads(picture.film(Unwatched(), view, row))
        assert piece["covers"][0] <= row < piece["covers"][1]
        filmed |= {frame["row"] + 1 for frame in piece["film"]["frames"]}
        explained |= set(map(int, piece["reasons"]))
        row = piece["covers"][1]
    assert sorted(filmed) == keyframe_rows(picture.run, *view, scene.KEYFRAMES)
    assert explained >= set(np.flatnonzero(picture.run.events["row"].between(view[0], view[1] - 1)))


def test_a_drag_shows_the_latest_value_when_it_can_and_is_one_step_of_history():
    worker, asked = SimpleNamespace(busy=False), []

    def change(name, value, new_entry):
        asked.append((value, new_entry))
        worker.busy = True
        slider.work_began()
        return True

    def finish(seconds=0.1):
        worker.busy = False
        slider.work_ended(seconds)

    slider = drag.Drag(worker, change)
    finish()
    for value in (1, 2, 3):
        slider.move("eta", value)
    finish()
    slider.move("eta", 4)
    slider.release("eta", 5)
    finish(seconds=30)
    slider.move("eta", 6)
    slider.release("eta", 7)
    assert asked == [(1, True), (3, False), (5, False), (7, True)]


def test_a_preset_keeps_the_visitors_changes_and_nothing_else_of_the_last():
    paper = Recipe().changed("eta", 1.5).changed("epsilon", 0.3).changed("grow_layers", False)
    tuned = paper.changed("preset", "tuned")
    assert tuned.settings == mv.MuseRNN.tuned(eta=1.5, epsilon=0.3, grow_layers=False).settings
    assert tuned.changed("preset", "paper") == paper


def test_each_bad_field_of_a_link_is_named():
    lab = mv.labs.StreamLab(query={"etta": "1", "forks": "1~a:1,2~b:1", "halt": "soon", "utm_source": "x"})
    lab.close()
    lines = lab._status.note.splitlines()
    named = [
        name
        for line in lines
        for name in ("'a'", "'b'", "'etta'. Did you mean eta?", "'soon'")
        if name in line
    ]
    assert len(named) == len(lines) == 4


def test_a_feature_that_is_left_out_is_so_in_the_run_the_link_and_the_script():
    lineup, complaints = Lineup.from_query({"data": "xor-1000", "without": "x1"})
    _, run, _ = Runner(None, Unwatched(), {}).lineup(lineup, lambda _: None)
    assert (list(run.feature_names), complaints) == (["x2"], [])
    repeated = result_of(script(DisplayedRuns(State(lineup), run), 0, None))
    np.testing.assert_array_equal(repeated.record.rows, run.record.rows)
    odd = Recipe(without=("price, net", "50%2C"))
    assert Recipe.from_query(odd.fields())[0] == odd
    assert not odd.changed("data", "shapes").without


def test_a_frame_counts_only_scored_rows_so_that_a_live_headline_can_add_earlier_ones():
    data = mv.datasets.load("lines", rows=400)
    labels = [None if row % 4 == 3 else label for row, label in enumerate(data.y)]
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(data.X, labels))
    (frame,) = scene.glimpse(scene.StagedRun(run, planes_of(run)), 199)["film"]["frames"]
    # The first row comes before any label, and every fourth has none.
    assert frame["scored"] == 200 - 1 - 50
