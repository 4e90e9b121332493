"""The tab that compares the five approaches."""

from __future__ import annotations

from typing import Any

import pandas as pd

from museviz.ial.published import RUNS, PublishedTable
from museviz.labs.attributes.scene import number
from museviz.labs.attributes.viewer import Picture, ResultViewer
from museviz.labs.attributes.work import approach_runs, comparison_of, data_for
from museviz.labs.shared.jobs import Cancelled, Job, Worker
from museviz.labs.shared.own_data import Own
from museviz.plots.attributes.details import draw_approaches, summarise_approaches
from museviz.plots.charts.named_chart import Figure

_COLUMNS = ("mean", "std", "min", "max", "quoted")


class ApproachesTab:
    """Runs the approaches for the picture on show, once the tab is open, and shows them seed by seed."""

    def __init__(self, viewer: ResultViewer, worker: Worker) -> None:
        self._viewer, self._worker = viewer, worker
        self._subject: tuple[Any, ...] | None = None

    def interrupt(self) -> None:
        """Give way to other work. Seeds that are finished stay in the cache."""
        if self._worker.busy:
            self._worker.cancel()
            self._subject = None

    def show(self, picture: Picture, own: Own | None, again: bool = False) -> None:
        recipe, seeds = comparison_of(picture.recipe), self._viewer.place["seeds"]
        if (recipe, seeds, own) == self._subject and not again:
            return
        self._subject = (recipe, seeds, own)
        self._viewer.player.comparison = {}

        def work(job: Job) -> None:
            try:
                for runs in approach_runs(recipe, data_for(recipe, own, job), seeds, job):
                    self._send(job, _table(runs, picture.published), draw_approaches(runs, picture.published))
            except Cancelled:
                self._worker.on_page(self._offer_the_rest)
                raise

        self._worker.submit(work, lambda _: None)

    def _offer_the_rest(self) -> None:
        if not self._worker.busy:
            self._viewer.player.comparison = {**self._viewer.player.comparison, "stopped": True}

    def _send(self, job: Job, table: dict[str, Any], figure: Figure) -> None:
        def update() -> None:
            self._viewer.player.comparison = table
            self._viewer.charts.show("approaches", [figure])

        job.show(update)


def _table(runs: pd.DataFrame, published: PublishedTable | None) -> dict[str, Any]:
    rows = summarise_approaches(runs, published).to_dict("records")
    return {
        "seeds": int(runs["seed"].nunique()),
        "rows": [[row["title"], *(number(row[column]) for column in _COLUMNS)] for row in rows],
        "paper": published and {"table": published.number, "runs": RUNS},
    }
