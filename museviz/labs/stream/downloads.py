"""The files that the stream lab's Export tab offers."""

from __future__ import annotations

from typing import NamedTuple

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.labs.shared.export_tab import Download, ExportTab
from museviz.labs.stream.report import report_html
from museviz.runs.run import Run


class ShownRuns(NamedTuple):
    run: Run
    pinned: Run | None


_DOWNLOADS: list[Download[ShownRuns]] = [
    Download(
        "replay.html",
        "Replay as HTML",
        "One file that plays this run with no server.",
        lambda shown: report_html(shown.run, shown.pinned),
    ),
    Download(
        "windows.csv",
        "Windows as CSV",
        "Accuracy and size, window by window.",
        lambda shown: to_csv(shown.run.windows),
    ),
    Download(
        "events.csv", "Events as CSV", "Every event with its numbers.", lambda shown: to_csv(shown.run.events)
    ),
    Download(
        "run.museviz",
        "Saved run",
        "Opens again here, or with museviz.load.",
        lambda shown: storage.dumps(shown.run),
    ),
]
_HINT = (
    "The page's address is a link to this view, and Share copies it. "
    "The arrow at the corner of each figure saves it as an image."
)


def export_tab() -> ExportTab[ShownRuns]:
    return ExportTab(_DOWNLOADS, "run.py", _HINT)
