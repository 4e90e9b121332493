"""The attribute lab's other figures: candidates, the order on an image, the network and the approaches."""

from __future__ import annotations

import numpy as np
import pandas as pd

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, BAD, MUTED, class_colour
from museviz.ial.published import PublishedTable
from museviz.ial.result import IALResult
from museviz.ial.settings import APPROACHES, approach_title
from museviz.plots.attributes.steps import criterion_of, steps_of
from museviz.plots.attributes.tracks import by_feature
from museviz.plots.charts.named_chart import Figure, scaled_drawing


def draw_candidates(result: IALResult, place: int) -> Figure:
    """`place` counts along the order from 0."""
    ad, chosen = (result.wilks or result.ordering).candidates(place), result.ordering.order[place]
    measure, _ = criterion_of(result)
    left = np.flatnonzero(~np.isnan(ad))
    left = left[np.argsort(ad[left] if result.wilks else -ad[left], kind="stable")]
    drawing = scaled_drawing(f"{measure} with each candidate at step {place + 1}", ad)
    x, tops = np.arange(1, len(left) + 1), np.minimum(ad[left], drawing.high)
    colours = np.where(left == chosen, ACCENT, MUTED)
    drawing.add("bands", left=x - 0.4, right=x + 0.4, bottom=0, top=tops, colour=colours, alpha=0.7)
    drawing.mark(x[left == chosen], tops[left == chosen], ACCENT, "star", size=12)
    drawing.key("★ chosen" + "; lower is better" * bool(result.wilks), ACCENT)
    names = [f"{result.feature_numbers[feature]} {result.feature_names[feature]}" for feature in left]
    drawing.note(
        x - 0.5, x + 0.5, [f"{name}\n{measure} {v:#.4g}" for name, v in zip(names, ad[left], strict=True)]
    )
    return Figure(drawing, "feature not yet imported", len(left), names)


def draw_order_image(result: IALResult, shape: tuple[int, int]) -> Figure:
    (height, width), order = shape, result.ordering.order
    row, column = np.divmod(order, width)
    ticks = {height - r - 0.5: str(r + 1) for r in (0, height - 1)}
    drawing = Drawing("Order by pixel", 0, height, ticks)
    cells = {"left": column + 0.5, "right": column + 1.5, "bottom": height - row - 1, "top": height - row}
    drawing.add("bands", colour=ACCENT, alpha=np.linspace(1, 0, len(order)) ** 1.5, **cells)
    drawing.mark(column[0] + 1, height - row[0] - 0.5, "white", "star", size=9)
    drawing.key("★ first; earlier is stronger", ACCENT)
    notes = [f"{result.feature_names[f]}\nnumber {i + 1} of {len(order)}" for i, f in enumerate(order)]
    drawing.add("notes", text=notes, **cells)
    return Figure(drawing, "pixel column (rows run down)", width)


def output_strengths(result: IALResult, final: bool) -> np.ndarray:
    """(steps, outputs): the summed size of each sub-network's weights into each output, from 0 to 1."""
    steps = steps_of(result, final)
    strengths = np.zeros((len(steps), len(result.learned)))
    for total, step in zip(strengths, steps, strict=True):
        if (links := step.part.links) is not None:
            total += np.abs(links.weights).sum(axis=1)
            total += sum(np.abs(unit.output_weights) for unit in step.part.units)
    # A few weights grow huge, and would leave every other edge a hairline.
    return np.minimum(strengths / (np.percentile(strengths, 95) or 1), 1)


