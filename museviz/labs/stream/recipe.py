"""All that decides a run in the lab, and its form as a link."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from museviz import datasets
from museviz._errors import InputError
from museviz._settings import Setting, Settings
from museviz.engine.model import MuseRNN
from museviz.labs.shared.address import IGNORED, read_query
from museviz.labs.shared.own_data import OWN
from museviz.labs.stream.models import MINE, MODEL_SETTINGS, PRESETS, OwnModel, in_link
from museviz.muse.settings import MuseSettings
from museviz.runs.recording import protocol
from museviz.runs.recording.forks import FORBIDDABLE, FORCIBLE, describe_changes
from museviz.runs.run import Run

MAX_FORKS = 6
CATALOGUE = datasets.catalogue().set_index("name")

DATA = Setting("data", "lines", "Data", "The stream that the net learns from.")
ROWS = Setting("rows", 200_000, "Rows", "How much of the stream to use.", bounds=(1000, 5_000_000))
PRESET = Setting(
    "preset", "paper", "Model", "The paper's model, or ours with every change on.", choices=tuple(PRESETS)
)
CHUNK_SIZE = dataclasses.replace(protocol.CHUNK_SIZE, bounds=(1, 10_000))
ROW = Setting("row", 0, "Row", "The cursor.", bounds=(0, 10**15))
_WITHOUT = Setting("without", "", "Left out", "The features that the net is not given.")
_FORKS = Setting("forks", "", "Forks", "What-ifs.")
# The keywords of `prequential` that a visitor may set. Each is a widget, a field of the link and a part of
# the exported Python. A setting with stops gets a slider over those; one with none gets the usual widget.
PROTOCOL_STOPS: dict[Setting, tuple[Any, ...]] = {
    CHUNK_SIZE: (1, 10, 50, 100, 250, 500, 1000, 2500),
    dataclasses.replace(protocol.DELAY, bounds=(0, 10_000)): (0, 1, 10, 100, 500, 1000, 5000),
    protocol.LABEL_SHARE: (0.01, 0.05, 0.1, 0.25, 0.5, 1.0),
    protocol.CLASS_WEIGHT: (),
    protocol.LABEL_SEED: (),
}
PROTOCOL_SETTINGS = {setting.name: setting for setting in PROTOCOL_STOPS}
_LAB_FIELDS = {s.name: s for s in (DATA, ROWS, PRESET, _WITHOUT, _FORKS)} | PROTOCOL_SETTINGS
LINK_FIELDS = _LAB_FIELDS | MODEL_SETTINGS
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
    def parse(text: str, settings: Mapping[str, Setting] = MODEL_SETTINGS) -> Fork:
        row, *pairs = text.split("~")
        known, changes = {**settings, **_ORDERS}, {}
        for name, _, value in (pair.partition(":") for pair in pairs):
            if name not in known:
                raise InputError(f"A fork cannot change {name[:40]!r}.")
            changes[name] = known[name].parse(value)
        return Fork(ROW.parse(row), tuple(changes.items()))

    def __str__(self) -> str:
        texts = ((name, v if isinstance(v, str) else str(v).lower()) for name, v in self.changes)
        return "~".join([str(self.row), *map(":".join, texts)])

    def keywords(self) -> dict[str, Any]:
        return {name.removeprefix(MINE): value for name, value in self.changes}


@dataclass(frozen=True)
class Recipe:
    data: str = DATA.default  # a catalogue name, composed segments, or OWN
    rows: int | None = None  # None is all of them, or the usual part of a very long stream
    preset: str = PRESET.default  # OWN for a user's `model`
    settings: Settings = field(default_factory=MuseSettings)
    protocol: tuple[tuple[str, Any], ...] = ()  # those of PROTOCOL_SETTINGS that are not at their defaults
    forks: tuple[Fork, ...] = ()  # in the order in which they were made
    model: OwnModel | None = None
    without: tuple[str, ...] = ()  # the features that are left out

    @staticmethod
    def from_query(query: Mapping[str, str], offered: OwnModel | None = None) -> tuple[Recipe, list[str]]:
        """A link that names no preset is of the model that is `offered`, if there is one."""
        recipe, complaints = Recipe(), []
        if query.get("preset", OWN if offered else "") == OWN:
            query = {name: text for name, text in query.items() if name != "preset"}
            if offered:
                recipe = recipe.of_model(offered)
            else:
                complaints.append(f"{IGNORED}it was made with someone's own model, which is not here.")
        values, more = read_query({**_LAB_FIELDS, **recipe.model_settings}.values(), query)
        # The settings are changes to the preset, and the data resets the rows and the features.
        # Any change drops the forks.
        for name in sorted(values, key=lambda name: (name not in ("preset", "data"), name == "forks")):
            try:
                recipe = recipe.changed(name, values[name])
            except InputError as error:
                more += [f"{IGNORED}{line}" for line in str(error).splitlines()]
        return recipe, complaints + more

    @staticmethod
    def of_own(run: Run) -> Recipe:
        """The recipe of a finished run that a visitor brought."""
        given = {name: getattr(run.protocol, name) for name in PROTOCOL_SETTINGS}
        recipe = Recipe(
            OWN, protocol=_not_default({k: v for k, v in given.items() if not isinstance(v, dict)})
        )
        if model := OwnModel.behind(run):
            return recipe.of_model(model)
        settings = run.replay.start.settings
        preset = min(PRESETS, key=lambda name: len(settings.differences(PRESETS[name])))
        return dataclasses.replace(recipe, preset=preset, settings=settings)

    def of_model(self, model: OwnModel) -> Recipe:
        settings = model.start.changed(**self.kept_by(model.settings))
        return dataclasses.replace(self, preset=OWN, settings=settings, model=model, forks=())

    def kept_by(self, offered: Mapping[str, Setting]) -> dict[str, Any]:
        """The visitor's changes to those settings that a model with the `offered` ones shares."""
        shared = (name for name, setting in self.model_settings.items() if offered.get(name) == setting)
        return {name: self.differences[name] for name in shared if name in self.differences}

    @property
    def model_settings(self) -> Mapping[str, Setting]:
        """Those that a visitor may change, by their names in a link."""
        return self.model.settings if self.model else MODEL_SETTINGS

    @property
    def differences(self) -> dict[str, Any]:
        """The settings that are not those of the preset, or of the user's model as it was given."""
        return self.settings.differences(self.model.start if self.model else PRESETS[self.preset])

    def make_model(self) -> Any:
        return self.model.make(self.settings) if self.model else MuseRNN(**self.settings.as_dict())

    @property
    def row_limit(self) -> int | None:
        """How many rows of the data are used, if not all."""
        is_long = self.data in CATALOGUE.index and int(CATALOGUE["rows"][self.data]) > ROWS.default
        return self.rows or (ROWS.default if is_long else None)

    @property
    def composed(self) -> bool:
        return self.data != OWN and self.data not in CATALOGUE.index

    def changed(self, name: str, value: Any) -> Recipe:
        """With one field or setting changed. That makes another run, to which the forks no longer apply."""
        if name == "forks":
            return self.forked(*_parse_forks(value, self.model_settings))
        changes: dict[str, Any] = {name: value}
        if name in self.model_settings:
            changes = {"settings": self.settings.changed(**{name.removeprefix(MINE): value})}
        elif name == "without":
            changes = {name: tuple(dict.fromkeys(map(unquote, filter(None, value.split(",")))))}
        elif name == "rows":
            length = CATALOGUE["rows"].get(self.data, math.inf)
            usual = value >= length if length <= ROWS.default else value == ROWS.default and length < math.inf
            changes["rows"] = None if usual else value
        elif name in PROTOCOL_SETTINGS:
            changes = {"protocol": _not_default(dict(self.protocol) | changes)}
        elif name == "preset":
            changes |= {"settings": PRESETS[value].changed(**self.kept_by(MODEL_SETTINGS)), "model": None}
        elif name == "data" and value != OWN and value not in CATALOGUE.index:
            if not any(letter.isdigit() for letter in value):
                raise InputError(f"There is no data set called {value[:40]!r}.")
            changes["data"] = datasets.format_segments(datasets.parse_segments(value))
        if name == "data":
            changes |= {"rows": None, "without": ()}
        return dataclasses.replace(self, forks=(), **changes)

    def forked(self, *forks: Fork) -> Recipe:
        if len(self.forks) + len(forks) > MAX_FORKS:
            raise InputError(f"A run can be forked {MAX_FORKS} times. Undo a fork first.")
        return dataclasses.replace(self, forks=self.forks + forks)

    def parent(self) -> Recipe:
        """Without its last fork."""
        return dataclasses.replace(self, forks=self.forks[:-1])

    def unforked(self) -> Recipe:
        return dataclasses.replace(self, forks=())

    def in_row_order(self) -> Recipe:
        """With its forks in the order in which they must be applied, for all of them to be in force."""
        return dataclasses.replace(self, forks=tuple(sorted(self.forks, key=lambda fork: fork.row)))

    def values(self) -> dict[str, Any]:
        """What each control shows."""
        defaults = {name: setting.default for name, setting in PROTOCOL_SETTINGS.items()}
        own = {"data": self.data, "rows": self.row_limit or ROWS.default, "preset": self.preset}
        return own | defaults | dict(self.protocol) | in_link(self.settings.as_dict())

    def fields(self) -> dict[str, Any]:
        """What a link must say: the data, and whatever is not at its default."""
        preset = self.preset != PRESET.default and self.preset
        # A feature's own name may hold a comma.
        without = ",".join(name.replace("%", "%25").replace(",", "%2C") for name in self.without)
        optional = {
            "rows": self.rows,
            "without": without,
            "preset": preset,
            "forks": ",".join(map(str, self.forks)),
        }
        changed = in_link(self.differences)
        return {
            "data": self.data,
            **{name: value for name, value in optional.items() if value},
            **dict(self.protocol),
            **{name: value for name, value in changed.items() if name in self.model_settings},
        }

    def title(self, own_name: str) -> str:
        """Its name among other runs: `Lines, tuned, eta 1.5, forked at 3,000`."""
        data = (
            own_name
            if self.data == OWN
            else CATALOGUE["title"].get(self.data, re.sub(r"(?<=paint)\w+", "ed", self.data))
        )
        rest = {k: v for k, v in self.fields().items() if k not in ("data", "preset", "forks", "without")}
        rest |= {"without": " and ".join(self.without)} if self.without else {}
        forks = [f"forked at {fork.row:,}" for fork in self.forks]
        return ", ".join(
            filter(
                None, [data, self.model.title if self.model else self.preset, describe_changes(rest), *forks]
            )
        )


def _parse_forks(text: str, settings: Mapping[str, Setting]) -> list[Fork]:
    """The forks of a link, or an InputError with a line for each bad one."""
    forks, faults = [], []
    for one in filter(None, text.split(",", MAX_FORKS)):
        try:
            forks.append(Fork.parse(one, settings))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return forks


def _not_default(protocol: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    given = ((name, protocol.get(name, setting.default)) for name, setting in PROTOCOL_SETTINGS.items())
    return tuple((name, value) for name, value in given if value != PROTOCOL_SETTINGS[name].default)
