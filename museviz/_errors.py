"""The one error that museviz raises for bad input."""


class InputError(ValueError):
    """Bad input. The message names the cause and the way out; nothing was changed."""
