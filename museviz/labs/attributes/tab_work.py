"""Slow work that fills a tab once it is opened."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from museviz._errors import InputError
from museviz.labs.attributes.viewer import ResultViewer
from museviz.labs.shared.jobs import Job, Worker
from museviz.plots.charts.named_chart import Figure

# Shows the figures so far, and perhaps a chart of them.
Send = Callable[[dict[str, Any], Figure | None], None]


class TabWork:
    """Keeps the player's parameter `name`, and the chart of that name, true to one subject."""

    def __init__(self, name: str, viewer: ResultViewer, worker: Worker) -> None:
        self._name, self._viewer, self._worker = name, viewer, worker
        self._subject: object = None
        self._started = False

    def follow(self, subject: object, work: Callable[[Job, Send], None], wanted: bool) -> None:
        """Figures of another subject go at once. The work starts when it is first `wanted`."""
        if subject != self._subject:
            self._worker.cancel()
            self._subject, self._started = subject, False
            self._publish({})
        if wanted and not self._started:
            self._started = True
            self._publish(
                {name: v for name, v in self._content.items() if name not in ("stopped", "failure")}
            )
            self._worker.submit(lambda job: self._run(work, job), lambda _: None, self._offer_the_rest)

    def interrupt(self) -> None:
        """Give way to other work, and start again when next wanted."""
        if self._worker.busy:
            self._worker.cancel()
            self._started = False

    def again(self) -> None:
        self._started = self._started and not self._content.get("stopped")

    @property
    def _content(self) -> dict[str, Any]:
        return getattr(self._viewer.player, self._name)

    def _publish(self, content: dict[str, Any], figure: Figure | None = None) -> None:
        setattr(self._viewer.player, self._name, content)
        if figure:
            self._viewer.charts.show(self._name, [figure])

    def _run(self, work: Callable[[Job, Send], None], job: Job) -> None:
        def send(content: dict[str, Any], figure: Figure | None = None) -> None:
            job.show(lambda: self._publish(content, figure))

        try:
            work(job, send)
        except InputError as error:
            send({"failure": str(error)})

    def _offer_the_rest(self) -> None:
        self._publish({**self._content, "stopped": True})
