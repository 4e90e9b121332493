// Paints the Drawings of museviz.plots on a canvas, one above another, over one axis of rows.
import { clamp, whole } from "../../shared/web/dom.js";
import { bytesOf } from "./tiles.js";

// These are in pixels.
export const AXIS_HEIGHT = 17;
export const LEGEND_LINE = 16;
const PLOT_PADDING = 4;
const DASHES = { solid: [], dashed: [6, 5], dotted: [2, 4] };
const GRID_COLOUR = "#7f8792";
const SWATCH = "█";
const KEY_LOOK = { size: 11, alpha: 1 };
const TITLE_LOOK = { size: 12, bold: true, alpha: 0.85 };

/** The drawings of a message from charts.py, with each line's packed columns as arrays of rows and values. */
export function unpackDrawings({ drawings, start }) {
  const floats = (text) => new Float32Array(bytesOf(text).buffer);
  return drawings.map((drawing) => {
    const xs = drawing.lines.xs.map((text) => new Float64Array(floats(text)).map((offset) => start + offset));
    return { ...drawing, lines: { ...drawing.lines, xs, ys: drawing.lines.ys.map(floats) } };
  });
}

/** Where a drawing's title and keys go, in lines no wider than `width`. */
export function layOutLegend(context, { title, keys }, width) {
  const entries = [{ text: title, ...TITLE_LOOK }];
  entries.push(...keys.text.map((text, i) => ({ text, colour: keys.colour[i], ...KEY_LOOK })));
  let [x, line] = [0, 0];
  entries.forEach((entry, i) => {
    context.font = `${entry.bold ? 600 : 400} ${entry.size}px Roboto, system-ui, sans-serif`;
    const length = context.measureText(entry.text).width;
    const swatches = [entry, entries[i - 1]].filter((one) => one?.text === SWATCH).length;
    x += i ? [14, 5, -0.5][swatches] : 0;
    if (i && x + length > width) [x, line] = [0, line + 1];
    Object.assign(entry, { x, line, length });
    x += length;
  });
  return { entries, height: (line + 1) * LEGEND_LINE };
}

/** Turns rows and values into the pixels of a `box`, and back. Row r's cell reaches half a row to each side. */
export class Scales {
  constructor(box, [start, stop], { low, high }) {
    Object.assign(this, { box, low, first: start - 0.5, last: stop - 0.5 });
    this.perRow = box.width / (stop - start);
    this.perValue = (box.height - 2 * PLOT_PADDING) / (high - low || 1);
    this.floor = box.y + box.height - PLOT_PADDING;
  }

  x(row) {
    return this.box.x + (row - this.first) * this.perRow;
  }

  y(value) {
    return this.floor - (value - this.low) * this.perValue;
  }

  rowAt(x) {
    return this.first + (x - this.box.x) / this.perRow;
  }

  valueAt(y) {
    return clamp(this.low + (this.floor - y) / this.perValue, this.low, this.low + this.span);
  }

  get span() {
    return (this.box.height - 2 * PLOT_PADDING) / this.perValue;
  }
}

/** The rows' numbers along the top, at round values. */
export function paintAxis(sheet, context, scales) {
  const { box, first, last } = scales;
  const labelWidth = 30 + 7 * whole(last).length;
  const least = Math.max(1, labelWidth / scales.perRow);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const look = { align: "center", size: 11, alpha: 0.7 };
  sheet.label(context, "row", box.x - 14, 7, { ...look, align: "right" });
  for (let row = Math.max(0, Math.ceil(first / step)) * step; row <= last; row += step) {
    const [x, half] = [scales.x(row), 3.2 * whole(row).length];
    if (x + half > sheet.width || x - half < box.x - 10) continue;
    sheet.label(context, whole(row), x, 7, look);
    context.fillStyle = GRID_COLOUR;
    context.fillRect(Math.round(x) - 0.5, AXIS_HEIGHT - 4, 1, 3);
  }
}

