"""Computing many cells: on this computer's cores or a Dask cluster, keeping each as it finishes."""

from __future__ import annotations

import contextlib
import json
import logging
import numbers
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from museviz._errors import InputError
from museviz._files import atomic_write
from museviz._progress import Progress
from museviz.datasets.wording import counted
from museviz.experiments.cells import Cell, Outcome, Result

_CONNECT_SECONDS = 10


def run_cells(
    cells: Sequence[Cell],
    *,
    jobs: int = -1,
    cluster: str | None = None,
    threads: bool = False,
    folder: Path | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """Each cell with its outcome. Those kept in `folder` are read, not computed; failures are not kept."""
    check_jobs(jobs)
    keys = [cell.key for cell in cells]
    distinct = dict(zip(keys, cells, strict=True))
    outcomes = {key: kept for key in distinct if folder and (kept := _read(folder / f"{key}.json"))}
    report = progress or (lambda done, total: None)
    report(len(outcomes), len(distinct))
    unkept: list[Exception] = []
    if waiting := {key: cell for key, cell in distinct.items() if key not in outcomes}:
        with _arrivals(waiting, jobs, cluster, threads) as arrivals:
            for key, outcome in arrivals:
                outcomes[key] = outcome
                if folder and "error" not in outcome:
                    try:
                        _write(folder / f"{key}.json", outcome)
                    except (OSError, InputError) as error:
                        unkept.append(error)
                report(len(outcomes), len(distinct))
    if unkept:
        # A warning may be set to raise, and that too must cost no results.
        logging.getLogger("museviz").warning(
            "%s could not be kept in the cache %s, and would be made again: %s",
            counted(len(unkept), "run"),
            folder,
            unkept[0],
        )
    return [(cell, outcomes[key]) for cell, key in zip(cells, keys, strict=True)]


def check_jobs(jobs: int) -> None:
    if not isinstance(jobs, numbers.Integral) or not (jobs == -1 or 1 <= jobs <= 1024):
        raise InputError(f"jobs must be a whole number from 1 to 1,024, or -1 for every core, not {jobs!r}.")


def _compute(key: str, cell: Cell) -> tuple[str, Outcome]:
    return key, cell.compute()


@contextlib.contextmanager
def _arrivals(
    cells: dict[str, Cell], jobs: int, cluster: str | None, threads: bool
) -> Iterator[Iterator[tuple[str, Outcome]]]:
    import joblib

    with contextlib.ExitStack() as stack:
        if cluster is None:
            stack.enter_context(joblib.parallel_config("threading" if threads else "loky", n_jobs=jobs))
        else:
            client = stack.enter_context(_connect(cluster))
            stack.enter_context(joblib.parallel_config("dask", n_jobs=-1, client=client))
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        arrivals = parallel(joblib.delayed(_compute)(key, cell) for key, cell in cells.items())
        try:
            yield arrivals
        finally:
            # joblib warns of the tasks that a cancellation drops, which is what was asked for.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                arrivals.close()


def _connect(cluster: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install it: pip install "museviz[cluster]".') from None
    try:
        return Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        way_out = "Give the address that `dask scheduler` prints."
        raise InputError(f"No Dask scheduler answers at {cluster!r} ({error}). {way_out}") from None


def _read(path: Path) -> Outcome | None:
    try:
        outcome = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return outcome if isinstance(outcome, dict) else None


def _write(path: Path, outcome: Outcome) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(json.dumps(outcome).encode())
