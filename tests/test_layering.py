"""Imports run one way."""

import ast
from pathlib import Path

import museviz

PACKAGE = Path(museviz.__file__).parent
TIERS = ["datasets", "muse ial", "storage", "experiments adapters", "plots", "labs", "cli"]
TIER = {name: tier for tier, names in enumerate(TIERS) for name in names.split()}


def imported_packages(path):
    """Those of museviz that a module imports when it is loaded."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name + ".").split(".") for alias in node.names)
            yield from (parts[1] for parts in names if parts[0] == "museviz" and parts[1] in TIER)


def test_a_package_imports_only_from_lower_tiers():
    imports = {
        (package, other, path.name)
        for package in TIER
        for path in (PACKAGE / package).rglob("*.py")
        for other in imported_packages(path)
        if other != package
    }
    assert imports and [found for found in imports if TIER[found[1]] >= TIER[found[0]]] == []