export function paintDrawing(sheet, context, drawing, scales, legend) {
  const { box } = scales;
  for (const { text, x, line, ...look } of legend.entries) {
    sheet.label(context, text, legend.left + x, box.y - legend.height + (line + 0.6) * LEGEND_LINE, look);
  }
  let labelled = Number.NEGATIVE_INFINITY;
  for (const [value, text] of drawing.ticks.toSorted(([a], [b]) => b - a)) {
    const y = scales.y(value);
    Object.assign(context, { fillStyle: GRID_COLOUR, globalAlpha: 0.2 });
    context.fillRect(box.x, Math.round(y) - 0.5, box.width, 1);
    if (y - labelled < 10) continue;
    sheet.label(context, text, box.x - 5, y, { align: "right", size: 11, alpha: 0.7 });
    labelled = y;
  }
  context.save();
  context.beginPath();
  context.rect(box.x, box.y, box.width, box.height);
  context.clip();
  paintBands(context, drawing.bands, scales);
  paintRules(context, drawing.rules, scales);
  paintLines(context, drawing.lines, scales);
  paintMarks(context, drawing.marks, scales);
  context.restore();
}

function paintBands(context, { left, right, bottom, top, colour, alpha }, scales) {
  for (let i = 0; i < left.length; i++) {
    if (right[i] < scales.first || left[i] > scales.last) continue;
    const [from, to] = [left[i], right[i]].map((row) => scales.x(clamp(row, scales.first, scales.last)));
    Object.assign(context, { fillStyle: colour[i], globalAlpha: alpha[i] ?? 0.25 });
    context.fillRect(from, scales.y(top[i]), to - from, (top[i] - bottom[i]) * scales.perValue);
  }
}

function paintRules(context, { x, bottom, top, colour, dash }, scales) {
  x.forEach((row, i) => {
    if (row < scales.first || row > scales.last) return;
    context.beginPath();
    context.moveTo(scales.x(row), scales.y(bottom[i]));
    context.lineTo(scales.x(row), scales.y(top[i]));
    strokeAs(context, colour[i], dash[i], 1, 0.7);
  });
}

function paintLines(context, { xs, ys, colour, dash, width, alpha }, scales) {
  context.lineJoin = "bevel";
  xs.forEach((rows, i) => {
    traceCurve(context, rows, ys[i], scales);
    strokeAs(context, colour[i], dash[i], width[i], alpha[i]);
  });
}

/** A missing value leaves a gap. Segments are cut at the view's ends, or a close zoom would dash for miles. */
function traceCurve(context, rows, values, scales) {
  context.beginPath();
  let joined = false;
  for (let i = 1; i < rows.length; i++) {
    const [a, b, rise] = [rows[i - 1], rows[i], values[i] - values[i - 1]];
    const shows = Number.isFinite(rise) && b >= scales.first && a <= scales.last;
    if (shows) {
      const [from, to] = [Math.max(a, scales.first), Math.min(b, scales.last)];
      const slope = b > a ? rise / (b - a) : 0;
      if (!joined) context.moveTo(scales.x(from), scales.y(values[i - 1] + slope * (from - a)));
      context.lineTo(scales.x(to), scales.y(values[i] - slope * (b - to)));
    }
    joined = shows;
  }
}

function strokeAs(context, colour, dash, width, alpha) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  context.setLineDash(DASHES[dash] ?? []);
  context.stroke();
}

/** Corners on a circle of radius 1, from `turn` of a whole turn past the top. `radii` repeat around it. */
const polygon = (corners, turn, radii) =>
  Array.from({ length: corners }, (_, n) => {
    const [angle, radius] = [2 * Math.PI * (turn + n / corners), radii[n % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });

// By Bokeh's names for them. A cross is a star with no middle.
const MARKERS = {
  square: polygon(4, 1 / 8, [1.3]),
  diamond: polygon(4, 0, [1, 0.7]),
  triangle: polygon(3, 0, [1.15]),
  inverted_triangle: polygon(3, 0.5, [1.15]),
  star: polygon(10, 0, [1, 0.42]),
  x: polygon(8, 1 / 8, [1.3, 0]),
  cross: polygon(8, 0, [1, 0]),
};

function paintMarks(context, { x, y, colour, marker, size, fill }, scales) {
  for (let i = 0; i < x.length; i++) {
    if (y[i] === null || x[i] < scales.first || x[i] > scales.last) continue;
    const [across, down, radius] = [scales.x(x[i]), scales.y(y[i]), size[i] / 2];
    context.beginPath();
    if (!MARKERS[marker[i]]) context.arc(across, down, radius, 0, 2 * Math.PI);
    for (const [u, v] of MARKERS[marker[i]] ?? []) context.lineTo(across + radius * u, down + radius * v);
    context.closePath();
    Object.assign(context, { fillStyle: colour[i], globalAlpha: fill[i] });
    context.fill();
    strokeAs(context, colour[i], "solid", 1, 1);
  }
}
