"""Writing a course's folder."""

from __future__ import annotations

import itertools
import secrets
import shutil
from pathlib import Path

import jinja2
import joblib
from bokeh.resources import Resources

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.labs.attributes.player import STYLES as ATTRIBUTE_STYLES
from museviz.labs.course import Course
from museviz.labs.shared import assets
from museviz.labs.shared.encoding import to_json
from museviz.labs.site.plan import Plan
from museviz.labs.site.recordings import packed, record
from museviz.labs.stream.player import STYLES as STREAM_STYLES

# It marks a folder as ours to replace.
MARK = "museviz-site.txt"
_STYLES = {"stream": STREAM_STYLES, "attributes": ATTRIBUTE_STYLES}
_PAGES_BYTES = 10**6


class Site:
    """Plans a course's runs. `serve` is the command that opens its lessons in the full labs."""

    def __init__(self, course: Course, folder: Path, serve: str) -> None:
        self._course, self._folder, self._serve = course, folder.resolve(), serve
        if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists()):
            raise InputError(
                f"{folder} holds something other than a museviz site. Give a new or empty folder."
            )
        self._plan = Plan.of(course)
        self._orders = list(self._plan.orders.values())
        # One run of each data set tells how large the others are.
        self._kinds = [(order.lab, order.fields["data"], id(order.data)) for order in self._orders]
        self._samples = dict(reversed([*zip(self._kinds, self._orders, strict=True)]))
        self._done: dict[str, dict[str, bytes]] = {}

    @property
    def runs(self) -> int:
        return len(self._orders)

    def estimate(self, jobs: int) -> float:
        """About how many megabytes the folder will take."""
        samples = list(self._samples.values())
        recorded = joblib.Parallel(jobs)(map(joblib.delayed(record), samples))
        self._done = {order.name: files for order, files in zip(samples, recorded, strict=True)}
        sizes = (len(self._done[name := self._samples[kind].name][f"{name}.bin"]) for kind in self._kinds)
        return (_PAGES_BYTES + 1.3 * sum(sizes)) / 1e6

    def build(self, jobs: int, progress: Progress) -> float:
        """Write the folder, or else leave it as it was. Returns its megabytes."""
        folder = self._folder
        draft, old = (folder.with_name(f".museviz-{secrets.token_hex(8)}") for _ in range(2))
        try:
            (draft / "runs").mkdir(parents=True)
            self._write_runs(draft / "runs", jobs, progress)
            self._write_pages(draft)
            size = sum(path.stat().st_size for path in draft.rglob("*"))
            if folder.exists():
                self._keep_hosts_files(draft)
                folder.rename(old)
            draft.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)
        return size / 1e6

    def _keep_hosts_files(self, draft: Path) -> None:
        """What someone added to an earlier site, such as .git or CNAME, stays."""
        ours = {path.name for path in draft.iterdir()} | {
            f"{lab}.{end}" for lab in _STYLES for end in ("html", "js")
        }
        for path in self._folder.iterdir():
            if path.name not in ours:
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, draft / path.name)

    def _write_runs(self, folder: Path, jobs: int, progress: Progress) -> None:
        waiting = (joblib.delayed(record)(order) for order in self._orders if order.name not in self._done)
        made = joblib.Parallel(jobs, return_as="generator_unordered")(waiting)
        for done, files in enumerate(itertools.chain(self._done.values(), made), 1):
            for name, content in files.items():
                (folder / name).write_bytes(content)
            progress(done, self.runs)

    def _write_pages(self, folder: Path) -> None:
        lessons, texts = self._plan.lessons, {MARK: "museviz site made this folder.\n", ".nojekyll": ""}
        template = jinja2.Template(assets.read("site/web/page.html"), autoescape=True)
        for lab in dict.fromkeys(lesson["lab"] for lesson in lessons.values()):
            styles = assets.styles(*_STYLES[lab], "shared/web/status.css", "site/web/site.css")
            texts[f"{lab}.js"] = assets.script(f"site/web/{lab}.js")
            texts[f"{lab}.html"] = template.render(
                title=self._course.title, lab=lab, styles="\n".join(styles)
            )
            texts.setdefault("index.html", texts[f"{lab}.html"])
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "course.bin").write_bytes(
            packed(to_json({"lessons": list(lessons.items()), "serve": self._serve}))
        )
        (folder / "bokeh.bin").write_bytes(
            packed("\n".join(Resources("inline", components=["bokeh"]).js_raw))
        )
