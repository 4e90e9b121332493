"""A user's table as they wrote it, kept beside the numbers that were made from it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets.export import own_cells_to_csv
from museviz.datasets.wording import choices, quoted

# As Python objects, cells take many times their size in the file, so only this many are held at a time.
_CELLS_IN_A_BLOCK = 100_000


class TextRows(Protocol):
    """The rows of a text file, which can be read again without interpreting them."""

    content: bytes

    def column(self, position: int) -> pd.Series: ...

    def blocks(self, positions: list[int], rows: int) -> Iterator[pd.DataFrame]: ...


class OwnColumn(NamedTuple):
    header: str
    cells: int | pd.Series  # The column's position in the text, or else the cells themselves.


@dataclasses.dataclass(frozen=True)
class Original:
    """The headers and cells behind a Dataset that was read from a table. It is never saved or pickled."""

    columns: dict[str, OwnColumn]  # In the table's order, by the names that the reader gave them.
    targets: list[str]
    left_out: dict[str, str]  # The columns that are neither feature nor target, and why.
    ids: list[str]  # Those of them that only identify a row.
    text: TextRows | None
    delimiter: str
    length: int
    rows: np.ndarray | None = None  # The table's row for each of the Dataset's, if that is only a part.

    @property
    def nbytes(self) -> int:
        """The memory that it keeps alive."""
        held = [column.cells for column in self.columns.values() if isinstance(column.cells, pd.Series)]
        in_text = len(self.text.content) if self.text else 0
        return in_text + sum(cells.memory_usage(deep=True) for cells in held)

    def part(self, rows: Any) -> Original:
        """The same for `data[rows]`."""
        every = np.arange(self.length) if self.rows is None else self.rows
        return dataclasses.replace(self, rows=every[rows])

    def without_left_out(self) -> Original:
        """For a table that is shown to other people, who should not get what its owner left out."""
        columns = {name: column for name, column in self.columns.items() if name not in self.left_out}
        return dataclasses.replace(self, columns=columns, left_out={}, ids=[])

    def to_csv(self, names: Iterable[str]) -> str:
        """These columns and the target, as they were written. Rows and columns keep the table's order."""
        wanted = {*map(self._column_named, names), *self.targets}
        chosen = [column for name, column in self.columns.items() if name in wanted]
        header = pd.DataFrame([[column.header for column in chosen]], dtype=object)
        parts = [own_cells_to_csv(header, self.delimiter)]
        parts += (own_cells_to_csv(block, self.delimiter) for block in self._blocks(chosen))
        return "".join(parts)

    def _column_named(self, name: str) -> str:
        """A feature such as `colour=red` stands for its column."""
        fitting = [column for column in self.columns if name == column or name.startswith(f"{column}=")]
        if not fitting:
            raise InputError(f"There is no column called {quoted(name)}. {choices(name, self.columns)}")
        return max(fitting, key=len)

    def _blocks(self, chosen: list[OwnColumn]) -> Iterator[pd.DataFrame]:
        size = max(1, _CELLS_IN_A_BLOCK // len(chosen))
        positions = [column.cells for column in chosen if isinstance(column.cells, int)]
        if self.text and positions:
            blocks = self.text.blocks(positions, size)
        else:
            starts = range(0, self.length, size)
            blocks = (pd.DataFrame(index=range(min(size, self.length - start))) for start in starts)
        in_use = np.full(self.length, self.rows is None)
        if self.rows is not None:
            in_use[self.rows] = True
        start = 0
        for block in blocks:
            rows, start = slice(start, start + len(block)), start + len(block)
            columns = [block[cells] if isinstance(cells, int) else cells.iloc[rows] for _, cells in chosen]
            yield pd.DataFrame({at: column.array for at, column in enumerate(columns)})[in_use[rows]]
