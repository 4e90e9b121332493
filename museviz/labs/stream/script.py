"""The Python script that repeats what the lab shows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from museviz.labs.shared.own_data import OWN, Own
from museviz.labs.stream.lineup import DisplayedRuns
from museviz.labs.stream.recipe import Fork, Recipe
from museviz.labs.stream.work import protocol_of, recipe_of
from museviz.runs.run import Run

SAVED_RUN = "run.museviz"


def script(shown: DisplayedRuns, row: int, view: tuple[int, int] | None, measure: str = "accuracy") -> str:
    lineup, own = shown.state.recipe, shown.state.own
    main, others = lineup.main, ""
    if lineup.followed:
        lines = [
            '# A live stream cannot be read twice. "Saved run" downloads the rows and the run on show.',
            f"run = mv.load({SAVED_RUN!r})",
        ]
    elif lineup.behind is None or shown.behind is None:
        lines = _making("run", main, own, len(shown.run.rows) if shown.partial else None)
    elif not lineup.pinned and main == main.in_row_order():
        lines = [*_making("before", main.parent(), own), f"run = before{_forking(main.forks[-1])}"]
        others = ", before"
    else:
        name = "pinned" if lineup.pinned else "before"
        lines, others = [*_making(name, lineup.behind, own), "", *_making("run", main, own)], f", {name}"
    stretch = ", start={}, stop={}".format(*view) if view else ""
    stretch += f", measure={measure!r}" * (measure != "accuracy")
    # Only a run that has its rows can explain one.
    told = "run" if shown.run.data is None else f"run.explain({row})"
    figure = f"mv.plots.show(mv.plots.tracks(run{others}{stretch}))"
    return "\n".join(["import museviz as mv", "", *lines, f"print({told})", figure])


def _making(name: str, recipe: Recipe, own: Own[Run] | None, rows: int | None = None) -> list[str]:
    """Lines that leave the recipe's run, or that of its first `rows`, in a variable called `name`."""
    forks = [f"{name} = {name}{_forking(fork)}" for fork in recipe.in_row_order().forks]
    own_code = own.code if own else Own.code
    if own and recipe.unforked() == recipe_of(own):
        loading = "...  # your run" if own_code == Own.code else own_code.removesuffix(".data")
        return [f"{name} = {loading}", *forks]
    limit = recipe.row_limit
    data = f"mv.datasets.load({recipe.data!r}{f', rows={limit}' if limit else ''})"
    if recipe.composed or recipe.data == OWN:
        data, rows = f"mv.datasets.compose({recipe.data!r})" if recipe.composed else own_code, rows or limit
    given = protocol_of(recipe, own)
    weighted = "sample_weight=..." if given.pop("sample_weight", None) is not None else ""
    arguments = ["model", f"data[:{rows}]" if rows else "data", _keywords(given), weighted]
    ours = (
        f"model = mv.MuseRNN{'.tuned' if recipe.preset == 'tuned' else ''}({_keywords(recipe.differences)})"
    )
    return [
        f"data = {data}",
        *([f"data = data.without({', '.join(map(repr, recipe.without))})"] if recipe.without else []),
        *(recipe.model.code(recipe.settings) if recipe.model else [ours]),
        f"{name} = mv.prequential({', '.join(filter(None, arguments))})",
        *forks,
    ]


def _forking(fork: Fork) -> str:
    return f".fork({', '.join(filter(None, [str(fork.row), _keywords(fork.keywords())]))})"


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
