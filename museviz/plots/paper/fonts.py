"""System fonts for the letters that Matplotlib's own font lacks, such as Chinese and Japanese."""

from __future__ import annotations

import functools
import unicodedata
from pathlib import Path

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def add_fallback_fonts(figure: Artist) -> None:
    """Give each text in a figure the fonts that its letters need."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.findfont(text.get_fontproperties())
            lacking = _lacking(font_manager.get_font(own), text.get_text())
            text.set_fontfamily([*text.get_fontfamily(), *_families_with(lacking)])


def uses_fallback_fonts(figure: Artist) -> bool:
    return any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text))


def text_width(text: str, size: float) -> float:
    """About how many points wide a line of text is."""
    return size * sum(1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.58 for letter in text)


def _lacking(font: FT2Font, letters: str | frozenset[str]) -> frozenset[str]:
    return frozenset(one for one in letters if one.isprintable() and not font.get_char_index(ord(one)))


@functools.lru_cache(maxsize=1024)
def _families_with(letters: frozenset[str]) -> list[str]:
    families: list[str] = []
    for family, path in _system_fonts() if letters else ():
        if (rest := _lacking(FT2Font(path), letters)) != letters:
            families.append(family)
            letters = rest
        if not letters:
            break
    return families


@functools.cache
def _system_fonts() -> list[tuple[str, str]]:
    """One file of each family, with plain sans-serif faces first."""
    manager = font_manager.fontManager
    fonts: dict[str, str] = {}
    known = {entry.fname for entry in manager.ttflist}
    # Matplotlib lists the system's fonts once, and does not notice one that is installed later.
    for path in set(font_manager.findSystemFonts()) - known:
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, NotImplementedError):
            continue  # It cannot read every font, such as one of coloured emoji.
    for entry in manager.ttflist:
        # The "Last Resort" font has a box for every letter.
        if "Last Resort" not in entry.name and Path(entry.fname).exists():
            fonts.setdefault(entry.name, entry.fname)
    return sorted(fonts.items(), key=lambda font: ("Sans" not in font[0], "Mono" in font[0], font[0]))
