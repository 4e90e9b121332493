"""A Network whose parts read each other, and one whose units are known only by their weights."""

import numpy as np
import pytest
from bokeh import models
from hypothesis import given, settings
from hypothesis import strategies as st

import museviz as mv
from museviz import storage
from museviz.labs.stream.film import film
from museviz.learners.matching import Units, match_units
from museviz.muse.equations import softmax
from museviz.plots.stream import layout
from museviz.runs.explaining.planes import planes_of
from museviz.runs.measuring.health import dormant_units, effective_rank

DATA = mv.datasets.compose("line20-400")


class Stack(mv.Network):
    """2-7-4-2, learned by backpropagation. After 100 rows it loses the third unit of its first layer."""

    says_what_it_reads = mv.setting(True, "Reads", "Whether the second part names the first.")

    def start(self, features, classes):
        sizes = [(7, features), (4, 7), (classes, 4)]
        self.W, self.b = [self.random.normal(size=size) for size in sizes], [np.zeros(n) for n, _ in sizes]
        self.rows = 0

    def activations(self, X):
        first = np.tanh(X @ self.W[0].T + self.b[0])
        return [first, np.tanh(first @ self.W[1].T + self.b[1])]

    def probabilities(self, X):
        return softmax(self.activations(X)[1] @ self.W[2].T + self.b[2])

    def learn(self, X, y):
        error = self.probabilities(X) - np.eye(len(self.b[2]))[y]
        for at, below in reversed(list(enumerate([X, *self.activations(X)]))):
            back = error @ self.W[at] * (1 - below**2)
            self.W[at] -= 0.05 * error.T @ below
            self.b[at] -= 0.05 * error.sum(axis=0)
            error = back
        self.rows += len(y)
        if self.rows == 100:
            self.W[0], self.b[0] = np.delete(self.W[0], 2, 0), np.delete(self.b[0], 2)
            self.W[1] = np.delete(self.W[1], 2, 1)

    def parts(self):
        last = {"incoming": self.W[1], "bias": self.b[1], "outgoing": self.W[2], "output_bias": self.b[2]}
        if self.says_what_it_reads:
            return [mv.Part(self.W[0], self.b[0]), mv.Part(**last, reads=[0])]
        return [mv.Part(self.W[0], self.b[0], self.W[1]), mv.Part(**last)]


@pytest.fixture(scope="module", params=[True, False], ids=["reads", "plain"])
def run(request):
    return mv.prequential(Stack(says_what_it_reads=request.param), DATA)


def test_the_pruned_unit_is_found_by_its_weights(run):
    assert run.events[["row", "kind", "layer", "unit"]].to_numpy().tolist() == [[99, "prune", 1, 3]]
    assert run.replay.end.part(0).units.tolist() == [1, 2, 4, 5, 6, 7] and not run.replay.end.notes


def test_each_weight_counts_once(run):
    assert run.replay.end.parameters(np.array([2, 2]), np.array([11, 10])).tolist() == [63, 56]


def test_the_figure_and_the_film_draw_a_stack_from_left_to_right(run):
    plot = mv.plots.network(run, 399).object
    first, second = (one.glyph for one in plot.renderers if isinstance(one.glyph, models.Quad))
    texts = [one.data_source.data["text"] for one in plot.renderers if isinstance(one.glyph, models.Text)]
    assert first.right < second.left and "frozen" not in str(texts)
    sent = film(run, planes_of(run), [400], 8, lambda: None)
    assert sent["layouts"][0]["joins"] == [["inputs", 1, False], [1, 2, False], [2, "classes", False]]


def test_the_links_are_the_real_weights_and_a_saved_run_keeps_them(run):
    opened = storage.loads(storage.dumps(run))
    for model in (run.replay.end, opened.replay.end):
        (links,) = model.links(1)
        assert len(links.weights) == 24
        assert np.allclose(links.weights, run.model_at(400).W[1][links.ends, links.starts])
    assert opened.health.equals(run.health) and opened.parameters == 56


