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
from museviz.ial.columns import with_columns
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

    `options` are the fields of `IALSettings`, such as `criterion`, `split`, `seed` and `networks`.
    `columns` names the only columns to learn from; a text column's name stands for all of its values.

    `groups`, as `"2-(1-4)-3"` or `[1, [0, 3], 2]`, are trained as given, whatever the approach. An `order`
    replaces the approach's own: "grouped" then finds groups along it, and the others import it one at a time.
    `rows` replaces the split with (training, validation) or (training, validation, test) row numbers.
    `compiled=False` runs the readable NumPy form.
    """
    data = chosen_data(data, columns, "train")
    settings = IALSettings().changed(approach=approach, **options)
    features = data.X.shape[1]
    given, plan = _given_plan(order, groups, features)
    followed = _approach_followed(settings.approach, given)
    rng = functools.partial(seeded, settings.seed)
    split = split_of(data, settings, rows)
    learned = _classes_to_learn(data, split)
    output_of = np.full(len(data.classes), -1)
    output_of[learned] = np.arange(len(learned))
    codes = [output_of[data.codes[part]] for part in split]
    scaler = Scaler.fit(data.X[split.training], settings.scaling)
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
        notes=_notes(data, split, learned),
    )


def chosen_data(data: Dataset, columns: Iterable[str] | None, caller: str) -> Dataset:
    if not isinstance(data, Dataset):
        raise InputError(f"{caller} takes a Dataset, not a {type(data).__name__}. Wrap it: Dataset(X, y).")
    return data if columns is None else with_columns(data, columns)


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


def _given_plan(order: Any, groups: Any, features: int) -> tuple[str | None, list[list[int]]]:
    """Which of the two the user gave, if either, and its groups."""
    if order is None:
        return (None, []) if groups is None else ("groups", parse_groups(groups, features))
    if groups is not None:
        raise InputError("Groups already have an order. Give order or groups, not both.")
    plan = parse_groups(order, features)
    if len(plan) < features:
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


def _notes(data: Dataset, split: Split, learned: np.ndarray) -> list[str]:
    notes = []
    if unlabelled := np.count_nonzero(data.codes < 0):
        notes.append(f"Rows without a label were left out: {unlabelled:,}.")
    if missing := np.count_nonzero(np.isnan(data.X)):
        notes.append(f"Missing values were read as the training rows' mean: {missing:,}.")
    unseen = np.setdiff1d(data.codes[np.concatenate(split)], learned)
    if len(unseen):
        names = listed([data.classes[code] for code in unseen])
        notes.append(f"Classes that no training row has are never predicted: {names}.")
    return notes
