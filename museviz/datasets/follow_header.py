"""The header of a followed file, which may come again with other columns or in another order."""

from __future__ import annotations

from museviz.datasets.reader import values
from museviz.datasets.reader.records import check_width
from museviz.datasets.wording import listed, quoted


class Header:
    """Puts each row's cells in the order of the first header. `needed` are the positions that are read."""

    def __init__(self, names: list[str] | None, width: int, needed: list[int], numeric: bool) -> None:
        self._names, self._needed, self._numeric = names or [], needed, numeric
        self._width, self._places = width, list[int | None](range(width))
        self.change = ""  # How the latest header differs from the first, if it does.
        self.is_usable = True

    def takes(self, row: list[str], line: int, at_top: bool) -> bool:
        """Whether the row is a header. If so, the rows that follow are read by it."""
        names = self._names
        if not names or not (at_top or row[0] in names or row[-1] in names or not row[-1]):
            return False
        found = row[: max(at for at, cell in enumerate(row) if cell) + 1]
        if row[1 : len(names)] == names[1:] and len(found) <= len(names) and not values.is_value(row[0]):
            found = [row[0] or names[0], *names[1:]]
        elif found != names:
            known = sum(cell in names for cell in found if cell)
            # With another delimiter, the whole header is one cell.
            one_cell = len(found) == 1 and all(name in found[0] for name in names)
            renamed = at_top and (one_cell or (len(found) > 1 and (known or self._numeric)))
            if not renamed and not 1 < known > len(found) / 2:
                return False
            if not all(cell in names or values.is_word(cell) for cell in found if cell):
                return False
        self._adopt(found, line)
        return True

    def ordered(self, row: list[str], line: int) -> list[str]:
        check_width(line, row, self._width)
        return ["" if at is None else row[at] for at in self._places]

    def _adopt(self, found: list[str], line: int) -> None:
        names = self._names
        gone = [name for name in names if name not in found]
        added = [name for name in found if name not in names]
        # Columns count as renamed only while the others, one at least, have kept their places.
        pairs = list(zip(names, found, strict=False))
        in_place = len(found) == len(names) > len(gone) and all(
            old == new or (old in gone and new in added) for old, new in pairs
        )
        self._width = len(found)
        if in_place:
            self._places = list(range(len(names)))
            changes = [
                f"{quoted(old)} is now called {quoted(new)}, and is read as before"
                for old, new in pairs
                if old != new
            ]
        else:
            self._places = [found.index(name) if name in found else None for name in names]
            changes = [f"it has lost {listed(gone)}"] if gone else []
            changes += [f"it has gained {listed(added)}, which the model does not read"] if added else []
        lacking = [names[at] for at in self._needed if self._places[at] is None]
        self.is_usable = not lacking
        self.change = f"The header changed in line {line:,}: {'; '.join(changes)}." if changes else ""
        if lacking:
            self.change += (
                f" The rows under it are not read. Put {listed(lacking)} back, or start again to follow the "
                "new columns."
            )
