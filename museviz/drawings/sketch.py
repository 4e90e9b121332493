"""A Drawing as a small SVG, to stand inside an explanation."""

from __future__ import annotations

import html
from typing import Any

from museviz.drawings.drawing import Drawing
from museviz.drawings.palette import MUTED

WIDTH, HEIGHT, LEGEND = 300, 60, 15


def sketch(drawing: Drawing) -> str:
    """Its bands, rules, lines and legend. The x axis spans the bands."""
    first, last = min(drawing.parts["bands"]["left"]), max(drawing.parts["bands"]["right"])

    def x(row: float) -> float:
        return round(WIDTH * (row - first) / (last - first), 1)

    def y(value: float) -> float:
        return round(HEIGHT - (HEIGHT - 2) * (value - drawing.low) / (drawing.high - drawing.low), 1)

    def each(part: str) -> Any:
        return zip(*drawing.parts[part].values(), strict=True)

    shapes = [
        f'<path d="M{x(left)} {y(top)}H{x(right) - 1}V{y(bottom)}H{x(left)}z" '
        f'fill="{colour}" opacity="{alpha}"/>'
        for left, right, bottom, top, colour, alpha in each("bands")
    ]
    shapes += [f'<path d="M{x(at)} 0V{HEIGHT}" stroke="{colour}"/>' for at, _, _, colour, _ in each("rules")]
    for xs, ys, colour, dash, width, _ in each("lines"):
        points = " ".join(f"{x(float(a))},{y(float(b))}" for a, b in zip(xs, ys, strict=True))
        look = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{0 if dash == "solid" else 4}"'
        shapes.append(f'<polyline points="{points}" fill="none" {look}/>')
    keys = "".join(
        f'<tspan dx="9" fill="{colour}">{html.escape(text)}</tspan>' for _, text, colour in each("keys")
    )
    title = html.escape(f"{drawing.title}, 0 to {drawing.ticks[drawing.high]}")
    return (
        f'<svg class="sketch" role="img" aria-label="{title}" viewBox="0 0 {WIDTH} {HEIGHT + LEGEND}" '
        f'style="display: block; width: 100%; max-width: 380px">{"".join(shapes)}'
        f'<text y="{HEIGHT + LEGEND - 3}" font-size="10" fill="{MUTED}">{title}{keys}</text></svg>'
    )
