"""Make your own drift: a stream of two features, put together from segments."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from museviz._errors import InputError
from museviz._settings import Setting
from museviz.datasets.dataset import Dataset
from museviz.datasets.wording import quoted

MAX_SEGMENTS = 50
MAX_ROWS = 5_000_000
SEED = Setting("seed", 0, "Seed", "Seeds the rows and the noise.", bounds=(0, 2**63 - 1))

_Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _line(degrees: int) -> tuple[str, _Rule]:
    angle = np.radians(degrees)
    return f"A straight border facing {degrees}°", lambda a, b: a * np.cos(angle) + b * np.sin(angle) > 0


# Each takes about half of the square, so that the majority class tells nothing.
_CONCEPTS: dict[str, tuple[str, _Rule]] = {
    **{f"line{degrees}": _line(degrees) for degrees in (20, 80, 140, 200)},
    "xor": ("Opposite quarters share a class", lambda a, b: a * b < 0),
    "disc": ("A disc in the middle", lambda a, b: a**2 + b**2 < 0.63),
    "ring": ("A ring around the middle", lambda a, b: np.abs(a**2 + b**2 - 0.5) < 0.32),
    "stripes": ("Four upright stripes", lambda a, b: np.sin(2 * np.pi * a) > 0),
    "wave": ("A border that rises and falls", lambda a, b: b > 0.6 * np.sin(np.pi * a)),
}
CONCEPTS: Mapping[str, str] = MappingProxyType({name: text for name, (text, _) in _CONCEPTS.items()})

# A painted concept is a grid of cells with a bit each. Its name holds them in hexadecimal, the top row first.
PAINT, PAINT_SIDE = "paint", 16
_PAINTED = re.compile(rf"{PAINT}[0-9a-f]{{{PAINT_SIDE**2 // 4}}}")


def rule_of(concept: str) -> _Rule:
    if concept in _CONCEPTS:
        return _CONCEPTS[concept][1]
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(concept.removeprefix(PAINT)), np.uint8))
    cells = bits.reshape(PAINT_SIDE, PAINT_SIDE)[::-1].astype(bool)
    return lambda a, b: cells[tuple(((np.array([b, a]) + 1) / 2 * PAINT_SIDE).astype(int))]


SEGMENT_SETTINGS = (
    Setting("concept", "xor", "Concept", "The rule that labels the rows.", choices=tuple(CONCEPTS)),
    Setting("rows", 4000, "Rows", "The length of the segment.", bounds=(1, MAX_ROWS)),
    Setting("noise", 0.0, "Noise", "The share of labels that are flipped.", bounds=(0, 0.5)),
    Setting("transition", 0, "Transition", "Rows of gradual change; 0 is abrupt.", bounds=(0, MAX_ROWS)),
)
_SEGMENT = re.compile(r"(\w+)-(\d{1,9})(?:-n(\d*\.?\d+))?(?:-t(\d{1,9}))?", re.ASCII)


@dataclasses.dataclass(frozen=True)
class Segment:
    """A stretch of a composed stream, in which one rule labels the rows.

    Parameters
    ----------
    concept : str
        One of `CONCEPTS`. It may also be a drawing, as the stream lab's Compose dialog makes one: "paint" and
        64 hexadecimal digits, whose bits are the classes of a 16 × 16 grid, from its top left.
    rows : int, default 4000
        The segment's length.
    noise : float, default 0
        The share of labels that are flipped, up to 0.5.
    transition : int, default 0
        Over this many first rows, the chance that a row follows the previous concept falls from 1 to 0.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.Segment("ring", 3000, noise=0.05)
    Segment(concept='ring', rows=3000, noise=0.05, transition=0)
    """

    concept: str
    rows: int = 4000
    noise: float = 0.0
    transition: int = 0

    def __post_init__(self) -> None:
        is_painted = isinstance(self.concept, str) and _PAINTED.fullmatch(self.concept)
        for field in SEGMENT_SETTINGS[1 if is_painted else 0 :]:
            object.__setattr__(self, field.name, field.check(getattr(self, field.name)))
        if self.transition > self.rows:
            raise InputError(
                f"A transition of {self.transition:,} rows does not fit in {self.rows:,}. Shorten it."
            )


def parse_segments(text: str) -> list[Segment]:
    """The segments that a stream's text form stands for.

    Parameters
    ----------
    text : str
        Segments joined by `_`. Each is `concept-rows`, then `-n` and its noise and `-t` and its transition
        if it has them.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.parse_segments("xor-4000_disc-4000-n0.05-t500")[1]
    Segment(concept='disc', rows=4000, noise=0.05, transition=500)
    """
    segments: list[Segment] = []
    for part in text.strip().split("_", MAX_SEGMENTS):
        if len(segments) == MAX_SEGMENTS:
            raise InputError(f"A stream has from 1 to {MAX_SEGMENTS} segments. Remove some.")
        if not (match := _SEGMENT.fullmatch(part)):
            raise InputError(
                f"{quoted(part)} is not a segment. Write concept-rows, then -n and the noise and -t and the "
                "transition if you want them, and join segments with _, as in xor-4000_disc-4000-n0.05-t500."
            )
        concept, rows, noise, transition = match.groups("0")
        segments.append(Segment(concept, int(rows), float(noise), int(transition)))
    return _checked(segments)


def format_segments(segments: Sequence[Segment]) -> str:
    """A stream's text form, which needs no escaping in a URL.

    Parameters
    ----------
    segments : list of Segment
        From 1 to 50 of them.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.datasets.format_segments([mv.datasets.Segment("xor"), mv.datasets.Segment("disc", 500, noise=0.1)])
    'xor-4000_disc-500-n0.1'
    """
    return "_".join(
        f"{segment.concept}-{segment.rows}"
        + (f"-n{np.format_float_positional(segment.noise)}" if segment.noise else "")
        + (f"-t{segment.transition}" if segment.transition else "")
        for segment in _checked(segments)
    )


def _checked(segments: Sequence[Segment]) -> list[Segment]:
    if not isinstance(segments, Sequence) or not all(isinstance(segment, Segment) for segment in segments):
        raise InputError("A stream is a list of Segments, or their text form, such as xor-4000_disc-4000.")
    if not 1 <= len(segments) <= MAX_SEGMENTS:
        raise InputError(f"A stream has from 1 to {MAX_SEGMENTS} segments, not {len(segments)}.")
    if (rows := sum(segment.rows for segment in segments)) > MAX_ROWS:
        raise InputError(
            f"The segments add up to {rows:,} rows, and the limit is {MAX_ROWS:,}. Shorten them."
        )
    return list(segments)


def compose(spec: str | Sequence[Segment], seed: int = 0) -> Dataset:
    """Make a stream of your own, with two features on the square [-1, 1]² and two classes.

    Parameters
    ----------
    spec : str or list of Segment
        Up to 50 segments and 5,000,000 rows, or their text form.
    seed : int, default 0
        Decides the rows and the noise.

    Returns
    -------
    Dataset
        Its `drifts` are the rows at which a new concept begins to set in.

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.datasets.compose("xor-1000_ring-500")
    >>> len(data), data.drifts
    (1500, [1000])
    """
    segments = parse_segments(spec) if isinstance(spec, str) else _checked(spec)
    seed = SEED.check(seed)
    points, labels, drifts, start = [], [], [], 0
    for index, segment in enumerate(segments):
        # A generator each, so that editing one segment leaves the rows of the others as they were.
        draws = np.random.default_rng([seed, index]).random((segment.rows, 4))
        X = draws[:, :2] * 2 - 1
        y = rule_of(segment.concept)(*X.T)
        if index and (before := segments[index - 1].concept) != segment.concept:
            drifts.append(start)
            old = np.flatnonzero(draws[: segment.transition, 2] > np.linspace(0, 1, segment.transition))
            y[old] = rule_of(before)(*X[old].T)
        points.append(X)
        labels.append(y ^ (draws[:, 3] < segment.noise))
        start += segment.rows
    y = np.concatenate(labels).astype(np.int64)
    data = Dataset(np.concatenate(points), y, classes=[0, 1], drifts=drifts, name=format_segments(segments))
    data.is_public = True
    return data
