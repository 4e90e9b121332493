"""All that decides a training in the lab, and its form as a link."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from museviz import datasets
from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.datasets.wording import choices, listed
from museviz.ial import IALSettings, format_groups, parse_groups
from museviz.ial.columns import checked_columns, columns_of, features_of
from museviz.labs.shared.address import IGNORED, read_query
from museviz.labs.shared.own_data import OWN

CATALOGUE = datasets.catalogue().query("kind == 'table'").set_index("name")

# The caps decide how much work a training is, so a visitor gets no more than the sliders offer.
SETTINGS = {
    name: replace(setting, bounds=setting.slider[:2]) if setting.slider else setting
    for name, setting in IALSettings.declared().items()
}
DATA = Setting("data", "glass", "Data", "The table to learn from.", choices=(*CATALOGUE.index, OWN))
NAME_LISTS = {
    "without": Setting("without", "", "Without", "Columns to leave out of everything, such as a leak."),
    "trust": Setting("trust", "", "Trust", "Columns to rank although they look like leaks."),
    "columns": Setting("columns", "", "Columns", "The only columns to train on."),
}
PLANS = {
    "order": Setting("order", "", "Order", "An order of your own, along which groups are found."),
    "groups": Setting("groups", "", "Groups", "Groups of your own."),
}
_LETTERS_A_FEATURE = 20
# In the order in which they apply: each clears those after it that it would make meaningless.
LINK_FIELDS = {"data": DATA, **SETTINGS, **NAME_LISTS, **PLANS}


@dataclass(frozen=True)
class Recipe:
    data: str = DATA.default
    settings: IALSettings = field(default_factory=IALSettings)
    without: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # none means all
    plan: tuple[str, str] | None = None  # the visitor's own: a name from PLANS, and its notation
    trust: tuple[str, ...] = ()

    @staticmethod
    def from_query(query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
        """The columns and the plan are left unchecked, since that takes the data: see `fitted_to`."""
        values, complaints = read_query(LINK_FIELDS.values(), query)
        if values.get("order") and values.get("groups"):
            complaints.append(f"{IGNORED}order, since groups already have one.")
        recipe = Recipe()
        for name, value in values.items():
            recipe = recipe.changed(name, read_names(value) if name in NAME_LISTS else value)
        return recipe, complaints

    def changed(self, name: str, value: Any) -> Recipe:
        if name in PLANS:
            return replace(self, plan=(name, value)) if value else self
        if name == "columns":
            return replace(self, columns=tuple(value), plan=None)
        if name == "without":
            return replace(self, without=tuple(value), columns=(), plan=None)
        if name == "trust":
            return replace(self, trust=tuple(value))
        if name == "data":
            return Recipe(value, self.settings)
        return replace(self, settings=self.settings.changed(**{name: value}))

    def without_plan(self) -> Recipe:
        return replace(self, plan=None)

    def with_all_columns(self) -> Recipe:
        return self.changed("columns", ())

    def on_offer(self, data: Dataset) -> list[str]:
        """The columns that are not left out."""
        return [name for name in columns_of(data) if name not in self.without]

    def in_use(self, data: Dataset) -> list[str] | None:
        """The `columns` argument of `train`."""
        return list(self.columns) or (self.on_offer(data) if self.without else None)

    def checked(self, data: Dataset) -> Recipe:
        """With its columns and its plan written in the one standard way. An order loses any brackets."""
        if not (self.without or self.trust or self.columns or self.plan):
            return self
        places = columns_of(data)
        without = checked_columns(self.without, places) if self.without else []
        if not (offered := [name for name in places if name not in without]):
            raise InputError("That would leave out every column. Keep at least one.")
        columns = checked_columns(self.columns, offered) if self.columns else offered
        recipe = self.changed("without", without).changed("columns", () if columns == offered else columns)
        recipe = recipe.changed("trust", checked_columns(self.trust, places) if self.trust else ())
        if self.plan is None:
            return recipe
        (kind, text), numbers = self.plan, [place + 1 for place in features_of(data, columns)]
        if len(text) > _LETTERS_A_FEATURE * len(numbers):
            raise InputError(f"{kind} is too long for {len(numbers):,} features. Give each feature once.")
        groups: list[Any] = parse_groups(text, feature_numbers=numbers)
        if kind == "order":
            groups = [feature for group in groups for feature in group]
        return recipe.changed(kind, format_groups(groups, feature_numbers=numbers))

    def fitted_to(self, data: Dataset) -> tuple[Recipe, list[str]]:
        """The `checked` recipe, less any field of a link that does not fit the data, and why not."""
        recipe, complaints, known = Recipe(self.data, self.settings), [], columns_of(data)
        fields: dict[str, Any] = {}
        for name in NAME_LISTS:
            # One misspelt name must not bring back the other columns that a link leaves out.
            fields[name] = [column for column in getattr(self, name) if column in known]
            if unknown := [column for column in getattr(self, name) if column not in known]:
                hint = choices(unknown[0], known)
                complaints.append(f"{IGNORED}{name} names no such column as {listed(unknown)}. {hint}")
        for name, value in [*fields.items(), self.plan or ("order", "")]:
            try:
                recipe = recipe.changed(name, value).checked(data)
            except InputError as error:
                complaints.append(f"{IGNORED}{name}. {error}")
        return recipe, complaints

    def keywords(self) -> dict[str, Any]:
        """The arguments of `train` that are not at their defaults, but for the columns."""
        keywords = self.settings.differences(IALSettings()) | dict([self.plan] if self.plan else [])
        if "order" in keywords:
            # Groups are found along the visitor's order, whatever approach it is compared with.
            keywords.pop("approach", None)
        return keywords

    def for_ranking(self) -> Recipe:
        """Only what the ranking of columns depends on."""
        settings = {name: getattr(self.settings, name) for name in ("scaling", "split", "seed")}
        return replace(self, settings=IALSettings(**settings), columns=(), plan=None)

    def for_training(self) -> Recipe:
        """Only what a training depends on."""
        return replace(self, trust=())

    def for_approaches(self) -> Recipe:
        """Only what the comparison of approaches depends on."""
        settings = self.settings.changed(approach=IALSettings.approach, seed=0)
        return replace(self.for_training(), settings=settings, plan=None)

    def fields(self) -> dict[str, Any]:
        """What a link must say."""
        names = {name: write_names(getattr(self, name)) for name in NAME_LISTS if getattr(self, name)}
        return {"data": self.data, **self.without_plan().keywords(), **names, **self.keywords()}


def write_names(names: Iterable[str]) -> str:
    """As one line of a CSV file, since a name may hold a comma."""
    csv.writer(line := io.StringIO()).writerow(names)
    return line.getvalue().removesuffix("\r\n")


def read_names(text: str) -> list[str]:
    try:
        return [name for row in csv.reader(io.StringIO(text, newline="")) for name in row]
    except csv.Error:
        return [text]