def draw_subnetworks(result: IALResult, final: bool, count: int) -> Figure:
    """A column for each of the first `count` steps: its features, its hidden units and its output weights."""
    steps, strengths = steps_of(result, final)[:count], output_strengths(result, final)[:count]
    tallest, last = max(4, *(len(step.part.phases) for step in steps)), steps[-1].x
    level = 1.35 * tallest
    drawing = Drawing("Sub-networks", -0.5, level, {0: "in", tallest / 2: "units", level: "out"})
    outputs = np.linspace(0.5, last + 0.5, len(result.learned) + 2)[1:-1]
    size, start = 8 if last <= 60 else 3, 0
    for step, into in zip(steps, strengths, strict=True):
        inputs, x = np.arange(start, step.x) + 1, (start + 1 + step.x) / 2
        tried, kept = len(step.part.phases) - 1, len(step.part.units)
        drawing.mark(inputs, 0, step.colour, "square", size, fill=float(step.part.kept))
        drawing.mark(x, np.arange(1, kept + 1), step.colour, "circle", size)
        drawing.mark(x, np.arange(kept + 1, tried + 1), MUTED, "circle", 0.7 * size, fill=0)
        if step.part.kept:
            drawing.line([inputs[0], inputs[-1], x, x], [0, 0, 0, tallest], step.colour, width=1, alpha=0.6)
            for target, share in zip(outputs, into, strict=True):
                drawing.line([x, target], [tallest, level], step.colour, width=0.5 + 2 * share, alpha=0.35)
        fate = f"{kept} of {tried} units kept" if step.part.kept else "dropped"
        box = {"left": start + 0.5, "right": step.x + 0.5, "bottom": -0.5, "top": tallest}
        drawing.add("notes", text=f"{step.name}\n{fate}", **box)
        start = step.x
    drawing.mark(outputs, level, [class_colour(code) for code in result.learned], "circle", 12)
    classes, reach = [str(result.classes[code]) for code in result.learned], (outputs[0] - 0.5) / 2
    drawing.add("notes", left=outputs - reach, right=outputs + reach, bottom=tallest, top=level, text=classes)
    drawing.key("● kept   ○ pruned   line width is weight")
    return by_feature(drawing, result, last)


def summarise_approaches(runs: pd.DataFrame, published: PublishedTable | None) -> pd.DataFrame:
    """A row for each approach in `runs`: its test error's mean and spread, and the figure quoted for it."""
    table = runs.groupby("approach")["test_error"].agg(["count", "mean", "std", "min", "max"])
    table = table.loc[[approach for approach in APPROACHES if approach in table.index]]
    criterion = runs["criterion"].iloc[0] if "criterion" in runs else "ad"
    return table.assign(
        title=[approach_title(approach, criterion) for approach in table.index],
        quoted=table.index.map(published.errors) if published else np.nan,
    )


def draw_approaches(runs: pd.DataFrame, published: PublishedTable | None) -> Figure:
    table = summarise_approaches(runs, published)
    x, spread = np.arange(1, len(table) + 1), table["std"].fillna(0)
    low, high = table["mean"] - spread, table["mean"] + spread
    values = np.concatenate([runs["test_error"], table["quoted"], high])
    drawing = scaled_drawing("Test error", np.concatenate([values, low.clip(lower=0)]), "%", from_zero=False)
    box = {"bottom": low.clip(lower=0), "top": high, "colour": ACCENT, "alpha": 0.14}
    drawing.add("bands", left=x - 0.24, right=x + 0.12, **box)
    for at, (approach, mean) in zip(x, table["mean"].items(), strict=True):
        errors = runs.loc[runs["approach"] == approach, "test_error"]
        drawing.mark(at + np.linspace(-0.22, 0.1, len(errors) + 2)[1:-1], errors, ACCENT, "circle", 5, 0.3)
        drawing.line([at - 0.24, at + 0.12], [mean, mean], ACCENT, width=2.5)
    drawing.key("● a seed   ━ mean ± sd", ACCENT)
    if published:
        drawing.mark(x + 0.24, table["quoted"], BAD, "diamond", 13)
        drawing.key(f"◆ quoted from the paper's Table {published.number}", BAD)
    notes = [
        f"{row['title']}\nmean {row['mean']:.2f}%" + (f"\nquoted {row['quoted']:.2f}%" if published else "")
        for row in table.to_dict("records")
    ]
    drawing.note(x - 0.5, x + 0.5, notes)
    return Figure(drawing, "approach", len(table), table["title"].tolist())
