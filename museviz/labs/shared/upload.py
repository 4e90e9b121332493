"""The upload dialog: a preview, what was understood about each column, and the choice of target."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import panel as pn
import panel_material_ui as pmui
import param

from museviz import storage
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.datasets.limits import MEMORY_PER_BYTE
from museviz.datasets.reader import Table, memory_needed, parse_upload
from museviz.labs.shared import assets
from museviz.labs.shared import reading_controls as reading
from museviz.labs.shared.controls import WIDE, Controls, button, dialog, text
from museviz.labs.shared.file_picker import FilePicker
from museviz.labs.shared.jobs import Job, Worker
from museviz.labs.shared.kept_uploads import Kept
from museviz.labs.shared.reading_controls import GUESS, NO_TIME, in_dialog_words
from museviz.labs.shared.status import Status
from museviz.plots.panel_patches import PlainComponent
from museviz.runs.run import Run

T = TypeVar("T")

MAX_LISTED_COLUMNS = 200
# A MultiChoice has no small size.
_COMPACT = """
div.MuiSelect-select[role] { display: flex; align-items: center; min-height: 30px; padding-block: 4px; }
label:not(.MuiInputLabel-shrink) { margin-top: -7px; }
.MuiChip-root[class] { height: 24px; }
"""
_CELL: dict[str, Any] = {"margin": (7, 10), "styles": {"min-width": "0"}}


class ColumnTable(PlainComponent):
    columns = param.List()

    _esm = assets.script("shared/web/column_table.js")
    _stylesheets: ClassVar = assets.styles("shared/web/upload.css")


def for_lab(upload: Kept, saved_kind: type | None) -> tuple[Any, str]:
    """What a lab can use of an upload, which may be only a saved run's rows, and the Python for it."""
    thing = upload.thing
    if isinstance(thing, Dataset) or (saved_kind and isinstance(thing, saved_kind)):
        return thing, upload.code
    if isinstance(thing, Run) and thing.data is not None:
        return thing.data, upload.code
    raise InputError(
        f"The file holds a saved {type(thing).__name__}, and no rows for this lab to learn from. "
        "Open it in the lab that saved it, or upload the table itself."
    )