def test_an_answer_is_split_among_the_units_that_the_classes_read(run):
    pushes, p = run.attribution(300), run.probabilities[300]
    assert list(pushes.index[:4]) == [f"layer 2 unit {number}" for number in range(1, 5)]
    assert pushes.sum() == pytest.approx(np.log(p.max() / p.min()))


@pytest.mark.parametrize("reads", [[1], [5], ["first"]])
def test_a_part_that_reads_itself_or_nothing_known_is_refused(reads):
    class Tangled(Stack):
        def parts(self):
            return [mv.Part(self.W[0], self.b[0]), mv.Part(self.W[1], self.b[1], self.W[2], reads=reads)]

    with pytest.raises(mv.InputError, match="may read"):
        mv.prequential(Tangled(), DATA)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6), st.sampled_from([3, 8, 60]), st.integers(4, 40), st.integers(0, 5), st.booleans()
)
def test_units_are_matched_through_any_pruning_growth_and_shuffle(seed, weights, count, born, shuffled):
    chance = np.random.default_rng(seed)
    old = chance.normal(size=(count, weights))
    kept = np.sort(chance.choice(count, chance.integers(count // 2 + 1, count + 1), replace=False))
    origins = np.append(kept, [-1] * born).astype(int)
    origins = chance.permutation(origins) if shuffled else origins
    new = np.where(origins[:, None] >= 0, old[origins], chance.normal(size=(len(origins), weights)))
    new += 0.01 * chance.normal(size=new.shape)
    match = match_units(Units(old, old[:, :0]), Units(new, new[:, :0]), 0.015)
    # A unit that is born at the very place of one that went cannot be told from a reset.
    at_a_free_place = (origins < 0) & (match.origins == np.arange(len(new)))
    assert match.origins[~at_a_free_place].tolist() == origins[~at_a_free_place].tolist()
    assert (match.reset == at_a_free_place).all() or match.doubtful


@pytest.mark.parametrize(("depth", "units", "width"), [(20, 1024, 950), (20, 64, 260), (3, 5, 320)])
def test_no_two_cards_or_units_of_a_layout_overlap(depth, units, width):
    reads = tuple(tuple(range(-1, index)) for index in range(depth))
    shape = layout.Shape(reads, (False,) * (depth - 1) + (True,), (units,) * depth, 2, 2, True, False)
    laid = layout.lay_out(shape, width, 200)
    edges = [edge for card in laid.cards.values() for edge in (card.box.x, card.box.x + card.box.width)]
    assert np.all(np.diff([0, *edges, width]) > 0) and len(laid.joins) == 2 * depth
    for card in laid.cards.values():
        (x, y), box = card.centres(np.arange(units)), card.box
        assert len(set(zip(x, y, strict=True))) == units and card.cell >= 2
        assert (
            box.x < x.min() <= x.max() < box.x + box.width and box.y < y.min() <= y.max() < box.y + box.height
        )


def test_the_signs_of_health_worked_by_hand():
    assert dormant_units(np.array([3.9, 0.076, 0.024, 0.0])).tolist() == [False, False, True, True]
    assert dormant_units(np.zeros(2)).all()
    assert effective_rank(np.eye(5)) == pytest.approx(5) and effective_rank(np.ones((9, 4))) == pytest.approx(
        1
    )
    assert effective_rank(np.diag([3.0, 1.0])) == pytest.approx(0.75**-0.75 * 0.25**-0.25)


@pytest.mark.parametrize("model", [mv.MuseRNN, mv.MuseRNN.tuned])
def test_our_own_model_has_its_health_too(model):
    run = mv.prequential(model(), DATA)
    health, last = run.health, run.model_at(400).layers[-1]
    assert health["row"].iloc[-1] == 400 and health["units"].iloc[-1] == len(last.units)
    assert health["weight_norm"].iloc[-1] == pytest.approx(np.abs(last.weights.U).mean())
    assert (health["rank"] >= 1).all() and (health["rank"] <= health["units"] + 1e-9).all()
    assert health["dormant"].between(0, 1).all()
