"""The labs' JavaScript and CSS, which need no build step."""

from __future__ import annotations

import re
from pathlib import Path

LABS = Path(__file__).parent.parent
STAGE_STYLES = ("shared/web/stage.css", "shared/web/panels.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[^"]+)";\n', re.MULTILINE)


def script(entry: str) -> str:
    """A module under `labs/` joined with all that it imports, since a component takes a single module.

    Imports must be relative and of the form `import { a, b } from "./file.js";`, and top-level names unique.
    """
    sources: dict[Path, str] = {}

    def include(path: Path) -> None:
        text = path.read_text(encoding="utf-8")
        for relative in _IMPORT.findall(text):
            if (imported := (path.parent / relative).resolve()) not in sources:
                include(imported)
        sources[path] = _IMPORT.sub("", text)

    include(LABS / entry)
    return "\n".join(sources.values())


def styles(*paths: str) -> list[str]:
    """The shared style sheet, then those at `paths` under `labs/`."""
    return [read(path) for path in ("shared/web/base.css", *paths)]


def read(path: str) -> str:
    """The text of a file under `labs/`."""
    return (LABS / path).read_text(encoding="utf-8")
