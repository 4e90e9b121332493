"""The reproduction: its plan, its tables, its verdicts and its report."""

import dataclasses
import importlib.util
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import museviz as mv
from museviz import plots
from museviz.cli import main
from museviz.datasets import downloads
from museviz.experiments import reproduce
from museviz.experiments.papers import ial_claims, muse_claims, plan
from museviz.experiments.papers.verdicts import FAILS, HOLDS, UNTESTED, judge, matching
from museviz.experiments.statistics import p_lower
from museviz.learners.baselines import BASELINES, rnn
from museviz.plots.attributes.tracks import draw_errors
from museviz.plots.reproduction.figures import first_pass

ROWS = 14_000
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def no_data(monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "folders", lambda: [tmp_path / "data"])
    monkeypatch.setattr(downloads, "transfer", lambda *_: pytest.fail("it tried to download"))


@pytest.fixture(scope="module")
def result():
    """SEA's first rows and Glass, with Learn++.NSE broken."""

    def broken(*_):
        raise RuntimeError(MARKUP)

    load = mv.datasets.load
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mv.datasets, "load", lambda name: load(name, rows=ROWS))
        patch.setattr(plan, "RETAINED", ("sea",))
        patch.setitem(BASELINES, "nse", dataclasses.replace(BASELINES["nse"], predict=broken))
        patch.setitem(
            plan.SCOPES, "quick", dataclasses.replace(plan.SCOPES["quick"], largest_for_river=(0, 0))
        )
        return reproduce("quick", data=["sea", "glass"], jobs=1)


def test_table_3_is_the_mean_of_real_runs(result):
    sea = mv.datasets.load("sea", rows=ROWS)
    runs = [mv.prequential(mv.MuseRNN(seed=seed), sea, 1000).metrics(skip=1000) for seed in range(2)]
    table = result.tables["muse_table_3"].set_index(["data", "model"])
    ours = table.loc["sea", "paper"]
    assert ours["accuracy"] == pytest.approx(100 * np.mean([run["accuracy"] for run in runs]))
    assert ours["parameters"] == np.mean([run["parameters"] for run in runs])
    assert table["accuracy"]["sea", "no-change"] == pytest.approx(100 * runs[0]["no_change"])
    assert ours["quoted_accuracy"] == 92.37


def test_quoted_figures_never_pass_for_measured_ones(result):
    table = result.tables["muse_table_3"]
    quoted_only = table[(table["data"] == "susy") | (table["model"] == "pENsemble+")]
    assert len(quoted_only) > 8 and quoted_only["accuracy"].isna().all() and not quoted_only["runs"].any()


def test_the_task_networks_run_and_decide_their_verdict(result):
    sea = mv.datasets.load("sea", rows=ROWS)
    run = mv.prequential(mv.experiments.DEN(), sea, 1000)
    row = result.tables["muse_table_3"].set_index(["data", "model"]).loc["sea", "den"]
    assert row["accuracy"] == pytest.approx(100 * run.metrics(skip=1000)["accuracy"])
    assert (row["quoted_accuracy"], row["parameters"]) == (79.95, run.parameters)

    [claim] = [claim for claim in muse_claims.CLAIMS if "DEN" in claim.text]
    for den, verdict in (("too close to call", HOLDS), ("worse", FAILS), ("failed", UNTESTED)):
        tests = result.tables["muse_table_4"].assign(outcome="better")
        tests.loc[tests["baseline"] == "den", "outcome"] = den
        assert verdict_on(claim, [muse_claims.Stream("sea", {"muse_table_4": tests})]) == verdict


def test_table_7_is_scipys_test_on_real_runs(result):
    glass = mv.datasets.load("glass")
    grouped, batch = (
        np.array([mv.ial.train(glass, approach, seed=seed).test_error for seed in range(6)])
        for approach in ("grouped", "batch")
    )
    table = result.tables["ial_tables_1_7"].query("split == 'fresh splits'").set_index("approach")
    assert table["improvement"]["grouped"] == pytest.approx(100 * (1 - grouped.mean() / batch.mean()))
    differences = (grouped - batch).round(9)
    wanted = stats.wilcoxon(differences[differences != 0], alternative="less").pvalue
    assert table["p"]["batch"] == pytest.approx(wanted)


