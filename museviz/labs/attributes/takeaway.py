"""The Export tab."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd
import panel as pn

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.ial import IALResult, format_groups
from museviz.labs.shared.controls import WIDE, code_block, download, text


class TakeAway:
    def __init__(self) -> None:
        self._result: IALResult
        self._code = code_block()
        files: dict[str, tuple[str, str, Callable[[], str | bytes]]] = {
            "steps.csv": (
                "Steps as CSV",
                "Every import step of both passes, with its errors.",
                lambda: to_csv(steps_table(self._result)),
            ),
            "result.museviz": (
                "Saved result",
                "Opens again here, or with museviz.load.",
                lambda: storage.dumps(self._result),
            ),
            "result.py": ("Python script", "The code shown here.", lambda: self._code.object + "\n"),
        }
        self.layout = pn.Row(
            pn.Column(*(download(name, *offer) for name, offer in files.items()), width=200, margin=(8, 0)),
            pn.Column(
                text("This view in Python", styles={"font-weight": "600"}, margin=(14, 10, 0, 10)),
                self._code,
                **WIDE,
            ),
            **WIDE,
        )

    def show(self, result: IALResult, code: str) -> None:
        self._result, self._code.object = result, code


def steps_table(result: IALResult) -> pd.DataFrame:
    """Both passes, with steps, groups and features counted from 1 as on the page."""
    passes = {"first": result.first_pass_steps, "final": result.steps.assign(group=lambda steps: steps.index)}
    table = pd.concat({k: steps for k, steps in passes.items() if steps is not None}, names=["pass"])
    table = table.drop(columns="joined", errors="ignore").reset_index()
    table[["step", "group"]] += 1
    # Spaces, since a spreadsheet would take 3-8 for a date.
    return table.assign(features=[format_groups(group).replace("-", " ") for group in table["features"]])
