"""Writes the sample files of the current format: `python -m tests.storage.write_samples`.

Once a format is released its samples stay as they are: they prove that old files still open.
"""

import json
from pathlib import Path

import pandas as pd

import museviz as mv
from museviz.storage.archive import VERSION
from tests.storage.helpers import small_run


def main():
    folder = Path(__file__).parent / f"format-{VERSION}"
    folder.mkdir(exist_ok=True)
    run = small_run()
    model, tuned = run.model_at(502), small_run(mv.MuseRNN.tuned).model_at(502)
    result = mv.ial.train(run.data[:120], max_units=1, max_epochs=50)
    predictors = {"model": model, "tuned": tuned, "ial": result}
    timed = mv.Dataset(run.data.X, run.data.y, time=pd.date_range("2024-03-05", periods=600, freq="min"))
    late = mv.prequential(mv.MuseRNN.tuned(max_units=8, max_layers=3), timed, delay=7, label_share=0.5)
    stills = mv.prequential(mv.experiments.PNN(), run.data[:20])
    for name, thing in {"run": run, "late": late, "stills": stills, **predictors}.items():
        thing.save(folder / f"{name}.museviz")
    rows = run.data.X[:3]
    facts = {
        "rows": rows.tolist(),
        "probabilities": {name: thing.predict_proba(rows).tolist() for name, thing in predictors.items()},
        "accuracy": run.accuracy,
        "events": run.events["kind"].tolist(),
        "late": late.metrics()["accuracy"],
        "stills": stills.predictions.tolist(),
        "groups": result.groups,
        "test_error": result.test_error,
    }
    (folder / "facts.json").write_text(json.dumps(facts) + "\n")


if __name__ == "__main__":
    main()
