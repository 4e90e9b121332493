"""Why this answer? Each sentence is a claim, which is tested by taking its cause out of the model itself."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

import museviz as mv
from museviz.labs.stream.why import pushes
from museviz.muse import equations
from museviz.muse.constants import BACKUP, NEAR, OWN, SAME
from museviz.muse.tuned import Tuned
from museviz.runs.explaining.answer import answer_at
from museviz.runs.explaining.attribution import Contest
from tests.muse.helpers import drifting
from tests.runs.kinds import MAKERS, every_kind

RNG = np.random.default_rng(0)
X = RNG.normal(size=(2500, 4))
NOISY = (X[:, 0] + X[:, 1] * X[:, 2] + RNG.normal(0, 0.5, 2500) > 0).astype(int)
IN_RUNS = np.repeat(RNG.integers(3, size=500), 5)
STREAMS = {
    "noisy": mv.Dataset(X, NOISY),
    "in runs": mv.Dataset(X + 0.6 * np.eye(4)[IN_RUNS], np.array(["a", "b", "c"])[IN_RUNS]),
    "drifting": drifting(2500, every=900),
}
every_stream = pytest.mark.parametrize("data", STREAMS.values(), ids=list(STREAMS))
presets = pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned])
ROWS = range(1100, 2500, 141)


def said_without(run, model, row, names):
    """The model's answer when the named parts are held at their means over the 1,000 rows before."""
    data = run.data
    layer, identity = model.layer(model.winner), np.eye(len(run.classes))
    weights, previous = layer.weights, identity[data.codes[row - 1001 : row - 1]]
    scaled = equations.standardise(data.X[row - 1000 : row + 1], model.means, model.deviations)
    H = equations.hidden(weights, scaled, np.vstack([previous, model.y_prev]), run.settings)[1]
    held = [f"unit {unit}" in names for unit in layer.units]
    logits = weights.c + weights.V @ np.where(held, H[:-1].mean(axis=0), H[-1])
    if weights.direct_x is None:
        return run.classes[logits.argmax()]
    usual = scaled[:-1].mean(axis=0)
    logits += weights.direct_x @ (usual if "direct links" in names else scaled[-1])
    logits += weights.direct_recent @ (usual if "memory" in names else weights.recent)
    logits += weights.direct_y @ (previous.mean(axis=0) if "previous label" in names else model.y_prev)
    logits *= model.blend_weights[OWN]
    votes = model.blended(data.X[row])
    for name, at in (("same again", SAME), ("near rows", NEAR)):
        logits += votes[:, at].sum() * previous.mean(axis=0) if name in names else votes[:, at]
    return run.classes[logits.argmax()]


def named_in(sentence):
    units = re.findall(r"units? ((?:\d+(?:, | and )?)+)", sentence)
    others = re.findall("direct links|memory|previous label|same again|near rows", sentence)
    return {*others, *(f"unit {number}" for listed in units for number in re.findall(r"\d+", listed))}


@presets
@every_stream
def test_the_parts_that_are_named_are_exactly_those_whose_removal_changes_the_answer(make, data):
    run, decided = mv.prequential(make(), data), 0
    closest = 1100 + np.diff(np.sort(run.probabilities[1100:]))[:, -1].argsort()[:30:10]
    for row in [*closest.tolist(), *run.mistakes(start=1100)["row"][::5][:5], *ROWS[:3]]:
        contest = Contest.at(run, row)
        answer, model, parts = answer_at(run, row, contest), contest.model, contest.by_part().index[:-1]
        assert said_without(run, model, row, []) == answer.said == run.predictions[row]
        without = {name: said_without(run, model, row, [name]) for name in parts}
        assert answer.parts == {name: said for name, said in without.items() if said != answer.said}
        if answer.parts:
            decided += 1
            assert named_in(answer.causes[0]) == set(answer.parts)
            assert repr(next(iter(answer.parts.values()))) + "." in answer.causes[0]
        for names, instead in answer.together.items():
            assert said_without(run, model, row, names) == instead != answer.said
            assert named_in(answer.causes[0]) == set(names)
    assert decided >= 2


@pytest.mark.parametrize(
    "make",
    [lambda: mv.MuseRNN(learning_rate=0.1), mv.MuseRNN.tuned, Tuned, MAKERS["network"], MAKERS["river"]],
)
def test_a_feature_is_named_exactly_if_its_usual_value_changes_the_answer(make):
    run, named = mv.prequential(make(), mv.Dataset(X[:280], X[:280, 0] + X[:280, 1] > 0)), 0
    for row in range(251, 259):
        contest = Contest.at(run, row)
        answer, model = answer_at(run, row, contest), contest.model
        for at, name in enumerate(run.feature_names):
            changed = X[row].copy()
            changed[at] = X[:row, at].mean()
            said = run.classes[model.answers(changed[None])[0].argmax()]
            assert answer.features.get(name, answer.said) == said
            assert (repr(name) in str(answer)) == (said != answer.said)
        named += bool(answer.features)
    assert named


