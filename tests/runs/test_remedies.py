"""Remedies: each figure is what the change really gives, and luck is never offered."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

import museviz as mv
from museviz.cli import main
from museviz.muse.algorithm import Algorithm
from museviz.runs.explaining import remedies

RNG = np.random.default_rng(0)
CODES = RNG.integers(12, size=2000)
# Many classes in few rows, which the paper's learning rate is too slow for.
BLOBS = mv.Dataset(RNG.normal(size=(12, 6))[CODES] + RNG.normal(0, 0.3, (2000, 6)), CODES)
X = RNG.normal(size=(2000, 3))


def applied(run, remedy, data=None, **keywords):
    model = mv.MuseRNN(**run.settings.as_dict() | remedy.settings)
    data = (data or run.data).without(*remedy.without)
    return mv.prequential(model, data, **keywords | remedy.protocol)


@pytest.mark.parametrize("keywords", [{}, {"delay": 40, "chunk_size": 7, "label_share": 0.8}])
def test_each_figure_is_what_the_change_gives_and_the_cure_is_offered(keywords):
    run = mv.prequential(mv.MuseRNN(), BLOBS, **keywords)
    table = run.remedies()
    assert 8 <= len(table) <= 12 and table["gain"].is_monotonic_decreasing
    for remedy in table.itertuples():
        assert remedy.accuracy == pytest.approx(applied(run, remedy, **keywords).accuracy)
        assert remedy.gain == pytest.approx(remedy.accuracy - run.accuracy)
    offers = table[table["offered"]]
    assert "the tuned model" in set(offers["change"]) and offers["change"].str.contains("learning_rate").any()
    of_seeds = [mv.prequential(mv.MuseRNN(seed=seed), BLOBS, **keywords).accuracy for seed in range(4)]
    assert offers["accuracy"].min() > max(of_seeds)


@pytest.mark.parametrize("make", [mv.MuseRNN, mv.MuseRNN.tuned])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.75, 0.25], [0.25] * 4])
def test_random_labels_get_no_offer(make, shares):
    labels = np.random.default_rng(1).choice(len(shares), 2000, p=shares)
    assert not mv.prequential(make(), mv.Dataset(X, labels)).remedies()["offered"].any()


def test_a_gain_in_the_choosing_rows_alone_or_by_a_lucky_seed_is_not_offered():
    controls = 0.7 + np.array([0, 0.01, 0.02, -0.02])[:, None] + RNG.normal(0, 0.005, (4, remedies.BLOCKS))
    clear, lucky = controls[:1] + 0.2, controls[:1] + 0.04
    only_where_chosen = controls[:1] + 0.2 * (np.arange(remedies.BLOCKS) % 2 == 0)
    changes = [clear, only_where_chosen, lucky, np.vstack([lucky, controls[1]]), np.vstack([lucky, lucky])]
    offered = [verdict == remedies.OFFERED for verdict in remedies._verdicts(changes, controls, 0.5)]
    assert offered == [True, False, False, False, True]


def test_a_column_with_a_wild_level_is_left_out():
    rows = np.arange(2000)
    spoiled = np.column_stack([X, np.exp(rows / 40) * (1 + rows // 5 % 2)])
    run = mv.prequential(mv.MuseRNN(), mv.Dataset(spoiled, X[:, 0] > 0))
    (remedy,) = [one for one in run.remedies().itertuples() if one.without]
    assert remedy.without == ["x4"]
    assert remedy.accuracy == pytest.approx(mv.prequential(mv.MuseRNN(), mv.Dataset(X, X[:, 0] > 0)).accuracy)


def test_class_weights_are_offered_for_balanced_accuracy():
    rare = X[:, 0] + np.random.default_rng(2).normal(0, 0.7, 2000) > 1.8
    run = mv.prequential(mv.MuseRNN.tuned(), mv.Dataset(X, rare))
    best = next(run.remedies("balanced_accuracy").itertuples())
    assert best.offered and best.protocol == {"class_weight": "balanced"}
    assert best.balanced_accuracy == pytest.approx(applied(run, best).measure("balanced_accuracy"))
    with pytest.raises(mv.InputError, match="measure must be"):
        run.remedies("auc")


class Blinkered(Algorithm):
    blind = mv.setting(True)
    patience = mv.setting(3, bounds=(1, 100))

    def test(self, x):
        if self.patience > 5:
            raise ZeroDivisionError
        return super().test(x * (not self.blind))


def test_a_users_own_settings_are_tried_and_one_that_fails_costs_nothing():
    run = mv.prequential(Blinkered(learning_rate=0.1), mv.Dataset(X[:250], X[:250, 0] > 0))
    table = run.remedies().set_index("change")
    assert table.index[table["offered"]].tolist() == ["blind=False"]
    assert table.loc["patience=9", "verdict"] == "failed with ZeroDivisionError"


def test_a_long_stream_is_tried_on_a_stated_part_and_the_work_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(remedies, "MOST_ROWS", 800)
    run, seen = mv.prequential(mv.MuseRNN(), BLOBS), []
    table = run.remedies(progress=lambda done, total: seen.append(done / total))
    best = next(table.itertuples())
    assert "the first 800 of 2,000 rows" in table.attrs["note"] and seen == sorted(seen) and seen[-1] == 1
    assert best.accuracy == pytest.approx(applied(run, best, BLOBS[:800]).accuracy)
    with pytest.raises(ZeroDivisionError):
        run.remedies(progress=lambda done, total: 1 / (done < 2000))


def test_a_run_that_cannot_be_judged_says_why(tmp_path):
    with pytest.raises(mv.InputError, match="149 scored rows"):
        mv.prequential(mv.MuseRNN(), BLOBS[:150]).remedies()
    mv.prequential(mv.MuseRNN(), BLOBS).save(tmp_path / "run.museviz", data=False)
    with pytest.raises(mv.InputError, match="does not hold its rows"):
        mv.load(tmp_path / "run.museviz").remedies()


def test_the_flags_that_the_command_prints_give_the_accuracy_that_it_promises(tmp_path, capsys):
    path = tmp_path / "blobs.csv"
    pd.DataFrame(BLOBS.X).add_prefix("x").assign(label=BLOBS.y).to_csv(path, index=False)

    def printed(*flags):
        assert main(["run", str(path), *flags]) == 0
        return capsys.readouterr().out

    offers = [line for line in printed("--remedies").splitlines() if " Give --" in line]
    assert len(offers) >= 2
    for line in offers:
        flags = shlex.split(line.partition(" Give ")[2].removesuffix(".").partition(",")[0])
        assert f"to {json.loads(printed('--json', *flags))['accuracy']:.1%}." in line
    listed = json.loads(printed("--remedies", "--json"))["remedies"]
    assert sum(one["offered"] for one in listed) == len(offers)
