"""The tab that compares the five approaches."""

from __future__ import annotations

from museviz.ial.published import RUNS
from museviz.ial.settings import APPROACHES, approach_title
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.attributes.scene import number
from museviz.labs.attributes.tab_work import Send
from museviz.labs.attributes.work import approach_runs, data_for
from museviz.labs.shared.jobs import Job
from museviz.plots.attributes.details import draw_approaches, summarise_approaches

_COLUMNS = ("mean", "std", "min", "max", "quoted")


def compare_approaches(picture: PreparedResult, seeds: int, job: Job, send: Send) -> None:
    """The table and its chart are sent again after each seed, and the verdict after the last."""
    from museviz.experiments import rank  # SciPy's statistics are slow to import.

    recipe, published = picture.recipe.for_approaches(), picture.published
    for runs in approach_runs(recipe, data_for(recipe, picture.own, job), seeds, job):
        rows = summarise_approaches(runs, published).to_dict("records")
        table = {
            "seeds": int(runs["seed"].nunique()),
            "rows": [[row["title"], *(number(row[column]) for column in _COLUMNS)] for row in rows],
            "paper": published and {"table": published.number, "runs": RUNS},
        }
        # A verdict after every seed would give chance many tries at naming a winner.
        if table["seeds"] == seeds:
            titles = {name: f"“{approach_title(name, recipe.settings.criterion)}”" for name in APPROACHES}
            table["verdict"] = rank(runs, "test_error", by="approach").sentence(titles=titles)
        send(table, draw_approaches(runs, published))
