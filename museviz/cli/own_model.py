"""`--model package.module:name`. Only the command line can name code; a page or a link never can."""

from __future__ import annotations

import importlib
import operator
import sys
import types
from pathlib import Path
from typing import Annotated, Any

import typer

import museviz as mv
from museviz.datasets.wording import quoted
from museviz.experiments.models import NAMED
from museviz.learners.kinds import kind_of

OwnModel = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODULE:NAME",
        help="Your own model, or its class, or a function that makes it; or pnn, den, hat or olm.",
    ),
]


def load_model(path: str) -> Any:
    """The module is looked for in the current folder too, as `python -m` would."""
    if path in NAMED:
        return NAMED[path]()
    module, _, name = path.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))) or module.endswith(
        ".py"
    ):
        raise mv.InputError(f"--model takes module:name, such as my_rules:Impatient, not {quoted(path)}.")
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # The module is there, and something that it imports is not.
        raise mv.InputError(f"There is no module {module}, here or among the installed packages.") from None
    try:
        model = operator.attrgetter(name)(found)
    except AttributeError:
        raise mv.InputError(f"The module {module} has nothing called {name}.") from None
    model = model() if isinstance(model, type | types.FunctionType | types.MethodType) else model
    kind_of(model)
    return model
