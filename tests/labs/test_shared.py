"""The cache, the workers and the labs' guards, without a browser."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

import museviz as mv
from museviz.labs import StreamLab
from museviz.labs.shared.address import write_query
from museviz.labs.shared.cache import Cache
from museviz.labs.shared.file_picker import FilePicker
from museviz.labs.shared.jobs import Cancelled, Job, Worker
from museviz.labs.shared.status import Status
from museviz.labs.stream.recipe import LINK_FIELDS, Fork, Recipe


def new_job():
    return Job(Worker(Status(), quiet=True))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_thirty_identical_requests_are_computed_once():
    cache, calls, everyone = Cache(1000), [], threading.Barrier(30)

    def visit(_):
        everyone.wait()
        return cache.get(
            "key", new_job(), lambda: (calls.append(1), time.sleep(0.1), object())[-1], lambda _: 1
        )

    with ThreadPoolExecutor(30) as pool:
        assert len(set(pool.map(visit, range(30)))) == len(calls) == 1


def test_the_cache_keeps_to_its_budget_and_keeps_nothing_private():
    cache, calls = Cache(1000), []
    for key in ("a", "b", "c", "c", "b", "a", None, None, "huge", "huge"):
        cache.get(
            key,
            new_job(),
            lambda key=key: calls.append(key),
            lambda _, key=key: 5000 if key == "huge" else 400,
        )
    assert calls == ["a", "b", "c", "a", None, None, "huge", "huge"]


def test_a_waiting_visitor_takes_over_cancelled_work():
    cache, first, begun = Cache(1000), new_job(), threading.Event()

    def endless():
        begun.set()
        while True:
            first.check()
            time.sleep(0.01)

    with ThreadPoolExecutor(2) as pool:
        abandoned = pool.submit(cache.get, "key", first, endless, len)
        begun.wait()
        second = pool.submit(cache.get, "key", new_job(), lambda: "done", len)
        first.cancelled = True
        assert second.result() == "done"
        assert isinstance(abandoned.exception(), Cancelled)


def test_only_the_latest_job_is_delivered():
    worker, delivered, release = Worker(Status()), [], threading.Event()
    for n in range(20):
        worker.submit(lambda job, n=n: release.wait() and n, delivered.append)
    release.set()
    wait_for(lambda: delivered)
    assert delivered == [19]


def test_closing_a_lab_stops_its_work():
    before = set(threading.enumerate())
    lab = StreamLab("xor-2500000-n0.3_disc-2500000-n0.3", chunk_size=20)
    wait_for(lambda: lab._status.fraction)
    lab.close()
    wait_for(lambda: set(threading.enumerate()) <= before)
    assert lab.run is None or len(lab.run.rows) < 5_000_000


def test_a_lab_follows_an_iterator_and_can_fork_it():
    data = mv.datasets.load("lines")[:3000]
    lab = StreamLab(zip(data.X, data.y, strict=True), eta=1.0)
    wait_for(lambda: lab.run and len(lab.run.rows) == 3000)
    assert lab.run.settings.eta == 1.0 and lab.run.accuracy > 0.85
    lab._fork({"force": "layer"}, 1500)
    wait_for(lambda: lab.run.layers == 2)


@pytest.mark.parametrize("fields", [{"eta": 99}, {"colour": "red"}, {"data": "nowhere"}])
def test_bad_keywords_are_refused(fields):
    with pytest.raises(mv.InputError, match="|".join(map(str, *fields.items()))):
        StreamLab(**fields)


texts = st.text(max_size=12) | st.sampled_from(
    ["1", "0.5", "true", "tuned", "sea", "xor-99", "5~eta:2", "1e999", "-1"]
)


@given(st.dictionaries(st.sampled_from(list(LINK_FIELDS)), texts))
def test_any_link_gives_a_recipe_whose_own_link_repeats_it(query):
    recipe, _ = Recipe.from_query(query)
    again, complaints = Recipe.from_query(dict(parse_qsl(write_query(recipe.fields())[1:])))
    assert (again.fields(), again.settings, complaints) == (recipe.fields(), recipe.settings, [])


def test_forks_are_bounded():
    recipe, complaints = Recipe.from_query({"forks": ",".join([str(Fork(5, (("eta", 1.0),)))] * 500)})
    assert not recipe.forks and complaints


def test_the_player_ignores_malformed_messages():
    lab = StreamLab("xor-300")
    wait_for(lambda: lab.run)
    for ask in ("moment", "glimpse", "unit", "view", "plane", "tab", "forbid", "open", ["x"], None):
        for value in (None, -1, 10**12, "../x", [1], 1.5):
            fields = dict.fromkeys(("row", "layer", "unit", "start", "stop", "x", "y", "tab", "kind"), value)
            lab._viewer.player._handle_msg({"ask": ask, **fields})
    wait_for(lambda: not any(worker.busy for worker in lab._workers))
    assert lab._status.failure == "" and len(lab.run.rows) == 300


def test_an_upload_past_the_limit_is_dropped():
    files = []
    picker = FilePicker(lambda *file: files.append(file))
    picker.limit = 5
    for offset, last in ((0, False), (3, True), (0, True)):
        picker._handle_msg({"name": "a", "offset": offset, "piece": "YWJj", "last": last})
    assert files == [("a", b"abc")]
