"""All that decides a run in the lab, and its forms as a link and as Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from museviz import datasets
from museviz._errors import InputError
from museviz._settings import Setting
from museviz.labs.shared.address import IGNORED, read_query
from museviz.labs.shared.own_data import OWN
from museviz.muse.model import MuseRNN
from museviz.muse.settings import MuseSettings
from museviz.runs.forks import FORBIDDABLE, FORCIBLE
from museviz.runs.protocol import CHUNK_SIZE

MAX_FORKS = 6
PRESETS = {"paper": MuseRNN().settings, "tuned": MuseRNN.tuned().settings}
CATALOGUE = datasets.catalogue().set_index("name")

# The window and the caps decide how much work a row is, so a visitor cannot set them.
MODEL_SETTINGS = {
    name: setting
    for name, setting in MuseSettings.declared().items()
    if setting.slider or isinstance(setting.default, bool) or name == "seed"
}
DATA = Setting("data", "lines", "Data", "The stream that the net learns from.")
ROWS = Setting("rows", 200_000, "Rows", "How much of a very long stream to use.", bounds=(1000, 5_000_000))
PRESET = Setting(
    "preset", "paper", "Model", "The paper's model, or ours with every change on.", choices=tuple(PRESETS)
)
DELAY = dataclasses.replace(CHUNK_SIZE, bounds=(1, 10_000))
ROW = Setting("row", 0, "Row", "The cursor.", bounds=(0, 10**15))
_FORKS = Setting("forks", "", "Forks", "What-ifs.")
LINK_FIELDS = {setting.name: setting for setting in (DATA, ROWS, PRESET, DELAY, _FORKS)} | MODEL_SETTINGS
_ORDERS = {
    "force": Setting("force", "", "Force", "An event to force.", choices=FORCIBLE),
    "forbid": Setting("forbid", "", "Forbid", "An event to forbid.", choices=FORBIDDABLE),
}


@dataclass(frozen=True)
class Fork:
    """The arguments of `Run.fork`. As text: `4321~eta:1.5~force:grow`."""

    row: int
    changes: tuple[tuple[str, Any], ...]

    @staticmethod
    def parse(text: str) -> Fork:
        row, *pairs = text.split("~")
        known, changes = {**MODEL_SETTINGS, **_ORDERS}, {}
        for name, _, value in (pair.partition(":") for pair in pairs):
            if name not in known:
                raise InputError(f"A fork cannot change {name[:40]!r}.")
            changes[name] = known[name].parse(value)
        return Fork(ROW.parse(row), tuple(changes.items()))

    def __str__(self) -> str:
        return "~".join([str(self.row), *(f"{name}:{value}".lower() for name, value in self.changes)])


@dataclass(frozen=True)
class Recipe:
    data: str = DATA.default  # a catalogue name, composed segments, or OWN
    rows: int = ROWS.default
    preset: str = PRESET.default
    settings: MuseSettings = field(default_factory=MuseSettings)
    chunk_size: int = DELAY.default
    forks: tuple[Fork, ...] = ()

    @staticmethod
    def from_query(query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
        values, complaints = read_query(LINK_FIELDS.values(), query)
        recipe = Recipe()
        # The preset resets the settings and any change drops the forks, so those come first and last.
        for name in sorted(values, key=lambda name: (name != "preset", name == "forks")):
            try:
                recipe = recipe.changed(name, values[name])
            except InputError as error:
                complaints.append(f"{IGNORED}{error}")
        return recipe, complaints

    @staticmethod
    def of_own(settings: MuseSettings, chunk_size: int) -> Recipe:
        preset = min(PRESETS, key=lambda name: len(settings.differences(PRESETS[name])))
        return Recipe(OWN, preset=preset, settings=settings, chunk_size=chunk_size)

    @property
    def cut_short(self) -> bool:
        """Whether the data is so long that `rows` applies."""
        return self.data in CATALOGUE.index and int(CATALOGUE["rows"][self.data]) > ROWS.default

    @property
    def composed(self) -> bool:
        return self.data != OWN and self.data not in CATALOGUE.index

    def changed(self, name: str, value: Any) -> Recipe:
        """With one field or setting changed. That makes another run, to which the forks no longer apply."""
        if name == "forks":
            return self.forked(*(Fork.parse(text) for text in value.split(",", MAX_FORKS) if text))
        changes: dict[str, Any] = {name: value}
        if name in MODEL_SETTINGS:
            changes = {"settings": self.settings.changed(**changes)}
        elif name == "preset":
            changes["settings"] = PRESETS[value].changed(seed=self.settings.seed)
        elif name == "data" and value != OWN and value not in CATALOGUE.index:
            if not any(letter.isdigit() for letter in value):
                raise InputError(f"There is no data set called {value[:40]!r}.")
            changes["data"] = datasets.format_segments(datasets.parse_segments(value))
        return dataclasses.replace(self, forks=(), **changes)

    def forked(self, *forks: Fork) -> Recipe:
        if len(self.forks) + len(forks) > MAX_FORKS:
            raise InputError(f"A run can be forked {MAX_FORKS} times. Undo a fork first.")
        return dataclasses.replace(self, forks=self.forks + forks)

    def parent(self) -> Recipe:
        """Without its last fork."""
        return dataclasses.replace(self, forks=self.forks[:-1])

    def fields(self) -> dict[str, Any]:
        """What a link must say: the data, and whatever is not at its default."""
        optional = {
            ROWS: self.rows if self.cut_short else ROWS.default,
            PRESET: self.preset,
            DELAY: self.chunk_size,
        }
        optional[_FORKS] = ",".join(map(str, self.forks))
        changed = self.settings.differences(PRESETS[self.preset])
        return {
            "data": self.data,
            **{setting.name: value for setting, value in optional.items() if value != setting.default},
            **{name: value for name, value in changed.items() if name in MODEL_SETTINGS},
        }

    def python(self, own_data: str, row: int, view: tuple[int, int] | None) -> str:
        """A script for this run and view. `own_data` is the expression that reads the user's own data."""
        data = f"mv.datasets.load({self.data!r}{f', rows={self.rows}' if self.cut_short else ''})"
        if self.data not in CATALOGUE.index:
            data = f"mv.datasets.compose({self.data!r})" if self.composed else own_data
        changed = _keywords(self.settings.differences(PRESETS[self.preset]))
        stretch = ", start={}, stop={}".format(*view) if view else ""
        lines = [
            "import museviz as mv",
            "",
            f"data = {data}",
            f"model = mv.MuseRNN{'.tuned' if self.preset == 'tuned' else ''}({changed})",
            f"run = mv.prequential(model, data, chunk_size={self.chunk_size})",
            *(
                f"before, run = run, run.fork({fork.row}, {_keywords(dict(fork.changes))})"
                for fork in self.forks
            ),
            f"print(run.explain({row}))",
            f"mv.plots.tracks(run{', before' if self.forks else ''}{stretch})",
        ]
        return "\n".join(lines)


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
