"""Guided lessons: each is a link into a lab, with two sentences on what to watch."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Lesson(NamedTuple):
    title: str
    link: str
    text: str

    @property
    def fields(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.link).query))

    def is_about(self, route: str, data: object) -> bool:
        return urlsplit(self.link).path == route and self.fields["data"] == data


LESSONS = {
    "birth": Lesson(
        "A unit is born",
        "stream?data=lines&start=0&stop=120&halt=grow",
        "The net starts with one unit, and playback stops each time it grows another: press play to go on. "
        "Watch the bias reach its threshold in the last track, and read the inequality in the “Why?” panel.",
    ),
    "drift": Lesson(
        "A drift adds a layer",
        "stream?data=lines&start=3000&stop=7000&row=3700&halt=layer",
        "At row 4,000 the border turns, and accuracy collapses. The drift test notices when the window ends, "
        "and adds a copy of the best layer so far.",
    ),
    "recall": Lesson(
        "A concept returns",
        "stream?data=lines&start=7900&stop=8200&row=7960",
        "At row 8,000 the first border comes back. Within a few rows the frozen layer that knows it "
        "outscores the winner and takes over, with nothing to learn again.",
    ),
    "eta": Lesson(
        "η too small",
        "stream?data=lines&eta=0.05&learning_rate=0.001",
        "These are the values printed in the paper: every unit's activation stays close to 1, so the surface "
        "hardly forms. Drag η to 0.5 and the learning rate to 0.01, as the authors' errata say.",
    ),
    "memory": Lesson(
        "Feedback that remembers",
        "stream?data=markov&learned_feedback=false",
        "Here each label mostly follows from the one before, which the paper's printed feedback term "
        "cannot see. Switch on Learned feedback under Mechanisms, and watch the accuracy jump.",
    ),
    "interference": Lesson(
        "Features that interfere",
        "attributes?data=glass",
        "Features come in one at a time, the most discriminative first. One that fails to lower the training "
        "error joins the group before it: watch the shaded band form over the last steps.",
    ),
}
