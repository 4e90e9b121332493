"""The attribute lab."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from museviz import datasets
from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.ial import IALResult, format_groups, parse_groups
from museviz.ial.columns import features_of
from museviz.labs.attributes.approaches_tab import compare_approaches
from museviz.labs.attributes.columns_tab import chosen_csv, compare_models, extra_columns, rank_columns
from museviz.labs.attributes.downloads import export_tab
from museviz.labs.attributes.picture import PreparedResult, picture_for
from museviz.labs.attributes.recipe import LINK_FIELDS, NAME_LISTS, PLANS, Recipe, write_names
from museviz.labs.attributes.script import script
from museviz.labs.attributes.sidebar import Sidebar
from museviz.labs.attributes.tab_work import TabWork
from museviz.labs.attributes.viewer import PLACE, ResultViewer, moves_in, read_place
from museviz.labs.attributes.work import ONLY_A_RESULT
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.export_tab import ExportTab
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.saving import svg_of
from museviz.labs.shared.state import State, Store

_IMAGE_INCHES = (4.2, 4.2)


class AttributeLab(Lab):
    """Watch features being ordered, grouped and learned, one step at a time, and see which columns matter.

    Parameters
    ----------
    source : str, Dataset or IALResult, optional
        A catalogue name, your own table, or a finished result, which plays but cannot be trained again.
    query : dict, optional
        The fields of a link, as text. A bad one is named on the page and ignored.
    **fields
        The fields of the lab's links, such as `criterion="wilks", seed=3, tab="columns"`.

    Examples
    --------
    >>> import museviz as mv
    >>> from museviz.labs import AttributeLab
    >>> lab = AttributeLab(mv.datasets.load("glass"), step=2)  # End a notebook's cell with `lab` to show it.
    >>> lab.close()
    """

    _route = "attributes"
    _saved_kind = IALResult
    _store: Store[Recipe]

    def __init__(
        self,
        source: str | Dataset | IALResult | None = None,
        *,
        query: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(query=query)
        if isinstance(source, str):
            fields["data"], source = source, None
        if not isinstance(source, Dataset | IALResult | None):
            raise InputError(
                f"The attribute lab takes a name, a Dataset or an IALResult, not {type(source).__name__}."
            )
        if unknown := fields.keys() - LINK_FIELDS.keys() - PLACE.keys():
            raise InputError(f"The attribute lab has no field called {min(unknown)!r}.")
        self._shown: State[Recipe] | None = None  # the last state that the picture on show was made for
        self._viewer = viewer = ResultViewer(self._new_worker, self._heard)
        self._worker, self._downloader = self._new_worker(), self._new_worker()
        self._slow = {name: TabWork(name, viewer, self._new_worker()) for name in ("approaches", "ranking")}
        self._slow["models"] = TabWork("models", viewer, self._new_worker(quiet=True))
        self._export: ExportTab[IALResult] | None = None
        self._controls = Sidebar(self._status, self._change, self._upload)
        self._sidebar[:] = self._controls.objects
        self._body[:] = [viewer.player, self._dialogs]

        state, complaints = self._state_of({**(query or {}), **_as_link_fields(fields, source)})
        if source is not None:
            own = self._as_own(source, "...  # yours")
            recipe = Recipe(OWN, own.result.settings) if own.result else replace(state.recipe, data=OWN)
            state = replace(state, recipe=recipe, own=own)
        self._begin(state, complaints)

    @property
    def result(self) -> IALResult | None:
        """The result on show; None until the first is ready."""
        return self._viewer.picture.result if self._viewer.picture else None

    # From the state to the page

    def _read(self, query: Mapping[str, str], own: Own[IALResult] | None) -> tuple[State[Recipe], list[str]]:
        (recipe, complaints), (place, more) = Recipe.from_query(query), read_place(query)
        if own and own.result and recipe.data == OWN:
            recipe = Recipe(OWN, own.result.settings)
        return State(recipe, place), complaints + more

    def _draw(self, before: State[Recipe] | None) -> None:
        state, picture, player = self._store.state, self._viewer.picture, self._viewer.player
        is_shown = state.same_work(self._shown)
        if not state.same_work(before) or (before and before.lesson != state.lesson):
            self._controls.show(state.recipe, state.own, state.controls)
        if not state.same_work(before):
            self._worker.cancel()
            player.partial = {}
            if not is_shown:
                self._load(state)
        player.stale = picture is not None and not is_shown
        if self._export and not is_shown:
            self._export.disable()
        if picture and is_shown:
            self._shown = state
            self._viewer.show(picture, state)
            self._draw_tabs(picture)

    def _load(self, state: State[Recipe]) -> None:
        """Train a state's recipe. Until that succeeds, the last good picture stays, dimmed."""
        last, player = self._viewer.picture, self._viewer.player
        self._status.clear()
        for tab in self._slow.values():
            tab.interrupt()

        def work(job: Job) -> tuple[PreparedResult, list[str]]:
            def show_partial(partial: dict) -> None:
                job.show(lambda: setattr(player, "partial", partial))

            return picture_for(state.recipe, state.own, last, job, show_partial)

        def done(made: tuple[PreparedResult, list[str]]) -> None:
            picture, complaints = made
            self._shown, player.partial = replace(self._store.state, recipe=picture.recipe), {}
            self._viewer.show(picture, self._shown)
            self._store.amend(recipe=picture.recipe)
            self._complain(complaints)

        self._worker.submit(work, done, self._go_back)

    def _go_back(self) -> None:
        """After work that failed or was cancelled, the controls and the address return to the picture."""
        self._viewer.player.partial = {}
        if shown := self._shown:
            state = self._store.state
            cursor = {name: shown.place[name] for name in ("step", "final") if name in shown.place}
            place = (
                {"place": {**_without_cursor(state.place), **cursor}} if state.jumps != shown.jumps else {}
            )
            self._store.amend(recipe=shown.recipe, own=shown.own, lesson=shown.lesson, **place)

    def _draw_tabs(self, picture: PreparedResult) -> None:
        """Bring up to date the tabs that Python fills, so that none can be opened on an earlier picture."""
        viewer, recipe, slow = self._viewer, picture.recipe, self._slow
        tab, seeds, final = (viewer.place[name] for name in ("tab", "seeds", "final"))
        # They would share one progress bar, and one processor.
        if rival := {"approaches": "ranking", "columns": "approaches"}.get(tab):
            slow[rival].interrupt()
        compare = functools.partial(compare_approaches, picture, seeds)
        slow["approaches"].follow((recipe.for_approaches(), picture.own, seeds), compare, tab == "approaches")
        rank = functools.partial(rank_columns, picture)
        slow["ranking"].follow((recipe.for_ranking(), picture.own), rank, tab == "columns")
        slow["models"].follow(picture, functools.partial(compare_models, picture), tab == "columns")
        viewer.player.extras = extra_columns(picture)
        if tab == "export" and self._export is None:
            self._export = export_tab()
            viewer.player.host("export", self._export.layout)
        if self._export:
            self._export.show(picture.result, script(picture, viewer.index(picture), final), picture.title)

    # From the visitor to the state

    def _change(self, name: str, value: Any) -> None:
        state = self._store.state
        if name != "data":
            self._store.change(recipe=state.recipe.changed(name, value))
        elif value == OWN and state.own:
            self._open(state.own)
        else:
            self._store.change(recipe=state.recipe.changed(name, value), place=_without_cursor(state.place))

    def _as_own(self, brought: Dataset | IALResult, code: str) -> Own[IALResult]:
        return (
            Own(brought, code)
            if isinstance(brought, Dataset)
            else Own(None, code.removesuffix(".data"), brought)
        )

    def _open(self, own: Own[IALResult]) -> None:
        state = self._store.state
        recipe = Recipe(OWN, own.result.settings if own.result else state.recipe.settings)
        self._store.change(recipe=recipe, own=own, place=_without_cursor(state.place))
        self._complain([" ".join(own.data.notes)] if own.data else [])

    def _heard(self, message: dict[str, Any]) -> None:
        state, picture = self._store.state, self._viewer.picture
        moves = moves_in(message)
        # Until the player has gone where Back or other data sends it, its steps are those of the last result.
        behind = message.get("jumps", state.jumps) != state.jumps
        if "again" in message or "seeds" in message:
            self._status.clear()
            for tab in self._slow.values():
                tab.again()
        if moves or "again" in message:
            self._store.move(**(_without_cursor(moves) if behind else moves))
        if picture is None:
            return
        if "svg" in message:
            self._save_svg(message)
        elif step := message.get("step") or message.get("glimpse"):
            self._viewer.draw_step(picture, step)
        elif asked := message.keys() & {*PLANS, *NAME_LISTS, "reset"}:
            self._retrain(picture, min(asked), message[min(asked)])
        elif "download" in message:
            work = functools.partial(chosen_csv, picture, message["download"])
            self._send_file(work, message.get("file", "columns.csv"))

    def _save_svg(self, message: dict[str, Any]) -> None:
        start, stop = message.get("start", 1), message.get("stop", 1)
        plots = self._viewer.plots_to_save(message["svg"], (start, stop) if start < stop else None)
        if not plots:
            self._status.fail("These charts are still being drawn. Save them when they are shown.")
            return
        caption, size = message.get("caption", "")[:200], _IMAGE_INCHES if message["svg"] == "image" else None
        self._send_file(lambda _: svg_of(plots, caption, size), message.get("file", "charts.svg"))

    def _send_file(self, write: Callable[[Job], str], name: str) -> None:
        self._downloader.submit(write, lambda text: self._viewer.player.reply(download=text, name=name))

    def _retrain(self, picture: PreparedResult, name: str, value: Any) -> None:
        """What was edited is the picture's table, so that comes back if other data is on its way."""
        state = self._store.state
        same_table = (state.recipe.data, state.own) == (picture.recipe.data, picture.own)
        recipe = replace(picture.recipe, settings=state.recipe.settings) if same_table else picture.recipe
        try:
            if name == "reset":
                recipe = recipe.without_plan()
            elif picture.data is None:
                raise InputError(ONLY_A_RESULT)
            else:
                recipe = recipe.changed(name, value).checked(picture.data)
        except InputError as error:
            self._viewer.player.reply(refusal=str(error), of=name)
        else:
            self._store.change(recipe=recipe, own=picture.own)


def _without_cursor(place: Mapping[str, Any]) -> dict[str, Any]:
    """Other data plays from the start."""
    return {name: value for name, value in place.items() if name not in ("step", "final")}


def _as_link_fields(fields: Mapping[str, Any], source: Dataset | IALResult | None) -> dict[str, str]:
    """Keywords as a link would have them. An order, groups or columns may be lists, as for `train`."""
    lists = {name: value for name, value in fields.items() if not isinstance(value, str)}
    texts = {name: str(value) for name, value in fields.items()}
    texts |= {name: write_names(lists[name]) for name in lists.keys() & NAME_LISTS.keys()}
    for name in lists.keys() & PLANS.keys():
        recipe, numbers = Recipe.from_query(texts)[0], None
        if (recipe.columns or recipe.without) and not isinstance(source, IALResult):
            # A list counts the chosen features, and text gives their numbers in the whole table.
            data = source if isinstance(source, Dataset) else datasets.load(recipe.data)
            numbers = [place + 1 for place in features_of(data, recipe.in_use(data))]
        texts[name] = format_groups(
            parse_groups(lists[name], feature_numbers=numbers), feature_numbers=numbers
        )
    return texts
