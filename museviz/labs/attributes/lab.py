"""The attribute lab."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import panel as pn

from museviz._errors import InputError
from museviz.datasets import Dataset
from museviz.ial import IALResult, format_groups
from museviz.labs.attributes.approaches_tab import ApproachesTab
from museviz.labs.attributes.downloads import export_tab
from museviz.labs.attributes.recipe import LINK_FIELDS, PLANS, Recipe
from museviz.labs.attributes.sidebar import Sidebar
from museviz.labs.attributes.viewer import PLACE, Picture, ResultViewer
from museviz.labs.attributes.work import data_for, result_for, saved_result
from museviz.labs.shared.address import IGNORED
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.export_tab import ExportTab
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.shared.upload import Upload


class AttributeLab(Lab):
    """Watch features being ordered, grouped and learned, one step at a time.

    `source` is a catalogue name, a Dataset or a finished IALResult. The keywords are the fields of the lab's
    links, such as `approach="ad", seed=3, groups="3-(8-2)-4-6-7-(1-5-9)", step=4`.
    """

    _route = "attributes"

    def __init__(
        self,
        source: str | Dataset | IALResult | None = None,
        *,
        query: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__()
        if isinstance(source, str):
            fields["data"], source = source, None
        if not isinstance(source, Dataset | IALResult | None):
            raise InputError(
                f"The attribute lab takes a name, a Dataset or an IALResult, not {type(source).__name__}."
            )
        if unknown := fields.keys() - LINK_FIELDS.keys() - PLACE.keys():
            raise InputError(f"The attribute lab has no field called {min(unknown)!r}.")
        given = {**(query or {}), **{name: _as_text(name, value) for name, value in fields.items()}}
        recipe, complaints = Recipe.from_query(given)
        self._viewer = ResultViewer(given, self._new_worker, self._heard)
        complaints += self._viewer.complaints
        if complaints and query is None:
            raise InputError(complaints[0].removeprefix(IGNORED))

        self._own: Own[IALResult] | None = None  # what the visitor brought last
        self._shown_own: Own[IALResult] | None = None  # what the picture on show was made from
        self._worker, self._uploader = self._new_worker(), self._new_worker()
        self._approaches = ApproachesTab(self._viewer, self._new_worker())
        self._export: ExportTab[IALResult] | None = None
        self._controls = Sidebar(self._status, self._change, self._upload)
        self._dialogs = pn.Column(margin=0)
        self._sidebar[:] = self._controls.objects
        self._body[:] = [self._viewer.player, self._dialogs]
        if source is not None:
            self._own = _as_own(source, "...  # yours")
            settings = source.settings if isinstance(source, IALResult) else recipe.settings
            recipe = Recipe(OWN, settings, recipe.plan)
        self._status.note = "\n".join(complaints)
        self._load(recipe, opening=True)

    @property
    def result(self) -> IALResult | None:
        """The result on show; None until the first is ready."""
        return self._viewer.picture.result if self._viewer.picture else None

    def _change(self, name: str, value: Any) -> None:
        if name == "data" and value == OWN and self._own:
            self._load_own(self._own)
        else:
            self._load(self._recipe.changed(name, value))

    def _open(self, brought: Dataset | IALResult, code: str) -> None:
        is_result = isinstance(brought, IALResult)
        self._load_own(_as_own(brought, code.removesuffix(".data") if is_result else code))

    def _load_own(self, own: Own[IALResult]) -> None:
        self._own = own
        self._load(Recipe(OWN, own.result.settings if own.result else self._recipe.settings))
        if own.data is not None:
            self._status.note = " ".join(own.data.notes)

    def _load(self, recipe: Recipe, opening: bool = False) -> None:
        """Train a recipe and show it. Until that succeeds, the last good picture stays."""
        self._recipe, own = recipe, self._own
        if not opening:
            self._status.clear()
        self._approaches.interrupt()
        self._controls.show(recipe, own)

        def work(job: Job) -> Picture | InputError:
            try:
                return self._train(recipe, own, job, opening)
            except InputError as error:
                return error
            finally:
                self._worker.on_page(lambda: ended(job))

        def ended(job: Job) -> None:
            self._viewer.player.partial = {}
            if job.cancelled and not self._worker.busy:
                self._restore_controls()

        def done(made: Picture | InputError) -> None:
            if isinstance(made, InputError):
                self._refuse(str(made))
                return
            self._recipe, self._shown_own = made.recipe, own
            self._viewer.show(made)
            self._refresh()

        self._worker.submit(work, done)

    def _train(self, recipe: Recipe, own: Own[IALResult] | None, job: Job, opening: bool) -> Picture:
        if saved := saved_result(recipe, own):
            return Picture.prepare(recipe, saved, None, job)
        data = data_for(recipe, own, job)
        try:
            recipe = recipe.checked(data.X.shape[1])
        except InputError as error:
            if not opening:
                raise
            recipe, complaint = recipe.without_plan(), f"{IGNORED}{error}"
            job.show(lambda: setattr(self._status, "note", f"{self._status.note}\n{complaint}".strip()))

        def show_partial(partial: dict) -> None:
            job.show(lambda: setattr(self._viewer.player, "partial", partial))

        result = result_for(recipe, data, job, show_partial)
        before = result_for(recipe.without_plan(), data, job, show_partial) if recipe.plan else None
        return Picture.prepare(recipe, result, before, job)

    def _refuse(self, failure: str) -> None:
        self._status.fail(failure)
        self._restore_controls()
        # With nothing on show, the default picture is better than a blank.
        if self.result is None and self._recipe != Recipe():
            self._load(Recipe(), opening=True)

    def _restore_controls(self) -> None:
        """Put the controls back to the picture on show, after work that failed or was cancelled."""
        if picture := self._viewer.picture:
            self._recipe = picture.recipe
            if picture.recipe.data == OWN:
                self._own = self._shown_own
            self._controls.show(picture.recipe, self._own)

    def _heard(self, message: dict[str, Any]) -> None:
        if plans := message.keys() & PLANS.keys():
            self._change(min(plans), message[min(plans)])
        elif message.get("reset"):
            self._load(self._recipe.without_plan())
        elif "glimpse" not in message:
            self._refresh(message.get("compare", False))

    def _refresh(self, again: bool = False) -> None:
        """Bring the address and the open tab up to date."""
        viewer, own = self._viewer, self._shown_own
        if (picture := viewer.picture) is None:
            return
        self._publish({**picture.recipe.fields(), **viewer.fields()})
        if viewer.place["tab"] == "approaches" and not self._worker.busy:
            self._approaches.show(picture, own, again)
        elif viewer.place["tab"] == "export":
            if self._export is None:
                self._export = export_tab()
                viewer.player.host("export", self._export.layout)
            saved, step = saved_result(picture.recipe, own) is not None, viewer.index(picture.result)
            code = picture.recipe.python(own.code if own else "", saved, step, viewer.place["final"])
            self._export.show(picture.result, code)

    def _upload(self) -> None:
        self._uploader.cancel()
        self._dialogs[:] = [Upload(self._uploader, IALResult, self._open).dialog]


def _as_own(brought: Dataset | IALResult, code: str) -> Own[IALResult]:
    return Own(brought, code) if isinstance(brought, Dataset) else Own(None, code, brought)


def _as_text(name: str, value: Any) -> str:
    """A keyword as a link would have it. An order or groups may be lists, as for `train`."""
    return format_groups(value) if name in PLANS and not isinstance(value, str) else str(value)
