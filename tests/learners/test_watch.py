"""Watching a PyTorch loop: what is recorded, that training is untouched, and what goes wrong."""

import copy
import random
import subprocess
import sys

import numpy as np
import pytest

import museviz as mv
from museviz import storage
from museviz.learners.watching import logbook
from museviz.plots.stream.tracks import draw_tracks
from tests.learners.torch_nets import (
    BATCH,
    events,
    learn,
    linear,
    mlp,
    nn,
    rearrange,
    reset,
    rows,
    torch,
    train,
)

pytestmark = pytest.mark.xdist_group("torch")
prune = pytest.importorskip("torch.nn.utils.prune")


def accuracy(model, X, y):
    return (model(X).argmax(dim=1) == y).double().mean().item()


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem, self.norm = nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4)
        self.inner, self.outer = nn.Conv2d(4, 6, 3, padding=1), nn.Conv2d(6, 4, 3, padding=1)
        self.dense, self.dropout, self.head = nn.Linear(64, 5), nn.Dropout(0.3), nn.Linear(5, 3)

    def forward(self, x):
        x = self.norm(self.stem(x)).relu_()
        out = self.outer(self.inner(x).relu())
        out += x
        return self.head(self.dropout(self.dense(nn.functional.max_pool2d(out.relu(), 2).flatten(1)).tanh()))


# The record


def test_each_row_is_predicted_before_it_is_learned():
    model, (X, y), held = mlp(2, 8, 3), rows(330), rows(100, seed=1)
    watch, optimiser, expected = mv.watch(model, held), torch.optim.Adam(model.parameters(), 0.05), []
    for x, labels in zip(X.split(BATCH), y.split(BATCH), strict=True):
        watch.step(x, labels)
        expected.append(model(x).softmax(dim=1).detach())
        learn(model, optimiser, x, labels)
    run, expected = watch.run(), torch.cat(expected).numpy()
    assert np.allclose(run.probabilities, expected, atol=1e-6)
    assert run.accuracy == pytest.approx((expected.argmax(axis=1) == y.numpy())[BATCH:].mean())
    assert run.record.rows["no_change"][BATCH : 2 * BATCH].tolist() == [y[BATCH - 1]] * BATCH
    assert run.replay.end.curves[0].values[-1] == pytest.approx(accuracy(model, *held))
    assert (run.parameters, run.data, len(run.events)) == (2 * 8 + 8 + 8 * 3 + 3, None, 0)


@pytest.mark.parametrize("last", [nn.Identity(), nn.Sigmoid(), nn.Flatten(0)])
def test_one_output_is_the_score_of_the_second_class(last):
    model, (X, y) = mlp(2, 4, 1).append(last), rows(50)
    watch = mv.watch(model, (X, (y > 0).float()))
    watch.step(X, (y > 0).float()[:, None])
    assert np.allclose(watch.run().probabilities[:, 1], model[:-1](X).sigmoid().detach().ravel(), atol=1e-6)


def test_why_gives_the_reason_and_what_the_change_did():
    held, measured = rows(200, seed=1), []

    def cut(model, watch):
        rearrange(model, 0, [0, 5])
        measured.append(accuracy(model, *held))
        watch.because("Six were <b>idle</b>.")

    def note(model, watch):
        measured.append(accuracy(model, *held))
        watch.because("Nothing follows from this.")

    run = train(mlp(2, 8, 3), {38: note, 39: cut}, steps=45, rate=0.05).run()
    (reason,) = run.explain(40 * BATCH - 1).events
    assert reason.sentence.startswith("Layer 1 lost 6 units. Six were <b>idle</b>. On the 200 held-out rows")
    assert list(reason.numbers.values()) == pytest.approx(measured) and measured[1] < measured[0]
    assert f"{measured[0]:.1%} one batch before, and {measured[1]:.1%} just after" in reason.sentence


