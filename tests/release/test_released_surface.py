"""Nothing that a release made public goes away. The JSON files here are never rewritten."""

import hashlib
import json
from pathlib import Path

import pytest

import museviz as mv
from tests.release import surface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "0.1.0.json").read_text())
LINKS = json.loads((HERE / "0.1.0-links.json").read_text())
LABS = {"stream": "StreamLab", "attributes": "AttributeLab", "compare": "CompareLab"}


def test_every_released_call_still_fits():
    now = surface.signatures()
    assert [name for name in RELEASED["signatures"] if name not in now and ":" in name] == []
    for name, then in RELEASED["signatures"].items():
        today = now.get(name, {})
        for parameter, (place, default) in then.items():
            assert parameter in today, f"{name} lost {parameter}"
            assert parameter in ("*", "**") or place in (None, today[parameter][0]), (
                f"{name} moved {parameter}"
            )
            assert default in ("required", today[parameter][1]), f"{name} has another default for {parameter}"
        assert [new for new in today.keys() - then.keys() if today[new][1] == "required"] == [], name


@pytest.mark.parametrize("part", ["contents", "flags"])
def test_every_released_attribute_column_and_flag_is_there(part):
    now = getattr(surface, part)()
    lost = {name: set(then) - set(now.get(name, ())) for name, then in RELEASED[part].items()}
    assert {name: gone for name, gone in lost.items() if gone} == {}


@pytest.mark.parametrize("route", LABS)
def test_every_released_link_field_is_understood(route):
    """A lab's keywords are its link fields, and it refuses one that it does not know."""
    lab, fields = getattr(mv.labs, LABS[route]), LINKS[route]
    with pytest.raises(mv.InputError):
        lab(no_such_field=1)
    for name, values in fields.items():
        for value in values:
            lab(**{name: value}).close()


def test_the_format_1_samples_are_as_released():
    samples = sorted((HERE.parent / "storage" / "format-1").glob("*.museviz"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in samples)).hexdigest()
    assert digest == "301ab99bb426bc0a5aa0a0b02a31aae78fe73f4e6f75be5ff0efbf4bf5a12d17"
