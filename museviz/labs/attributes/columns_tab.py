"""The tab that says which columns matter, and compares a choice of them with all."""

from __future__ import annotations

from typing import Any

from museviz.datasets.export import to_csv
from museviz.ial import beside_peers, importance
from museviz.ial.columns import columns_of, original_table, with_columns
from museviz.ial.peers import NEEDS_SKLEARN, has_peers, which_is_better
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.attributes.scene import number
from museviz.labs.attributes.tab_work import Send
from museviz.labs.attributes.work import data_for, rehearse
from museviz.labs.shared import warmup
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import cache_key
from museviz.plots.attributes.choosing import draw_column_errors

_BYTES_A_COLUMN = 500


def rank_columns(picture: PreparedResult, job: Job, send: Send) -> None:
    recipe = picture.recipe.for_ranking()
    data = data_for(recipe, picture.own, job)
    warmup.wait(rehearse, job)
    columns, progress = recipe.in_use(data), job.progress("Ranking the columns")
    found = CACHE.get(
        cache_key(recipe, "ranking"),
        job,
        lambda: importance(data, columns=columns, trust=recipe.trust, progress=progress, **recipe.keywords()),
        lambda found: _BYTES_A_COLUMN * len(found.table),
    )
    places, table = columns_of(data), found.table.reset_index()
    shown = table.assign(values=[len(places[name]) for name in found.table.index])
    content = {
        "verdict": found.verdict,
        "warnings": found.warnings,
        "rows": shown.astype(object).where(shown.notna(), None).to_dict("records"),
        "sizes": [size for size in found.curve.index.tolist() if size],
        "enough": len(found.keep) if found.beats_guessing else None,
        "used": [found.rows, found.splits],
        "csv": to_csv(table.assign(same_as=table["same_as"].str.join(" | "))),
    }
    send(content, draw_column_errors(found))


def compare_models(picture: PreparedResult, job: Job, send: Send) -> None:
    """The test errors of ITID and its peers, on the columns that were trained and on all."""
    recipe, data = picture.recipe, data_for(picture.recipe, picture.own, job)
    trained = [(recipe, picture.result), (recipe.with_all_columns(), picture.whole)]
    rows = []
    for its_recipe, result in trained:
        if result and has_peers():
            key = cache_key(its_recipe.for_training(), "peers")
            errors = CACHE.get(key, job, lambda r=result: beside_peers(r, data), lambda _: 0)  # type: ignore[misc]
            rows.append([number(error) for error in errors])
        elif result:
            rows.append([number(result.test_error)])
    content = {"rows": rows, "tested": len(picture.result.rows.test), "columns": list(recipe.columns)}
    if picture.whole:
        pair = {"ITID on the chosen columns": picture.result, "ITID on all": picture.whole}
        content["comparison"] = which_is_better(pair, data)
    send(content | {"lacking": "" if has_peers() else NEEDS_SKLEARN}, None)


def extra_columns(picture: PreparedResult) -> list[dict[str, Any]]:
    """The columns that were not ranked but may go into the downloaded table. Ids go in unless unticked."""
    original = picture.data.original if picture.data else None
    unread, ids = (original.left_out, original.ids) if original else ({}, [])
    reasons = {**unread, **dict.fromkeys(picture.recipe.without, "you left it out")}
    return [{"name": name, "why": why, "isId": name in ids} for name, why in reasons.items()]


def chosen_csv(picture: PreparedResult, columns: list[str], job: Job) -> str:
    """Every row of these columns, with the label. A user's file gives back its own headers and cells."""
    data = data_for(picture.recipe, picture.own, job)
    if data.original:
        return data.original.to_csv(columns)
    return to_csv(original_table(with_columns(data, columns)))