def test_numbers_and_checks_become_tracks():
    model, (X, y) = mlp(2, 4, 3), rows(40)
    watch = mv.watch(model, (X, y))
    for step in range(5):
        loss = torch.tensor(float(step), requires_grad=True) if step else None
        watch.step(X, y, loss=loss, flat=mv.Check("flat steps", step, 3), x=7)
    run = watch.run()
    tracks = {one.title: one.parts["lines"]["ys"] for one in draw_tracks(run, None, 0, 200)}
    assert {"Held-out accuracy", "Dormant units", "Effective rank", "X"} <= tracks.keys()
    assert [line.tolist() for line in tracks["Loss"]] == [[1, 2, 3, 4]]
    assert [line.tolist() for line in tracks["Flat steps"]] == [[3] * 5, [0, 1, 2, 3, 4]]


def test_health_is_that_of_the_papers():
    model, (X, y) = mlp(5, 10, 6, 3), rows(300, 5)
    with torch.no_grad():
        model[0].bias[:3] = -100
    watch = mv.watch(model, (X, y))
    watch.step(X, y)
    first, values = watch.run().health.iloc[-2], model[:2](X).detach().double()
    shares = torch.linalg.svdvals(values)[:7] / torch.linalg.svdvals(values).sum()
    assert (first["layer"], first["dormant"]) == (1, 0.3)
    assert first["rank"] == pytest.approx(torch.exp(-(shares * shares.log()).sum()).item())
    assert first["weight_norm"] == pytest.approx(model[0].weight.abs().mean().item())


def test_findings_name_a_dormant_layer_and_units_that_were_never_used():
    def stillborn(model, watch):
        rearrange(model, 0, [*range(6), None, None, None])
        model[0].bias[7:] = -100

    def silence(model, watch):
        model[2].bias[:5] -= 100

    findings = {one.kind: one for one in train(mlp(2, 6, 8, 3), {5: stillborn, 20: silence}).run().findings}
    assert "2 were never used: units 8 and 9 of layer 1" in findings["unused units"].sentence
    assert findings["dormant"].sentence.startswith("Layer 2 has gone dormant")
    assert 20 * BATCH <= findings["dormant"].row <= 25 * BATCH
    assert not {"dormant", "unused units"} & {one.kind for one in train(mlp(2, 6, 8, 3)).run().findings}


# Finding the changes


@pytest.mark.parametrize("features", [2, 40])
@pytest.mark.parametrize(("kind", "rate"), [("Adam", 0.003), ("Adam", 0.1), ("SGD", 0.1), ("SGD", 1.0)])
def test_learning_alone_gives_no_event(features, kind, rate):
    watch = train(mlp(features, 16, 32, 3), steps=60, rate=rate, kind=getattr(torch.optim, kind))
    assert events(watch.run()) == []


@pytest.mark.parametrize("features", [2, 40])
@pytest.mark.parametrize("seed", range(4))
def test_both_sides_of_a_layer_may_change_at_once(features, seed):
    chance = random.Random(seed)
    orders = [chance.sample(range(12), 9), [*chance.sample(range(10), 8), None, None, None]]
    chance.shuffle(orders[1])

    def change(model, watch):
        rearrange(model, 0, orders[0])
        rearrange(model, 2, orders[1])

    run = train(mlp(features, 12, 10, 3, seed=seed), {9: change}, steps=14, seed=seed).run()
    lost = [(9, "prune", at + 1, unit + 1) for at in (0, 1) for unit in {*range(12 - 2 * at)} - {*orders[at]}]
    assert events(run) == sorted([*lost, *((9, "grow", 2, unit) for unit in (11, 12, 13))])
    assert run.replay.end.part(0).units.tolist() == [unit + 1 for unit in orders[0]]
    assert run.sizes.iloc[-1].tolist() == [9, 11] and run.lives["mean_activation"].notna().all()


