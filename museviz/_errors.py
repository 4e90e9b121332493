"""The one error that museviz raises for bad input."""


class InputError(ValueError):
    """Bad input. The message names the cause, and nothing has been changed.

    Examples
    --------
    >>> import museviz as mv
    >>> try:
    ...     mv.MuseRNN(eta=-1)
    ... except mv.InputError as error:
    ...     print(error)
    eta must be ...
    """
