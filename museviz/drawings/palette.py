"""The one palette. Its colours read on light and dark, and come from Okabe and Ito's and Paul Tol's sets."""

ACCENT = "#5b5bd6"
MUTED = "#7f8792"
GOOD = "#009e73"
WARN = "#d99400"
BAD = "#d55e00"
OTHER = "#d6458f"  # a pinned run, or one before its fork
RIVALS = ("#1fa08f", "#e0742b", "#3f83d6")  # the runs beside the main one
NEGATIVE, POSITIVE = "#e68200", "#2f78d5"  # weights

CLASSES = (
    *("#2f8fd5", "#e69f00", "#009e73", "#cc79a7", "#d55e00"),
    *("#56b4e9", "#999933", "#8c6bd1", "#a0785a", "#8d99a6"),
)
# Layers start from other hues than classes, since the two are seen together. Each is also shown by number.
LAYERS = (
    *("#8460d8", "#1fa08f", "#dd5a8b", "#a39420", "#3f83d6", "#e0742b", "#4fa83d", "#b455c0"),
    *("#33a9cf", "#b57b55", "#6d7fe8", "#d9534f", "#7c9a5c", "#c98bb9", "#5f8f9c", "#c9a227"),
)


def class_colour(index: int) -> str:
    return CLASSES[index % len(CLASSES)]


def layer_colour(number: int) -> str:
    """Layers are numbered from 1."""
    return LAYERS[(number - 1) % len(LAYERS)]
