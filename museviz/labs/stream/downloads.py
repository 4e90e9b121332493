"""The files that the stream lab's Export tab offers."""

from __future__ import annotations

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.labs.shared.export_tab import Download, ExportTab
from museviz.labs.stream.charts import OtherRuns
from museviz.labs.stream.lineup import DisplayedRuns
from museviz.labs.stream.report import report_html
from museviz.labs.stream.script import SAVED_RUN

_DOWNLOADS: list[Download[DisplayedRuns]] = [
    Download(
        "replay.html",
        "Replay as HTML",
        "One file that plays this run with no server.",
        lambda shown: report_html(
            shown.run, OtherRuns(shown.behind, shown.behind_role, shown.rivals), shown.behind_title
        ),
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
        SAVED_RUN,
        "Saved run",
        "Opens again here, or with museviz.load.",
        lambda shown: storage.dumps(shown.run),
    ),
]
_HINT = (
    "The page's address is a link to this view, and Share copies it. "
    "The arrow at the corner of each figure saves it as an image."
)


def export_tab() -> ExportTab[DisplayedRuns]:
    return ExportTab(_DOWNLOADS, "run.py", _HINT)
