"""Small PyTorch nets, a training loop, and the surgery that growing and pruning methods do."""

from itertools import pairwise

import pytest

import museviz as mv

torch = pytest.importorskip("torch", reason="PyTorch is not installed; it is the extra museviz[torch]")
nn = torch.nn
torch.set_num_threads(1)
BATCH = 32


def rows(count, features=2, seed=0):
    """Three classes that a line cannot part."""
    X = torch.randn(count, features, generator=torch.Generator().manual_seed(seed))
    return X, (X[:, 0] * X[:, 1] > 0).long() + (X[:, 0] > 0.8).long()


def mlp(*sizes, seed=0):
    torch.manual_seed(seed)
    layers = [one for a, b in pairwise(sizes) for one in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def learn(model, optimiser, x, y):
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(x), y)
    loss.backward()
    optimiser.step()
    return loss


def train(model, surgery=None, steps=30, shape=None, rate=0.01, seed=0, kind=None):
    """Returns the watch. `surgery` maps a step to what is done to the model once that batch is learned."""
    shape = shape or (model[0].in_features,)
    width, kind = torch.Size(shape).numel(), kind or torch.optim.Adam
    (X, y), (held, labels) = rows(steps * BATCH, width, seed), rows(200, width, seed + 1)
    watch, optimiser = mv.watch(model, (held.view(-1, *shape), labels)), kind(model.parameters(), rate)
    for step, (x, answers) in enumerate(zip(X.view(-1, *shape).split(BATCH), y.split(BATCH), strict=True)):
        watch.step(x, answers)
        learn(model, optimiser, x, answers)
        if step in (surgery or {}):
            with torch.no_grad():
                surgery[step](model, watch)
            optimiser = kind(model.parameters(), rate)
    return watch


def linear(weight, bias):
    layer = nn.Linear(weight.shape[1], len(weight))
    layer.weight, layer.bias = nn.Parameter(weight.clone()), nn.Parameter(bias.clone())
    return layer


def rearrange(model, at, order):
    """Replace two modules, so that the layer at `at` has the old units in `order`. None is a new unit."""
    layer, reader = model[at], model[at + 2]
    fresh, new = nn.Linear(layer.in_features, len(order)), torch.tensor([one is None for one in order])
    old = [one or 0 for one in order]
    weight = torch.where(new[:, None], fresh.weight, layer.weight[old])
    model[at] = linear(weight, torch.where(new, fresh.bias, layer.bias[old]))
    model[at + 2] = linear(reader.weight[:, old] * ~new, reader.bias)


def reset(model, at, units, zero_outgoing=True):
    fresh = nn.Linear(model[at].in_features, model[at].out_features)
    model[at].weight[units], model[at].bias[units] = fresh.weight[units], fresh.bias[units]
    if zero_outgoing:
        model[at + 2].weight[:, units] = 0


def events(run):
    """Each event's step, kind, layer and unit, which is 0 if it has none."""
    table = run.events.assign(step=run.events["row"] // BATCH, unit=run.events["unit"].fillna(0))
    return sorted(table[["step", "kind", "layer", "unit"]].itertuples(index=False, name=None))
