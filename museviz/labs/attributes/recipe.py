"""All that decides a training in the lab, and its forms as a link and as Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz import datasets
from museviz._errors import InputError
from museviz._settings import Setting
from museviz.ial import IALSettings, format_groups, parse_groups
from museviz.labs.shared.address import read_query
from museviz.labs.shared.own_data import OWN

CATALOGUE = datasets.catalogue().query("kind == 'table'").set_index("name")

# The caps decide how much work a training is, so a visitor gets no more than the sliders offer.
SETTINGS = {
    name: dataclasses.replace(setting, bounds=setting.slider[:2]) if setting.slider else setting
    for name, setting in IALSettings.declared().items()
}
DATA = Setting("data", "glass", "Data", "The table to learn from.", choices=(*CATALOGUE.index, OWN))
PLANS = {
    "order": Setting("order", "", "Order", "An order of your own, along which groups are found."),
    "groups": Setting("groups", "", "Groups", "Groups of your own."),
}
_LETTERS_A_FEATURE = 20
LINK_FIELDS = {"data": DATA, **SETTINGS, **PLANS}


@dataclass(frozen=True)
class Recipe:
    data: str = DATA.default
    settings: IALSettings = field(default_factory=IALSettings)
    plan: tuple[str, str] | None = None  # the visitor's own: a name from PLANS, and its notation

    @staticmethod
    def from_query(query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
        """The plan is left unchecked, since that takes the data: see `checked`."""
        values, complaints = read_query(LINK_FIELDS.values(), query)
        recipe = Recipe()
        for name, value in values.items():
            recipe = recipe.changed(name, value)
        return recipe, complaints

    def changed(self, name: str, value: Any) -> Recipe:
        if name in PLANS:
            return dataclasses.replace(self, plan=(name, value)) if value else self
        if name == "data":
            return dataclasses.replace(self, data=value, plan=None)
        return dataclasses.replace(self, settings=self.settings.changed(**{name: value}))

    def without_plan(self) -> Recipe:
        return dataclasses.replace(self, plan=None)

    def checked(self, features: int) -> Recipe:
        """With its plan written in the one standard way. An order loses any brackets."""
        if self.plan is None:
            return self
        kind, text = self.plan
        if len(text) > _LETTERS_A_FEATURE * features:
            raise InputError(f"{kind} is too long for {features:,} features. Give each feature once.")
        groups: list[Any] = parse_groups(text, features)
        if kind == "order":
            groups = [feature for group in groups for feature in group]
        return self.changed(kind, format_groups(groups))

    def keywords(self) -> dict[str, Any]:
        """The arguments of `train` that are not at their defaults."""
        keywords = self.settings.differences(IALSettings()) | dict([self.plan] if self.plan else [])
        if "order" in keywords:
            # Groups are found along the visitor's order, whatever approach it is compared with.
            keywords.pop("approach", None)
        return keywords

    def fields(self) -> dict[str, Any]:
        """What a link must say."""
        return {"data": self.data, **self.without_plan().keywords(), **self.keywords()}

    def python(self, own_code: str, saved: bool, step: int, final: bool) -> str:
        """A script for this view. `own_code` reads the user's own data, or their `saved` result."""

        def trained(recipe: Recipe) -> str:
            return f"mv.ial.train(data{''.join(f', {k}={v!r}' for k, v in recipe.keywords().items())})"

        data = own_code if self.data == OWN else f"mv.datasets.load({self.data!r})"
        making = [f"result = {data}"] if saved else [f"data = {data}", f"result = {trained(self)}"]
        other, last = ", before" * bool(self.plan), ", final=True" * final
        lines = [
            "import museviz as mv",
            "",
            *making,
            *([f"before = {trained(self.without_plan())}"] if self.plan else []),
            "print(result)",
            f"mv.plots.epochs(result, {step}{last})",
            f"mv.plots.step_errors(result{other}{last})",
        ]
        return "\n".join(lines)
