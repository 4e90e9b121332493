"""Checks the answers to the notebooks' exercises against museviz itself, and gives a hint for a wrong one.

No answer is written here. Each check works the right one out, so it follows the model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import museviz as mv
from museviz.muse import equations
from museviz.muse.algorithm import Algorithm

CHECKS: dict[str, Callable[..., None]] = {}


class UnansweredError(Exception):
    pass


class WrongError(Exception):
    """Its message is the hint."""


def check(number: str, answer: Any, *context: Any) -> None:
    """Say whether `answer` solves that exercise. `context` is what the exercise's cell passes on."""
    try:
        CHECKS[number](given(answer), *context)
    except UnansweredError:
        print(f"○ Exercise {number} has no answer yet. Put yours in place of the three dots.")
    except WrongError as hint:
        print(f"✗ Not yet. {hint}")
    else:
        print(f"✓ Exercise {number} is right.")


def exercise(number: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return lambda function: CHECKS.setdefault(number, function)


def given(answer: Any) -> Any:
    if answer is None or answer is ...:
        raise UnansweredError
    return answer


def require(holds: Any, hint: str) -> None:
    if not holds:
        raise WrongError(hint)


def same(
    answer: Any, right: Any, hint: str, slips: Iterable[tuple[Any, str]] = (), within: float = 1e-6
) -> None:
    """Compare numbers. `slips` are the results of common mistakes, each with a hint of its own."""
    try:
        numbers = np.asarray(given(answer), float)
    except (TypeError, ValueError):
        raise WrongError(
            f"The answer should be made of numbers, and yours is a {type(answer).__name__}."
        ) from None
    wanted = f"{np.size(right)} numbers" if np.ndim(right) else "one number"
    require(numbers.shape == np.shape(right), f"The answer should be {wanted}. {hint}")
    if np.allclose(numbers, right, rtol=0, atol=within):
        return
    in_percent = 100 * np.asarray(right, float), "Give a share from 0 to 1, and not a percentage."
    for value, its_hint in (*slips, in_percent):
        require(not np.allclose(numbers, value, rtol=0.001, atol=within), its_hint)
    raise WrongError(hint)


def a_run(answer: Any) -> mv.Run:
    require(isinstance(answer, mv.Run), "The answer should be a run, as mv.prequential gives one.")
    return answer


def rows_of(run: mv.Run, kind: str) -> list[int]:
    return run.events["row"][run.events["kind"] == kind].tolist()


@exercise("1.1")
def _kappa_temporal(function: Callable[..., float]) -> None:
    # Its labels seldom repeat, so the baselines differ and a mix-up shows.
    data = mv.datasets.load("markov")[:3000]
    run = mv.prequential(mv.MuseRNN.tuned(), data)
    slips = [
        (run.accuracy, "That is the accuracy. Take off what no-change gets, and divide by what it misses."),
        (run.accuracy - run.metrics()["no_change"], "Now divide by the share of rows that no-change misses."),
    ]
    hint = "No-change is right wherever labels[1:] == labels[:-1]."
    same(function(data.y, run.predictions), run.kappa_temporal, hint, slips, within=0.0005)


@exercise("1.2")
def _shuffled(answer: Any, noise: mv.Dataset) -> None:
    data = a_run(answer).data
    require(
        len(data) == len(noise) and not np.array_equal(data.X, noise.X), "Put all the rows in a new order."
    )
    labels = (one.y[one.X[:, 0].argsort()] for one in (data, noise))
    require(np.array_equal(*labels), "Each row must keep its label. Index X and y with the same order.")
    require(np.mean(data.y[1:] == data.y[:-1]) < 0.6, "The spells are still there. Use rng.permutation.")


@exercise("1.3")
def _chunks(answer: Any, data: mv.Dataset) -> None:
    run = a_run(answer)
    require(np.array_equal(run.data.X, data.X), "Run it on `data`.")
    require(run.chunk_size == 1000, f"This run has chunks of {run.chunk_size}. Pass chunk_size=1000.")


@exercise("2.1")
def _activation(function: Callable[..., np.ndarray]) -> None:
    d, eta = np.array([-3.0, 0.5, 2.0]), 0.7
    slips = [
        (np.exp(-eta * d / d.max()), "Divide by the largest distance whatever its sign: np.abs(d).max()."),
        (np.exp(-eta * np.abs(d) / 3), "Keep the sign of d above the line. Only the divisor has np.abs."),
        (np.exp(eta * d / 3), "The exponent has a minus sign."),
    ]
    same(function(d, eta), equations.activation(d, eta), "Give exp(−η d / max |d|) for each distance.", slips)


@exercise("2.2")
def _ratios(answer: Any) -> None:
    ends = np.array([equations.activation(np.array([-1.0, 1.0]), eta) for eta in (0.05, 0.5)])
    slips = [(ends[:, 0], "That is the largest activation. Divide it by the smallest.")]
    same(answer, ends[:, 0] / ends[:, 1], "d / max |d| runs from −1 to 1. Put both ends into H.", slips, 0.01)


@exercise("2.3")
def _no_teacher(answer: Any, learn: Callable[..., Any]) -> None:
    hint = "Give the whole series that learn returns, with teacher=False and the weights R left on."
    same(answer, learn(teacher=False), hint)


@exercise("3.1")
def _growth_test(function: Callable[..., bool]) -> None:
    rng = np.random.default_rng(0)
    for mean, sd, fall, share in rng.uniform([0.2, 0.1, 0, 0.4], [1, 0.4, 0.15, 1], (300, 4)).round(3):
        least = round(mean - fall, 3), round(sd * share, 3)
        grows = mean + sd >= equations.growth_threshold(mean, *least)
        hint = (
            f"With μ = {mean}, σ = {sd} and the minima {least[0]} and {least[1]}, the layer should "
            f"{'' if grows else 'not '}grow. π is 1.3 exp(−μ) + 0.7, and it multiplies the lowest σ."
        )
        require(bool(given(function(mean, sd, *least))) == grows, hint)


@exercise("3.2")
@exercise("9.1")
def _without_a_birth(answer: Any, run: mv.Run, row: int) -> None:
    fork = a_run(answer)
    require(row not in rows_of(fork, "grow"), f'A unit is still born at row {row:,}. Pass forbid="grow".')
    right = run.fork(row, forbid="grow").predictions
    require(
        np.array_equal(fork.predictions, right), f"Fork `run` itself at row {row:,}, and change nothing else."
    )


@exercise("3.3")
def _xor(answer: Any) -> None:
    xor = mv.datasets.compose("xor-8000")
    right = [mv.prequential(model, xor).accuracy for model in (mv.MuseRNN(), mv.MuseRNN.tuned())]
    slips = [(right[::-1], "Give the paper's model first.")]
    same(answer, right, "Give each run's .accuracy, with the models' usual settings.", slips, 0.001)


@exercise("4.1")
def _bound(function: Callable[..., float]) -> None:
    for n, m, alpha in ((1000, 250, 1e-4), (40, 900, 0.05)):
        right = equations.hoeffding_bound(n, m, alpha)
        slips = [
            (right**2, "Take the square root."),
            (right * np.sqrt(2), "There is a half under the root."),
            (right / np.sqrt(np.log(10)), "Use the natural logarithm, np.log."),
        ]
        same(function(n, m, alpha), right, "Both sides count: the root holds 1/n + 1/m.", slips)


@exercise("4.2")
def _rows_for_half(answer: Any) -> None:
    bounds = np.array([equations.hoeffding_bound(rows, rows, 1e-4) for rows in range(1000, 10_000)])
    right = 1000 + np.abs(bounds - bounds[0] / 2).argmin()
    slips = [(2000, "Twice the rows shrink the bound only by √2.")]
    same(answer, right, "Try your bound with more rows, until it is half of what it was.", slips, within=5)


@exercise("4.3")
def _rescore(function: Callable[..., np.ndarray]) -> None:
    scores, right = np.array([0.95, 0.5, 0.5, 0.02]), np.array([True, True, False, False])
    slips = [(scores + np.where(right, 0.1, -0.1), "A score stays between 0 and 1. See np.clip.")]
    hint = "Add ε where `right` is true, and take it off elsewhere."
    same(function(scores.copy(), right, 0.1), equations.rescore(scores, right, 0.1), hint, slips)


@exercise("4.4")
def _alarms(answer: Any, run: mv.Run, single: mv.Run) -> None:
    right = [len(rows_of(one, "drift")) for one in (run, single)]
    slips = [(right[::-1], "Give the count for `run` first."), ([5, 5], "Count alarms, and not true drifts.")]
    same(answer, right, "Count the lines of .events whose kind is 'drift'.", slips)


@exercise("5.1")
def _wilks(function: Callable[..., float]) -> None:
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    X = (rng.normal(size=(300, 2)) + y[:, None] * [1.0, 0.2]) @ [[1, 0.8], [0, 0.6]]
    right = mv.ial.wilks_ordering(X, y).lambdas[-1]
    within = sum(((X[y == code] - X[y == code].mean(axis=0)) ** 2).sum(axis=0) for code in range(3))
    slips = [
        (
            np.prod(within / (len(X) * X.var(axis=0))),
            "Use whole scatter matrices, and not only their diagonals.",
        ),
        (1 - right, "Λ is the share that the classes leave unexplained."),
    ]
    hint = "Centre each class's rows C on their own mean, and sum C.T @ C for W. Then divide det W by det T."
    # museviz adds a little to both diagonals, so that copies of a feature do no harm.
    same(function(X, y), right, hint, slips, within=0.03)


def _place(answer: Any, table: Any, labels: Any) -> None:
    place = mv.ial.ad_ordering(table, labels).order.tolist().index(table.shape[1] - 1) + 1
    hint = "Add the column with table.assign, and find it in mv.ial.ad_ordering(...).order."
    same(answer, place, hint, [(place - 1, "Count from 1.")])


@exercise("5.2")
def _constant(answer: Any, table: Any, labels: Any) -> None:
    _place(answer, table.assign(nothing=0.0), labels)


@exercise("5.3")
def _copy(answer: Any, table: Any, labels: Any) -> None:
    _place(answer, table.assign(copy=table.iloc[:, mv.ial.ad_ordering(table, labels).order[0]]), labels)


@exercise("5.4")
def _xor_alone(answer: Any) -> None:
    right = mv.ial.discriminability(mv.datasets.compose("xor-2000"))
    same(answer, right, "Pass the composed Dataset to mv.ial.discriminability.", within=0.001)


@exercise("6.1")
def _groups(function: Callable[..., list[int]]) -> None:
    for seed in (0, 1):
        result = mv.ial.train(mv.datasets.load("glass"), seed=seed)
        errors = [part.training_error for part in result.first_pass.subnetworks]
        right, sizes = [len(group) for group in result.groups], list(given(function(errors)))
        require(sum(sizes) == len(errors), "Give each group's size. They add up to the number of features.")
        hint = (
            "A feature joins the group before it if its error is no lower than the one before: a tie joins."
        )
        require(sizes == right, f"For the errors {np.round(errors, 1).tolist()}, yours gave {sizes}. {hint}")


@exercise("6.2")
def _extremes(answer: Any, errors: Any) -> None:
    gain = errors.loc["glass"].eval("ad - grouped")
    slips = [([-gain.max(), -gain.min()], "A gain is the error without groups, less the error with them.")]
    same(
        answer,
        [gain.min(), gain.max()],
        "Take errors.loc['glass'], and give the least gain first.",
        slips,
        0.06,
    )


@exercise("6.3")
def _groupings(answer: Any, data: mv.Dataset) -> None:
    right = len({mv.ial.train(data, seed=seed).notation for seed in range(5)})
    same(answer, right, "Put the .notation of the trainings with seeds 0 to 4 into a set.")


@exercise("6.4")
def _clear_gain(function: Callable[..., bool]) -> None:
    for gains, clear, hint in (
        ([1.0, 3.0] * 5, True, "Ten gains of 1 and 3 are a clear gain."),
        ([-1.0, 3.0] * 50, True, "Divide the standard deviation by the root of the number of splits."),
        ([-1.0, 3.0] * 5, False, "The mean must be above twice the standard error."),
        ([-1.0, -3.0] * 5, False, "A clear loss is no gain."),
    ):
        require(bool(given(function(np.array(gains)))) == clear, hint)


@exercise("7.1")
def _blind(answer: Any, run: mv.Run) -> None:
    names = a_run(answer).feature_names
    require("humidity" not in names, 'The model still reads the humidity. Pass drop=["humidity"].')
    require(len(names) == len(run.feature_names) - 1, "Drop the humidity, and nothing else.")
    require(answer.settings == run.settings, "For a fair test, use the same model: mv.MuseRNN.tuned().")


@exercise("7.2")
def _loaded(answer: Any, run: mv.Run) -> None:
    require(a_run(answer) is not run, "That is the run itself. Save it, and give what mv.load returns.")
    require(answer.data is not None, "Without its data a run cannot replay. Leave out data=False.")
    require(np.array_equal(answer.predictions, run.predictions), "That is another run. Save `run`.")


@exercise("7.3")
def _recorded(answer: Any, stream: Any) -> None:
    rows = len(a_run(answer).rows)
    require(rows == stream.n_samples, f"Your run has {rows:,} rows. Let a new model learn each row once.")


@exercise("8.1")
def _cheating(answer: Any, grower: type, data: mv.Dataset) -> None:
    def accuracy(cheats: bool) -> float:
        net, hits = grower(), []
        for raw, label in zip(data.X[:1000], data.y[:1000], strict=True):
            before = net.test(raw)
            net.learn(raw, label)
            hits.append((net.test(raw) if cheats else before) == label)
        return float(np.mean(hits))

    slips = [(accuracy(False), "That is the honest figure. Call learn before test.")]
    same(answer, accuracy(True), "Start from a new Grower(), and use the first 1,000 rows.", slips, 0.0005)


@exercise("8.2")
def _newest(rule: Any, data: mv.Dataset) -> None:
    require(
        isinstance(rule, type) and issubclass(rule, Algorithm), "Give the class, a subclass of Algorithm."
    )
    model = rule(window=250)
    model.start(features=2, classes=2)
    for raw, label in zip(data.X[:1500], data.y[:1500], strict=True):
        row = model.test(raw)
        row.label = label
        model.learn([row])
    for winner in model.layers:
        for layer in model.layers:
            layer.score = float(layer is model.layers[0])
        model.winner = winner
        if model.choose_winner() is ...:
            raise UnansweredError
        require(
            model.winner is model.layers[-1],
            "Set self.winner to the last of self.layers, whatever the scores.",
        )


@exercise("8.3")
def _in_chunks(answer: Any, data: mv.Dataset) -> None:
    at_once, right = (
        mv.prequential(mv.MuseRNN(window=250), data[:1500], chunk_size=size) for size in (1, 50)
    )
    slips = [(at_once.predictions, "Those come from learning each row at once. Test all 50 first.")]
    same(answer, right.predictions, "Test 50 rows, fill in their labels, and pass them all to learn.", slips)


@exercise("9.2")
def _slump(detector: type) -> None:
    def alarms(errors: list[int]) -> list[int]:
        one, rows = detector(), []
        for row, error in enumerate(errors):
            if one.update(error) is ...:
                raise UnansweredError
            rows += [row] * bool(one.drift_detected)
        return rows

    require(not alarms([1, 0] * 100), "A net that has never done well has no slump.")
    rows = alarms([0] * 100 + [1] * 100)
    require(rows[:1] == [124], "After 100 right answers, it should ring at the 25th wrong one.")
    require(len(rows) == 1, "It should ring once, and then wait until the net has done well again.")


@exercise("9.3")
def _so_far(answer: Any, data: mv.Dataset) -> None:
    require(len(a_run(answer).rows) < len(data), "This run is whole. Catch the error, and take its .run.")


@exercise("10.1")
def _balanced(function: Callable[..., float], run: mv.Run) -> None:
    slips = [
        (
            run.accuracy,
            "That is the plain accuracy. Take each class's rows by themselves, and then the mean.",
        ),
        (run.by_class()["precision"].mean(), "Group the rows by their label, and not by the answer."),
    ]
    hint = "For each class, take the share of its rows that were answered rightly. Give the mean of those."
    same(function(run.data.y, run.predictions), run.measure("balanced_accuracy"), hint, slips, 0.001)


@exercise("10.2")
def _repeats(answer: Any) -> None:
    table = mv.prequential(mv.MuseRNN(), mv.datasets.load("markov")).by_change()["accuracy"]
    slips = [(table["changed"], "That is for the rows whose label changed.")]
    same(answer, table["repeated"], "See the run's by_change().", slips, 0.001)


@exercise("10.3")
def _delay(answer: Any, drifting: mv.Dataset) -> None:
    first = mv.prequential(mv.MuseRNN(), drifting).detections().query("outcome == 'hit'").iloc[0]
    slips = [(first["alarm"], "That is the alarm's row. Take off the drift's.")]
    same(answer, first["delay"], "Run mv.MuseRNN() on `drifting`, and see its detections().", slips, 1)
