"""Computing a course's runs, and writing them with its pages."""

from __future__ import annotations

import itertools
from pathlib import Path

import jinja2
import joblib
from bokeh.resources import Resources

from museviz._progress import Progress
from museviz.labs.attributes.player import STYLES as ATTRIBUTE_STYLES
from museviz.labs.course import Course
from museviz.labs.shared import assets
from museviz.labs.site.files import Files
from museviz.labs.site.folder import SiteFolder
from museviz.labs.site.plan import Plan
from museviz.labs.site.recordings import Recorded, record
from museviz.labs.stream.player import STYLES as STREAM_STYLES

# The most that GitHub Pages publishes.
PAGES_MEGABYTES = 1000
_STYLES = {"stream": STREAM_STYLES, "attributes": ATTRIBUTE_STYLES}
_COURSE_STYLES = ("shared/web/status.css", "shared/web/lesson.css", "site/web/site.css")
_PAGES_BYTES = 10**6


class Site:
    """Plans a course's runs. `serve` is the command that opens its lessons in the full labs."""

    def __init__(self, course: Course, folder: Path, serve: str) -> None:
        self._course, self._folder, self._serve = course, SiteFolder(folder), serve
        self._plan = Plan.of(course)
        self._orders = list(self._plan.orders.values())
        self._done: dict[int, Recorded] = {}

    @property
    def runs(self) -> int:
        return len(self._orders)

    def estimate(self, jobs: int) -> float:
        """About how many megabytes the folder will take. One run of each kind stands for the others."""
        kinds = [(one.lab, one.fields["data"], id(one.data), len(one.places)) for one in self._orders]
        samples = dict(reversed([*zip(kinds, self._orders, strict=True)]))
        recorded = joblib.Parallel(jobs)(map(joblib.delayed(record), samples.values()))
        self._done = {one.number: one for one in recorded}
        return (_PAGES_BYTES + sum(self._done[samples[kind].number].files.size for kind in kinds)) / 1e6

    def build(self, jobs: int, progress: Progress) -> float:
        """Write the folder, or else leave it as it was. Returns the megabytes that were written."""
        with self._folder.rebuilding() as draft:
            self._write_pages(draft, self._write_runs(draft, jobs, progress))
            return sum(path.stat().st_size for path in draft.rglob("*") if path.is_file()) / 1e6

    def _write_runs(self, folder: Path, jobs: int, progress: Progress) -> list[str]:
        """Returns the name of each order's main file."""
        waiting = (joblib.delayed(record)(order) for order in self._orders if order.number not in self._done)
        made = joblib.Parallel(jobs, return_as="generator_unordered")(waiting)
        names = [""] * self.runs
        for done, recorded in enumerate(itertools.chain(self._done.values(), made), 1):
            recorded.files.write(folder)
            names[recorded.number] = recorded.name
            progress(done, self.runs)
        return names

    def _write_pages(self, folder: Path, runs: list[str]) -> None:
        lessons, files = self._plan.lessons, Files()
        index = {
            "course": files.add({"lessons": list(lessons.items()), "serve": self._serve, "files": runs}),
        }
        if any(lesson["lab"] == "attributes" for lesson in lessons.values()):
            index["bokeh"] = files.add_text("\n".join(Resources("inline", components=["bokeh"]).js_raw))
        files.write(folder)
        texts = {".nojekyll": ""}
        template = jinja2.Template(assets.read("site/web/page.html"), autoescape=True)
        for lab in dict.fromkeys(lesson["lab"] for lesson in lessons.values()):
            # The script is in the page, since some servers send a script's file as text, which is not run.
            texts[f"{lab}.html"] = template.render(
                title=self._course.title,
                styles="\n".join(assets.styles(*_STYLES[lab], *_COURSE_STYLES)),
                script=assets.script(f"site/web/{lab}.js"),
                **index,
            )
            texts.setdefault("index.html", texts[f"{lab}.html"])
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
