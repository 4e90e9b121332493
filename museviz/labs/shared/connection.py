"""A lab's line to the browser that shows it."""

from __future__ import annotations

from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from museviz.labs.shared import assets

# While Python does not answer, layouts with this CSS class are disabled.
NEEDS_PYTHON = "needs-python"


class Connection(JSComponent):
    """Answers the browser's calls, and shows a notice when they go unanswered. It takes no room otherwise.

    It also sets the `cookie`, and mends the widgets' keys and names.
    """

    in_notebook = param.Boolean()
    cookie = param.String()

    _esm = assets.script("shared/web/connection.js")
    _stylesheets: ClassVar = assets.styles("shared/web/status.css", "shared/web/connection.css")

    def __init__(self, in_notebook: bool = False) -> None:
        super().__init__(in_notebook=in_notebook, sizing_mode="stretch_width", margin=0)

    def _handle_msg(self, data: Any) -> None:
        self._send_msg("here")
