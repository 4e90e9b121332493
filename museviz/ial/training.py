"""Train by one of the paper's five approaches, or on the user's own order or groups."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from museviz._errors import InputError
from museviz._progress import Progress
from museviz.datasets import Dataset
from museviz.datasets.wording import listed, quoted
from museviz.ial.columns import columns_of, features_of, with_features
from museviz.ial.equations import classification_error
from museviz.ial.itid import Grower, groups_by_error
from museviz.ial.network import SubNetwork, mean_outputs
from museviz.ial.notation import parse_groups
from museviz.ial.ordering import Ordering, class_moments, mmdc
from museviz.ial.phase import compiled_phase, numpy_phase
from museviz.ial.result import IALResult
from museviz.ial.rows import Scaler, Split, given_split, paper_split
from museviz.ial.settings import IALSettings
from museviz.ial.wilks import forward_selection

# Each use of chance has its own stream of the seed, so that every approach meets the same split.
_SPLIT, _CONTRIBUTIONS, _FIRST_PASS, _NETWORKS, FOLDS = range(5)
# A network has failed if it is this many points worse than a blind guess on the rows that it learned.
_FAILURE_MARGIN = 5
_LARGE_INPUT = 10


def train(
    data: Dataset,
    approach: str = IALSettings.approach,
    *,
    order: str | Iterable[int] | None = None,
    groups: str | Iterable[Any] | None = None,
    columns: Iterable[str] | None = None,
    rows: Sequence[Any] | None = None,
    progress: Progress | None = None,
    compiled: bool = True,
    _watch: Callable[[SubNetwork], None] = lambda _: None,
    **options: Any,
) -> IALResult:
    """Learn the features of `data` one import step at a time (Liu, Wang, Guan and Man, 2015).

    Parameters
    ----------
    data : Dataset
        The table. It needs at least 4 labelled rows, and two classes among the training rows.
    approach : {"grouped", "ad", "contribution", "original", "batch"}
        How the features are imported: in groups along the criterion's order; one at a time by the criterion,
        by each one's own validation error or in file order; or all at once.
    order : str or iterable of int, optional
        An order in place of the approach's own. "grouped" finds groups along it, and the other approaches
        import it one feature at a time.
    groups : str or iterable, optional
        Groups to train as given, whatever the approach: `"2-(1-4)-3"` or `[1, [0, 3], 2]`. Here and in
        `order`, text names features by their numbers in the whole table, from 1. A list counts the features
        that are trained on, from 0.
    columns : iterable of str, optional
        The only columns to learn from. A text column's name stands for all of its values.
    rows : sequence, optional
        Row numbers in place of the split: (training, validation) or (training, validation, test).
    progress : callable, optional
        Called with `(done, total)` after every phase. Raise from it to cancel.
    compiled : bool
        False runs the readable NumPy form.
    **options
        The fields of `IALSettings`, such as `criterion`, `split`, `seed` and `networks`.

    Returns
    -------
    IALResult

    Examples
    --------
    >>> import museviz as mv
    >>> data = mv.Dataset([[row % 5, row % 2] for row in range(40)], ["even", "odd"] * 20)
    >>> result = mv.ial.train(data, "ad", compiled=False)
    >>> result.notation, result.test_error
    ('2-1', 0.0)
    """
    chosen = features_of(checked_data(data, "train"), columns)
    data, feature_numbers = with_features(data, chosen), [place + 1 for place in chosen]
    settings = IALSettings().changed(approach=approach, **options)
    features = data.X.shape[1]
    given, plan = _given_plan(order, groups, feature_numbers)
    followed = _approach_followed(settings.approach, given)
    rng = functools.partial(seeded, settings.seed)
    split = split_of(data, settings, rows)
    learned = _classes_to_learn(data, split)
    output_of = np.full(len(data.classes), -1)
    output_of[learned] = np.arange(len(learned))
    codes = [output_of[data.codes[part]] for part in split]
    scaler = Scaler.fit(data.X[split.training], settings.scaling, codes[0])
    inputs = [scaler.inputs(data.X[part]) for part in split]
    scaled = scaler.scaled(data.X[split.training])
    between, within, centres = class_moments(scaled, codes[0])

    top = settings.ilia2 and followed != "batch"
    units = settings.batch_units if followed == "batch" else settings.max_units
    work = settings.networks * (features + top) + features * (followed in ("grouped", "contribution"))
    grower = Grower(
        (inputs[0].astype(np.float32, order="C"), inputs[1].astype(np.float32, order="C")),
        (codes[0], codes[1]),
        len(learned),
        settings,
        compiled_phase if compiled else numpy_phase,
        _Tally(progress, work).advance,
        _watch,
    )
    grower.advance(0)

    contributions = first_pass = None
    if followed == "contribution":
        chance = rng(_CONTRIBUTIONS)
        alone = (grower.network([[f]], chance, max_units=units, top=False) for f in range(features))
        contributions = np.array([network.subnetworks[0].validation_error for network in alone])
        plan = parse_groups(contributions.argsort(kind="stable"))
    elif followed == "batch":
        plan = [list(range(features))]
    elif not given and followed == "original":
        plan = parse_groups(range(features))
    wilks = None
    if settings.criterion == "wilks":
        wilks = forward_selection(scaled, codes[0], first=(feature for group in plan for feature in group))
    plan = plan or parse_groups(wilks.order if wilks else mmdc(between, within))
    if followed == "grouped":
        first_pass = grower.network(plan, rng(_FIRST_PASS), max_units=units, top=False)
        errors = [part.training_error for part in first_pass.subnetworks]
        plan = groups_by_error(first_pass.order.tolist(), errors)
    networks = tuple(
        grower.network(plan, rng(_NETWORKS, i), max_units=units, top=top) for i in range(settings.networks)
    )

    training_error, validation_error, test_error = (
        classification_error(mean_outputs(networks, part), wanted)
        for part, wanted in zip(inputs, codes, strict=True)
    )
    return IALResult(
        settings=settings,
        given=given,
        name=data.name,
        feature_names=list(data.feature_names),
        feature_numbers=feature_numbers,
        classes=list(data.classes),
        image_shape=data.image_shape,
        learned=learned,
        rows=split,
        scaler=scaler,
        ordering=Ordering(networks[0].order, between, within, centres),
        wilks=wilks,
        contributions=contributions,
        first_pass=first_pass and first_pass.tested(inputs[2], codes[2]),
        networks=tuple(network.tested(inputs[2], codes[2]) for network in networks),
        training_error=training_error,
        validation_error=validation_error,
        test_error=test_error,
        notes=_notes(data, split, learned, scaler) + _failure_notes(training_error, codes[0], inputs[0]),
    )


def checked_data(data: Dataset, caller: str) -> Dataset:
    if not isinstance(data, Dataset):
        raise InputError(f"{caller} takes a Dataset, not a {type(data).__name__}. Wrap it: Dataset(X, y).")
    return data


def seeded(seed: int, *stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=stream))


def split_of(data: Dataset, settings: IALSettings, rows: Sequence[Any] | None) -> Split:
    if rows is not None:
        return given_split(data.codes, rows)
    return paper_split(data.codes, seeded(settings.seed, _SPLIT) if settings.split == "random" else None)


class _Tally:
    def __init__(self, progress: Progress | None, total: int) -> None:
        self.progress, self.done, self.total = progress, 0, total

    def advance(self, more: int) -> None:
        self.done += more
        if self.progress is not None:
            self.progress(self.done, self.total)


def _given_plan(order: Any, groups: Any, numbers: list[int]) -> tuple[str | None, list[list[int]]]:
    """Which of the two the user gave, if either, and its groups."""
    if order is None:
        return (None, []) if groups is None else ("groups", parse_groups(groups, feature_numbers=numbers))
    if groups is not None:
        raise InputError("Groups already have an order. Give order or groups, not both.")
    plan = parse_groups(order, feature_numbers=numbers)
    if len(plan) < len(numbers):
        raise InputError("An order has no groups in it. Remove the brackets, or give it as groups.")
    return "order", plan


def _approach_followed(approach: str, given: str | None) -> str | None:
    """The part of the approach that the user's own order or groups leave to do."""
    return approach if given is None or (given, approach) == ("order", "grouped") else None


