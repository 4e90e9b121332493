"""Big values reach a page as JSON text, which Bokeh passes on without walking through it."""

from typing import Any

import orjson

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


def to_json(value: Any) -> str:
    """NaN becomes null."""
    return orjson.dumps(value, option=_OPTIONS, default=lambda array: array.tolist()).decode()