@pytest.mark.parametrize(("features", "zero_outgoing"), [(2, True), (40, True), (40, False)])
def test_a_reset_unit_keeps_its_number(features, zero_outgoing):
    surgery = {
        8: lambda model, _: reset(model, 0, [1, 4], zero_outgoing),
        15: lambda model, _: model[2].reset_parameters(),
    }
    run = train(mlp(features, 8, 6, 3), surgery, steps=20).run()
    assert events(run) == [
        (8, "reset", 1, 2),
        (8, "reset", 1, 5),
        *((15, "reset", 2, n) for n in range(1, 7)),
    ]
    assert len(run.lives) == 14


def test_dormant_units_that_are_recycled_in_both_layers_at_once_are_all_found():
    expected = []

    def recycle(step):
        def surgery(model, watch):
            for at in (0, 2):
                units = model[: at + 2](rows(200)[0]).mean(dim=0).argsort()[:5]
                reset(model, at, units)
                expected.extend((step, "reset", at // 2 + 1, unit + 1) for unit in units.tolist())

        return surgery

    run = train(mlp(2, 16, 16, 3), {step: recycle(step) for step in (19, 39, 59)}, steps=62, rate=0.02).run()
    assert events(run) == sorted(expected) and not run.replay.end.notes


def test_new_held_out_rows_count_from_then_on():
    X, y = rows(200, seed=1)

    def next_task(model, watch):
        rearrange(model, 0, [0, 1, 2, 3, None])
        scores.append(accuracy(model, X, y))
        watch.hold_out((X, 2 - y))

    model, scores = mlp(2, 4, 3), []
    run = train(model, {19: next_task}).run()
    assert run.explain(20 * BATCH - 1).events[0].numbers["held_out_after"] == pytest.approx(scores[0])
    assert run.replay.end.curves[0].values[-1] == pytest.approx(accuracy(model, X, 2 - y))


def test_a_masked_unit_is_pruned_and_a_thinned_one_is_not():
    def mask(layer, units, incoming=True):
        kept = torch.ones_like(layer.weight)
        (kept if incoming else kept.T)[units] = 0
        prune.custom_from_mask(layer, "weight", kept)

    surgery = {
        3: lambda model, _: mask(model[0], [2, 6]),
        6: lambda model, _: prune.l1_unstructured(model[0], "weight", 0.6),
        9: lambda model, _: mask(model[4], [0], incoming=False),
        14: lambda model, _: prune.remove(model[0], "weight"),
    }
    model = mlp(40, 8, 6, 3)
    run = train(model, surgery, steps=15).run()
    assert events(run) == [(3, "prune", 1, 3), (3, "prune", 1, 7), (9, "prune", 2, 1)]
    assert run.sizes.iloc[-1].tolist() == [6, 5]
    assert run.parameters == sum(one.numel() for one in model.parameters()) - 3


def test_a_layer_may_be_inserted_and_taken_away_in_a_new_copy_of_the_model():
    def deepen(model, watch):
        layers = [*copy.deepcopy(model)]
        del model[:]
        model.extend([*layers[:2], linear(torch.eye(8), torch.zeros(8)), nn.ReLU(), *layers[2:]])

    def flatten(model, watch):
        del model[2:4]

    run = train(mlp(30, 8, 8, 3), {4: deepen, 9: flatten}, steps=12).run()
    assert events(run) == [(4, "layer", 3, 0), *((9, "prune", 3, unit) for unit in range(1, 9))]
    deeper = next(model for model in run.replay.keyframes([]) if model.sizes == [8, 8, 8])
    assert [deeper.part(index).reads for index in range(3)] == [(-1,), (2,), (0,)]
    assert storage.loads(storage.dumps(run)).sizes.iloc[-1].tolist() == [8, 8, 0]


def test_a_copied_unit_is_born_and_of_two_twins_it_is_not_said_which_went():
    def copy_first(model, watch):
        rearrange(model, 0, [0, 1, 2, 3, 0])
        model[2].weight[:, [0, 4]] /= 2

    surgery = {3: copy_first, 8: lambda model, _: rearrange(model, 0, [1, 2, 3, 4])}
    run = train(mlp(40, 4, 3), surgery, steps=10).run()
    assert events(run) == [(3, "grow", 1, 5), (8, "prune", 1, 0)]
    assert "doubt" in str(run.explain(9 * BATCH - 1)) and "doubt" not in str(run.explain(4 * BATCH - 1))


def test_channels_are_units_and_a_skip_is_seen():
    def narrow(model, watch):
        kept, inner, outer = [0, 1, 3, 5], nn.Conv2d(4, 4, 3, padding=1), nn.Conv2d(4, 4, 3, padding=1)
        inner.weight[:], inner.bias[:] = model.inner.weight[kept], model.inner.bias[kept]
        outer.weight[:], outer.bias[:] = model.outer.weight[:, kept], model.outer.bias
        model.inner, model.outer = inner, outer

    torch.manual_seed(0)
    model = Residual()
    run = train(model, {4: narrow}, steps=7, shape=(1, 8, 8)).run()
    end, held = run.replay.end, rows(200, 64, 1)[0].view(-1, 1, 8, 8)
    assert events(run) == [(4, "prune", 2, 3), (4, "prune", 2, 5)]
    assert [end.part(index).reads for index in range(4)] == [(-1,), (0,), (1,), (0, 2)]
    assert run.parameters == sum(one.numel() for one in model.parameters()) and end.not_drawn == ()
    active = model.eval().norm(model.stem(held)).relu().mean(dim=(0, 2, 3)).detach()
    assert np.allclose(end.part(0).mean_activations, active, atol=1e-5)
    links = end.links(3)[1]
    lengths = model.dense.weight.detach().view(5, 4, 16).norm(dim=2)
    assert np.allclose(np.abs(links.weights), lengths[links.ends, links.starts]) and len(links.weights) == 20


def test_other_modules_run_and_are_named_as_not_drawn():
    model = nn.Sequential(nn.Embedding(9, 4), nn.Flatten(), nn.Linear(12, 5), nn.ReLU(), nn.Linear(5, 2))
    X = torch.randint(9, (150, 3))
    watch = mv.watch(model, torch.utils.data.TensorDataset(X, X[:, 0] % 2))
    for _ in range(2):
        watch.step(X, X[:, 0] % 2)
    run = storage.loads(storage.dumps(watch.run()))
    assert (run.parameters, run.units) == (36 + 65 + 12, 5)
    assert any("not drawn: 0 (Embedding)" in one.sentence for one in run.findings)
    assert mv.plots.network(run, 299)


def test_gromos_own_growth_steps():
    containers = pytest.importorskip("gromo.containers.growing_mlp", reason="gromo is not installed")
    torch.manual_seed(0)
    model, (X, y) = containers.GrowingMLP(10, 3, 3, 2, device=torch.device("cpu")), rows(640, 10)
    watch, expected = mv.watch(model, rows(200, 10, 1)), []
    for epoch, grown in enumerate([0, 1, 0, None]):
        optimiser = torch.optim.SGD(model.parameters(), 0.1)
        for x, labels in zip(X.split(BATCH), y.split(BATCH), strict=True):
            watch.step(x, labels)
            learn(model, optimiser, x, labels)
        if grown is None:
            break
        model.init_computation()
        nn.functional.cross_entropy(model(X), y, reduction="sum").backward()
        model.update_computation()
        watch.run()  # gromo now keeps its activations' gradients, and must not be given ours.
        model.compute_optimal_updates(maximum_added_neurons=2)
        model.reset_computation()
        model.select_update(grown)
        model.currently_updated_layer.scaling_factor = 0.3
        before = model.layers[grown].out_features
        model.apply_change()
        units = range(before + 1, model.layers[grown].out_features + 1)
        expected += [(20 * epoch + 19, "grow", grown + 1, unit) for unit in units]
    run = watch.run()
    assert events(run) == expected and len(expected) >= 3 and watch.error is None
    assert run.parameters == model.number_of_parameters() and not run.replay.end.notes


# It changes nothing


class Fussy(Residual):
    """It has every kind of state that a forward pass can disturb, and its training depends on them all."""

    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(()))
        self.seen, self.totals, self.noise = 0, [torch.zeros(())], torch.Generator().manual_seed(1)
        self.hooked = []
        self.inner.register_forward_hook(lambda _, x, out: self.hooked.append(out.mean().item()))
        self.dense.register_forward_hook(lambda _, x, out: out * 0.5)
        prune.l1_unstructured(self.outer, "weight", 0.3)

    def forward(self, x):
        self.calls += 1
        self.seen += 1
        self.totals[0] += x.mean()
        x *= 1 + 0.01 * (random.random() + np.random.rand() + torch.rand((), generator=self.noise))
        return super().forward(x + 0.01 * (torch.randn_like(x) + self.calls + self.seen + self.totals[0]))


def test_training_is_bit_for_bit_the_same():
    def trained(watched):
        torch.manual_seed(0), random.seed(0), np.random.seed(0)
        model, (X, y), outside = Fussy(), rows(256, 64), []
        model.stem.register_forward_hook(lambda _, x, out: outside.append(out.sum().item()))
        model.dropout.eval()
        data = torch.utils.data.TensorDataset(X.view(-1, 1, 8, 8), y)
        watch, optimiser = watched and mv.watch(model, data), torch.optim.Adam(model.parameters())
        for step, (x, labels) in enumerate(torch.utils.data.DataLoader(data, BATCH, shuffle=True)):
            with torch.autocast("cpu", enabled=step == 3):
                if watch:
                    watch.step(x, labels)
                    watch.run()
                loss = nn.functional.cross_entropy(model(x), labels) + model.outer.weight.abs().sum()
            loss.backward()
            if step % 2:  # The gradients of two batches are added up.
                optimiser.step()
                optimiser.zero_grad()
        assert not watch or watch.error is None
        modes = [module.training for module in model.modules()]
        return [one.tolist() for one in model.state_dict().values()], modes, outside, model.hooked, X.tolist()

    assert trained(True) == trained(False)


def test_a_hook_that_changes_the_answer_is_part_of_the_prediction():
    model = mlp(2, 4, 3)
    model[2].register_forward_hook(lambda _, x, out: out + torch.tensor([0, 0, 100.0]))
    assert set(train(model, steps=3).run().predictions[BATCH:]) == {2}


# What goes wrong


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (mv.MuseRNN(), rows(9), "must be a torch.nn.Module"),
        (mlp(3, 4, 3), rows(9), r"cannot take the held-out rows, each of shape \(2,\)"),
        (mlp(2, 4, 2), rows(90), "label 2, but the model scores only 2 classes"),
        (mlp(2, 4, 1), (rows(9)[0], torch.rand(9)), "classifiers only"),
        (mlp(2, 4, 4).append(nn.Unflatten(1, (2, 2))), rows(9), "no classifier"),
        (mlp(2, 4, 3), (rows(9)[0], rows(8)[1]), "9 labels"),
        (mlp(2, 4, 3), rows(9)[0], r"as \(X, y\) or a Dataset"),
        (nn.LazyLinear(3), rows(9), "lazy layers"),
        (nn.ReLU(), rows(9), "no parameters"),
    ],
)
def test_what_cannot_be_watched_is_refused_at_once(model, data, message):
    with pytest.raises(mv.InputError, match=message):
        mv.watch(model, data)


