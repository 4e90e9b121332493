"""The upload dialog: a preview, what was understood about each column, and the choice of target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from panel.custom import JSComponent

from museviz import storage
from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.reader import Table, parse_upload
from museviz.labs.shared import assets
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.file_picker import FilePicker
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.status import Status

MAX_LISTED_COLUMNS = 200
_TARGET = Setting("target", "", "Target", "The column that holds the labels.")
_LISTS = {
    "drop": ("Leave out", "Columns that the net should not see (drop)."),
    "keep": ("Keep", "Columns to use although they look like dates or ids (keep)."),
    "as_text": ("Read as text", "Columns whose values are categories, whatever they look like (as_text)."),
}
# The reader's options that settle what a file leaves in doubt, with what each answer means.
_DOUBTS: dict[Setting, dict[str, Any]] = {
    Setting("header", "", "Header", "Whether the first line names the columns."): {"Yes": True, "No": False},
    Setting("decimal", "", "Decimal mark", "The mark before decimals."): {"Point": ".", "Comma": ","},
    Setting("delimiter", "", "Delimiter", "The mark between cells."): {
        "Comma": ",",
        "Semicolon": ";",
        "Tab": "\t",
        "Spaces": " ",
    },
}
# A MultiChoice has no small size.
_COMPACT = """
div.MuiSelect-select[role] { display: flex; align-items: center; min-height: 30px; padding-block: 4px; }
label:not(.MuiInputLabel-shrink) { margin-top: -7px; }
.MuiChip-root[class] { height: 24px; }
"""
_GUESS = "Work it out"


class ColumnTable(JSComponent):
    columns = param.List()

    _esm = assets.script("shared/web/column_table.js")
    _stylesheets: ClassVar = assets.styles("shared/web/upload.css")


class Upload:
    """Calls `on_open(thing, code)` with a Dataset or a saved `saved_kind`, and the Python that reads it."""

    def __init__(self, worker: Worker, saved_kind: type, on_open: Callable[[Any, str], None]) -> None:
        # Progress and failures belong in the dialog, which covers the lab's own line.
        self._status = worker.status = Status()
        self._worker, self._saved_kind, self._on_open = worker, saved_kind, on_open
        self._file: tuple[str, bytes] | None = None
        self._table: Table | None = None
        self._options: dict[str, Any] = {}
        self._choices: dict[str, Any] = {}
        self._controls = controls = Controls(self._status, self._changed)
        self._lists = {
            name: pmui.MultiChoice(label=label, description=help, stylesheets=[_COMPACT], **WIDE)
            for name, (label, help) in _LISTS.items()
        }
        for name, widget in self._lists.items():
            widget.param.watch(lambda event, name=name: self._changed(name, event.new), "value")
        select: dict[str, Any] = {"widget": pmui.Select, "size": "small"}
        doubts = (
            controls.add(s, _GUESS, options=[_GUESS, *answers], **select) for s, answers in _DOUBTS.items()
        )
        self._doubts = pn.Row(*doubts, visible=False, **WIDE)
        self._summary, self._columns = text(align="center"), ColumnTable(**WIDE)
        self._understood = pn.Column(
            pn.Row(controls.add(_TARGET, options=[""], **select), *self._lists.values(), **WIDE),
            self._columns,
            pn.Row(
                self._summary,
                button("Use this table", "Learn from it.", self._use, variant="contained"),
                **WIDE,
            ),
            visible=False,
            **WIDE,
        )
        self.dialog = pmui.Dialog(
            FilePicker(self._received),
            self._status,
            self._doubts,
            self._understood,
            title="Bring your own data",
            show_close_button=True,
            width_option="lg",
            min_width=760,
            open=True,
        )

    def _received(self, name: str, content: bytes) -> None:
        self._status.clear()
        self._understood.visible = False
        self._doubts.visible = not name.endswith(".museviz")
        if self._doubts.visible:
            self._file, self._options = (name, content), {}
            self._controls.show({setting.name: _GUESS for setting in _DOUBTS})
            self._parse(name, content)
        else:
            self._worker.submit(
                lambda job: self._load_saved(name, content, job),
                lambda found: self._close(found, f"mv.load({name!r}).data"),
            )

    def _load_saved(self, name: str, content: bytes, job: Job) -> Any:
        job.announce("Opening the file")
        found = storage.loads(content)
        if not isinstance(found, self._saved_kind):
            raise InputError(
                f"{name} holds a saved {type(found).__name__}, not a {self._saved_kind.__name__}. "
                "Open it in the other lab, or with museviz.load."
            )
        return found

    def _parse(self, name: str, content: bytes) -> None:
        options = dict(self._options)

        def work(job: Job) -> Table:
            job.announce("Reading the file")
            return parse_upload(name, content, **options)

        self._table = None
        self._worker.submit(work, self._parsed)

    def _parsed(self, table: Table) -> None:
        for widget in self._lists.values():
            widget.param.update(options=table.names, value=[])
        self._table, self._choices = table, {"target": table.names[-1]}
        self._controls.show(self._choices, options={"target": table.names})
        self._describe(table)

    def _changed(self, name: str, value: Any) -> None:
        self._status.clear()
        answers = next((answers for setting, answers in _DOUBTS.items() if setting.name == name), None)
        if answers and self._file:
            self._options[name] = answers.get(value)
            self._understood.visible = False
            self._parse(*self._file)
        elif self._table:
            self._choices[name] = value
            self._describe(self._table)

    def _describe(self, table: Table) -> None:
        try:
            described = table.describe(**self._choices)
        except InputError as error:
            self._status.fail(str(error))
            return
        preview = table.preview(5)
        # In a very wide table, the plain features are the ones that need no look.
        listed = described.iloc[(described["use"] == "feature").argsort(kind="stable")[:MAX_LISTED_COLUMNS]]
        self._columns.columns = [
            {**column, "cells": preview[column["name"]].tolist()}
            for column in listed.sort_index().to_dict("records")
        ]
        shown = f" ({len(listed)} listed)" if len(listed) < len(described) else ""
        self._summary.object = " ".join(
            [f"{table.rows:,} rows, {len(described):,} columns{shown}.", *table.notes]
        )
        self._understood.visible = True

    def _use(self) -> None:
        if (table := self._table) is None:
            return
        choices = dict(self._choices)
        given = {
            name: value for name, value in {**choices, **self._options}.items() if value not in (None, [])
        }
        code = f"mv.read_table({table.file_name!r}, {', '.join(f'{k}={v!r}' for k, v in given.items())})"

        def work(job: Job) -> Dataset:
            job.announce("Reading the columns")
            return table.to_dataset(**choices)

        self._worker.submit(work, lambda data: self._close(data, code))

    def _close(self, thing: Any, code: str) -> None:
        self._file = self._table = None
        self.dialog.open = False
        self._on_open(thing, code)
