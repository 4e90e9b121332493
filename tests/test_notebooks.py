"""Every notebook runs, with its folded answers, and what its prose claims comes out."""

import os
import re
from pathlib import Path

import pytest

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = {path.name.partition("-")[0]: path for path in sorted(FOLDER.glob("*.ipynb"))}
ANSWER = re.compile(r"<details>.*?```python\n(.*?)```.*?</details>", re.DOTALL)

# By notebook: what its prose says of the results, in the names that its cells and answers leave behind.
CLAIMS = {
    "1": [
        "windows['accuracy'].idxmin() == 5000 and windows['accuracy'].loc[7000:].min() > 0.9",
        "fooled.accuracy > 0.9 and fooled.kappa_temporal < 0.02",
        "abs(windows[['no_change', 'majority']].mean() - 0.5).max() < 0.02",
        "abs(shuffled.accuracy - 0.5) < 0.05",
        "(both['at once'] - both['late']).iloc[[4, 8, 12, 16, 20]].min() > 0.2",
    ],
    "2": [
        "distances['d, as printed'][0] == distances['d, as printed'][1]",
        "(late := right[3000:].mean())['weights R'] - 0.2 > late['no teacher'] > late['as printed']",
        "by_eta[0.05] < by_eta[0.5] - 0.1",
        "np.allclose(np.abs(np.log(H[np.abs(d) > 1e-6])), 0.5)",
    ],
    "3": [
        "should_grow(*birth[['mean', 'sd', 'min_mean', 'min_sd']]) and run.layers == 1",
        "list(start[2:].query('`μ + σ` >= threshold').index) == list(run.lives.query('0 < born < 60').born)",
        "(mean := runs.groupby('model')[['accuracy', 'units']].mean()).accuracy['stays at one unit'] < 0.65",
        "abs(mean.accuracy['only grows'] - mean.accuracy['grows and prunes']) < runs.accuracy[:10].std()",
        "mean.units['grows and prunes'] < mean.units['only grows']",
        "abs(run.accuracy - without.accuracy) < 0.03",
        "paper.accuracy < 0.75 and tuned.accuracy > 0.9 and paper.units < tuned.units",
    ],
    "4": [
        "single.windows['accuracy'][8::4].max() < run.windows['accuracy'][8::4].min() - 0.1",
        "all(0 < best < 0.5 for best in by_step.idxmax())",
        "(by_step.max() - by_step.loc[1]).is_monotonic_increasing",
        "(run.events['kind'] == 'drift').sum() == 1 < (single.events['kind'] == 'drift').sum()",
        "kept['adds layers'].forgetting < 0.1 and kept['one layer'].forgetting > 0.2",
        "false_alarms['independent'].max() == 0 and false_alarms['in streaks']['plain bound'] > 0.05",
        "false_alarms['in streaks']['widened bound'] < 0.01 and 0.09 < bound(1000, 1000, 1e-4) < 0.1",
        "8000 < run.events.query('kind == \"recall\"')['row'].iloc[0] < 8020 and len(data.drifts) == 5",
    ],
    "5": [
        "chosen == list(table.columns[mv.ial.ad_ordering(data).order])",
        "chosen[1] == alone.idxmin() == 'refractive_index'",
        "(np.diff(result.ordering.ad) < 0).all()",
        "max(ad([chosen[0], name]) for name in chosen[2:]) < ad(chosen[:1])",
        "table['refractive_index'].std() < 0.01",
        "table.columns[mv.ial.train(data, approach='ad', scaling='none').ordering.order[1]] == chosen[1]",
        "padded_order[1] == 'nothing' and doubled_order[1] == 'copy' and xor.max() < 0.05",
        "by_wilks[0] in ('strong', 'copy') and by_wilks[1] == 'weak' and 'weak' not in by_ad[:2]",
        "len(found.keep) == 2 and 'weak' in found.keep and few.test_error < every.test_error + 2",
    ],
    "6": [
        "not verdict['clear gain'].any() and gain.min() < 0 < gain.max() and different > 2",
        "errors.loc['glass'].mean().std() < errors.loc['glass'].std().min()",
        "[round(4 * len(rows) / len(data)) for rows in result.rows] == [2, 1, 1]",
        "round(100 / len(result.rows.test)) == 2",
    ],
    "7": [
        "7000 <= drift < 9000 and run.windows['accuracy'][8:].max() < 0.8 < run.windows['accuracy'][6]",
        "run.accuracy > max(run.metrics()['no_change'], run.metrics()['majority'])",
        "fork.metrics(skip=drift)['accuracy'] < 0.8",
        "abs(blind.metrics(skip=8000)['accuracy'] - run.metrics(skip=8000)['accuracy']) < 0.03",
        "repr(loaded.explain(drift)) == repr(run.explain(drift))",
    ],
    "8": [
        "not any(differences.values()) and same_events",
        "{'grow', 'prune', 'drift', 'layer'} <= set(fast.events['kind'])",
        "all(abs(np.mean(answers[name] == data.y) - 0.5) < 0.05 for name in ('guesses', 'learns'))",
        "0.65 < np.mean(answers['grows'] == data.y) < np.mean(answers['adds layers'] == data.y) - 0.05",
        "list(scores.loc[[2999, 3020]].idxmax(axis=1)) == ['layer 1', 'layer 2']",
        "unearned > honest and on_return['newest wins'] < on_return['best score wins'] - 0.1",
    ],
    "9": [
        "birth['row'] >= 1000 and 'distance' in str(run.explain(birth['row'])) and same_before",
        "np.ptp(summary['accuracy']) < 0.06",
        "summary['units']['lonely'][0.4] > 2 * summary['units']['paper'].item()",
        "not paper.events['kind'].isin(['drift', 'warning']).any()",
        "watched.detections()['delay'][0] < 120",
        "so_far.rows.stop in (300, 301) and 'row' in notes[0]",
    ],
    "10": [
        "abs(scores['accuracy'] - scores['majority']) < 0.01 and scores['balanced_accuracy'] < 0.65",
        "scores['auc'] > 0.8 and scores['calibration_error'] < 0.02",
        "run.by_class()['recall']['fault'] < 0.5 < weighted.by_class()['recall']['fault']",
        "weighted.accuracy < run.accuracy and pushes.idxmax() == 'heat'",
        "(runs['500 rows late'].windows['accuracy'][[3, 6]] < 0.75).all()",
        "list(alarms['outcome']) == ['hit', 'recalled'] and alarms['delay'].max() < 100",
        "6000 < runs['at once'].events.query('kind == \"recall\"')['row'].item() < 6100",
        "share < 1 / 3 and by_change['accuracy']['changed'] > 0.8 and 900 < delay < 1100",
        "abs(after['auc'] - scores['auc']) < 0.04",
        "after['calibration_error'] > 2 * scores['calibration_error']",
    ],
    "11": [
        "by_round(plain)[-1] < by_round(plain)[0] - 0.1 and by_round(mended)[-1] > by_round(plain)[-1] + 0.1",
        "plain.health['dormant'].iloc[-1] > 0.8",
        "plain.health['rank'].iloc[-1] < plain.health['rank'][1] / 2",
        "'dormant' in [one.kind for one in plain.findings] and set(mended.events['kind']) == {'reset'}",
        "gentle.health['dormant'].iloc[-1] < plain.health['dormant'].iloc[-1]",
        "gentle.accuracy < mended.accuracy",
    ],
}
FALSE_CLAIMS = """
false = [claim for claim in {claims!r} if not eval(claim, globals())]
assert not false, false
"""
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise OSError("A notebook may not use the network.")

