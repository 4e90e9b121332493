"""What the network adds to the tuned model: `python benchmarks/ablations.py [--seeds 3] [--jobs 1]`.

It runs the paper's four tables and the streams in `$MUSEVIZ_DATA/streams`, with labels at once.
"""

import argparse
import sys

import pandas as pd
from stream_panel import OUTSIDE, PAPER, warm_up

import museviz as mv
from museviz.experiments.models import NO_AIDS, ONE_UNIT, WHOLE

ROWS = 50_000
SHOWN = (WHOLE, "No vote of near rows", "No “same again”", "No input memory", NO_AIDS, ONE_UNIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    ablations = mv.experiments.ablations(mv.MuseRNN.tuned())
    models = {name: ablations[name] for name in SHOWN}
    bare = models[NO_AIDS].settings.changed(grow_units=False, grow_layers=False)
    models["One unit alone"] = mv.MuseRNN(**bare.as_dict())

    tables = []
    for name, load in (PAPER | OUTSIDE).items():
        try:
            data = load()[:ROWS]
        except mv.InputError as error:
            print(f"{name} is left out. {error}", file=sys.stderr)
            continue
        table = mv.sweep(data, models, seeds=arguments.seeds, skip=warm_up(data), jobs=arguments.jobs)
        tables.append(table.assign(data=name))
    ranking = mv.experiments.rank(pd.concat(tables))
    losses = -100 * ranking.scores.sub(ranking.scores[WHOLE], axis=0)
    summary = ranking.against(WHOLE).assign(
        mean=100 * ranking.scores.mean(),
        median_loss=losses.median(),
        largest_loss=losses.max(),
        on=losses.idxmax(),
    )
    print(ranking.to_markdown())
    print(f"{WHOLE}: {100 * ranking.scores[WHOLE].mean():.2f}\n{summary.round(4).to_string()}")


if __name__ == "__main__":
    main()
