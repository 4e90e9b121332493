"""The Export tab."""

from __future__ import annotations

from collections.abc import Callable

import panel as pn

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.labs.shared.controls import WIDE, code_block, download, text
from museviz.labs.stream.report import report_html
from museviz.runs.run import Run


class TakeAway:
    def __init__(self) -> None:
        self._run: Run
        self._pinned: Run | None = None
        self._code = code_block()
        files: dict[str, tuple[str, str, Callable[[], str | bytes]]] = {
            "replay.html": ("Replay as HTML", "One file that plays this run with no server.", self._report),
            "windows.csv": (
                "Windows as CSV",
                "Accuracy and size, window by window.",
                lambda: to_csv(self._run.windows),
            ),
            "events.csv": (
                "Events as CSV",
                "Every event with its numbers.",
                lambda: to_csv(self._run.events),
            ),
            "run.museviz": (
                "Saved run",
                "Opens again here, or with museviz.load.",
                lambda: storage.dumps(self._run),
            ),
            "run.py": ("Python script", "The code shown here.", lambda: self._code.object + "\n"),
        }
        self.layout = pn.Row(
            pn.Column(*(download(name, *offer) for name, offer in files.items()), width=200, margin=(8, 0)),
            pn.Column(
                text("This view in Python", styles={"font-weight": "600"}, margin=(14, 10, 0, 10)),
                self._code,
                text(
                    "The page's address is a link to this view, and Share copies it. "
                    "The arrow at the corner of each figure saves it as an image.",
                    styles={"opacity": "0.72"},
                ),
                **WIDE,
            ),
            **WIDE,
        )

    def show(self, run: Run, pinned: Run | None, code: str) -> None:
        self._run, self._pinned, self._code.object = run, pinned, code

    def _report(self) -> str:
        return report_html(self._run, self._pinned)