def _classes_to_learn(data: Dataset, split: Split) -> np.ndarray:
    """Only the training rows' classes get an output: test rows must not even decide how many there are."""
    learned = np.unique(data.codes[split.training]).astype(np.int64)
    if len(learned) < 2:
        others = len(np.unique(data.codes[data.codes >= 0])) > 1
        way_out = "Try a random split, another seed or more rows." if others else "Give rows of two or more."
        raise InputError(f"Every training row is of one class, {quoted(data.classes[learned[0]])}. {way_out}")
    return learned


def _notes(data: Dataset, split: Split, learned: np.ndarray, scaler: Scaler) -> list[str]:
    notes = []
    if unlabelled := np.count_nonzero(data.codes < 0):
        notes.append(f"Rows without a label were left out: {unlabelled:,}.")
    blank = np.isnan(data.X)
    if scaler.stand_ins is not None:
        notes += _stand_in_notes(data, scaler.stand_ins)
        blank &= np.isnan(scaler.stand_ins[2])
    if missing := np.count_nonzero(blank):
        notes.append(f"Missing values were read as the training rows' mean: {missing:,}.")
    unseen = np.setdiff1d(data.codes[np.concatenate(split)], learned)
    if len(unseen):
        names = listed([data.classes[code] for code in unseen])
        notes.append(f"Classes that no training row has are never predicted: {names}.")
    return notes


def _failure_notes(training_error: float, codes: np.ndarray, inputs: np.ndarray) -> list[str]:
    blind = 100 * (1 - np.bincount(codes).max() / len(codes))
    if training_error <= blind + _FAILURE_MARGIN:
        return []
    note = (
        f"Training failed: the finished network is wrong on {training_error:.1f}% of its own training rows, "
        f"and always guessing the commonest class on {blind:.1f}%."
    )
    if (largest := np.abs(inputs).max()) > _LARGE_INPUT:
        note += f" Its inputs reach {largest:.3g}, which can saturate the outputs. Try scaling from 0 to 1."
    return [note]


def _stand_in_notes(data: Dataset, stand_ins: np.ndarray) -> list[str]:
    below, above, blank = ~np.isnan(stand_ins)
    columns, notes = columns_of(data), []
    if wild := [name for name, places in columns.items() if (below | above)[places].any()]:
        notes.append(f"Values far from all the others do not set the scale of {listed(wild)}.")
    if telling := [name for name, places in columns.items() if blank[places].any()]:
        notes.append(f"Being blank goes with the class in {listed(telling)}, so it is read as a value there.")
    return notes