def test_the_signed_rank_test_on_cases_worked_by_hand():
    lower, higher = pd.Series([1.0, 2, 3, 4, 5]), pd.Series([2.0, 4, 6, 8, 10])
    assert (p_lower(lower, higher), p_lower(higher, lower), p_lower(lower, lower)) == (1 / 32, 1, 1)
    assert np.isnan(p_lower(lower, higher * np.nan))


def test_a_deep_rnns_parameters_counted_by_hand():
    assert rnn.parameters([3, 2], features=4, classes=2) == (12 + 9 + 3) + (6 + 4 + 2) + (4 + 2)


def verdict_on(claim, cases):
    return judge("", [claim], dict(enumerate(cases)))[0]["verdict"]


def test_a_verdict_follows_the_figures(result):
    def with_accuracy(accuracy):
        table = result.tables["muse_table_5"].assign(accuracy=accuracy)
        return muse_claims.Stream("sea", {**result.tables, "muse_table_5": table})

    reached, absent = muse_claims.CLAIMS[0], muse_claims.Stream("susy", result.tables)
    assert verdict_on(reached, [with_accuracy(90.4), absent]) == HOLDS
    assert verdict_on(reached, [with_accuracy(90.4), with_accuracy(90.3)]) == FAILS
    assert verdict_on(reached, [with_accuracy(np.nan), absent]) == UNTESTED


@pytest.mark.parametrize(("gain", "verdict"), [(5, HOLDS), (-5, FAILS), (np.resize([3, -1], 6), FAILS)])
def test_a_claim_on_grouping_holds_only_beyond_chance(result, gain, verdict):
    runs = result.tables["ial_runs"].query("split == 'fresh splits'").assign(test_error=30.0)
    runs.loc[runs["approach"] == "grouped", "test_error"] = 30.0 - gain
    case = ial_claims.Benchmark("glass", plan.FRESH, result.tables["ial_tables_1_7"], runs)
    assert {verdict_on(claim, [case]) for claim in ial_claims.CLAIMS[2:]} == {verdict}


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [([1] * 6, HOLDS), ([9, 1, 1, 1, -2, 1], FAILS), ([1] * 5, UNTESTED), ([1] * 6 + [np.nan], UNTESTED)],
)
def test_a_mechanism_helps_only_beyond_chance(gains, verdict):
    rows = [("Whole model", seed, 90 + gain) for seed, gain in enumerate(gains)]
    rows += [("No pruning", seed, 90) for seed in range(len(gains))]
    runs = pd.DataFrame(rows, columns=["variant", "seed", "accuracy"]).assign(data="sea", model="paper")
    [claim] = [claim for claim in muse_claims.CLAIMS if claim.text == "Pruning raises the accuracy."]
    assert verdict_on(claim, [muse_claims.Stream("sea", {"muse_runs": runs})]) == verdict


def test_the_papers_units_follow_from_its_parameters(result):
    [sizes] = result.tables["muse_sizes"].to_dict("records")
    # On SEA's 3 features and 2 classes, 2 layers of 2 units have Table III's 28 parameters.
    assert (sizes["quoted_layers"], sizes["quoted_units_a_layer"]) == (2, 2)


def test_retention_is_that_of_real_runs(result):
    sea = mv.datasets.load("sea", rows=ROWS)
    kept = mv.prequential(mv.experiments.DEN(), sea, 1000).retention(labels=100)
    wanted = {"model": "den", "labels": 100}
    assert matching(result.tables["muse_retention"], **wanted)["forgetting"].item() == 100 * kept.forgetting
    squares = matching(result.tables["muse_retention_matrices"], **wanted)
    assert squares["accuracy"].tolist() == (100 * kept.matrix).to_numpy().ravel().tolist()


def test_a_failed_cell_is_reported_and_sinks_nothing(result):
    assert result.tables["failures"]["error"].tolist() == [f"RuntimeError: {MARKUP}"]
    table = result.tables["muse_table_3"].query("data == 'sea' and runs + failed > 0").set_index("model")
    assert table["failed"]["nse"] == 1 and table["accuracy"].drop("nse").notna().all()


