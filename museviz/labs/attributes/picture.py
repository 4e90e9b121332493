"""A trained recipe, made ready to show. All that the lab shows or exports is taken from one of these."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from museviz.datasets import Dataset
from museviz.ial import IALResult
from museviz.ial.peers import which_is_better
from museviz.ial.published import TABLES, PublishedTable
from museviz.labs.attributes import scene
from museviz.labs.attributes.recipe import CATALOGUE, Recipe
from museviz.labs.attributes.work import data_for, result_for
from museviz.labs.shared.cache import CACHE
from museviz.labs.shared.encoding import to_json
from museviz.labs.shared.jobs import Job
from museviz.labs.shared.own_data import OWN, Own, cache_key
from museviz.plots.attributes.details import draw_order_image
from museviz.plots.attributes.tracks import draw_criterion, draw_errors
from museviz.plots.charts.named_chart import Figure


@dataclasses.dataclass(frozen=True, eq=False)
class PreparedResult:
    recipe: Recipe
    own: Own[IALResult] | None
    data: Dataset | None  # A saved result has none.
    result: IALResult
    before: IALResult | None = None  # the same without the visitor's own plan
    whole: IALResult | None = None  # the same on all columns
    scene: str = ""

    @property
    def title(self) -> str:
        """The data's name, as the page and every saved figure and file give it."""
        return CATALOGUE["title"].get(self.recipe.data, self.result.name)

    @property
    def published(self) -> PublishedTable | None:
        """The paper's figures, if they are of this table and this criterion."""
        recipe = self.recipe
        as_in_paper = recipe.settings.criterion == "ad" and not (recipe.columns or recipe.without)
        return TABLES.get(recipe.data) if as_in_paper else None

    def results(self) -> dict[Recipe, IALResult]:
        """Each result that was trained for this picture, by its recipe."""
        recipe = self.recipe.for_training()
        recipes = (recipe, recipe.without_plan(), recipe.with_all_columns())
        trained = zip(recipes, (self.result, self.before, self.whole), strict=True)
        return {recipe: result for recipe, result in trained if result and self.data}

    def figures(self, tab: str, final: bool) -> dict[str, list[Figure]]:
        """The charts of a tab that do not depend on the step, by their place."""
        result, errors = self.result, draw_errors(self.result, final, self.before)
        if tab == "order":
            image = {"image": [draw_order_image(result, result.image_shape)]} if result.image_shape else {}
            return {"order": [errors], **image}
        return {
            "tracks": [errors, dataclasses.replace(errors, drawing=draw_criterion(result, final).drawing)]
        }


def picture_for(
    recipe: Recipe,
    own: Own[IALResult] | None,
    last: PreparedResult | None,
    job: Job,
    on_partial: Callable[[dict], None],
) -> tuple[PreparedResult, list[str]]:
    """Also a sentence for each field that had to be dropped. The `last` picture's results are used again."""
    if own and own.result and recipe == Recipe(OWN, own.result.settings):
        return _with_scene(PreparedResult(recipe, own, None, own.result), job), []
    data, known = data_for(recipe, own, job), last.results() if last and last.own is own else {}
    recipe, complaints = recipe.fitted_to(data)

    def trained(recipe: Recipe) -> IALResult:
        recipe = recipe.for_training()
        return known.get(recipe) or result_for(recipe, data, job, on_partial)

    result = trained(recipe)
    before = trained(recipe.without_plan()) if recipe.plan else None
    whole = trained(recipe.with_all_columns()) if recipe.columns else None
    return _with_scene(PreparedResult(recipe, own, data, result, before, whole), job), complaints


def _with_scene(picture: PreparedResult, job: Job) -> PreparedResult:
    recipe, result = picture.recipe, picture.result

    def compute() -> str:
        whole = picture.whole and {
            "error": scene.number(picture.whole.test_error),
            "columns": [len(recipe.columns), len(recipe.on_offer(picture.data)) if picture.data else 0],
        }
        played = scene.scene(result, picture.before, picture.title, picture.published)
        if picture.before and picture.data:
            pair = {"yours": result, f"“{picture.before.title}”": picture.before}
            played["comparison"] = which_is_better(pair, picture.data)
        chosen = {"without": recipe.without, "trust": recipe.trust, "plan": recipe.plan}
        return to_json(played | chosen | {"whole": whole})

    return dataclasses.replace(picture, scene=CACHE.get(cache_key(recipe, "scene"), job, compute, len))
