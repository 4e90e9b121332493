"""How much museviz reads."""

from museviz._errors import InputError

MAX_FILE_BYTES = 2_000_000_000  # Also after unpacking.
MAX_UPLOAD_BYTES = 250_000_000
MEMORY_PER_BYTE = 8  # Reading a file takes up to about this many times its unpacked size.
MAX_ROWS = 20_000_000
MAX_FEATURES = 10_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 256
MAX_TEXT_VALUES = 200  # A text column with more is left out.
MAX_LINE_BYTES = 5_000_000
# Encoding text, or filling in a sparse file's zeros, may pass one of these two, but not both.
MAX_GROWN_BYTES = 500_000_000
MAX_GROWTH = 20  # Cells for each value that the table holds.

SPARSE = "It is sparse, and museviz stores every zero. Use fewer rows or features."


def check_shape(rows: int, features: int) -> None:
    """Refuse a table past the limits, before it is built."""
    for count, limit, noun, way_out in (
        (rows, MAX_ROWS, "rows", "Split it into parts."),
        (features, MAX_FEATURES, "features", "Leave some columns out."),
        (rows * features, MAX_CELLS, "cells", "Use fewer rows or columns."),
    ):
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {noun}, which is the limit. {way_out}")


def check_growth(rows: int, features: int, values: int, way_out: str) -> None:
    """Refuse a small table of `values` cells that would become a huge one, before it is built."""
    size = 8 * rows * features
    if size > MAX_GROWN_BYTES and rows * features > MAX_GROWTH * values:
        raise InputError(
            f"The table would have {rows:,} rows of {features:,} features, which take {size / 1e6:,.0f} MB "
            f"of memory. For a table that grows more than {MAX_GROWTH} times, the limit is "
            f"{MAX_GROWN_BYTES / 1e6:,.0f} MB. {way_out}"
        )
