"""What the drift test has said, in sentences."""

from __future__ import annotations

from typing import Any

from museviz.datasets.wording import counted
from museviz.engine.debugger import advice
from museviz.engine.debugger.inequalities import check_numbers
from museviz.muse.drift import DRIFT, STABLE, STATES, WARNING
from museviz.muse.settings import MuseSettings
from museviz.runs.explaining.explanation import Reason
from museviz.runs.run import Run


def rise(check: Any) -> str:
    return (
        f"the error went from {check['error_before']:.1%} to {check['error_after']:.1%} "
        f"around row {check['cut_row']:,}"
    )


def why_no_drift(check: Any) -> str:
    if check["gap"] <= check["drift_bound"]:
        return ", which is not yet enough for a drift"
    return (
        ". That is more than chance explains, but frozen layers do about as well after that row as before, "
        "so it is not taken for a drift"
    )


def drift_test(run: Run, row: int, settings: MuseSettings) -> Reason:
    """The latest test that the record holds at `row`, under the `settings` that are in force there."""
    check = run.record.latest_check(row)
    if check is not None and check["row"] < run.rows.start:
        check = None  # It is of an earlier call's rows, whose labels came late.
    if detector := run.replay.end.detector:
        latest = "it has raised no alarm in this run so far"
        if check is not None:
            latest = f"its last alarm was a {STATES[check['state']]}, at row {check['row']:,}"
        return Reason("drift", f"{detector} watches the errors for drift; {latest}.")
    if check is None:
        return Reason("drift", _before_any_test(settings))
    sentence = f"{_which_test(check, settings)} {_verdict(check)}."
    if check["state"] == STABLE and abs(check["error_before"] + check["drift_bound"] - 1) < 1e-8:
        # The burst test's bound stops where the error would reach 100%, which would read as a near miss.
        return Reason("drift", f"{sentence} On those rows, not even an error of 100% would have passed.")
    return Reason("drift", sentence, **check_numbers(check, False, settings.cautious_alarms))


def _before_any_test(settings: MuseSettings) -> str:
    if settings.quick_test:
        when = f"after every ten labels, once there are {advice.FIRST_QUICK_TEST}"
        return f"Drift is tested {when}. None has been found in this run so far."
    when = f"every {settings.window:,} rows, from the second window on"
    return f"Drift is tested {when}. No test has come in this run so far."


def _which_test(check: Any, settings: MuseSettings) -> str:
    if not settings.quick_test:
        return f"The last drift test, at row {check['row']:,}, said"
    often = "Drift is tested after every ten labels."
    if check["state"] == DRIFT:
        return f"{often} The test at row {check['row']:,} said"
    # Of all a window's quick tests, the record keeps only this one.
    window = f"In the window that ended at row {check['row']:,}"
    return f"{often} {window}, the test that came nearest to firing said"


def _verdict(check: Any) -> str:
    if check["state"] == DRIFT:
        return f"drift: {rise(check)}"
    if check["state"] == WARNING:
        return f"warning: {rise(check)}{why_no_drift(check)}"
    # The cut of a stable test often leaves a handful of rows, whose error says nothing.
    rows, cut = int(check["rows"]), int(check["cut"])
    error = round(check["error_before"] * cut + check["error_after"] * (rows - cut)) / rows
    since = f"from row {check['first']:,} on" if check["first"] >= 0 else "which began before this run"
    tested = f"{counted(rows, 'row')}, {since},"
    return f"stable: {error:.1%} of its {tested} were wrong, with no rise beyond chance"
