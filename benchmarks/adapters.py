"""The River adapter beside River's adaptive random forest, row by row: `python benchmarks/adapters.py`.

Each row is predicted, then learned. Times are CPU seconds, after compilation; the models take turns, a few
hundred rows at a time. Exits with status 1 if the adapter is under 5 times as fast on any stream.
"""

import sys
import time
from typing import Any

from river import datasets, forest

import museviz as mv
from museviz.adapters.river import MuseRNNClassifier

TARGET, ROWS, TURN = 5, 10_000, 250
Stream = list[tuple[dict[Any, Any], Any]]


def catalogued(name: str) -> Stream:
    data = mv.datasets.load(name)[:ROWS]
    rows = zip(data.X.tolist(), data.y.tolist(), strict=True)
    return [(dict(zip(data.feature_names, x, strict=True)), y) for x, y in rows]


def follow(model: Any, stream: Stream) -> tuple[int, float]:
    """The right answers, and the seconds."""
    right, start = 0, time.process_time()
    for x, y in stream:
        right += model.predict_one(x) == y
        model.learn_one(x, y)
    return right, time.process_time() - start


def compare(name: str, stream: Stream) -> bool:
    text = [key for key, value in stream[0][0].items() if isinstance(value, str)]
    models = {
        "ARF": forest.ARFClassifier(seed=0, nominal_attributes=text or None),
        "paper": MuseRNNClassifier(),
        "tuned": MuseRNNClassifier(tuned=True),
        "paper, recorded": MuseRNNClassifier(record=True),
    }
    follow(MuseRNNClassifier(), stream[:1000])
    right, seconds = dict.fromkeys(models, 0), dict.fromkeys(models, 0.0)
    for start in range(0, len(stream), TURN):
        for label, model in models.items():
            hits, took = follow(model, stream[start : start + TURN])
            right[label] += hits
            seconds[label] += took
    print(f"{name}, {len(stream):,} rows")
    for label, took in seconds.items():
        speed = f"{len(stream) / took:8,.0f} rows/s {seconds['ARF'] / took:5.1f} × ARF"
        print(f"  {label:<16}{speed}  accuracy {right[label] / len(stream):.1%}")
    return seconds["ARF"] >= TARGET * max(seconds["paper"], seconds["tuned"])


def main() -> int:
    streams = {"Phishing": list(datasets.Phishing()), "ImageSegments": list(datasets.ImageSegments())}
    streams["Phishing with a text feature"] = [
        (x | {"is_popular": str(x["is_popular"])}, y) for x, y in streams["Phishing"]
    ]
    for name in ("sea", "electricity"):
        try:
            streams[name] = catalogued(name)
        except mv.InputError as error:
            print(f"{name} is left out: {error}")
    met = [compare(name, stream) for name, stream in streams.items()]
    print(f"At least {TARGET} × ARF on every stream: {'met' if all(met) else 'MISSED'}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
