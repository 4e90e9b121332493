"""Why this answer? What the model said at one row, what was right, and what decided it.

A cause is named only if taking it away changes the answer, and to take a part or a feature away is to hold it
at its usual value. No sentence here quotes the row's own values.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from museviz._errors import InputError
from museviz.datasets.wording import quoted
from museviz.runs.explaining.attribution import Contest, Split

if TYPE_CHECKING:
    from museviz.runs.run import Run

MIN_RECENT = 10  # rows that must have come before, for anything to be usual
MOST_TOGETHER = 3
MOST_NAMED_FEATURES = 4
MOST_TRIED_FEATURES = 100  # of a model that has parts to name instead


@dataclass(frozen=True)
class Answer:
    """The model's answer to one row, and its causes.

    Attributes
    ----------
    said, label
        The model's answer and the row's label, each None if there is none.
    verdict : str
        The sentence that gives those two.
    causes : list of str
        The sentences on what decided the answer. A run without its data has none.
    parts, features : dict
        Each part, and each feature, whose usual value would have changed the answer, with the class that the
        model would then have said.
    together : dict
        If no single part decided: the few that did so between them, as a tuple, with that class.
    """

    said: Any
    label: Any
    verdict: str
    causes: list[str] = field(default_factory=list)
    parts: dict[str, Any] = field(default_factory=dict)
    features: dict[str, Any] = field(default_factory=dict)
    together: dict[tuple[str, ...], Any] = field(default_factory=dict)

    @property
    def sentences(self) -> list[str]:
        """The verdict, and then the causes."""
        return [self.verdict, *self.causes]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def answer_at(run: Run, row: int, contest: Contest | None = None) -> Answer:
    """Give the row's `contest` if it is at hand, to save a replay."""
    recorded, names = run.record.rows[row - run.rows.start], (*run.classes, None)
    said, label = names[recorded["predicted"]], names[recorded["label"]]
    verdict = _verdict(said, label)
    if said is None or run.data is None:
        return Answer(said, label, verdict)
    if recorded["no_change"] < 0:
        return Answer(said, label, verdict, ["No label had arrived yet, so there was nothing to go on."])
    if row - run.rows.start < MIN_RECENT:
        return Answer(said, label, verdict, ["Too few rows came before this one to say what is usual."])
    try:
        return _explained(contest or Contest.at(run, row), label)
    except InputError as refusal:
        return Answer(said, label, verdict, [str(refusal)])


def _explained(contest: Contest, label: Any) -> Answer:
    classes, split = contest.model.classes, contest.split
    said = classes[contest.answer]
    verdict = _verdict(said, label)
    if contest.p[contest.answer] <= contest.p[contest.runner_up]:
        other = _class(classes[contest.runner_up])
        return Answer(said, label, verdict, [f"The model held {other} to be at least as likely."])

    parts = {name: classes[code] for name, code in contest.deciding_parts().items()}
    together = {} if parts or split is None else _deciding_together(contest, split)
    causes = [] if split is None else [_part_sentence(contest, split, parts, together)]
    features = {}
    if split is None or len(contest.raw) <= MOST_TRIED_FEATURES:
        features = {name: classes[code] for name, code in contest.deciding_features().items()}
    if features:
        causes.append(_feature_sentence(features))
    elif split is None:
        causes.append("No single feature decided it: with any one at its usual value, the answer stays.")
    return Answer(said, label, verdict, causes, parts, features, together)


def _verdict(said: Any, label: Any) -> str:
    if said is None:
        return "The model gave no answer" + (
            "." if label is None else f", and the label was {quoted(label)}."
        )
    if label is None:
        return f"The model said {_class(said)}. The row has no label."
    if said == label:
        return f"The model said {_class(said)}, which was right."
    return f"The model said {_class(said)}, but the label was {quoted(label)}."


def _largest_pushes(contest: Contest, split: Split) -> list[str]:
    """The few parts that did most for the answer."""
    leads = {name: contest.lead_in(push) for name, push in split.pushes.items()}
    return sorted((name for name in leads if leads[name] > 0), key=lambda name: -leads[name])[:MOST_TOGETHER]


def _deciding_together(contest: Contest, split: Split) -> dict[tuple[str, ...], Any]:
    logits, largest = split.logits, _largest_pushes(contest, split)
    for count, name in enumerate(largest, 1):
        logits = logits - split.pushes[name]
        if logits.argmax() != contest.answer:
            return {tuple(largest[:count]): contest.model.classes[logits.argmax()]}
    return {}


def _part_sentence(
    contest: Contest, split: Split, parts: dict[str, Any], together: dict[tuple[str, ...], Any]
) -> str:
    runner_up = _class(contest.model.classes[contest.runner_up])
    lead = f"It led {runner_up} by {_log_odds(contest.lead_in(split.logits))} in log odds"
    if parts:
        (name, instead), *others = parts.items()
        push = contest.lead_in(split.pushes[name])
        # A part can also decide by holding down a third class, and then it adds less than the lead.
        added = f", which added {_log_odds(push)}" if push >= contest.lead_in(split.logits) else ""
        sentence = (
            f"{lead}. What decided it was {_named([name], split)}{added}: with that part at its usual "
            f"value, the answer would have been {_class(instead)}."
        )
        also = _named([name for name, _ in others], split)
        if len(others) > 1:
            return f"{sentence} Taking away any one of these would also have changed it: {also}."
        return f"{sentence} Taking away {also} would also have changed it." if others else sentence
    for names, instead in together.items():
        return (
            f"{lead}, and no single part decided it. Between them, {_named(names, split)} did: at "
            f"their usual values, the answer would have been {_class(instead)}."
        )
    sentence, usual = f"{lead}, and no single part decided it.", contest.lead_in(split.usual)
    largest = _largest_pushes(contest, split)[:1]
    if largest and (push := contest.lead_in(split.pushes[largest[0]])) > usual:
        return f"{sentence} The largest push, {_log_odds(push)}, came from {_named(largest, split)}."
    return f"{sentence} The model leans that way on a usual row too, by {_log_odds(usual)}."


def _feature_sentence(features: dict[str, Any]) -> str:
    (name, instead), *others = features.items()
    sentence = f"With the feature {quoted(name)} at its usual value, it would have said {_class(instead)}."
    if not others:
        return sentence
    named = [quoted(name) for name, _ in others[: MOST_NAMED_FEATURES - 1]]
    if more := len(others) - len(named):
        named.append(f"{more:,} more")
    return f"{sentence} The answer also hung on {_joined(named)}."


def _named(names: Sequence[str], split: Split) -> str:
    """Parts as a sentence lists them: "the memory and units 2, 5 and 9"."""
    numbers = sorted(int(name.removeprefix("unit ")) for name in names if name.startswith("unit "))
    phrases = [split.phrases.get(name, name) for name in names if not name.startswith("unit ")]
    if numbers:
        phrases.append(f"{'units' if len(numbers) > 1 else 'unit'} {_joined(list(map(str, numbers)))}")
    return _joined(phrases)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _class(label: Any) -> str:
    """A bare number would be lost among the sentence's other numbers."""
    return quoted(label) if isinstance(label, str | bool) else f"class {quoted(label)}"


def _log_odds(value: float) -> str:
    return f"{value:.2f}" if abs(value) >= 0.01 else f"{value:.4f}"
