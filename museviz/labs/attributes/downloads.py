"""The files that the attribute lab's Export tab offers."""

from __future__ import annotations

import pandas as pd

from museviz import storage
from museviz.datasets.export import to_csv
from museviz.ial import IALResult
from museviz.ial.result import part_facts
from museviz.labs.shared.export_tab import Download, ExportTab
from museviz.plots.attributes.steps import TOP

_DOWNLOADS: list[Download[IALResult]] = [
    Download(
        "steps.csv",
        "Steps as CSV",
        "Every import step of both passes, with its errors.",
        lambda result: to_csv(steps_table(result)),
    ),
    Download("result.museviz", "Saved result", "Opens again here, or with museviz.load.", storage.dumps),
]


def export_tab() -> ExportTab[IALResult]:
    return ExportTab(_DOWNLOADS, "result.py")


def steps_table(result: IALResult) -> pd.DataFrame:
    """Both passes and ILIA2, with steps, groups and features counted from 1 as on the page."""
    passes = {"first": result.first_pass_steps, "final": result.steps.assign(group=lambda steps: steps.index)}
    table = pd.concat({k: steps for k, steps in passes.items() if steps is not None}, names=["pass"])
    table = table.drop(columns="joined", errors="ignore").reset_index()
    table[["step", "group"]] += 1
    # Features are separated by spaces, because a spreadsheet would take 3-8 for a date.
    table["features"] = [
        " ".join(str(result.feature_numbers[f]) for f in group) for group in table["features"]
    ]
    if top := result.network.top:
        last = {"pass": "final", "step": len(result.groups) + 1, "names": TOP, **part_facts(top)}
        table = pd.concat([table.astype({"group": "Int64"}), pd.DataFrame([last])], ignore_index=True)
    return table
