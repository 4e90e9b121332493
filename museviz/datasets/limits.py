"""How much museviz reads."""

from museviz._errors import InputError

MAX_FILE_BYTES = 2_000_000_000  # Also after unpacking.
MAX_UPLOAD_BYTES = 250_000_000
MAX_ROWS = 20_000_000
MAX_FEATURES = 10_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 256
MAX_TEXT_VALUES = 200  # A text column with more is left out.
MAX_LINE_BYTES = 5_000_000


def check_shape(rows: int, features: int) -> None:
    """Refuse a table past the limits, before it is built."""
    for count, limit, noun, way_out in (
        (rows, MAX_ROWS, "rows", "Split it into parts."),
        (features, MAX_FEATURES, "features", "Leave some columns out."),
        (rows * features, MAX_CELLS, "cells", "Use fewer rows or columns."),
    ):
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {noun}, which is the limit. {way_out}")
