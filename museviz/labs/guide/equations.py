"""LaTeX as a tree of MathML, which browsers typeset with no script and no font of ours.

The converter's own string leaves the inside of \\text{} unescaped, and it passes on links and styles. So a
page is sent a tree of known tags and attributes, and builds it node by node.
"""

from __future__ import annotations

import functools
import html
import re
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from museviz._errors import InputError
from museviz.datasets.wording import quoted

# Each tag, and how many children it must have if that is fixed.
_TAGS = {
    **dict.fromkeys(("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom")),
    **dict.fromkeys(("msqrt", "mtable", "mtr", "mtd")),
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "mathsize", "linethickness"),
    *("form", "fence", "separator", "stretchy", "largeop", "movablelimits", "accent", "accentunder"),
    *("width", "height", "depth", "voffset", "lspace", "rspace", "minsize", "maxsize"),
    *("columnalign", "columnspacing", "rowspacing", "columnlines", "rowlines", "linebreak"),
}


@functools.lru_cache(maxsize=256)
def mathml(latex: str, block: bool) -> dict[str, Any]:
    """A node has its `tag`, its `attributes` and its `children`, which are nodes or text."""
    try:
        return _node(convert_to_element(latex, display="block" if block else "inline"))
    except Exception as error:  # The converter's errors have no base class of their own.
        reason = error if isinstance(error, InputError) else "it is not well-formed LaTeX."
        raise InputError(f"the equation {quoted(latex)} cannot be typeset: {reason}") from None


def _node(element: Element) -> dict[str, Any]:
    tag, text = element.tag, html.unescape(element.text or "")
    attributes = {name: value for name, value in element.attrib.items() if name != "xmlns"}
    if tag not in _TAGS or attributes.keys() - _ATTRIBUTES:
        raise InputError("it has a link, a box or a style, which a lesson cannot show.")
    if _TAGS[tag] not in (None, len(element)):
        raise InputError("a fraction, a root or an index lacks a part.")
    if tag != "mtext" and re.match(r"\\[A-Za-z]", text):
        raise InputError(f"{text} is not a known command.")
    return {"tag": tag, "attributes": attributes, "children": [text] if text else [*map(_node, element)]}
