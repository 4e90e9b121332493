"""Accuracy and speed of incremental attribute learning: `python benchmarks/ial.py`.

Times are CPU seconds, after compilation; set OMP_NUM_THREADS=1 so that they count one core.
Exits with status 1 if a target is missed.
"""

import argparse
import sys
from typing import Any

import numpy as np
from targets import check, timed

import museviz as mv
from museviz.ial.published import TABLES

# For the grouped approach: the highest mean test error in %, and the most seconds for one run.
TARGETS = {
    "glass": (37, 1),
    "thyroid": (1.3, 1),
    "ionosphere": (9.5, 1),
    "musk1": (17.5, 1),
    "semeion": (13.5, 4),
}


def measure(data: mv.Dataset, seeds: range, label: str, **options: Any) -> tuple[np.ndarray, np.ndarray]:
    """The test error and the seconds of each split."""
    runs = (timed(mv.ial.train, data, seed=seed, **options) for seed in seeds)
    errors, seconds = np.array([(result.test_error, took) for result, took in runs]).T
    quoted = TABLES[data.name].errors.get(label)
    paper = "" if quoted is None else f"  (paper, quoted: {quoted:.2f})"
    print(f"  {label:<20}{errors.mean():6.2f} ± {errors.std(ddof=1):4.2f} %  {seconds.mean():5.2f} s{paper}")
    return errors, seconds


def data_set(data: mv.Dataset, seeds: range, everything: bool) -> list[bool]:
    print(
        f"{data.name}: test error (mean ± standard deviation of {len(seeds)} random splits), time for one run"
    )
    errors, seconds = measure(data, seeds, "grouped")
    if everything:
        for approach in list(mv.ial.APPROACHES)[1:]:
            measure(data, seeds, approach, approach=approach)
        measure(data, seeds, "grouped, own group", own_group=True)
        measure(data, seeds, "grouped, 5 networks", networks=5)
    most_error, most_seconds = TARGETS[data.name]
    met = [
        check("grouped, mean test error", errors.mean(), most_error),
        check("grouped, seconds for the slowest run", seconds.max(), most_seconds),
    ]
    if data.name == "thyroid":
        numpy_seconds = [timed(mv.ial.train, data, seed=s, compiled=False)[1] for s in seeds[:5]]
        ratio = sum(numpy_seconds) / seconds[: len(numpy_seconds)].sum()
        met.append(check("times as fast as the NumPy form", ratio, 8, at_least=True))
    return met


def ordering() -> bool:
    rng = np.random.default_rng(0)
    _, seconds = timed(mv.ial.ad_ordering, rng.random((10_000, 2000)), rng.integers(10, size=10_000))
    print("ordering 2000 features of 10000 rows in 10 classes")
    return check("seconds", seconds, 2)


def peers(seeds: range) -> None:
    """Data that the paper does not use. The peers learn from the training and the validation rows."""
    from sklearn import datasets, ensemble, linear_model, pipeline, preprocessing

    models = {
        "logistic regression": pipeline.make_pipeline(
            preprocessing.StandardScaler(), linear_model.LogisticRegression(max_iter=1000)
        ),
        "random forest": ensemble.RandomForestClassifier(random_state=0),
    }
    for name in ("wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        results = [mv.ial.train(mv.Dataset(X, y), seed=seed) for seed in seeds]
        errors = {"grouped": [result.test_error for result in results]}
        for training, validation, test in (result.rows for result in results):
            seen = np.concatenate([training, validation])
            for label, model in models.items():
                accuracy = model.fit(X[seen], y[seen]).score(X[test], y[test])
                errors.setdefault(label, []).append(100 * (1 - accuracy))
        print(f"{name}:", ", ".join(f"{label} {np.mean(each):.2f} %" for label, each in errors.items()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--all", action="store_true", help="also the other approaches and two variants")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--peers", action="store_true", help="instead, other data beside scikit-learn's models"
    )
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.splits)
    if arguments.peers:
        peers(seeds)
        return 0
    _, seconds = timed(mv.ial.train, mv.datasets.load("glass"))
    print(f"first run, which compiles or reads Numba's cache: {seconds:.1f} s")
    met = [ordering()]
    for name in TARGETS:
        try:
            data = mv.datasets.load(name)
        except mv.InputError as error:
            print(f"{name}: not measured. {error}")
            continue
        met += data_set(data, seeds, arguments.all)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
