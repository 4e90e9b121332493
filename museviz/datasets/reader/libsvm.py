"""libsvm's sparse text: on each line a label, and then pairs of a feature's number and its value."""

from __future__ import annotations

import array
import io
import re

import numpy as np
import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.features import default_names
from museviz.datasets.reader.cells import Cells, Declared

_LINE = re.compile(rb"(?!\d+-\d+-\d+)(?:[\w+.-]+(?:,\d+)*|\d+:\S+)(?:\s+(?:qid|\d+):[\w+.-]+)+")


def is_libsvm(content: bytes) -> bool:
    lines = [line.partition(b"#")[0].strip() for line in content[: 2**20].split(b"\n")[:-1][:200]]
    lines = [line for line in lines if line][:20]
    return sum(bool(_LINE.fullmatch(line)) for line in lines) > len(lines) / 2


def read_libsvm(content: bytes) -> Cells:
    limits.check_shape(content.count(b"\n"), 1)
    labels, numbers, rows, places = array.array("d"), array.array("d"), array.array("I"), array.array("I")
    for number, line in enumerate(io.BytesIO(content), 1):
        if tokens := line.partition(b"#")[0].split():
            pairs = [token.partition(b":") for token in tokens[1:] if not token.startswith(b"qid:")]
            try:
                row = {int(place): float(value) for place, _, value in pairs}
                places.extend(row)
                labels.append(float(tokens[0]))
            except (ValueError, OverflowError):
                row = None
            if row is None or len(row) < len(pairs):
                raise InputError(
                    f"It looks like libsvm, but line {number:,} is not. Each line needs one numeric label, "
                    "then each feature's number once with its value, as in 1 3:0.5 7:2."
                )
            numbers.extend(row.values())
            rows.extend([len(labels) - 1] * len(row))
    columns = np.asarray(places) - min(1, np.min(places))  # Most files count the features from 1.
    width = int(columns.max()) + 1
    limits.check_shape(len(labels), width)
    limits.check_growth(len(labels), width, len(numbers) + len(labels), limits.SPARSE)
    table = np.zeros((len(labels), width + 1))
    table[np.asarray(rows), columns], table[:, width] = numbers, labels
    notes = ["It is libsvm: each line's first number is the label, and a feature that it omits is 0."]
    names, declared = [*default_names(width), "label"], Declared(targets=[width])
    return Cells(pd.DataFrame(table, copy=False), names, typed=False, notes=notes, declared=declared)
