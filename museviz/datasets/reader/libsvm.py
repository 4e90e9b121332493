"""libsvm's sparse text: on each line a label, and then pairs of a feature's number and its value."""

from __future__ import annotations

import io
import re

import pandas as pd

from museviz._errors import InputError
from museviz.datasets import limits
from museviz.datasets.features import default_names
from museviz.datasets.reader.binary import library
from museviz.datasets.reader.cells import Cells, Declared

_LINE = re.compile(rb"(?:[\w+.-]+(?:,\d+)*(?:\s+(?:qid|\d+):[\w+.-]+)*|\d+:\S+(?:\s+\d+:\S+)+)")
_DATE = re.compile(rb"\d+-\d+-\d+")


def is_libsvm(content: bytes) -> bool:
    lines = [line.partition(b"#")[0].strip() for line in content[: 2**20].split(b"\n")[:-1][:200]]
    lines = [line for line in lines if line][:20]
    paired = sum(b":" in line and bool(_LINE.fullmatch(line)) and not _DATE.match(line) for line in lines)
    # A column of times of day, such as 12:30, is not a pair.
    clocks = all(re.fullmatch(rb"\S+(\s+\d\d?:[0-5]\d)*", line) for line in lines)
    return paired > len(lines) / 2 and not clocks


def read_libsvm(content: bytes) -> Cells:
    limits.check_shape(content.count(b"\n"), 1)
    with library("sklearn.datasets", "libsvm") as datasets:
        try:
            matrix, labels = datasets.load_svmlight_file(io.BytesIO(content))
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"It looks like libsvm, but cannot be read as such ({str(error)[:100]}). Each line needs one "
                "numeric label, then rising feature numbers with their values, as in 1 3:0.5 7:2."
            ) from None
    rows, features = matrix.shape
    limits.check_shape(rows, features)
    limits.check_growth(rows, features, matrix.nnz + rows, limits.SPARSE)
    frame = pd.concat(
        [pd.DataFrame(matrix.toarray(), copy=False), pd.Series(labels)], axis=1, ignore_index=True
    )
    notes = ["It is libsvm: each line's first number is the label, and a feature that it omits is 0."]
    names = [*default_names(features), "label"]
    return Cells(frame, names, typed=False, notes=notes, declared=Declared(targets=[features]))