def test_a_first_batch_that_does_not_fit_is_refused_and_may_be_given_again():
    watch, (X, y) = mv.watch(mlp(2, 4, 3), rows(9)), rows(20)
    for x, labels, numbers in ((X[0], y, {}), (X.T, y[:2], {}), (X, y + 3, {}), (X, y, {"loss": X})):
        with pytest.raises(mv.InputError):
            watch.step(x, labels, **numbers)
    with pytest.raises(mv.InputError, match="Nothing has been recorded"):
        watch.run()
    watch.step(X, y)
    assert len(watch.run().rows) == 20


def test_a_later_error_ends_the_record_with_one_warning_and_training_goes_on():
    with pytest.warns(RuntimeWarning, match="stopped watching after 160 rows") as warned:
        watch = train(mlp(2, 4, 3), {4: lambda _, watch: watch.step("x", "y")}, steps=9)
    assert len(warned) == 1 and warned[0].filename == __file__
    assert len(watch.run().rows) == 5 * BATCH and isinstance(watch.error, mv.InputError)


def test_a_net_that_diverges_is_still_recorded():
    def spoil(model, watch):
        model[0].weight[:] = torch.nan

    watch = train(mlp(2, 4, 3), {4: spoil}, steps=9)
    run = storage.loads(storage.dumps(watch.run()))
    assert watch.error is None and events(run) == [] and run.predictions[-1] is None
    assert draw_tracks(run, None, 0, 9 * BATCH) and mv.plots.network(run, 9 * BATCH - 1)