class Upload:
    """Calls `on_open` with what it makes of a file. A saved file must suit a lab of the `saved_kind`."""

    def __init__(self, worker: Worker, saved_kind: type | None, on_open: Callable[[Kept], None]) -> None:
        # Progress and failures belong in the dialog, which covers the lab's own line.
        self._status = worker.status = Status()
        self._worker, self._saved_kind, self._on_open = worker, saved_kind, on_open
        self._file: tuple[str, bytes] | None = None
        self._labels: tuple[str, bytes] | None = None
        self._table: Table | None = None
        self._options: dict[str, Any] = {}
        # What the visitor has said about columns, by the `_names` that they had then.
        self._choices: dict[str, Any] = {}
        self._names: list[str] = []

        self._reading, self._choosing = (
            Controls(self._status, self._reread),
            Controls(self._status, self._choose),
        )
        select: dict[str, Any] = {"widget": pmui.Select, "size": "small", **_CELL}
        self._label_picker = FilePicker(self._received_labels, for_labels=True)
        self._doubts = _grid(
            *(self._reading.add(s, GUESS, options=[GUESS, *a], **select) for s, a in reading.CHOSEN.items()),
            *(self._reading.add(setting, **_CELL) for setting in reading.TYPED),
        )
        self._lists = {
            s.name: pmui.MultiChoice(
                label=s.label, description=s.help, stylesheets=[_COMPACT], **WIDE, **_CELL
            )
            for s in reading.LISTS
        }
        for name, widget in self._lists.items():
            widget.param.watch(lambda event, name=name: self._choose(name, event.new), "value")
        self._summary, self._columns = text(align="center"), ColumnTable(**WIDE)
        self._use_button = button("Use this table", "Learn from it.", self._use, variant="contained")
        single = (self._choosing.add(s, options=[""], **select) for s in (reading.TARGET, reading.TIME))
        self._understood = pn.Column(
            _grid(*single, *self._lists.values(), least=240),
            self._columns,
            pn.Row(self._summary, self._use_button, **WIDE),
            visible=False,
            **WIDE,
        )
        self._doubts.visible = self._label_picker.visible = False
        parts = (FilePicker(self._received), self._label_picker, self._status, self._doubts, self._understood)
        self.dialog = dialog("Bring your own data", *parts, width=900)
        self.dialog.param.watch(self._let_go, "open")

    def _received(self, name: str, content: bytes) -> None:
        self._status.clear()
        self._understood.visible = False
        self._doubts.visible = self._label_picker.visible = not name.endswith(".museviz")
        self._labels, self._label_picker.generation = None, self._label_picker.generation + 1
        if self._doubts.visible:
            self._file, self._options, self._choices = (name, content), {}, {}
            self._reading.show({s.name: GUESS for s in reading.CHOSEN} | {s.name: "" for s in reading.TYPED})
            self._parse()
        else:
            self._submit("Opening the file", content, lambda: self._load_saved(name, content), self._close)

    def _received_labels(self, name: str, content: bytes) -> None:
        self._status.clear()
        self._labels = name, content
        self._choices = {k: v for k, v in self._choices.items() if k not in ("target", "one_hot")}
        self._parse()

    def _submit(self, doing: str, content: bytes, work: Callable[[], T], done: Callable[[T], None]) -> None:
        def in_turn(job: Job) -> T:
            try:
                job.reserve(memory_needed(content))
                job.announce(doing)
                return work()
            except InputError as error:
                raise InputError(in_dialog_words(str(error))) from None

        self._worker.submit(in_turn, done, self._hide_stale_columns)

    def _hide_stale_columns(self) -> None:
        self._understood.visible = self._table is not None

    def _load_saved(self, name: str, content: bytes) -> Kept:
        found = storage.loads(content)
        size = found.replay.size if isinstance(found, Run) else MEMORY_PER_BYTE * len(content)
        upload = Kept(found, f"mv.load({name!r}).data", size, _name_in_links(content))
        for_lab(upload, self._saved_kind)
        return upload

    def _reread(self, name: str, answer: str) -> None:
        self._status.clear()
        self._options[name] = answer
        self._parse()

    def _read_options(self) -> dict[str, Any]:
        options = {name: reading.option(name, answer) for name, answer in self._options.items()}
        return {name: value for name, value in options.items() if value is not None}

    def _parse(self) -> None:
        if (file := self._file) is not None:
            self._table, self._use_button.disabled = None, True
            self._submit(
                "Reading the file",
                file[1],
                lambda: parse_upload(*file, self._labels, **self._read_options()),
                self._parsed,
            )

    def _parsed(self, table: Table) -> None:
        choices = self._carried_over(table.names)
        if len(table.target) > 1 and "target" not in choices:
            choices.setdefault("one_hot", table.target)
        for name, widget in self._lists.items():
            widget.param.update(options=table.names, value=choices.get(name, []))
        self._table, self._choices, self._names = table, choices, table.names
        self._choosing.show(
            {"target": table.target[-1], "time": GUESS} | choices,
            options={"target": table.names, "time": [GUESS, NO_TIME, *table.names]},
        )
        self._describe(table)

    def _carried_over(self, names: list[str]) -> dict[str, Any]:
        """The choices, for the file read another way. A renamed column is found by its place."""
        now = dict(zip(self._names, names, strict=True)) if len(names) == len(self._names) else {}
        now |= {name: name for name in (*names, GUESS, NO_TIME)}
        kept: dict[str, Any] = {}
        lost = []
        for control, chosen in self._choices.items():
            lost += [name for name in (chosen if control in self._lists else [chosen]) if name not in now]
            if control in self._lists:
                kept[control] = [now[name] for name in chosen if name in now]
            elif chosen in now:
                kept[control] = now[chosen]
        if lost:
            self._status.note = f"Read this way, the file has no column {lost[0]!r}. Check the choices below."
        return kept

    def _choose(self, name: str, value: Any) -> None:
        if self._table:
            self._status.clear()
            self._choices[name] = value
            if name == "target":
                self._lists["one_hot"].value = []
            self._describe(self._table)

    def _column_options(self, table: Table) -> dict[str, Any]:
        chosen = {name: value for name, value in self._choices.items() if value not in ([], GUESS)}
        chosen["target"] = chosen.pop("one_hot", None) or chosen.get("target", table.target[-1])
        return chosen | ({"time": False} if chosen.get("time") == NO_TIME else {})

    def _describe(self, table: Table) -> None:
        self._understood.visible = True
        try:
            described = table.describe(**self._column_options(table))
        except InputError as error:
            self._status.fail(in_dialog_words(str(error)))
            self._columns.columns, self._use_button.disabled = [], True
            return
        preview = table.preview(5)
        # In a very wide table, the plain features are the ones that need no look.
        listed = described.iloc[(described["use"] == "feature").argsort(kind="stable")[:MAX_LISTED_COLUMNS]]
        self._columns.columns = [
            {**column, "why": in_dialog_words(column["why"]), "cells": preview[column["name"]].tolist()}
            for column in listed.sort_index().to_dict("records")
        ]
        shown = f" ({len(listed)} listed)" if len(listed) < len(described) else ""
        size = f"{table.rows:,} rows, {len(described):,} columns{shown}."
        self._summary.object = in_dialog_words(" ".join([size, *table.notes]))
        self._use_button.disabled = False

    def _use(self) -> None:
        if (table := self._table) is None or self._file is None:
            return
        choices = self._column_options(table)
        given = choices | self._read_options() | ({"labels": self._labels[0]} if self._labels else {})
        keywords = ", ".join(f"{name}={value!r}" for name, value in given.items())

        def work() -> Kept:
            data = table.to_dataset(**choices)
            data.notes[:] = map(in_dialog_words, data.notes)
            size = data.X.nbytes + data.y.nbytes + (data.original.nbytes if data.original else 0)
            times = b"" if data.time is None else data.time.to_numpy("datetime64[us]").tobytes()
            name = _name_in_links(data.fingerprint.encode() + times)
            return Kept(data, f"mv.read_table({table.file_name!r}, {keywords})", size, name)

        self._submit("Reading the columns", self._file[1], work, self._close)

    def _close(self, upload: Kept) -> None:
        self.dialog.open = False
        self._on_open(upload)

    def _let_go(self, _: object) -> None:
        """The dialog has closed, so its work stops and its file's memory goes."""
        self._worker.cancel()
        self._file = self._labels = self._table = None


def _name_in_links(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _grid(*controls: Any, least: int = 165) -> pn.Row:
    """Controls in as many columns as fit."""
    columns = f"repeat(auto-fit, minmax(min({least}px, 45%), 1fr))"
    styles = {"display": "grid", "grid-template-columns": columns}
    return pn.Row(*controls, styles=styles, margin=(4, 0), **WIDE)
