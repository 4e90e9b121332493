"""Running both papers' experiments, and the record of what came out."""

from __future__ import annotations

import importlib.metadata
import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from museviz import datasets
from museviz._errors import InputError
from museviz._files import write_text
from museviz._printing import printable_repr
from museviz._progress import Progress
from museviz.datasets.export import to_csv
from museviz.datasets.wording import choices, quoted
from museviz.experiments.cells import Result
from museviz.experiments.papers import ial_claims, muse_claims
from museviz.experiments.papers.ial_tables import ial_tables
from museviz.experiments.papers.muse_tables import muse_tables
from museviz.experiments.papers.plan import FRESH, NAMES, PAPERS, SCOPES, Plan, Scope, make_plan
from museviz.experiments.papers.quoted import STREAMS
from museviz.experiments.papers.verdicts import judge
from museviz.experiments.running import check_jobs, run_cells
from museviz.ial.published import TABLES


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    """What came of running the papers' experiments. `reproduce` makes one.

    Parameters
    ----------
    scope : Scope
        How many seeds and splits were run.
    machine : str
        The computer that ran them.
    tables : dict of DataFrame
        The papers' tables and figures by name. Accuracies and errors are in %, and a column that starts
        with `quoted_` holds the paper's own figures.

    Examples
    --------
    >>> import museviz as mv
    >>> "muse_table_3" in mv.experiments.reproduce("quick", data=[]).tables
    True
    """

    scope: Scope
    machine: str
    tables: dict[str, pd.DataFrame]

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each claim. `tables["verdicts"]` has the evidence, case by case."""
        claims = self.tables["verdicts"].drop_duplicates("claim", ignore_index=True)
        return claims[["paper", "source", "claim", "verdict", "passed", "tested"]]

    def save_tables(self, folder: str | PathLike[str]) -> None:
        """Write each table as a CSV file of its name.

        Parameters
        ----------
        folder : path
            It is made if it does not exist.
        """
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            write_text(folder / f"{name}.csv", to_csv(table))

    __str__ = printable_repr

    def __repr__(self) -> str:
        lines = [
            f"{row.paper:<9}{row.verdict:<20}{f'{row.passed}/{row.tested}' * bool(row.tested):<5}{row.claim}"
            for row in self.verdicts.itertuples()
        ]
        lines += [
            f"Not run: {row.data}, {row.part}. {row.reason}" for row in self.tables["not_run"].itertuples()
        ]
        lines += [f"Failed: {row.cell}. {row.error}" for row in self.tables["failures"].itertuples()]
        return "\n".join(lines)


def reproduce(
    scope: str = "standard",
    *,
    data: Iterable[str] | None = None,
    download: bool = False,
    jobs: int = -1,
    cluster: str | None = None,
    cache: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Run both papers' experiments and judge their claims.

    Parameters
    ----------
    scope : {"quick", "standard", "everything"}, default "standard"
        How many seeds and baselines to run. "quick" has too few seeds for the claims that need a test.
    data : list of str, optional
        Only these of the papers' data sets.
    download : bool, default False
        Whether to fetch a data set that is absent. Otherwise it is named and skipped.
    jobs, cluster, cache, progress
        As for `museviz.sweep`. With a `cache`, an interrupted reproduction resumes.

    Returns
    -------
    Reproduction

    Examples
    --------
    With no data set, every claim is listed as untested.

    >>> import museviz as mv
    >>> set(mv.experiments.reproduce("quick", data=[]).verdicts["verdict"])
    {'could not be tested'}
    """
    if scope not in SCOPES:
        raise InputError(f"There is no scope called {quoted(scope)}. {choices(scope, SCOPES)}")
    names = NAMES if data is None else [data] if isinstance(data, str) else list(data)
    for name in names:
        if name not in NAMES:
            raise InputError(f"Neither paper uses a data set called {quoted(name)}. {choices(name, NAMES)}")
    check_jobs(jobs)
    plan = make_plan(SCOPES[scope], names, download)
    folder = None if cache is None else Path(cache)
    results = run_cells(plan.cells, jobs=jobs, cluster=cluster, folder=folder, progress=progress)
    machine = "a Dask cluster, from " * bool(cluster) + _machine()
    return Reproduction(plan.scope, machine, _tables(plan, results))


def _tables(plan: Plan, results: list[Result]) -> dict[str, pd.DataFrame]:
    tables: dict[str, pd.DataFrame] = {}
    for names, tabulate in ((STREAMS, muse_tables), (TABLES, ial_tables)):
        tables |= tabulate([(cell, outcome) for cell, outcome in results if cell.labels["data"] in names])

    titles = datasets.catalogue().set_index("name")["title"]
    streams = {titles[name]: muse_claims.Stream(name, tables) for name in STREAMS}
    splits = {(cell.labels["data"], cell.labels.get("split")) for cell, _ in results}
    benchmarks = {
        f"{titles[name]}, {split}": ial_claims.Benchmark(
            name, split, tables["ial_tables_1_7"], tables["ial_runs"]
        )
        for name in TABLES
        for split in (FRESH, PAPERS)
        if split == FRESH or (name, split) in splits
    }
    verdicts = judge("MUSE-RNN", muse_claims.CLAIMS, streams) + judge("IAL", ial_claims.CLAIMS, benchmarks)
    failures = [
        (", ".join(f"{name} {value}" for name, value in cell.labels.items()), outcome["error"])
        for cell, outcome in results
        if "error" in outcome
    ]
    return {
        "verdicts": pd.DataFrame(verdicts),
        "not_run": pd.DataFrame(plan.left_out, columns=["data", "part", "reason"]),
        "failures": pd.DataFrame(failures, columns=["cell", "error"]),
        **tables,
    }


def _machine() -> str:
    processor, cpuinfo = platform.processor() or platform.machine(), Path("/proc/cpuinfo")
    if cpuinfo.exists() and (found := re.search(r"model name\s*: (.+)", cpuinfo.read_text())):
        processor = found[1]
    version = importlib.metadata.version("museviz")
    return f"{os.cpu_count()} CPUs ({processor}), Python {platform.python_version()}, museviz {version}"
