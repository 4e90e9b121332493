"""The page around a lab: its header, its drawer and its look."""

from __future__ import annotations

from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param

from museviz.drawings.palette import ACCENT
from museviz.labs.shared import assets
from museviz.labs.shared.lessons import LESSONS
from museviz.plots import panel_patches

SIDEBAR_WIDTH = 264
ROUTES = {"stream": "Stream", "attributes": "Attributes", "compare": "Compare"}
_COMMON = {
    "typography": {"fontSize": 13, "button": {"textTransform": "none"}},
    "shape": {"borderRadius": 8},
    # The widgets' own colour for these is almost invisible in the dark.
    "components": {"MuiIconButton": {"styleOverrides": {"root": {"color": "inherit"}}}},
}
THEME = {
    "light": {**_COMMON, "palette": {"primary": {"main": ACCENT}}},
    "dark": {**_COMMON, "palette": {"primary": {"main": "#9b9bf5"}}},
}
_STYLE = {
    "& .header": {
        "backgroundColor": "#23234a",
        "backgroundImage": "none",
        "boxShadow": "none",
        "color": "white",
    },
    # The page's empty title and its unused bar would be read aloud.
    "& .MuiTypography-h5, & .MuiLinearProgress-root": {"visibility": "hidden"},
    "& .MuiToolbar-root": {"minHeight": "52px"},
    # A phone's own bars cover part of 100vh.
    "height": "100dvh",
    "@media (max-width: 720px)": {
        "& .header .MuiToolbar-root": {"padding": "0 4px 0 12px"},
        "& .header .MuiIconButton-root": {"marginRight": 0},
    },
}


class Navigation(panel_patches.PlainComponent):
    """The project's name, links to the labs and the lessons, and the share button."""

    current = param.String()
    routes = param.Dict(ROUTES)
    lessons = param.List(doc="The title and the link of each.")
    logged_in = param.Boolean()

    _esm = assets.script("shared/web/navigation.js")
    _stylesheets: ClassVar = assets.styles("shared/web/navigation.css")


def frame(route: str, sidebar: Any, main: list[Any], dark: bool) -> pmui.Page:
    """The page of the lab at `route`, with its controls in the drawer."""
    logged_in = pn.config.cookie_secret is not None and pn.state.user is not None
    lessons = [[lesson.title, lesson.link()] for lesson in LESSONS.values()]
    page = pmui.Page(
        header=[
            Navigation(
                current=route, lessons=lessons, logged_in=logged_in, sizing_mode="stretch_width", margin=0
            )
        ],
        sidebar=[sidebar],
        sidebar_width=SIDEBAR_WIDTH,
        sidebar_resizable=False,
        main=main,
        busy_indicator=None,
        dark_theme=dark,
        theme_config=THEME,
        sx=_STYLE,
        meta_title="museviz",
        meta_viewport="width=device-width, initial-scale=1",
    )
    panel_patches.unlink_busy(page)
    return page
