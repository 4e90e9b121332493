"""What a visitor asks of the Compare lab, as link fields, as a sweep and as Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from museviz._settings import Setting
from museviz.datasets import Dataset
from museviz.engine.model import MuseRNN
from museviz.experiments.cells import Cell
from museviz.experiments.models import NO_LAYERS, PRESETS, WATCHABLE, WHOLE, ablations
from museviz.experiments.sweeps import plan
from museviz.labs.shared.address import read_query, write_query
from museviz.labs.shared.own_data import OWN, TABLE
from museviz.labs.stream.recipe import CATALOGUE, MODEL_SETTINGS, PRESET, PROTOCOL_SETTINGS, ROWS
from museviz.learners.baselines import BASELINES
from museviz.muse import detectors
from museviz.runs.measuring.metrics import MEASURES

# A grid takes the model's default and the first few others, so a finer one reuses a coarser one's runs.
ETAS = (0.05, 0.5, 1.5, 0.2, 3.0, 0.1, 1.0, 0.35, 2.0, 0.75, 5.0)
EPSILONS = (0.01, 0.1, 0.5, 0.03, 0.2, 0.003, 0.05, 0.3, 0.001, 0.8, 0.15)
# It takes 11 seeds to tell any two of nine detectors apart.
USUAL_SEEDS, MAX_SEEDS = 12, 20
# Retention is shown for these ablations, after this many labels, on streams of at most this many concepts.
RETAINING, RETENTION_LABELS, MAX_CONCEPTS = (WHOLE, NO_LAYERS), 100, 12
# A stream is cut to this many values, and River's models stay out of a race on more features than this.
MAX_VALUES = 16_000_000
MAX_RIVER_FEATURES = 100

SLIDERS = ("eta", "epsilon", "learning_rate")
PROTOCOL = ("chunk_size", "delay", "label_share")
STREAMS = tuple(CATALOGUE.query("kind == 'stream'").index)
# The fields that each view reads, besides `data`, `seed` and those of the PROTOCOL.
VIEWS = {
    "grid": ("preset", "learning_rate", "metric", "size"),
    "seeds": ("preset", *SLIDERS, "seeds"),
    "ablations": ("preset", *SLIDERS, "seeds"),
    "detectors": ("preset", *SLIDERS, "seeds"),
    "race": ("rows",),
}
# fmt: off
FIELDS = {setting.name: setting for setting in (
    Setting("view", "grid", "View", "What to compare.", choices=tuple(VIEWS)),
    Setting("data", "lines", "Data", "The stream that every model learns from.", choices=STREAMS),
    PRESET,
    *(MODEL_SETTINGS[name] for name in SLIDERS),
    *(PROTOCOL_SETTINGS[name] for name in PROTOCOL),
    Setting("metric", "accuracy", "Colour by", "What the heat map shows of each run.",
            choices=(*MEASURES, "layers", "units")),
    Setting("size", 7, "Values on each axis", "How fine the heat map is.",
            bounds=(3, len(ETAS)), slider=(3, len(ETAS), 1)),
    Setting("seeds", USUAL_SEEDS, "Seeds", "How many runs to make of each model, counting up from the seed.",
            bounds=(2, MAX_SEEDS), slider=(2, MAX_SEEDS, 1)),
    Setting("rows", 10_000, "Rows", "How far into the stream the race goes.", bounds=(1000, 50_000)),
    dataclasses.replace(MODEL_SETTINGS["seed"], bounds=(0, 2**32 - MAX_SEEDS)),
)}
# fmt: on


@dataclass(frozen=True, eq=False)
class Question:
    chosen: Mapping[str, Any]  # Checked values; the other fields are at their defaults.
    own_models: Mapping[str, Any] = field(default_factory=dict)  # A user's, by title, for the race.
    table: str = ""  # the upload that its links must name

    @staticmethod
    def from_query(query: Mapping[str, str]) -> tuple[Question, list[str]]:
        settings = {**FIELDS, "data": dataclasses.replace(FIELDS["data"], choices=(*STREAMS, OWN))}
        values, complaints = read_query(settings.values(), query)
        return Question(values), complaints

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Question) and self.fields() == other.fields()

    def __getitem__(self, name: str) -> Any:
        return self.chosen.get(name, self._default(name))

    def _default(self, name: str) -> Any:
        return getattr(PRESETS[self["preset"]]().settings, name) if name in SLIDERS else FIELDS[name].default

    def changed(self, name: str, value: Any) -> Question:
        """Another preset brings its own values for the sliders."""
        kept = {k: v for k, v in self.chosen.items() if name != "preset" or k not in SLIDERS}
        return Question({**kept, name: value}, self.own_models)

    def fields(self) -> dict[str, Any]:
        """The shortest link to it."""
        return {name: self[name] for name in FIELDS if name == "data" or self[name] != self._default(name)}

    def reads(self, name: str) -> bool:
        return name in ("data", "seed", *PROTOCOL, *VIEWS[self["view"]])

    def most_rows(self, features: int) -> int:
        most = min(ROWS.default, max(1, MAX_VALUES // features // 1000) * 1000)
        return min(most, self["rows"]) if self.reads("rows") else most

    def model(self) -> MuseRNN:
        return PRESETS[self["preset"]](**self._moved())

    def _moved(self) -> dict[str, float]:
        return {name: value for name, value in self.fields().items() if name in SLIDERS and self.reads(name)}

    def _late_or_few(self) -> dict[str, Any]:
        return {name: value for name, value in self.fields().items() if name in PROTOCOL[1:]}

    def axes(self) -> dict[str, Any]:
        """The keywords of the sweep."""
        axes = {"chunk_size": self["chunk_size"], "seed": self["seed"], **self._late_or_few()}
        if self["view"] == "detectors":
            axes["detector"] = list(detectors.available())
        if self.reads("seeds"):
            axes["seed"] = list(range(self["seed"], self["seed"] + self["seeds"]))
        if self.reads("size"):
            for name, values in (("eta", ETAS), ("epsilon", EPSILONS)):
                axes[name] = sorted([*dict.fromkeys((self._default(name), *values))][: self["size"]])
        return axes

    def models(self, data: Dataset) -> Any:
        if self["view"] == "race":
            narrow = data.X.shape[1] <= MAX_RIVER_FEATURES
            rivals = [name for name, b in BASELINES.items() if b.available and (narrow or not b.from_river)]
            names = [
                *PRESETS,
                *rivals,
                *(name for name in WATCHABLE if name != "olm" or "boosting" in rivals),
            ]
            return {**dict(zip(names, names, strict=True)), **self.own_models} if self.own_models else names
        if self["view"] == "ablations":
            return ablations(self.model())
        baseline = {"no-change": "no-change"} if self["view"] == "seeds" else {}
        return {self["preset"]: self.model(), **baseline}

    def cells(self, data: Dataset) -> list[Cell]:
        cells = plan(data, self.models(data), None, self.axes())
        if self["view"] != "ablations" or not _shows_retention(data):
            return cells
        wanted = [(model, self["seed"]) for model in RETAINING]
        return [
            cell.with_retention(RETENTION_LABELS)
            if (cell.labels["model"], cell.labels["seed"]) in wanted
            else cell
            for cell in cells
        ]

    def retention_code(self, cell: Cell) -> str:
        """The call of `museviz.plots` that draws a cell's retention."""
        protocol = "".join(f", {name}={value}" for name, value in self.fields().items() if name in PROTOCOL)
        run = f"mv.prequential(mv.{MuseRNN(**cell.options['settings'])!r}, data{protocol})"
        return f"retention({run}.retention(labels={RETENTION_LABELS}))"

    def stream_link(self, cell: Cell, length: int) -> str:
        """The stream lab's address for the run of a MUSE-RNN cell, on a stream of `length` rows in all."""
        settings = cell.options["settings"]
        preset = self["preset"] if self.reads("preset") else cell.labels["model"]
        usual = PRESETS[preset]().settings.as_dict()
        fields = {
            "data": self["data"],
            "eta": settings["eta"],
            "epsilon": settings["epsilon"],
            "preset": preset,
        }
        fields |= {TABLE: self.table} if self.table and self["data"] == OWN else {}
        fields |= {"chunk_size": self["chunk_size"], "seed": settings["seed"], **self._late_or_few()}
        if len(cell.data) < length:
            fields["rows"] = len(cell.data)
        return "stream" + write_query(fields | {k: v for k, v in settings.items() if v != usual[k]})

    def _race_code(self, data: Dataset) -> str:
        models = self.models(data)
        if not self.own_models:
            return repr(models)
        pairs = (f"{name!r}: {'...' if name in self.own_models else repr(name)}" for name in models)
        return f"{{{', '.join(pairs)}}}  # Put your models in place of the dots."

    def python(self, data: Dataset, own_code: str, figures: list[str], ranking: str) -> str:
        """Code that makes the view's figures; each of `figures` is a call on `table` or `windows`.

        `own_code` reads the visitor's own data, and `ranking` is the call behind the verdict.
        """
        source = f"mv.datasets.load({self['data']!r}, rows={len(data)})"
        moved = ", ".join(f"{name}={value}" for name, value in self._moved().items())
        model = f"mv.MuseRNN{'.tuned' if self['preset'] == 'tuned' else ''}({moved})"
        models = {
            "grid": model,
            "detectors": model,
            "seeds": f"{{{self['preset']!r}: {model}, 'no-change': 'no-change'}}",
            "ablations": f"mv.experiments.ablations({model})",
            "race": self._race_code(data),
        }
        lines = [
            "import museviz as mv\nfrom museviz import plots\n",
            f"data = {own_code if self['data'] == OWN else source}",
            f"model = {models[self['view']]}",
            f"axes = {self.axes()}",
        ]
        for name, more in (("table", ""), ("windows", "windows=True, ")):
            if any(f"({name}" in call for call in (*figures, ranking)):
                lines.append(f"{name} = mv.sweep(data, model, {more}**axes)")
        lines += [f"print(mv.experiments.{ranking})"] * bool(ranking)
        return "\n".join([*lines, *(f"plots.{figure}" for figure in figures)])


def _shows_retention(data: Dataset) -> bool:
    """Whether the stream has a few concepts, each with labels enough to learn from and to test on."""
    labelled = [int((codes >= 0).sum()) for codes in np.split(data.codes, data.drifts)]
    return 2 <= len(labelled) <= MAX_CONCEPTS and min(labelled) >= 2 * RETENTION_LABELS
