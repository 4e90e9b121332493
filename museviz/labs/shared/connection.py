"""A lab's line to the browser that shows it."""

from __future__ import annotations

from typing import Any, ClassVar

import param

from museviz.labs.shared import assets
from museviz.labs.shared.kept_uploads import COOKIE, Visitor
from museviz.plots.panel_patches import PlainComponent

# While Python does not answer, layouts with this CSS class are disabled.
NEEDS_PYTHON = "needs-python"


class Connection(PlainComponent):
    """Answers the browser's calls, and shows a notice when they go unanswered. It takes no room otherwise.

    It also keeps the visitor's `ticket` in a cookie, and mends the widgets' keys and names.
    """

    in_notebook = param.Boolean()
    ticket = param.String(doc="The cookie, as name=value.")
    logged_in = param.Boolean()
    uploads = param.Integer(doc="Counts them.")

    _esm = assets.script("shared/web/connection.js")
    _stylesheets: ClassVar = assets.styles("shared/web/status.css", "shared/web/connection.css")

    def __init__(self, visitor: Visitor | None = None) -> None:
        """A lab in a notebook has no `visitor`."""
        super().__init__(in_notebook=visitor is None, sizing_mode="stretch_width", margin=0)
        if visitor:
            self.param.update(ticket=f"{COOKIE}={visitor.ticket}", logged_in=visitor.is_logged_in)

    def _handle_msg(self, data: Any) -> None:
        self._send_msg("here")
