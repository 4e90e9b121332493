"""The Compare lab."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param
from panel.custom import JSComponent

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.experiments.cells import Result
from museviz.experiments.sweeps import runs_table
from museviz.labs.compare import work
from museviz.labs.compare.pictures import Picture
from museviz.labs.compare.question import FIELDS, SLIDERS, STREAMS, VIEWS, Question
from museviz.labs.shared import assets, warmup
from museviz.labs.shared.address import IGNORED
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.controls import Controls, text
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.notebook_output import Embedded
from museviz.labs.shared.own_data import OWN
from museviz.labs.stream.lab import StreamLab
from museviz.labs.stream.recipe import CATALOGUE
from museviz.labs.stream.work import rehearse

_SOFT: dict[str, Any] = {"styles": {"opacity": "0.72"}, "margin": (0, 14, 4, 14)}


class Board(JSComponent):
    """The tabs and their cards, drawn in the browser so that filling in costs the server no rendering."""

    view = param.String()
    picture = param.String(doc="JSON text, which Bokeh passes on without walking through it.")
    busy = param.Boolean()
    embedded = param.Boolean(doc="There is no stream lab to link to, so a link is sent as a message.")

    _esm = assets.script("compare/web/board.js")
    _stylesheets: ClassVar = assets.styles("shared/web/panels.css", "compare/web/board.css")

    def __init__(self, on_message: Callable[[dict[str, Any]], None], embedded: bool) -> None:
        super().__init__(embedded=embedded, sizing_mode="stretch_width", margin=0)
        self._on_message = on_message

    def _handle_msg(self, data: Any) -> None:
        if isinstance(data, dict):
            self._on_message(data)


class CompareLab(Lab):
    """See how much η, ε, the seed and each mechanism matter, and race MUSE-RNN against the baselines.

    `source` is a catalogue name or a Dataset. The keywords are the fields of the lab's links, such as
    `view="race", chunk_size=100`; the views are "grid", "seeds", "ablations" and "race".
    """

    _route = "compare"

    def __init__(
        self, source: str | Dataset | None = None, *, query: Mapping[str, str] | None = None, **fields: Any
    ) -> None:
        super().__init__()
        if isinstance(source, str):
            fields["data"], source = source, None
        if not isinstance(source, Dataset | None):
            raise InputError(f"source must be a catalogue name or a Dataset, not {type(source).__name__}.")
        if unknown := fields.keys() - FIELDS.keys():
            raise InputError(f"The Compare lab has no field called {min(unknown)!r}.")
        question, complaints = Question.from_query(
            {**(query or {}), **{k: str(v) for k, v in fields.items()}}
        )
        ready = datasets.catalogue().set_index("name")["ready"]
        if not ready[name := question["data"]]:
            complaints.append(f"{IGNORED}{name} is not downloaded yet. Open it once in the stream lab.")
            question = question.changed("data", FIELDS["data"].default)
        if complaints and query is None:
            raise InputError(complaints[0].removeprefix(IGNORED))

        self._own, self._results = source, list[Result]()
        self._opened: StreamLab | None = None
        self._below = pn.Column(styles={"flex": "1 0 100%", "min-width": "0"}, margin=0)
        self._worker = self._new_worker()
        self._board = Board(self._receive, embedded=query is None)
        self._body[:] = [self._board]
        self._controls, self._about = Controls(self._status, self._change), text(**_SOFT)
        self._lay_out_sidebar(ready[list(STREAMS)])
        self._status.param.watch(self._note_if_busy, ["activity", "failure"])
        self._ask(question if source is None else question.changed("data", OWN))
        self._status.note = "\n".join(complaints)

    @property
    def table(self) -> pd.DataFrame | None:
        """The runs on show, as `museviz.sweep` gives them; None until they have all finished."""
        return runs_table(self._results) if self._results else None

    def close(self) -> None:
        super().close()
        if self._opened:
            self._opened.close()

    def __panel__(self) -> Embedded:
        view = super().__panel__()
        view.append(self._below)
        return view

    def _lay_out_sidebar(self, ready: pd.Series) -> None:
        add, titles = self._controls.add, CATALOGUE["title"]
        slider = {"size": "small", "margin": (2, 14)}

        def buttons(name: str) -> Any:
            options = {choice.title(): choice for choice in FIELDS[name].choices or ()}
            return add(
                FIELDS[name], widget=pmui.RadioButtonGroup, options=options, size="small", margin=(10, 12)
            )

        streams = {titles[name]: name for name in ready.index[ready]}
        choice = add(
            FIELDS["data"], widget=pmui.Select, options=streams, size="small", margin=(10, 12, 6, 12)
        )
        self._sidebar[:] = [
            *([choice] if self._own is None else []),
            self._about,
            buttons("preset"),
            *(add(FIELDS[name]) for name in SLIDERS),
            add(FIELDS["rows"], widget=pmui.DiscreteSlider, options=[5000, 10_000, 20_000, 50_000], **slider),
            add(FIELDS["chunk_size"], widget=pmui.DiscreteSlider, options=[1, 10, 100, 500, 1000], **slider),
            add(FIELDS["size"]),
            buttons("metric"),
            add(FIELDS["seeds"]),
            add(FIELDS["seed"], margin=(10, 12)),
        ]
        if self._own is None and not ready.all():
            absent = ", ".join(titles[ready.index[~ready]])
            self._sidebar.append(
                text(f"Not downloaded yet: {absent}. The stream lab can fetch data.", **_SOFT)
            )

    def _receive(self, message: dict[str, Any]) -> None:
        if message.get("view") in list(VIEWS):
            self._change("view", message["view"])
        elif self._board.embedded and isinstance(link := message.get("open"), str):
            if self._opened:
                self._opened.close()
            fields = {name: value for name, value in parse_qsl(urlsplit(link).query) if value != OWN}
            self._opened = StreamLab(self._own, query=fields)
            self._below[:] = [self._opened]

    def _change(self, name: str, value: Any) -> None:
        self._ask(self._question.changed(name, value))

    def _note_if_busy(self, *_: object) -> None:
        self._board.busy = self._worker.busy

    def _ask(self, question: Question) -> None:
        self._question, self._results, board = question, [], self._board
        self._status.clear()
        self._publish(question.fields())
        self._controls.show({name: question[name] for name in FIELDS if question[name] != OWN})
        for name, widget in self._controls.widgets.items():
            widget.visible = question.reads(name)
        self._about.object = (
            CATALOGUE["description"][question["data"]] if self._own is None else self._own.name
        )
        board.param.update(view=question["view"], busy=True)

        def answer(job: Job) -> tuple[list[Result], str]:
            warmup.wait(rehearse, job)
            data, length = work.load(question, self._own, job)
            cells = question.cells(data)

            def show_partial(results: list[Result]) -> None:
                picture = Picture(question, cells, results, length).json()
                job.show(lambda: setattr(board, "picture", picture))

            results = work.compute(cells, job, show_partial)
            return results, Picture(question, cells, results, length).json()

        def done(found: tuple[list[Result], str]) -> None:
            board.param.update(picture=found[1], busy=False)
            self._results = found[0]

        self._worker.submit(answer, done)
