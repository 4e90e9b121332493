"""AD, Wilks' lambda and the F test as ways to choose features: `python benchmarks/criteria.py`.

Each keeps the best quarter of a table's features for a logistic regression, inside a five-fold
cross-validation. Exits with status 1 if a target is missed.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn import datasets, feature_selection, linear_model, model_selection, pipeline, preprocessing
from stream_panel import HELD_OUT, PANEL, shuffled
from targets import check, timed

import museviz as mv
from museviz.adapters.sklearn import ADOrdering

NAMES = ("glass", "ionosphere", "musk1", "semeion", "thyroid", "wine", "breast-cancer", "waveform")
TABLES = {name: (HELD_OUT | PANEL)[name] for name in (*NAMES, "phishing", "segments", "led")}
TABLES["digits"] = lambda: shuffled(*datasets.load_digits(return_X_y=True))


def accuracies(data: mv.Dataset) -> dict[str, float]:
    count = max(2, data.X.shape[1] // 4)
    selectors = {
        "AD": ADOrdering(count),
        "F test": feature_selection.SelectKBest(k=count),
        "Wilks": ADOrdering(count, criterion="wilks"),
    }
    judge = (preprocessing.StandardScaler(), linear_model.LogisticRegression(max_iter=1000))
    return {
        name: 100
        * model_selection.cross_val_score(pipeline.make_pipeline(one, *judge), data.X, data.codes).mean()
        for name, one in selectors.items()
    }


def main() -> int:
    warnings.simplefilter("ignore")  # The F test complains of each constant feature.
    table = pd.DataFrame({name: accuracies(load()) for name, load in TABLES.items()}).T
    means = table.mean()
    print(f"Accuracy in %\n{table.round(1).to_string()}\n\nMean\n{means.round(1).to_string()}")
    rng = np.random.default_rng(0)
    _, seconds = timed(mv.ial.wilks_ordering, rng.random((10_000, 2000)), rng.integers(10, size=10_000))
    met = check("Wilks' lead over the F test", means["Wilks"] - means["F test"], 0, at_least=True)
    return 0 if met & check("seconds to order 2,000 features of 10,000 rows", seconds, 5) else 1


if __name__ == "__main__":
    sys.exit(main())
