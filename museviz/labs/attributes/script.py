"""The Python script that gives what the lab shows."""

from __future__ import annotations

from museviz.ial.peers import has_peers
from museviz.labs.attributes.picture import PreparedResult
from museviz.labs.attributes.recipe import Recipe
from museviz.labs.shared.own_data import OWN


def script(picture: PreparedResult, step: int, final: bool) -> str:
    """`step` counts from 0."""
    recipe, data = picture.recipe, picture.data
    source = picture.own.code if picture.own and recipe.data == OWN else f"mv.datasets.load({recipe.data!r})"

    def call(function: str, recipe: Recipe) -> str:
        columns = recipe.in_use(data) if data else None
        keywords = recipe.keywords() | ({"columns": columns} if columns else {})
        if function == "importance" and recipe.trust:
            keywords["trust"] = list(recipe.trust)
        return f"mv.ial.{function}(data{''.join(f', {k}={v!r}' for k, v in keywords.items())})"

    lines = [f"data = {source}", f"result = {call('train', recipe)}"] if data else [f"result = {source}"]
    if picture.before:
        lines.append(f"before = {call('train', recipe.without_plan())}")
    lines.append("print(result)")
    if picture.whole:
        lines += [f"whole = {call('train', recipe.with_all_columns())}", "print(whole)"]
        lines.append(f"print({call('importance', recipe.for_ranking())})")
        lines += ["print(mv.ial.beside_peers(result, data))"] * has_peers()
    other, last = ", before" * bool(picture.before), ", final=True" * final
    figures = f"mv.plots.step_errors(result{other}{last}), mv.plots.epochs(result, {step}{last})"
    return "\n".join(["import museviz as mv", "", *lines, f"mv.plots.show({figures})"])
