"""MUSE-RNN beside MOA's classifiers, in one run: accuracy and rows a second.

MOA comes through CapyMOA, which needs Java and caps pandas, so it gets an environment of its own:

    python -m venv moa-env && moa-env/bin/pip install capymoa==0.15.1
    python benchmarks/against_moa.py moa-env/bin/python

Name streams of `stream_panel.py` to run only those. A CSV file, with its label last, may stand for a name.
MOA takes half an hour; `--cache FILE` keeps its figures for the next time. Exits with status 1 if a
target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from stream_panel import HELD_OUT, PANEL, PAPER, UNSEEN, warm_up
from targets import check, timed

import museviz as mv

LOADERS = PAPER | PANEL | HELD_OUT | UNSEEN
# MUSE-RNN reads the previous label, so the forest is also run with it as a feature.
WITH_LABEL = "ARF + label"
PEERS = ("ARF", WITH_LABEL, "SRP", "SAM-kNN", "Hoeffding tree", "naive Bayes")
PRESETS = {"paper": mv.MuseRNN, "tuned": mv.MuseRNN.tuned}
SEEDS = 5


def write_arff(path: Path, data: mv.Dataset, with_label: bool) -> None:
    """MOA gets standardised features with their gaps filled, since SAM-kNN does neither by itself."""
    table = pd.DataFrame(data.X)
    table = ((table - table.mean()) / table.std()).fillna(0)
    classes = "{" + ",".join(map(str, range(len(data.classes)))) + "}"
    kinds = ["numeric"] * table.shape[1] + [classes] * (1 + with_label)
    if with_label:
        table["previous"] = np.append(0, data.codes[:-1])
    header = "".join(f"@attribute a{n} {kind}\n" for n, kind in enumerate(kinds))
    rows = table.assign(label=data.codes).to_csv(header=False, index=False, float_format="%.9g")
    path.write_text(f"@relation stream\n{header}@data\n{rows}")


def ask_moa(worker: subprocess.Popen, peer: str, data: mv.Dataset) -> tuple[float, float]:
    """Accuracy in %, and rows a second."""
    if peer == "SAM-kNN" and len(np.unique(data.X, axis=0)) < 100:
        return np.nan, np.nan  # Its clustering never ends on so few different rows.
    with tempfile.TemporaryDirectory() as folder:
        write_arff(path := Path(folder, "stream.arff"), data, peer == WITH_LABEL)
        print(json.dumps([peer.removesuffix(" + label"), str(path)]), file=worker.stdin, flush=True)
        # MOA prints remarks of its own.
        answer = next((line for line in worker.stdout if line.startswith("[[")), None)
    if answer is None:
        sys.exit("MOA stopped; its message is above. Is CapyMOA in that environment, and is Java installed?")
    predictions, seconds = json.loads(answer)
    return 100 * float(np.mean((predictions == data.codes)[warm_up(data) :])), len(data) / seconds


def ours(data: mv.Dataset) -> dict[str, tuple[float, float]]:
    found = {}
    for name, make in PRESETS.items():
        runs, seconds = zip(*(timed(mv.prequential, make(seed=n), data) for n in range(SEEDS)), strict=True)
        scores = pd.DataFrame([run.metrics(warm_up(data)) for run in runs])
        found[name] = 100 * scores["accuracy"].mean(), len(data) / np.median(seconds)
    return {"no-change": (100 * scores["no_change"][0], np.nan), **found}


def report(found: dict[str, dict[str, tuple[float, float]]]) -> bool:
    accuracy, speed = (pd.DataFrame(found).T.map(lambda pair, n=n: pair[n]) for n in range(2))
    lead = accuracy["tuned"] - accuracy[list(PEERS)].max(axis=1)
    print(f"\nAccuracy in %\n{accuracy.assign(lead=lead).round(1).to_string()}")
    print(f"\nRows a second\n{speed.drop(columns='no-change').round().astype('Int64').to_string()}")
    ahead = accuracy.rsub(accuracy["tuned"], axis=0)
    summary = {
        "mean accuracy": accuracy.mean(),
        "tuned's median lead": ahead.median(),
        "tuned's least lead": ahead.min(),
        "streams where it is ahead of tuned": (ahead.round(1) < 0).sum(),
        "median rows a second": speed.median().round(),
    }
    print(f"\nOver {len(found)} streams\n{pd.DataFrame(summary).round(1).to_string()}\n")
    return check("least lead over a stream's best peer", lead.min(), -2, at_least=True) & check(
        "least lead over no-change", ahead["no-change"].min(), -0.5, at_least=True
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="the Python of the environment that has CapyMOA")
    parser.add_argument("streams", nargs="*", help="names or files; all the named streams if none")
    parser.add_argument("--cache", type=Path, help="a JSON file of MOA's figures")
    arguments = parser.parse_args()
    kept = json.loads(arguments.cache.read_text()) if arguments.cache and arguments.cache.exists() else {}
    command, found = [arguments.python, Path(__file__).with_name("moa_worker.py")], {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        # Java compiles as it goes, so each model has a run that does not count.
        for peer in PEERS:
            ask_moa(worker, peer, mv.datasets.load("lines")[:5000])
        for stream in arguments.streams or LOADERS:
            try:
                data = LOADERS[stream]() if stream in LOADERS else mv.read_table(stream)
            except mv.InputError as error:
                print(f"{stream}: not measured. {error}")
                continue
            name = Path(stream).name.split(".")[0]
            if name not in kept:
                kept[name] = {peer: ask_moa(worker, peer, data) for peer in PEERS}
            if arguments.cache:
                arguments.cache.write_text(json.dumps(kept))
            found[name] = kept[name] | ours(data)
            print(name, end=" ", flush=True)
    return 0 if found and report(found) else 1


if __name__ == "__main__":
    sys.exit(main())