@presets
def test_the_largest_push_is_seldom_the_one_that_is_the_same_on_every_row(make):
    run = mv.prequential(make(), STREAMS["noisy"])
    contests = [Contest.at(run, row) for row in ROWS]
    for split in (Contest.by_part, Contest.by_feature):
        largest = [split(contest).abs().idxmax() for contest in contests]
        assert largest.count("usual lead") <= len(largest) / 3


def test_a_vote_that_was_not_asked_is_named_nowhere():
    plane = mv.Dataset(np.tile(X, (2, 1)) + RNG.normal(size=(5000, 4)), np.tile(X[:, 0] > 0, 2))
    run, unasked = mv.prequential(mv.MuseRNN.tuned(), plane), 0
    for row in range(4001, 4050, 10):
        asked = run.replay.at(row).blended(plane.X[row])[:, NEAR].any()
        assert ("near rows" in run.attribution(row)) == ("the near rows" in run.inspect(row).votes) == asked
        assert asked or "near rows" not in str(run.explain(row))
        unasked += not asked
    assert unasked


def test_this_row_lists_every_part_that_decided_and_still_adds_up():
    run = mv.prequential(mv.MuseRNN.tuned(), STREAMS["noisy"])
    closest = 1000 + np.abs(run.probabilities[1000:, 0] - 0.5).argsort()[:3]
    for row in closest.tolist():
        sent, deciding = pushes(run, row), set(run.explain(row).answer.parts)
        assert {name for name, _, role in sent["splits"]["part"] if role == "deciding"} == deciding
        assert len(deciding) > 3
        for lines in sent["splits"].values():
            assert sum(push for _, push, _ in lines) == pytest.approx(sent["lead"], abs=1e-3)


@every_kind
def test_an_attribution_sums_to_the_lead_of_the_answer(make):
    rows = X[:400, :3].copy()
    rows[300] = 0.2, 1.5, 0.3
    run = mv.prequential(make(), mv.Dataset(rows, (rows[:, 1] > 0).astype(int)), delay=3)
    p = np.sort(run.probabilities[300])
    for split in (run.attribution(300), run.feature_attribution(300)):
        assert split.sum() == pytest.approx(np.log(p[1] / p[0]), abs=1e-5)
        assert split.attrs["answer"] == run.predictions[300]


def test_with_late_labels_the_backup_is_a_part_and_blanks_do_no_harm():
    data = mv.Dataset(np.where(RNG.random(X.shape) < 0.1, np.nan, X), NOISY)
    run = mv.prequential(mv.MuseRNN.tuned(), data, delay=200)
    assert run.replay.at(2000).blended(data.X[2000])[:, BACKUP].any()
    lead = np.abs(np.diff(np.log(run.probabilities[2000])))[0]
    assert "linear backup" in run.attribution(2000)
    assert [run.attribution(2000).sum(), run.feature_attribution(2000).sum()] == pytest.approx(
        [lead] * 2, abs=1e-4
    )


def test_a_linear_models_attribution_is_its_weights_times_the_row():
    data = drifting(200, classes=2)
    model = pytest.importorskip("sklearn.linear_model").SGDClassifier("log_loss", alpha=0.1, random_state=0)
    run = mv.prequential(model, data)
    sign = 1 if run.predictions[150] else -1
    expected = sign * run.model_at(150).coef_[0] * (data.X[150] - data.X[:150].mean(axis=0))
    np.testing.assert_allclose(run.attribution(150).iloc[:-1], expected, atol=1e-9)


def test_the_tuned_model_leans_on_earlier_labels_where_labels_repeat():
    run = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X[:, :2], np.arange(2500) // 50 % 3))
    split = run.attribution(2420)
    assert split["previous label"] + split["same again"] > 2 > abs(split["direct links"])
    assert run.feature_attribution(2420).idxmax() == "earlier rows"


def test_an_explanation_leads_with_the_answer_and_folds_the_near_misses():
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(X, np.array(["<b>", "&"])[NOISY]))
    row, label, said = run.mistakes(start=2000).iloc[0][["row", "label", "predicted"]]
    explanation = run.explain(row)
    verdict = f"The model said {said!r}, but the label was {label!r}."
    assert repr(explanation).splitlines()[1] == verdict
    page = ElementTree.fromstring(f"<div>{explanation._repr_html_().replace('<br>', '')}</div>")
    assert page.find("p").text.startswith(verdict)
    assert all(test.sentence in "".join(page.find("details").itertext()) for test in explanation.tests)


@every_kind
def test_the_first_rows_and_rows_without_labels_are_explained(make):
    labels = np.where(np.arange(60) == 40, None, NOISY[:60])
    run = mv.prequential(make(), mv.Dataset(X[:60], labels))
    assert all(run.explain(row).answer.verdict.startswith("The model") for row in (0, 1, 2, 10, 11))
    assert "no label" in run.explain(40).answer.verdict
    assert not run.explain(0).answer.parts


def test_a_run_without_its_data_gives_the_verdict_alone(tmp_path):
    run = mv.prequential(mv.MuseRNN(), STREAMS["noisy"])
    run.save(tmp_path / "run.museviz", data=False)
    assert mv.load(tmp_path / "run.museviz").explain(2000).answer.sentences == [
        run.explain(2000).answer.verdict
    ]
