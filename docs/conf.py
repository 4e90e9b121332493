"""Builds the manual as a searchable site: `make docs`. The reference is made from the docstrings."""

from importlib import metadata
from pkgutil import resolve_name
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

project = "museviz"
release = metadata.version("museviz")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

default_role = "literal"
# scikit-learn adds these three methods to every estimator, with links into its own manual.
autodoc_default_options = {
    "members": True,
    "exclude-members": "set_fit_request, set_partial_fit_request, set_score_request",
}
autodoc_member_order = "bysource"
autodoc_mock_imports = ["torch"]
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_use_ivar = True
# Several classes have an attribute of the same name, and any of them will do as a link.
suppress_warnings = ["ref.python"]

html_theme = "furo"
html_title = f"museviz {release}"
html_show_copyright = False
html_math_renderer = "mathml"


def write_formula(writer: Any, node: nodes.math | nodes.math_block) -> None:
    """Browsers typeset MathML themselves, so the site needs no script from another host."""
    writer.body.append(convert(node.astext(), display="inline" if isinstance(node, nodes.math) else "block"))
    raise nodes.SkipNode


class SettingsTable(SphinxDirective):
    """Lists a class of settings, each with the range and the help that it was declared with."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        lines = ["| setting | default | allowed | meaning |", "|---|---|---|---|"]
        for one in resolve_name(self.arguments[0]).declared().values():
            cells = (f"`{one.name}`", f"`{one.default!r}`", one.allowed(), one.help)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        return self.parse_text_to_nodes("\n".join(lines))


def setup(app: Sphinx) -> None:
    app.add_directive("settings", SettingsTable)
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))