sys.addaudithook(refuse)
"""


def with_answers(notebook):
    """Each answer's code follows its exercise as a cell."""
    for cell in notebook.cells:
        yield cell
        yield from map(nbformat.v4.new_code_cell, ANSWER.findall(cell.source))


def test_every_notebook_has_its_claims():
    assert NOTEBOOKS.keys() == CLAIMS.keys()


@pytest.mark.parametrize("path", NOTEBOOKS.values(), ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_its_links_lead_somewhere(path):
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert len(ANSWER.findall(prose)) == prose.count("<details>") > 0
    assert all((FOLDER / link).exists() for link in re.findall(r"\]\((.*?)\)", prose))


@pytest.mark.parametrize("path", NOTEBOOKS.values(), ids=lambda path: path.stem)
def test_a_notebook_runs_and_its_claims_hold(path, tmp_path, monkeypatch):
    if "pytorch" in path.stem:
        pytest.importorskip("torch")
    monkeypatch.delenv("MUSEVIZ_DATA", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(FOLDER), prepend=os.pathsep)
    notebook, code = nbformat.read(path, 4), nbformat.v4.new_code_cell
    claims = FALSE_CLAIMS.format(claims=CLAIMS[path.name.partition("-")[0]])
    exercises = sum(cell.cell_type == "code" and '\ncheck("' in cell.source for cell in notebook.cells)
    notebook.cells = [code(NO_NETWORK), *with_answers(notebook), code(claims)]
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("application/vnd.holoviews_exec.v0+json" in output.get("data", {}) for output in outputs)
    # Each exercise is first run as the student finds it, and then with its answer.
    marks = re.findall("^[○✓✗]", "".join(output.get("text", "") for output in outputs), re.MULTILINE)
    assert marks == ["○", "✓"] * exercises
    assert list(tmp_path.iterdir()) == []
