"""The files that the stream lab's Export tab offers."""

from __future__ import annotations

import panel_material_ui as pmui

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.labs.shared.export_tab import Download, ExportTab
from museviz.labs.stream.charts import OtherRuns
from museviz.labs.stream.lineup import DisplayedRuns
from museviz.labs.stream.report import has_private_rows, report_html
from museviz.labs.stream.script import SAVED_RUN

_DOWNLOADS: list[Download[DisplayedRuns]] = [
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


class _StreamExport(ExportTab[DisplayedRuns]):
    def __init__(self) -> None:
        self._with_rows = pmui.Checkbox(
            label="With my rows",
            description="Dot your table's rows on the replay's surface. Whoever gets the file can read them.",
            size="small",
            margin=(0, 14),
        )
        about = "One file that plays this run with no server."
        replay = Download("replay.html", "Replay as HTML", about, self._replay, self._with_rows)
        super().__init__([replay, *_DOWNLOADS], "run.py", _HINT)

    def show(self, shown: DisplayedRuns, code: str, data_name: str = "") -> None:
        # Someone who agreed to publish one table has not agreed to publish the next.
        if self._with_rows.value and shown.state.own is not self._shown.state.own:
            self._with_rows.value = False
        self._with_rows.visible = has_private_rows(shown.run)
        super().show(shown, code, data_name)

    def _replay(self, shown: DisplayedRuns) -> str:
        others = OtherRuns(shown.behind, shown.behind_role, shown.rivals)
        return report_html(shown.run, others, shown.behind_title, self._with_rows.value)


def export_tab() -> ExportTab[DisplayedRuns]:
    return _StreamExport()
