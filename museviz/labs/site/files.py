"""A course's data files. Each is named by its content, so that no cache can hold another under its name."""

from __future__ import annotations

import gzip
import hashlib
from pathlib import Path
from typing import Any

from museviz.labs.shared.encoding import to_json


class Files:
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    @property
    def size(self) -> int:
        return sum(map(len, self._contents.values()))

    def add(self, value: Any) -> str:
        """Keep a value as JSON. Returns its path in the site."""
        return self.add_text(to_json(value))

    def add_text(self, text: str) -> str:
        # A plain file server compresses nothing, so the page unpacks these itself.
        content = gzip.compress(text.encode(), 6, mtime=0)
        name = f"runs/{hashlib.sha256(content).hexdigest()[:20]}.bin"
        self._contents[name] = content
        return name

    def write(self, site: Path) -> None:
        for name, content in self._contents.items():
            (site / name).write_bytes(content)
