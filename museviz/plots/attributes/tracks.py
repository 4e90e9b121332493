"""The attribute lab's tracks: errors and the criterion by step, and one step's epochs."""

from __future__ import annotations

import numpy as np

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import ACCENT, BAD, GOOD, MUTED, WARN, layer_colour
from museviz.ial.network import SubNetwork
from museviz.ial.result import IALResult
from museviz.plots.attributes.steps import TOP, Step, criterion_of, steps_beside, steps_of
from museviz.plots.charts.named_chart import Figure, scaled_drawing

# Each kind of row: its colour, its dashes, and how the legend shows those.
ROWS = {
    "training": (ACCENT, "solid", "━"),
    "validation": (WARN, "dotted", "┈"),
    "test": (GOOD, "dashed", "╍"),
}
OTHER = "#d6458f"
_MOST_MARKS = 60
_STOP_MARKS = {
    "overfitting": ("triangle", "▲"),
    "no progress": ("square", "■"),
    "epoch limit": ("diamond", "◆"),
    "fitted": ("star", "★"),
}


def draw_errors(result: IALResult, final: bool, other: IALResult | None = None) -> Figure:
    """The errors of one pass, step by step. The test error of `other` is drawn behind."""
    steps, others = steps_beside(result, other, final)
    errors = {rows: [getattr(step.part, f"{rows}_error") for step in steps] for rows in ROWS}
    theirs = {step.x: step.part.test_error for step in others}
    sizes = [len(group) for group in result.groups]
    drawing = error_curves([step.x for step in steps], errors, sizes, theirs, other.title if other else "")
    _note_steps(
        drawing, steps, ["\n".join(f"{r} {errors[r][i]:.2f}%" for r in ROWS) for i in range(len(steps))]
    )
    return by_feature(drawing, result, max(step.x for step in steps + others))


def error_curves(
    x: list[int],
    errors: dict[str, list[float]],
    group_sizes: list[int],
    other: dict[int, float] | None = None,
    other_title: str = "",
) -> Drawing:
    """The paper's Figs. 3–8: a curve for each kind of row in `errors`, against the features imported."""
    theirs = list((other or {}).values())
    drawing = scaled_drawing("Rows misclassified", np.concatenate([*errors.values(), theirs]), "%")
    _shade_groups(drawing, group_sizes)
    for rows, values in errors.items():
        colour, dash, sign = ROWS[rows]
        _curve(drawing, x, values, colour, dash, 2.2 if rows == "training" else 1.5)
        drawing.key(f"{sign} {rows}", colour)
    if other:
        _curve(drawing, list(other), theirs, OTHER, "solid", 1, "square")
        drawing.key(f"■ test, {other_title}", OTHER)
    if max(group_sizes) > 1:
        drawing.key("▒ a group")
    return drawing


def draw_criterion(result: IALResult, final: bool) -> Figure:
    steps, (name, ad) = steps_of(result, final), criterion_of(result)
    drawing = scaled_drawing(f"{name} of the features so far", ad, from_zero=False)
    _shade_groups(drawing, [len(group) for group in result.groups])
    imports = [step for step in steps if step.features]
    values = ad[[step.x - 1 for step in imports]]
    _curve(drawing, [step.x for step in imports], np.minimum(values, drawing.high), MUTED, "solid", 2)
    if np.isinf(values).any():
        drawing.key("infinite values are drawn at the top")
    _note_steps(drawing, imports, [f"{name} {value:#.4g}" for value in values])
    return by_feature(drawing, result, steps[-1].x)


def draw_epochs(part: SubNetwork, number: int) -> Figure:
    """Step `number`'s phases end to end: the direct links, and then each hidden unit."""
    phases = part.phases
    ends = np.cumsum([phase.epochs for phase in phases])
    starts = ends - [phase.epochs for phase in phases]
    # A phase starts from random weights, and that first leap would flatten all the rest.
    settled = [curve for p in phases for curve in (p.training_curve[9:], p.validation_curve[1:])]
    drawing = scaled_drawing(f"Squared error in step {number}", np.concatenate(settled), from_zero=False)
    kept = len(part.weights)
    if kept < len(phases):
        box = {"bottom": drawing.low, "top": drawing.high, "colour": MUTED, "alpha": 0.16}
        drawing.add("bands", left=starts[kept] + 0.5, right=ends[-1] + 0.5, **box)
    if len(phases) > 1:
        drawing.rule(starts[1:] + 0.5, MUTED, "solid")
    for start, phase in zip(starts, phases, strict=True):
        curves = {
            "training": (np.arange(1, phase.epochs + 1), phase.training_curve),
            "validation": (phase.validation_epochs, phase.validation_curve),
        }
        for rows, (x, y) in curves.items():
            drawing.line(start + x, np.clip(y, drawing.low, drawing.high), *ROWS[rows][:2])
    last = np.clip([phase.validation_curve[-1] for phase in phases], drawing.low, drawing.high)
    drawing.mark(ends, last, BAD, [_STOP_MARKS[phase.stop][0] for phase in phases])  # type: ignore[arg-type]
    for rows in ("training", "validation"):
        drawing.key(f"{ROWS[rows][2]} {rows}", ROWS[rows][0])
    drawing.key("│ new unit")
    drawing.key("▒ pruned")
    stops = {phase.stop for phase in phases}
    drawing.key("  ".join(f"{sign} {stop}" for stop, (_, sign) in _STOP_MARKS.items() if stop in stops), BAD)
    notes = [
        f"{f'hidden unit {i}' if i else 'direct links'}, {'kept' if i < kept else 'pruned'}\n"
        f"stopped after {phase.epochs} epochs: {phase.stop}\n"
        f"best validation error {phase.validation_loss:.3f}, at epoch {phase.best_epoch}"
        for i, phase in enumerate(phases)
    ]
    drawing.note(starts + 0.5, ends + 0.5, notes)
    return Figure(drawing, f"epoch (growth stopped: {part.stop})", int(ends[-1]))


def _shade_groups(drawing: Drawing, sizes: list[int]) -> None:
    """A band behind each group of several features, and a strip under every group."""
    strip = 0.03 * (drawing.high - drawing.low)
    for number, (size, end) in enumerate(zip(sizes, np.cumsum(sizes), strict=True), 1):
        span = {"left": end - size + 0.56, "right": end + 0.44}
        colour = layer_colour(number)
        drawing.add("bands", bottom=drawing.low - strip, top=drawing.low, colour=colour, alpha=0.9, **span)
        if size > 1:
            drawing.add("bands", bottom=drawing.low, top=drawing.high, colour=colour, alpha=0.17, **span)


def by_feature(drawing: Drawing, result: IALResult, last: int) -> Figure:
    names = [*(result.feature_names[feature] for feature in result.ordering.order), TOP]
    return Figure(drawing, "feature, in the order of import", last, names[:last])


def _curve(
    drawing: Drawing,
    x: list[int],
    y: object,
    colour: str,
    dash: str,
    width: float,
    marker: str = "circle",
) -> None:
    drawing.line(x, y, colour, dash, width)
    if len(x) <= _MOST_MARKS:
        drawing.mark(x, y, colour, marker, size=5 if len(x) <= 24 else 3)


def _note_steps(drawing: Drawing, steps: list[Step], texts: list[str]) -> None:
    ends = np.array([0, *(step.x for step in steps)]) + 0.5
    notes = [f"step {i + 1}: {step.name}\n{texts[i]}" for i, step in enumerate(steps)]
    drawing.note(ends[:-1], ends[1:], notes)
