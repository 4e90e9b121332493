"""The stream lab."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from museviz._errors import InputError
from museviz.datasets import Dataset, parse_segments
from museviz.labs.shared.base_lab import Lab
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.lessons import LESSONS
from museviz.labs.shared.own_data import OWN, Own, cache_key
from museviz.labs.shared.state import State, Store
from museviz.labs.stream.charts import OtherRuns
from museviz.labs.stream.composer import FIRST_OFFER, Composer
from museviz.labs.stream.downloads import export_tab
from museviz.labs.stream.drag import Drag
from museviz.labs.stream.following import Follower
from museviz.labs.stream.lineup import DisplayedRuns, Lineup, lineup_fields
from museviz.labs.stream.link_checks import beyond, unknown_fields
from museviz.labs.stream.models import OwnModel
from museviz.labs.stream.place import PLACE_FIELDS, cursor_of, for_other_data, read_place, tab_of, view_of
from museviz.labs.stream.prepared_run import PreparedRun
from museviz.labs.stream.recipe import Fork, Recipe
from museviz.labs.stream.script import script
from museviz.labs.stream.sidebar import Sidebar
from museviz.labs.stream.viewer import RunViewer
from museviz.labs.stream.watching import WatchFollower
from museviz.labs.stream.whatif import WhatIf
from museviz.labs.stream.work import FAILURES, Runner, recipe_of
from museviz.learners.watching.watch import Watch
from museviz.live.live_run import LiveRun
from museviz.runs.explaining.rivals import checked_rivals, same_rows
from museviz.runs.recording.forks import describe_changes
from museviz.runs.run import Run


class StreamLab(Lab):
    """Watch MUSE-RNN grow, and ask it why.

    Show it as the last line of a notebook's cell, or serve it with `museviz serve`.

    Parameters
    ----------
    source : str, Dataset, Run, LiveRun, Watch or iterable, optional
        A catalogue name or a Dataset to learn from, or a finished Run to look into. A LiveRun, a Watch and
        any iterable of `(x, y)` are followed live.
    model : object, optional
        Your own model to run on the data. It may be any that `museviz.prequential` takes.
    compare : sequence or dict of Run, optional
        Up to three more Runs of the same rows, which share the cursor with a Run. A dict gives their titles.
    query : mapping of str to str, optional
        The fields of a link, as text. A bad one is named on the page, where a bad keyword is an error.
    **fields
        The fields of the lab's links, such as `eta=1.0, preset="tuned", row=4999`.

    Examples
    --------
    >>> import museviz as mv
    >>> lab = mv.labs.StreamLab("xor-500", eta=1.0, row=250)
    >>> lab.close()
    """

    _route = "stream"
    _saved_kind = Run
    _store: Store[Lineup]

    def __init__(
        self,
        source: str | Dataset | Run | LiveRun | Watch | Iterable[tuple[Any, Any]] | None = None,
        model: Any = None,
        *,
        compare: Sequence[Run] | dict[str, Run] = (),
        query: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(query=query)
        if isinstance(source, str):
            fields["data"], source = source, None
        if model is not None and isinstance(source, Run | LiveRun | Watch):
            raise InputError("A run has its model already. Give `model` with data or a stream.")
        self._rivals = checked_rivals(source, compare)
        self._model = model if isinstance(model, OwnModel | None) else OwnModel.of(model)
        if isinstance(source, Run):
            self._model = OwnModel.behind(source)
        if unknown := fields.keys() - lineup_fields(self._model) - PLACE_FIELDS.keys():
            raise InputError(f"The stream lab has no field called {min(unknown)!r}.")
        self._shown: DisplayedRuns | None = None
        self._tabs: dict[str, Any] = {}
        self._worker = self._new_worker()
        self._viewer = RunViewer(lambda: self._store, self._new_worker, self._forbid, self._apply_remedy)
        self._body[:] = [self._viewer.player, self._dialogs]
        self._started: LiveRun | None = None
        self._follower: Follower | None = None
        self._controls: Sidebar | None = None
        self._drag = Drag(self._worker, self._change)

        given = {**(query or {}), **{name: str(value) for name, value in fields.items()}}
        self._chose_model = "preset" in given
        state, complaints = self._state_of(given)
        if source is None or isinstance(source, Dataset | Run):
            actions = {
                "Upload": ("Learn from a table of your own, or open a saved run.", self._upload),
                "Compose": ("Make your own drift from segments.", self._compose),
            }
            self._controls = Sidebar(self._status, self._drag.release, self._drag.move, actions)
            self._sidebar[:] = self._controls.objects
            if source is not None:
                state = _opened(state, _as_own(source))
            self._begin(state, complaints)
            self._complain(source.notes if isinstance(source, Dataset) else [])
        else:
            self._begin(replace(state, recipe=Lineup(Recipe(OWN), followed=True), own=None), complaints)
            self._follow(source, state.recipe.main)

    @property
    def run(self) -> Run | None:
        """The run on show; None until the first is ready."""
        return self._shown.run if self._shown else None

    def close(self) -> None:
        """Stop this lab's work, and any stream that it began to follow."""
        super().close()
        if self._started:
            self._started.stop()

    def _leave(self) -> None:
        super()._leave()
        self._viewer.close()
        self._shown, self._tabs = None, {}

    def _unwatched(self) -> None:
        if self._started and self._follower:
            self._follower.hold()

    # From the state to the page

    def _read(self, query: Mapping[str, str], own: Own[Run] | None) -> tuple[State[Lineup], list[str]]:
        """A link to the visitor's own run is read against that run, whose model no link can name."""
        brought = recipe_of(own) if own and query.get("data") == OWN else None
        offered = (brought and brought.model) or self._model
        if (lesson := LESSONS.get(query.get("lesson", ""))) and lesson.model is None:
            query = {"preset": "paper", **query}
        (lineup, complaints), (place, more) = Lineup.from_query(query, offered), read_place(query)
        more += unknown_fields(query, lineup_fields(offered) | PLACE_FIELDS.keys())
        if brought and lineup.main.unforked().fields() == brought.fields():
            lineup = replace(lineup, main=brought.forked(*lineup.main.forks))
        return State(self._store.state.recipe if self._follower else lineup, place, own), complaints + more

    def _draw(self, before: State[Lineup] | None) -> None:
        state = self._store.state
        is_shown = self._shown is not None and _same_picture(state, self._shown.state)
        if self._shown and is_shown:
            self._shown = replace(self._shown, state=state)
        is_new = before is None or not _same_picture(state, before)
        if is_new:
            self._status.clear()
            self._viewer.wait(not is_shown)
            if is_shown:
                self._worker.cancel()
            elif state.own or not state.recipe.followed:
                self._load(state)
        # The controls come second, so that the run is under way meanwhile.
        if self._controls and (is_new or (before and before.lesson != state.lesson)):
            self._controls.show(state.recipe, state.own.name if state.own else None, state.controls)
        self._draw_tab()

    def _load(self, state: State[Lineup]) -> None:
        """Compute a state's runs and show them. Until that succeeds, the last good picture stays, dimmed."""
        good, viewer = self._shown, self._viewer
        known = good.reusable_for(state) if good else {}
        self._drag.work_began()

        def work(job: Job) -> tuple[DisplayedRuns, PreparedRun, list[str], float]:
            def show_partial(run: Run) -> None:
                picture = viewer.prepare(run, None, job, growing=True, other_runs=OtherRuns())
                job.show(lambda: self._present(DisplayedRuns(self._store.state, run, partial=True), picture))

            runner, began = Runner(state.own, job, known), time.thread_time()
            lineup, run, behind = runner.lineup(state.recipe, show_partial)
            rivals = tuple(rival for rival in self._rivals if same_rows(run, rival.run))
            shown = DisplayedRuns(replace(state, recipe=lineup), run, behind, rivals=rivals)
            key = cache_key(lineup.main.in_row_order())
            picture = viewer.prepare(run, key, job, other_runs=shown.other_runs, beside=shown.beside)
            return shown, picture, runner.complaints, time.thread_time() - began

        def done(made: tuple[DisplayedRuns, PreparedRun, list[str], float]) -> None:
            shown, picture, complaints, seconds = made
            lineup = shown.state.recipe
            self._present(replace(shown, state=replace(self._store.state, recipe=lineup)), picture)
            if complaints:
                self._store.amend(recipe=lineup)
                if good and shown.state.same_work(good.state):
                    self._status.fail("\n".join(complaints))
                else:
                    self._complain(complaints)
            if good is None or good.partial or good.state.jumps != state.jumps:
                self._complain(beyond(state.place, shown.run) if self._query is not None else [])
            if failure := FAILURES.get(shown.run):
                self._status.fail(failure)
            self._drag.work_ended(seconds)

        self._worker.submit(work, done, lambda: self._go_back_to(good))

    def _go_back_to(self, good: DisplayedRuns | None) -> None:
        """After work that failed or was cancelled, the controls and the address return to the picture."""
        if good and not good.partial:
            state = good.state
            place = {"place": state.place} if state.jumps != self._store.state.jumps else {}
            self._store.amend(recipe=state.recipe, own=state.own, lesson=state.lesson, **place)

    def _present(self, shown: DisplayedRuns, picture: PreparedRun, **facts: Any) -> None:
        self._shown, state = shown, shown.state
        lesson = LESSONS.get(state.lesson)
        step = lesson and lesson.steps[state.page - 1]
        # A link to a row opens paused there, unless its lesson plays from there.
        row = state.place.get("row")
        plays_on = step and step.play and ("row" in step.named or step.fields.get("row") == str(row))
        play = row is None or bool(plays_on)
        self._viewer.show(shown, picture, play=play, **facts)
        self._draw_tab()

    def _draw_tab(self) -> None:
        """Bring the open tab up to date, if it is one that Python fills."""
        name, shown = tab_of(self._store.state.place), self._shown
        if shown is None or name not in ("whatif", "export"):
            return
        main = shown.state.recipe.main
        if (
            fresh := name not in self._tabs
            or getattr(self._tabs[name], "model", main.model) is not main.model
        ):
            actions = (self._fork, self._undo, self._pin)
            self._tabs[name] = export_tab() if name == "export" else WhatIf(main, self._status, *actions)
        tab, place = self._tabs[name], shown.state.place
        row = cursor_of(place, shown.run)
        if isinstance(tab, WhatIf):
            tab.show(shown, row, self._viewer.playing)
        else:
            tab.show(shown, script(shown, row, view_of(place, shown.run), place.get("measure", "accuracy")))
        if fresh:
            self._viewer.player.host(name, tab.layout)

    # From the visitor to the state

    def _change(self, name: str, value: Any, new_entry: bool = True) -> bool:
        """Set one field. Returns whether that asks for another run."""
        state = self._store.state
        main, offered = state.recipe.main, state.recipe.offered
        self._chose_model |= name == "preset"
        if name == "data" and offered and offered.template is None:
            # A saved run's model cannot meet other data.
            main, offered = main.changed("preset", "paper") if main.model else main, self._model
        main = (
            main.of_model(offered)
            if (name, value) == ("preset", OWN) and offered
            else main.changed(name, value)
        )
        if name == "data" and value == OWN and state.own:
            main = recipe_of(state.own) or main
        place = {"place": for_other_data(state.place)} if name == "data" else {}
        lineup = replace(state.recipe, main=main, offered=main.model or offered)
        (self._store.change if new_entry else self._store.amend)(recipe=lineup, **place)
        if name == "preset" and (kept := main.differences):
            self._complain([f"Your own changes still hold: {describe_changes(kept)}."])
        return lineup != state.recipe

    def _as_own(self, brought: Dataset | Run, code: str) -> Own[Run]:
        return _as_own(brought, code)

    def _open(self, own: Own[Run]) -> None:
        state = _opened(self._store.state, own)
        lineup, is_table = state.recipe, own.result is None
        # The tuned model does far better on most people's data.
        if is_table and not self._chose_model and lineup.main.preset == "paper":
            lineup = replace(lineup, main=lineup.main.changed("preset", "tuned"))
        self._ask(lineup, own, place=for_other_data(state.place))
        self._complain(own.data.notes if own.data and is_table else [])

    def _ask(self, lineup: Lineup, own: Own[Run] | None, **place: Any) -> None:
        """Change to a lineup that may use other rows of the visitor's. A pin on the earlier rows goes."""
        before = self._store.state
        pinned = lineup.pinned
        lost = own is not before.own and pinned is before.recipe.pinned and pinned and pinned.data == OWN
        self._store.change(recipe=replace(lineup, pinned=None) if lost else lineup, own=own, **place)
        self._complain(
            ["The pinned run was of your earlier rows, so it is no longer pinned."] if lost else []
        )

    def _fork(self, changes: dict[str, Any], row: int | None = None) -> None:
        if self._shown is None:
            return
        if not changes:
            self._status.note = "Change a setting, or choose an event to force or forbid, and then fork."
            return
        state = self._held(self._shown)
        fork = Fork(cursor_of(state.place, self._shown.run) if row is None else row, tuple(changes.items()))
        try:
            lineup = replace(state.recipe, main=state.recipe.main.forked(fork))
        except InputError as error:
            self._status.fail(str(error))
            return
        self._ask(lineup, state.own)

    def _forbid(self, row: int, kind: str) -> None:
        self._fork({"forbid": kind}, row)

    def _apply_remedy(self, changed: Recipe) -> None:
        state = self._store.state
        self._ask(replace(state.recipe, main=changed, pinned=state.recipe.main), state.own)

    def _undo(self) -> None:
        if self._shown:
            lineup = self._shown.state.recipe
            self._store.change(recipe=replace(lineup, main=lineup.main.parent()))

    def _pin(self) -> None:
        if self._shown:
            state = self._held(self._shown)
            self._ask(
                replace(state.recipe, pinned=None if state.recipe.pinned else state.recipe.main), state.own
            )

    def _compose(self) -> None:
        recipe = self._store.state.recipe.main
        segments = parse_segments(recipe.data) if recipe.composed else FIRST_OFFER
        self._dialogs[:] = [Composer(segments, lambda spec: self._change("data", spec)).dialog]

    # A live stream

    def _follow(self, source: LiveRun | Watch | Iterable[tuple[Any, Any]], recipe: Recipe) -> None:
        if isinstance(source, Watch):
            self._follower = WatchFollower(source, self._viewer, self._new_worker(), self._show_live)
            self._sidebar[:] = self._follower.objects
            return
        if not isinstance(source, LiveRun):
            source = self._started = LiveRun(source, recipe.make_model(), **dict(recipe.protocol))
        shared = self._query is not None
        self._follower = Follower(source, shared, self._viewer, self._new_worker(), self._show_live)
        self._sidebar[:] = self._follower.objects

    def _show_live(self, picture: PreparedRun, ended: bool, earlier: list[float], resumed: bool) -> None:
        """The stream has moved on, which leaves any fork of it behind. A pinned run stays."""
        state = self._store.state
        lineup = replace(state.recipe, main=Recipe(OWN))
        behind = self._shown.behind if self._shown and lineup.pinned else None
        shown = DisplayedRuns(replace(state, recipe=lineup), picture.run, behind)
        self._present(shown, picture, live=not ended, ended=ended, earlier=earlier, resumed=resumed)
        self._store.amend(recipe=lineup)

    def _held(self, shown: DisplayedRuns) -> State[Lineup]:
        """The state on show. A live stream is paused, and its run so far becomes the visitor's own."""
        state = shown.state
        if self._follower and self._follower.hold():
            held_before = state.own is not None and state.own.result is shown.run
            return _opened(state, state.own if state.own and held_before else _as_own(shown.run))
        return state


def _same_picture(state: State[Lineup], other: State[Lineup]) -> bool:
    return state.same_work(other) and state.jumps == other.jumps


def _as_own(brought: Dataset | Run, code: str = Own.code) -> Own[Run]:
    return Own(brought.data, code, brought) if isinstance(brought, Run) else Own(brought, code)


def _opened(state: State[Lineup], own: Own[Run]) -> State[Lineup]:
    """The state that shows what a visitor has brought."""
    main = recipe_of(own) or state.recipe.main.changed("data", OWN)
    return replace(
        state, recipe=replace(state.recipe, main=main, offered=main.model or state.recipe.offered), own=own
    )
