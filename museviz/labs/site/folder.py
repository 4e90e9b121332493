"""A site's folder, which its teacher may also keep things in.

A build lists what it wrote, and the next replaces or removes only those files. Nothing else in the folder is
opened, copied or moved, and no symbolic link is followed.
"""

from __future__ import annotations

import contextlib
import gzip
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from museviz._errors import InputError
from museviz._files import atomic_write

MARK = "museviz-site.txt"
_HEADING = (
    "museviz site made this folder, and wrote these files. The next build replaces them, and no others."
)
# A list that was edited cannot then name a file elsewhere.
_LISTED = re.compile(r"(runs/)?\.?\w[\w.-]*")
_DRAFT = re.compile(r"\.museviz-[0-9a-f]{16}(\.part)?")
_FIRST_RELEASE = (
    *(".nojekyll", "index.html", "course.bin", "bokeh.bin"),
    *(f"{lab}.{ending}" for lab in ("stream", "attributes") for ending in ("html", "js")),
)


class SiteFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        is_empty = not path.is_dir() or all(_DRAFT.fullmatch(one.name) for one in path.iterdir())
        if path.is_file() or not (is_empty or _is_plain_file(path / MARK)):
            raise InputError(f"{path} holds something other than a museviz site. Give a new or empty folder.")
        if (runs := path / "runs").is_symlink() or runs.is_file():
            raise InputError(f"{runs} must be a plain folder, since the runs go there. Move it away.")

    @contextlib.contextmanager
    def rebuilding(self) -> Iterator[Path]:
        """Gives a draft to fill. Its files replace the site's, unless filling it fails."""
        is_new, draft = not self.path.exists(), self.path / f".museviz-{secrets.token_hex(8)}"
        (draft / "runs").mkdir(parents=True)
        try:
            self._clear_drafts(but=draft)
            yield draft
            self._publish(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            if is_new and not any(self.path.iterdir()):
                self.path.rmdir()

    def _clear_drafts(self, but: Path) -> None:
        """A killed build left its draft in the folder. In the first release, it left it beside the folder."""
        beside = [one for one in self.path.parent.glob(".museviz-*") if _is_first_releases_draft(one)]
        for path in {*self.path.iterdir(), *beside} - {but}:
            if _DRAFT.fullmatch(path.name) and not path.is_symlink():
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _publish(self, draft: Path) -> None:
        """In this order, the site is whole at each moment, and the list covers all that was written."""
        old = {name for name in self._written() if not (self.path / name).is_symlink()}
        new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
        taken = {name for name in new - old if (self.path / name).is_symlink() or (self.path / name).exists()}
        # Any .nojekyll does the job of ours.
        if in_the_way := sorted(taken - {".nojekyll"}):
            raise InputError(
                f"{self.path / in_the_way[0]} is not from the last build, and is in the way. Move it."
            )
        new -= taken
        self._list(old | new)
        (self.path / "runs").mkdir(exist_ok=True)
        for name in sorted(new, key=lambda name: name.endswith(".html")):
            (draft / name).replace(self.path / name)
        for name in old - new:
            if _is_plain_file(self.path / name):
                (self.path / name).unlink()
        self._list(new)

    def _list(self, names: Iterable[str]) -> None:
        with atomic_write(self.path / MARK) as file:
            file.write("\n".join([_HEADING, *sorted(names), ""]).encode())

    def _written(self) -> set[str]:
        if not (self.path / MARK).exists():
            return set()
        listed = (self.path / MARK).read_text(encoding="utf-8").splitlines()[1:]
        return {*filter(_LISTED.fullmatch, listed)} if listed else self._written_by_first_release()

    def _written_by_first_release(self) -> set[str]:
        """It kept no list. Its rows must not stay published, so its table of lessons gives its runs."""
        if not _is_plain_file(table := self.path / "course.bin"):
            return {*_FIRST_RELEASE}
        lessons = orjson.loads(gzip.decompress(table.read_bytes()))["lessons"]
        numbers = {run["file"] for _, lesson in lessons for run in lesson["runs"]}
        found = (re.fullmatch(r"(\d+)(-\d+-\d+)?\.bin", path.name) for path in self.path.glob("runs/*.bin"))
        return {*_FIRST_RELEASE, *(f"runs/{one[0]}" for one in found if one and one[1] in numbers)}


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_first_releases_draft(path: Path) -> bool:
    """Only if it holds nothing but what a build writes, for it may also have held the teacher's files."""
    if path.is_symlink() or not path.is_dir():
        return False
    names = {one.relative_to(path).as_posix() for one in path.rglob("*")} - {"runs", MARK, *_FIRST_RELEASE}
    return all(re.fullmatch(r"runs/[\d-]+\.bin", name) for name in names)