def test_a_model_that_was_left_behind_is_noticed():
    watch, (X, y) = mv.watch(mlp(2, 4, 3), rows(9)), rows(2)
    for _ in range(202):
        watch.step(X, y)
    assert any("watch.model = " in one.sentence for one in watch.run().findings)
    watch.model = mlp(2, 4, 3)
    rearrange(watch.model, 0, [0, 1, 2, 3, None])
    assert watch.run().events["kind"].tolist() == ["grow"]


def test_a_script_that_crashes_leaves_its_run(tmp_path):
    script = (
        "import sys, museviz as mv; mv.watch; assert 'torch' not in sys.modules\n"
        "import torch; X = torch.randn(10, 2); y = (X[:, 0] > 0).long()\n"
        "watch = mv.watch(torch.nn.Linear(2, 2), (X, y), path='run.museviz')\n"
        "for _ in range(3): watch.step(X, y)\n"
        "raise KeyboardInterrupt"
    )
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ended.stderr.endswith("KeyboardInterrupt\n") and len(mv.load(tmp_path / "run.museviz").rows) == 30


# Bounds and files


def test_what_is_kept_is_bounded(monkeypatch):
    for name, limit in {"MAX_ROWS": 1200, "MAX_KEYFRAMES": 8, "MAX_POINTS": 16}.items():
        monkeypatch.setattr(logbook, name, limit)
    surgery = {step: lambda model, _: reset(model, 0, [1]) for step in range(5, 120, 10)}
    run = storage.loads(storage.dumps(train(mlp(30, 6, 3), surgery, steps=120).run()))
    assert run.rows.stop == 120 * BATCH and 600 <= len(run.rows) <= 1200
    assert len(run.replay.checkpoint_rows) < 8 and len(run.replay.end.curves[0].rows) <= 16
    assert run.record.rows["label"].tolist() == rows(120 * BATCH, 30)[1][run.rows.start :].tolist()
    assert [step for step, *_ in events(run)] == [step for step in surgery if step >= run.rows.start // BATCH]


@pytest.mark.parametrize("data", [True, False])
def test_a_saved_run_opens_whole(data):
    run = train(mlp(2, 6, 5, 3), {4: lambda model, _: rearrange(model, 0, [0, 2, 3, 4, 5, None, None])}).run()
    opened = storage.loads(storage.dumps(run, data))
    for table in ("events", "lives", "health", "windows"):
        assert getattr(opened, table).round(5).equals(getattr(run, table).round(5)), table
    assert str(opened.explain(5 * BATCH - 1)) == str(run.explain(5 * BATCH - 1))
    for saved, own in (
        (opened.replay.end.links(1)[0], run.replay.end.links(1)[0]),
        (opened.replay.end.curves[0], run.replay.end.curves[0]),
    ):
        np.testing.assert_equal(tuple(saved), tuple(own))


def test_a_dataset_names_the_features_and_the_classes():
    X, y = rows(90)
    held = mv.Dataset(X.numpy(), np.array(["a", "b", "c"])[y], feature_names=["heat", "damp"], name="farm")
    watch = mv.watch(mlp(2, 4, 3), held)
    watch.step(X, y)
    run = watch.run()
    assert (run.name, run.feature_names, run.classes) == ("farm", ["heat", "damp"], ["a", "b", "c"])
