"""The finished record of one training, which also predicts new rows."""

from __future__ import annotations

import dataclasses
import html
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from museviz.datasets.wording import counted
from museviz.ial import explanations
from museviz.ial.network import Network, SubNetwork, mean_outputs
from museviz.ial.notation import abridged, format_groups
from museviz.ial.ordering import Ordering, checked_step
from museviz.ial.rows import Scaler, Split, rows_to_predict
from museviz.ial.settings import IALSettings, approach_title
from museviz.ial.wilks import WilksOrdering


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class IALResult:
    """What `train` learned, and how.

    Parameters
    ----------
    settings : IALSettings
        The settings of the training.
    given : {"order", "groups", None}
        Which of the two the caller gave, if either.
    name, classes, image_shape
        Those of the Dataset.
    feature_names : list of str
        The features that were trained on. Lists of features, such as `groups`, hold places in this list.
    feature_numbers : list of int
        Each feature's number in the whole table, from 1. Text, such as `notation`, names features by these.
    learned : ndarray
        For each output, its place in `classes`. Only the classes of the training rows get an output.
    rows : tuple of ndarray
        The row numbers of the split, as `rows.training`, `rows.validation` and `rows.test`.
    scaler : Scaler
        How values are scaled, and what is read in place of blank and wild ones.
    ordering : Ordering
        The order that was followed, with its AD on the scaled training rows.
    wilks : WilksOrdering or None
        The same order with Wilks' lambda, under that criterion.
    contributions : ndarray or None
        Each feature's validation error alone, under the "contribution" approach.
    first_pass : Network or None
        The pass of one feature at a time, whose training errors decided the groups.
    networks : tuple of Network
        The final networks, whose mean output is the prediction. Each has `subnetworks` and a `top`. Each of
        those has its `links`, its kept `units`, `kept`, `stop`, the three errors so far, and `phases`. A
        phase has a `training_curve`, a `validation_curve`, a `best_epoch` and a `stop`.
    training_error, validation_error, test_error : float
        The % of those rows that are misclassified, or NaN if there are none.
    notes : list of str
        What was done about blanks, wild values, rows without a label and classes without a training row.

    Examples
    --------
    >>> import museviz as mv
    >>> glass = mv.datasets.load("glass")
    >>> result = mv.ial.train(glass, columns=["Mg", "Al", "Ba"], groups="8-(3-4)", compiled=False)
    >>> result.feature_numbers, result.notation, result.groups
    ([3, 4, 8], '8-(3-4)', [[2], [0, 1]])
    """

    settings: IALSettings
    given: str | None
    name: str
    feature_names: list[str]
    classes: list[Any]
    image_shape: tuple[int, int] | None
    learned: np.ndarray
    rows: Split
    scaler: Scaler
    ordering: Ordering
    wilks: WilksOrdering | None = None
    contributions: np.ndarray | None
    first_pass: Network | None
    networks: tuple[Network, ...]
    training_error: float
    validation_error: float
    test_error: float
    notes: list[str]
    feature_numbers: list[int] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.feature_numbers:
            object.__setattr__(self, "feature_numbers", list(range(1, len(self.feature_names) + 1)))

    @property
    def network(self) -> Network:
        """The first of `networks`, which `steps` describes."""
        return self.networks[0]

    @property
    def groups(self) -> list[list[int]]:
        """The features of each import step, as places in `feature_names`."""
        return self.network.groups

    @property
    def notation(self) -> str:
        """The groups as the paper writes them, by their `feature_numbers`: `2-(6-7)-8`."""
        return format_groups(self.groups, feature_numbers=self.feature_numbers)

    @property
    def title(self) -> str:
        """The name of the approach that made this result."""
        if self.given is None:
            return approach_title(self.settings.approach, self.settings.criterion)
        return f"Your {self.given}" + (", grouped" if self.first_pass else "")

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each group of the final pass.

        It ends before ILIA2 and any averaging, so its last test error can differ from `test_error`.
        """
        return self._table(self.network)

    @property
    def first_pass_steps(self) -> pd.DataFrame | None:
        """A row for each feature of the pass that decided the groups, if any: the paper's Figs. 3–8."""
        if self.first_pass is None:
            return None
        table = self._table(self.first_pass)
        table["group"] = np.repeat(np.arange(len(self.groups)), [len(group) for group in self.groups])
        table["joined"] = table["group"].duplicated()
        return table

    def explain(self, step: int) -> str:
        """Why the feature at place `step` of the order came there, and why it joined a group or began one."""
        return explanations.explain_feature(self, checked_step(step, len(self.feature_names)))

    def explain_group(self, step: int) -> str:
        """How the sub-network in row `step` of `steps` grew, why it stopped, and what was kept."""
        step = checked_step(step, len(self.network.subnetworks))
        return explanations.explain_part(self.network, step, self.feature_numbers)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes): the logistic outputs, scaled to sum to 1. They are not calibrated."""
        outputs = mean_outputs(self.networks, self.scaler.inputs(rows_to_predict(X, self.feature_names)))
        shares = np.zeros((outputs.shape[1], len(self.classes)))
        shares[:, self.learned] = outputs.T
        return shares

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row of an array, a DataFrame or a Dataset, in the units that `train` was given."""
        labels = pd.Index(self.classes, tupleize_cols=False).to_numpy()
        return labels[self.predict_proba(X).argmax(axis=1)]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the result to a file that `museviz.load` opens."""
        from museviz import storage

        storage.save(self, path)

    def __repr__(self) -> str:
        return self._text(abridged(self.notation, 80))

    def __str__(self) -> str:
        return self._text(self.notation)

    def _text(self, groups: str) -> str:
        facts = [f"  {label}: {text}" for label, text in self._facts(groups).items()]
        return "\n".join([f"IALResult: {self.title} on {self.name}", *facts])

    def _repr_html_(self) -> str:
        cell = 'style="text-align:left;overflow-wrap:anywhere"'
        rows = "".join(
            f'<tr><th style="text-align:left">{label}</th><td {cell}>{html.escape(text)}</td></tr>'
            for label, text in self._facts(abridged(self.notation, 400)).items()
        )
        return (
            f"<div><strong>{html.escape(f'{self.title} on {self.name}')}</strong><table>{rows}</table></div>"
        )

    def _facts(self, groups: str) -> dict[str, str]:
        errors = (self.training_error, self.validation_error, self.test_error)
        facts = {
            f"{name.capitalize()} error": f"{error:.2f}% of {counted(len(rows), 'row')}"
            for name, rows, error in zip(Split._fields, self.rows, errors, strict=True)
            if len(rows)
        }
        parts = self.network.subnetworks
        units = counted(sum(len(part.units) for part in self.network.parts), "hidden unit")
        facts["Groups"] = groups
        facts["Network"] = f"{sum(part.kept for part in parts)} of {len(parts)} sub-networks kept, {units}"
        if len(self.networks) > 1:
            facts["Network"] += f" (the first of {len(self.networks)} that are averaged)"
        if self.notes:
            facts["Notes"] = " ".join(self.notes)
        return facts

    def _table(self, network: Network) -> pd.DataFrame:
        measures = {"ad": self.ordering.ad, **({"wilks": self.wilks.lambdas} if self.wilks else {})}
        rows = [
            {
                "features": group,
                "names": ", ".join(self.feature_names[feature] for feature in group),
                **{name: values[part.imports[-1]] for name, values in measures.items()},
                **part_facts(part),
            }
            for group, part in zip(network.groups, network.subnetworks, strict=True)
        ]
        return pd.DataFrame(rows).rename_axis("step")


def part_facts(part: SubNetwork) -> dict[str, Any]:
    """A sub-network's cells in a table of steps."""
    return {
        "training_error": part.training_error,
        "validation_error": part.validation_error,
        "test_error": part.test_error,
        "kept": part.kept,
        "units": len(part.units),
        "units_tried": len(part.phases) - 1,
        "epochs": sum(phase.epochs for phase in part.phases),
        "stop": part.stop,
    }
