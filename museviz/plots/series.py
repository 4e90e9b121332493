"""How a sweep's columns and models are named and coloured, in figures and in the Compare lab alike."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from museviz.drawings.palette import ACCENT, CLASSES, LAYERS, MUTED
from museviz.experiments.models import MODELS, WHOLE
from museviz.experiments.statistics import lower_is_better
from museviz.ial import APPROACHES, IALSettings
from museviz.muse.settings import MuseSettings
from museviz.runs.measuring.metrics import MEASURES
from museviz.runs.recording.protocol import CHUNK_SIZE

# A heat map runs through these from its worst value to its best. They are stops of viridis.
RAMP = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")

_SETTINGS = {**IALSettings.declared(), **MuseSettings.declared(), CHUNK_SIZE.name: CHUNK_SIZE}
_LABELS = {
    **{name: setting.label for name, setting in _SETTINGS.items()},
    **{name: measure.title + " (%)" * measure.percent for name, measure in MEASURES.items()},
    "rows_per_second": "Rows a second",
    "detection_f1": "Detection F1",
    "seconds": "CPU seconds",
    **{f"{part}_error": f"{part.capitalize()} error (%)" for part in ("training", "validation", "test")},
}
_GUESSES = {"no-change": "dashed", "majority": "dotted"}
_RIVALS = {
    "arf": 0,
    "rnn": 1,
    "nse": 2,
    "logistic": 3,
    "tuned": 4,
    "bagging": 5,
    "boosting": 6,
    "adaptive-tree": 8,
}
# A race has more models than there are colours, so these four share colours and are dashed.
_SHARING = {"pnn": 0, "den": 1, "hat": 2, "olm": 3}
_DASHES = {**_GUESSES, **dict.fromkeys(_SHARING, "dashed")}
_COLOURS = {
    **{name: CLASSES[place] for name, place in (_RIVALS | _SHARING).items()},
    **dict.fromkeys(("paper", WHOLE), ACCENT),
    **dict.fromkeys(_GUESSES, MUTED),
}


class Look(NamedTuple):
    title: str
    colour: str
    dash: str


def axis_label(column: str) -> str:
    return _LABELS.get(column, column.replace("_", " ").capitalize())


def measure_name(column: str) -> str:
    """A column as a sentence names it: "macro F1"."""
    label = axis_label(column).removesuffix(" (%)")
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def ramp_of(column: str) -> tuple[str, ...]:
    """The colours of a heat map of that column, from its lowest value to its highest."""
    return RAMP[::-1] if lower_is_better(column) else RAMP


def shown_scale(column: str) -> int:
    """A sweep's accuracies run from 0 to 1, and are shown in %."""
    return 100 if column in MEASURES and MEASURES[column].percent else 1


def looks(names: Iterable[Any]) -> dict[Any, Look]:
    """A known model looks the same everywhere; other series take the colours that are left, in turn."""
    names = list(dict.fromkeys(names))
    taken = {_COLOURS.get(name) for name in names}
    free = itertools.cycle([colour for colour in (*CLASSES, *LAYERS[2::3]) if colour not in taken])
    titles = {**MODELS, **APPROACHES}
    return {
        name: Look(titles.get(name, str(name)), _COLOURS.get(name) or next(free), _DASHES.get(name, "solid"))
        for name in names
    }
