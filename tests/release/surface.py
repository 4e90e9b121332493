"""What a program may lean on, as plain values. `python -m tests.release.surface` prints it for a release."""

import dataclasses
import importlib
import inspect
import json

import pandas as pd
import typer

import museviz as mv
from museviz import cli

MODULES = [
    "",
    "datasets",
    "ial",
    "experiments",
    "plots",
    "labs",
    "storage",
    "adapters.river",
    "adapters.sklearn",
]
OTHER_NAMES = ["muse.drift:check_drift", "datasets.follow:follow", "ial.published:TABLES"]


def public_names():
    for name in MODULES:
        module = importlib.import_module(f"museviz.{name}".rstrip("."))
        yield from ((f"{name}:{member}", getattr(module, member)) for member in module.__all__)
    for name in OTHER_NAMES:
        module, member = name.split(":")
        yield name, getattr(importlib.import_module(f"museviz.{module}"), member)
    equations = importlib.import_module("museviz.muse.equations")
    for member, value in vars(equations).items():
        if member.isupper() or getattr(value, "__module__", None) == equations.__name__:
            yield f"muse.equations:{member}", value


def parameters(function):
    """Each parameter's place (None for a keyword alone), and its default where that is a plain value."""
    found = {}
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if not one.name.startswith("_"):
            plain = isinstance(one.default, bool | int | float | str | None)
            default = "required" if one.default is one.empty else repr(one.default) if plain else "optional"
            positional = one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
            stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind)
            found[stars or one.name] = [place if positional else None, "optional" if stars else default]
    return found


def own_members(kind):
    """A class's public members, less those that it inherits from other libraries."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("museviz")]
    names = {name for base in ours for name in (*vars(base), *getattr(base, "__annotations__", ()))}
    return sorted(name for name in names if not name.startswith("_") and not name.startswith("set_"))


def signatures():
    found = {}
    for name, value in [*public_names(), *((name, type(thing)) for name, thing in results().items())]:
        # A result is made by the library, so its constructor is no promise.
        made_by_users = ":" in name and name != ":Run" and value is not mv.InputError
        found[name] = parameters(value) if callable(value) and made_by_users else {}
        for member in own_members(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            is_method = inspect.isfunction(method) or inspect.ismethod(method)
            found[f"{name}.{member}"] = parameters(method) if is_method else {}
    return found


def results():
    """One of each thing that the library hands back."""
    data = mv.datasets.load("lines")[:5200]
    model = mv.MuseRNN()
    run = mv.prequential(model, data)
    live = mv.LiveRun(zip(data.X[:50], data.y[:50], strict=True))
    live.wait()
    return {
        "dataset": data,
        "run": run,
        "live": live,
        "settings": run.settings,
        "layer": model.layers[0],
        "signals": run.signals(),
        "explanation": run.explain(4999),
        "reason": run.explain(4999).events[0],
        "inspection": run.inspect(4999),
        "ial": mv.ial.train(mv.datasets.load("glass"), approach="ad"),
    }


def contents():
    """The attributes of each result, and the columns of its tables."""
    things = results()
    found = {"metrics": list(things["run"].metrics()), "catalogue": list(mv.datasets.catalogue())}
    found["data sets"] = mv.datasets.catalogue()["name"].tolist()
    found["models"] = list(mv.experiments.MODELS)
    found["sweep"] = list(mv.sweep(things["dataset"][:200], ["paper", "majority"], seeds=1, jobs=1))
    for name, thing in things.items():
        fields = (
            [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        )
        members = {*fields, *getattr(thing, "__dict__", ()), *own_members(type(thing))}
        found[name] = sorted(member for member in members if not member.startswith("_"))
        for member in found[name]:
            if isinstance(table := getattr(thing, member), pd.DataFrame):
                found[f"{name}.{member}"] = list(map(str, table))
    return found


def flags():
    commands = typer.main.get_command(cli._app).commands
    return {
        name: sorted(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))
        for name, command in commands.items()
    }


if __name__ == "__main__":
    surface = {"signatures": signatures(), "contents": contents(), "flags": flags()}
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in items.items())
        + "\n }"
        for part, items in surface.items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