def test_the_report_draws_figs_3_to_8_as_the_attribute_lab_does():
    trained = mv.ial.train(mv.datasets.load("glass"), seed=0)
    steps = trained.first_pass_steps.assign(step=range(1, 10), feature=trained.ordering.order)
    report, lab = first_pass(steps).drawing.parts, draw_errors(trained, final=False).drawing.parts
    assert [line.tolist() for line in report["lines"]["ys"]] == [
        pytest.approx(steps[column].tolist()) for column in ("training_error", "test_error")
    ]
    assert all(report["bands"][part] == lab["bands"][part] for part in ("left", "right", "colour"))


def test_the_report_is_whole_and_keeps_text_as_text(result):
    page = plots.reproduction_report(result)
    markup = re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL)
    assert MARKUP not in page and "&lt;img src=x" in markup and "1 failed" in markup
    assert "<script src" not in page and "http" not in markup and not re.search(r"\bnan\b", markup)
    for part in (
        "Table III",
        "Table IV",
        "Table V",
        "Figs. 4 and 5",
        "Fig. 6",
        "Forgetting",
        "Tables 1–7",
        "Figs. 3–8",
    ):
        assert f"<h3>{part}" in markup


def test_absent_data_is_named_and_never_fetched(no_data):
    made = plan.make_plan(plan.SCOPES["standard"], plan.NAMES, download=False)
    absent = {name for name, part, why in made.left_out if "It is absent" in why}
    ran = {cell.labels["data"] for cell in made.cells}
    assert ran == {"sea", "hyperplane", "glass", "ionosphere", "musk1"} == set(plan.NAMES) - absent


def test_a_damaged_file_is_named_and_skipped(no_data, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/weather.csv.gz").write_text("not a table")
    made = plan.make_plan(plan.SCOPES["quick"], ["weather"], download=False)
    assert not made.cells and any("damaged" in why for _, _, why in made.left_out)


def test_without_river_the_plan_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    made = plan.make_plan(plan.SCOPES["everything"], ["sea"], download=False)
    assert {cell.labels["model"] for cell in made.cells} == {
        "paper",
        "tuned",
        "no-change",
        "majority",
        "rnn",
        "nse",
        "pnn",
        "den",
        "hat",
    }
    assert any("museviz[peers]" in why for _, _, why in made.left_out)


def test_the_papers_split_gives_the_papers_order(data_folder):
    made = plan.make_plan(plan.SCOPES["quick"], ["thyroid"], download=False)
    wanted = {"data": "thyroid", "split": plan.PAPERS, "approach": "ad", "seed": 0}
    [cell] = [cell for cell in made.cells if cell.labels == wanted]
    assert cell.compute()["ordering"] == "21-18-19-15-20-17-13-7-12-5-4-8-3-9-16-6-14-1-11-10-2"


@pytest.mark.parametrize(("name", "runs"), [("ionosphere", 30), ("susy", 0)])
def test_the_command_writes_a_report_and_tables_and_resumes(name, runs, no_data, tmp_path, capsys):
    command = ["reproduce", "--quick", "--data", name, "--jobs", "1", "--out", str(tmp_path / "out")]

    def cells():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/cells/*")}

    assert main(command) == 0
    first = cells()
    assert main(command) == 0 and cells() == first
    assert len(first) == len(pd.read_csv(tmp_path / "out/ial_runs.csv")) == runs
    verdicts = pd.read_csv(tmp_path / "out/verdicts.csv")
    assert set(verdicts.query("paper == 'MUSE-RNN'")["verdict"]) == {UNTESTED}
    assert "Not run: susy" in capsys.readouterr().out and (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("flags", ["--quick --everything", "--data lines", "--jobs 0"])
def test_bad_flags_leave_nothing_behind(flags, tmp_path, capsys):
    assert main(["reproduce", "--out", str(tmp_path / "out"), *flags.split()]) == 2
    assert capsys.readouterr().err.count("\n") == 1 and not (tmp_path / "out").exists()
