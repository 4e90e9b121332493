"""The settings of incremental attribute learning."""

import dataclasses

from museviz._settings import Settings, setting
from museviz.ial.kernel.constants import MIN_EPOCHS

# Each approach, and its name in tables and figures.
APPROACHES = {
    "grouped": "Grouped AD order",
    "ad": "AD order",
    "contribution": "Contribution order",
    "original": "Original order",
    "batch": "All features at once",
}
# Each criterion, and its name in the approaches' names.
CRITERIA = {"ad": "AD", "wilks": "Wilks"}


def approach_title(approach: str, criterion: str) -> str:
    return APPROACHES[approach].replace("AD", CRITERIA[criterion])


@dataclasses.dataclass(frozen=True)
class IALSettings(Settings):
    """Every setting that `train` takes.

    Parameters
    ----------
    approach : {"grouped", "ad", "contribution", "original", "batch"}
        How the features are imported, as for `train`.
    scaling : {"minmax", "none"}
        Scale each feature so that its ordinary training values run from 0 to 1, or take the numbers as given.
    split : {"random", "file"}
        Half of the rows train, a quarter validate and a quarter test: drawn at random, or in file order.
    seed : int
        Decides the random split and the first weights. Every approach gets the same split.
    networks : int
        How many networks to average. They share their groups.
    own_group : bool
        Hidden units read only their own group, and not every feature imported so far.
    ilia2 : bool
        End with a network on top, which reads every feature and the sub-networks' outputs.
    max_units, batch_units : int
        The most hidden units in one sub-network, and in the single network of the batch approach.
    max_epochs : int
        The most epochs spent on the direct links or on one hidden unit.
    criterion : {"ad", "wilks"}
        What orders the features: the paper's AD, or Wilks' lambda.

    Examples
    --------
    >>> import museviz as mv
    >>> mv.ial.IALSettings(seed=3).differences(mv.ial.IALSettings())
    {'seed': 3}
    """

    approach: str = setting(
        "grouped",
        "Approach",
        "How features are imported: in groups by the criterion, or one at a time by the criterion, by each "
        "one's own error or in file order, or all in one batch.",
        choices=tuple(APPROACHES),
    )
    scaling: str = setting(
        "minmax",
        "Scaling",
        "Scale each feature so that the training rows run from 0 to 1, or take the numbers as given.",
        choices=("minmax", "none"),
    )
    split: str = setting(
        "random",
        "Split",
        "Half of the rows train, a quarter validate and a quarter test: drawn at random, or in file order.",
        choices=("random", "file"),
    )
    seed: int = setting(0, "Seed", "Decides the random split and the first weights.", bounds=(0, 2**32 - 1))
    networks: int = setting(
        1,
        "Networks",
        "Average this many networks, which share their groups.",
        bounds=(1, 100),
        slider=(1, 10, 1),
    )
    own_group: bool = setting(
        False, "Own group only", "Hidden units read only their own group, not every feature imported so far."
    )
    ilia2: bool = setting(
        True, "ILIA2", "End with a network on top, which reads every feature and the sub-networks' outputs."
    )
    max_units: int = setting(
        10, "Most units", "The most hidden units in one sub-network.", bounds=(0, 1000), slider=(0, 30, 1)
    )
    batch_units: int = setting(
        100,
        "Most units in a batch",
        "The most hidden units in the batch approach's single network.",
        bounds=(0, 1000),
        slider=(0, 200, 5),
    )
    max_epochs: int = setting(
        500,
        "Most epochs",
        "The most epochs spent on the direct links or on one hidden unit.",
        bounds=(MIN_EPOCHS, 100_000),
        slider=(MIN_EPOCHS, 1000, 25),
    )
    criterion: str = setting(
        "ad",
        "Criterion",
        "What orders the features: the paper's AD, or Wilks' lambda, which puts constants last and sees when "
        "two features say the same.",
        choices=tuple(CRITERIA),
    )
