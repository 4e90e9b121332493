"""Computing a question's cells on a few threads, through a cache that all visitors share."""

from __future__ import annotations

import concurrent.futures
import logging
import os
import time
from collections.abc import Callable

from museviz import datasets
from museviz.datasets import Dataset
from museviz.experiments.cells import Cell, Outcome, Result
from museviz.labs.compare.question import Question
from museviz.labs.shared.cache import CACHE, Cache
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, own_data
from museviz.labs.shared.turns import Turns
from museviz.labs.stream.recipe import CATALOGUE

PARTIAL_SECONDS = 0.25
THREADS = min(os.cpu_count() or 1, 8)

# Outcomes are small and many, so in the labs' own cache they would push out whole runs.
_OUTCOME_BYTES, _OUTCOMES = 2**14, 4096
OUTCOMES = Cache(_OUTCOME_BYTES * _OUTCOMES, _OUTCOMES)
# However many visitors there are, only so many cells run at once. MUSE-RNN releases the GIL; most baselines
# hold it, and more than one of those would only starve the pages.
_COMPILED_TURNS, _PYTHON_TURNS = Turns(THREADS), Turns(1)


def load(question: Question, own: Own | None, job: Job) -> tuple[Dataset, int]:
    """As much of the stream as the question may use, and its whole length."""
    if question["data"] == OWN:
        data = own_data(own, "Your file holds no rows to compare models on.")
        return data[: question.most_rows(data.X.shape[1])], len(data)
    name = question["data"]
    length, features = (int(CATALOGUE[column][name]) for column in ("rows", "features"))
    rows = min(length, question.most_rows(features))
    job.report(f"Loading {name}")
    key = ("first rows", name, rows)
    return CACHE.get(key, job, lambda: datasets.load(name, rows=rows), lambda data: data.X.nbytes), length


def compute(cells: list[Cell], job: Job, on_partial: Callable[[list[Result]], None]) -> list[Result]:
    """`on_partial` gets the results so far, in the cells' order, a few times a second."""
    running: set[object] = set()
    with concurrent.futures.ThreadPoolExecutor(THREADS, "museviz-cell") as pool:
        futures = {pool.submit(_outcome, cell, job, running): cell for cell in cells}

        def finished() -> list[Result]:
            return [(cell, future.result()) for future, cell in futures.items() if future.done()]

        shown, pause = -1, PARTIAL_SECONDS
        while waiting := concurrent.futures.wait(futures, pause).not_done:
            done = len(cells) - len(waiting)
            turn = "" if running else ", in turn with other visitors"
            job.say(f"{done} of {len(cells)} runs{turn}", done / len(cells))
            if done > shown:
                began = time.thread_time()
                on_partial(finished())
                # Drawing a hundred runs is slow, and must not take the time that the others need.
                shown, pause = done, max(PARTIAL_SECONDS, 4 * (time.thread_time() - began))
        return finished()


def _outcome(cell: Cell, job: Job, running: set[object]) -> Outcome:
    def in_turn() -> Outcome:
        turns = _COMPILED_TURNS if "settings" in cell.options else _PYTHON_TURNS
        turn = object()
        turns.take(turn, lambda _: job.check())
        running.add(turn)
        try:
            job.check()
            outcome = cell.compute(lambda done, total: job.check())
        finally:
            running.discard(turn)
            turns.give_back(turn)
        if "error" in outcome:
            logging.getLogger("museviz").error("The run %s failed. %s", cell.labels, outcome["error"])
        return outcome

    job.check()
    # A failure counts as too large to keep, so that it is tried again.
    return OUTCOMES.get(cell.key, job, in_turn, lambda o: 2**62 if "error" in o else _OUTCOME_BYTES)
