"""The Compare lab."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.experiments.cells import Result
from museviz.experiments.sweeps import own_models, runs_table
from museviz.labs.compare import work
from museviz.labs.compare.pictures import Cards
from museviz.labs.compare.question import FIELDS, PROTOCOL, SLIDERS, STREAMS, VIEWS, Question
from museviz.labs.shared import assets, warmup
from museviz.labs.shared.address import IGNORED
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.controls import WIDE, Controls, button, text
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.notebook_output import Embedded
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.state import State, Store
from museviz.labs.stream.lab import StreamLab
from museviz.labs.stream.recipe import CATALOGUE, PROTOCOL_STOPS
from museviz.labs.stream.work import rehearse
from museviz.plots.panel_patches import PlainComponent
from museviz.plots.series import axis_label

_SOFT: dict[str, Any] = {"styles": {"opacity": "0.72"}, "margin": (0, 14, 4, 14)}


class Board(PlainComponent):
    """The tabs and their cards, drawn in the browser so that filling in costs the server no rendering."""

    view = param.String()
    picture = param.String(doc="JSON text, which Bokeh passes on without walking through it.")
    current = param.Boolean(doc="The picture answers the question that the controls ask.")
    jumps = param.Integer(doc="Counts the times that Back or Forward has set the view.")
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

    Parameters
    ----------
    source : str or Dataset, optional
        The stream, or its name in the catalogue.
    models : object, optional
        Your own for the race: one model, a list, or a dict of titles and models.
    query : dict, optional
        The fields of a link, as text. The server passes them.
    **fields
        The fields of the lab's links, such as `view="race", chunk_size=100`. The views are "grid", "seeds",
        "ablations", "detectors" and "race".

    Examples
    --------
    >>> import museviz as mv
    >>> lab = mv.labs.CompareLab(mv.datasets.load("lines", rows=200), view="seeds", seeds=2)
    >>> lab.close()
    """

    _route = "compare"
    _store: Store[Question]

    def __init__(
        self,
        source: str | Dataset | None = None,
        models: Any = None,
        *,
        query: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(query=query)
        if isinstance(source, str):
            fields["data"], source = source, None
        if not isinstance(source, Dataset | None):
            raise InputError(f"source must be a catalogue name or a Dataset, not {type(source).__name__}.")
        if unknown := fields.keys() - FIELDS.keys():
            raise InputError(f"The Compare lab has no field called {min(unknown)!r}.")
        self._own_models = {} if models is None else own_models(models)
        if self._own_models and query is None:
            fields.setdefault("view", "race")
        self._results = list[Result]()
        self._opened: StreamLab | None = None
        self._below = pn.Column(styles={"flex": "1 0 100%", "min-width": "0"}, margin=0)
        self._worker = self._new_worker()
        self._board = Board(self._receive, embedded=query is None)
        self._body[:] = [self._board, self._dialogs]
        self._controls, self._about = Controls(self._status, self._change), text(**_SOFT)
        self._ready = datasets.catalogue().set_index("name")["ready"][list(STREAMS)]
        self._lay_out_sidebar()

        given = {**(query or {}), **{name: str(value) for name, value in fields.items()}}
        self._chose_model = "preset" in given
        state, complaints = self._state_of(given)
        if source is not None:
            state = State(state.recipe.changed("data", OWN), own=Own(source))
        self._begin(state, complaints)

    @property
    def table(self) -> pd.DataFrame | None:
        """The runs on show, as `museviz.sweep` gives them; None until they have all finished."""
        return runs_table(self._results) if self._results else None

    def close(self) -> None:
        """Stop the runs that are under way."""
        super().close()
        self._board.busy = False
        if self._opened:
            self._opened.close()

    def __panel__(self) -> Embedded:
        view = super().__panel__()
        view.append(self._below)
        return view

    def _lay_out_sidebar(self) -> None:
        add, ready = self._controls.add, self._ready
        slider = {"size": "small", "margin": (2, 14)}

        def buttons(name: str) -> Any:
            options = {choice.title(): choice for choice in FIELDS[name].choices or ()}
            return add(
                FIELDS[name], widget=pmui.RadioButtonGroup, options=options, size="small", margin=(10, 12)
            )

        # The list of data changes with an upload, so its choices are checked by the widget alone.
        data = replace(FIELDS["data"], choices=None)
        self._sidebar[:] = [
            add(data, widget=pmui.Select, options=[data.default], size="small", margin=(10, 12, 6, 12)),
            self._about,
            button("Upload", "Compare models on a table of your own.", self._upload, margin=(2, 12), **WIDE),
            buttons("preset"),
            *(add(FIELDS[name]) for name in SLIDERS),
            add(FIELDS["rows"], widget=pmui.DiscreteSlider, options=[5000, 10_000, 20_000, 50_000], **slider),
            *(
                add(
                    FIELDS[name],
                    widget=pmui.DiscreteSlider,
                    options=[*PROTOCOL_STOPS[FIELDS[name]]],
                    **slider,
                )
                for name in PROTOCOL
            ),
            add(FIELDS["size"]),
            add(
                FIELDS["metric"],
                options={axis_label(m): m for m in FIELDS["metric"].choices or ()},
                margin=(10, 12),
            ),
            add(FIELDS["seeds"]),
            add(FIELDS["seed"], margin=(10, 12)),
        ]
        if not ready.all():
            absent = ", ".join(CATALOGUE["title"][ready.index[~ready]])
            self._sidebar.append(
                text(f"Not downloaded yet: {absent}. The stream lab can fetch data.", **_SOFT)
            )

    def _read(self, query: Mapping[str, str], own: Own[Any] | None) -> tuple[State[Question], list[str]]:
        question, complaints = Question.from_query(query)
        if not self._ready.get(name := question["data"], True):
            complaints.append(f"{IGNORED}{name} is not downloaded yet. Open it once in the stream lab.")
            question = question.changed("data", FIELDS["data"].default)
        return State(replace(question, own_models=self._own_models)), complaints

    def _draw(self, before: State[Question] | None) -> None:
        state = self._store.state
        self._board.param.update(view=state.recipe["view"], jumps=state.jumps)
        if not state.same_work(before):
            self._board.current = False
            self._show_controls(state)
            self._answer(state)

    def _show_controls(self, state: State[Question]) -> None:
        question = state.recipe
        streams = {CATALOGUE["title"][name]: name for name in self._ready.index[self._ready]}
        if state.own or question["data"] == OWN:
            streams[f"Yours: {state.own.name}" if state.own else "Your file"] = OWN
        self._controls.show({name: question[name] for name in FIELDS}, options={"data": streams})
        for name, widget in self._controls.widgets.items():
            widget.visible = question.reads(name)
        about = CATALOGUE["description"].get(question["data"], "")
        self._about.param.update(object=about, visible=bool(about))

    def _answer(self, state: State[Question]) -> None:
        """Make the state's runs. After Cancel, those that have ended stay, and Resume makes the others."""
        question, board = replace(state.recipe, table=state.own.table if state.own else ""), self._board
        own_code = state.own.code if state.own else ""
        self._status.clear()
        self._results, board.busy = [], True

        def answer(job: Job) -> tuple[list[Result], str]:
            warmup.wait(rehearse, job)
            data, length = work.load(question, state.own, job)
            cells = question.cells(data)

            def show_partial(results: list[Result]) -> None:
                picture = Cards(question, cells, results, length, own_code).json()
                job.show(lambda: board.param.update(picture=picture, current=True))

            results = work.compute(cells, job, show_partial)
            return results, Cards(question, cells, results, length, own_code).json()

        def done(found: tuple[list[Result], str]) -> None:
            board.param.update(picture=found[1], current=True, busy=False)
            self._results = found[0]

        self._worker.submit(answer, done, lambda: setattr(board, "busy", False))

    def _change(self, name: str, value: Any) -> None:
        self._chose_model |= name == "preset"
        self._store.change(recipe=self._store.state.recipe.changed(name, value))

    def _open(self, own: Own[Any]) -> None:
        question = self._store.state.recipe.changed("data", OWN)
        self._store.change(
            recipe=question if self._chose_model else question.changed("preset", "tuned"), own=own
        )
        self._complain(own.data.notes if own.data else [])

    def _receive(self, message: dict[str, Any]) -> None:
        state = self._store.state
        if message.get("view") in list(VIEWS):
            self._change("view", message["view"])
        elif message.get("resume"):
            self._answer(state)
        elif self._board.embedded and isinstance(link := message.get("open"), str):
            if self._opened:
                self._opened.close()
            fields = dict(parse_qsl(urlsplit(link).query))
            own = state.own.data if state.own and fields.get("data") == OWN else None
            self._opened = StreamLab(own, query=fields)
            self._below[:] = [self._opened]
