// The units of the network diagram. Those of a roomy card fade in and out; a crowded card is one picture.
import { clamp, h } from "../../shared/web/dom.js";
import { EDGE_GREY } from "./network_edges.js";

const SMALLEST_PICTURE = 13; // Units with less room than this are drawn as dots.
const CROWD = 150; // A layer with more places than this is drawn as a field of small squares.
const NEWS_COLOURS = { grow: "#009e73", prune: "#d55e00", reset: "#d99400" };
const DORMANT_ALPHA = 0.22;

export const isCrowded = (card) => card.columns * card.rows > CROWD;

/** How strongly each unit is filled. A dormant one is grey, so no other may be so faint as to look like it. */
function fillsOf({ sketch, number }, exact) {
  const activations = sketch.units.map((unit, i) => Math.abs(exact?.get(`${number}:${unit}`) ?? sketch.activations[i]));
  const brightest = activations.reduce((a, b) => Math.max(a, b), 1e-9);
  return activations.map((value) =>
    sketch.sizes ? 0.15 + 0.85 * (value / brightest) ** 2 : 0.5 + (0.5 * value) / brightest,
  );
}

/** What drawing and pointing need to know of the unit at `index` of a card. */
export function unitOf(card, index) {
  const { sketch, number, colour, presence, grid } = card;
  const unit = sketch.units[index];
  const place = { ...card.centreOf(index), cell: grid.cell, radius: Math.max(0.44 * grid.cell, 2) };
  return { key: `${number}:${unit}`, unit, index, layer: number, alive: true, colour, presence, ...place };
}

export function unitsOf(reel, frame, card, exact) {
  const { sketch, grid, number } = card;
  const fills = fillsOf(card, exact);
  const largest = Math.max(...(sketch.sizes ?? []), 1e-9);
  return sketch.units.map((_, index) => {
    const unit = { ...unitOf(card, index), fill: fills[index], dormant: sketch.dormant.includes(index) };
    unit.picture = grid.cell >= SMALLEST_PICTURE && reel.tiles.of(frame, number, index);
    const size = sketch.sizes ? Math.sqrt(sketch.sizes[index] / largest) : 1;
    if (!unit.picture) unit.radius = Math.min(grid.cell, 27) * (0.24 + 0.2 * size);
    return unit;
  });
}

export function traceUnit(context, { x, y, picture }, radius) {
  context.beginPath();
  context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, picture ? 2 : radius);
}

/** `life` runs from 0 to 1 as a unit is born, and back as it goes. */
export function drawUnit(context, unit, life, strength) {
  const { x, y, picture, dormant } = unit;
  const [radius, colour] = [unit.radius * (unit.alive ? life : 1), dormant ? EDGE_GREY : unit.colour];
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1, globalAlpha: strength });
  traceUnit(context, unit, radius);
  if (picture && !dormant) context.drawImage(picture, x - radius, y - radius, 2 * radius, 2 * radius);
  if (unit.radius > 5 && !dormant) context.stroke();
  context.globalAlpha = (dormant ? DORMANT_ALPHA : unit.fill) * strength;
  if (dormant || !picture) context.fill();
}

/** The kind of news that a unit is in, if any. */
export function newsOf(news, { key, alive }) {
  return (alive ? ["grow", "reset"] : ["prune"]).find((kind) => news.has(`${kind} ${key}`));
}

export function drawRing(context, sheet, unit, kind, life, off) {
  traceUnit(context, unit, unit.radius + 1.5 + (kind === "grow" ? 12 * (1 - life) : 0));
  const lineWidth = kind ? clamp(unit.cell / 8, 1, 2.5) : 2.5;
  Object.assign(context, { strokeStyle: NEWS_COLOURS[kind] ?? sheet.ink, lineWidth, globalAlpha: 1 });
  context.stroke();
  const look = { align: "center", alpha: 1, bold: true };
  const size = clamp(unit.cell * 0.7, 9, 22);
  if (kind === "prune") sheet.label(context, "×", unit.x, unit.y, { ...look, size, colour: NEWS_COLOURS.prune });
  if (off) sheet.label(context, "off", unit.x, unit.y, { ...look, size: 10 });
}

/** Thousands of squares are too many to draw on every frame, so each layer's latest field is kept. */
export class Crowds {
  constructor() {
    this.kept = new Map();
  }

  draw(context, reel, frame, card, alpha, news) {
    const { sketch, number, grid, columns, rows } = card;
    const ratio = window.devicePixelRatio || 1;
    const subject = [sketch, grid.cell, columns, ratio];
    if (!this.kept.get(number)?.subject.every((part, i) => part === subject[i])) {
      this.kept.set(number, { subject, canvas: fieldOf(reel, frame, card, ratio) });
    }
    context.globalAlpha = alpha;
    context.drawImage(this.kept.get(number).canvas, grid.x, grid.y, columns * grid.cell, rows * grid.cell);
    context.globalAlpha = 1;
    for (const key of news.until.keys()) {
      const [kind, layer, unit] = key.split(/[ :]/);
      const place = Number(layer) === number && NEWS_COLOURS[kind] && reel.units[number - 1].get(Number(unit))?.place;
      if (!Number.isInteger(place) || !news.has(key)) continue;
      const { x, y } = grid.centre(place);
      context.fillStyle = NEWS_COLOURS[kind];
      context.fillRect(x - 0.45 * grid.cell, y - 0.45 * grid.cell, 0.9 * grid.cell, 0.9 * grid.cell);
    }
  }
}

function fieldOf(reel, frame, card, ratio) {
  const { sketch, columns, rows, grid } = card;
  const side = Math.max(Math.ceil(grid.cell * ratio), 2);
  const canvas = h("canvas", { width: columns * side, height: rows * side });
  const context = canvas.getContext("2d");
  const [fills, dormant] = [fillsOf(card), new Set(sketch.dormant)];
  const square = side - (side > 4 ? Math.round(0.14 * side) : 0);
  for (let index = 0; index < sketch.units.length; index++) {
    const place = card.placeOf(index);
    const box = [(place % columns) * side, Math.floor(place / columns) * side, square, square];
    const asleep = dormant.has(index);
    const picture = !asleep && grid.cell >= SMALLEST_PICTURE && reel.tiles.of(frame, card.number, index);
    context.fillStyle = asleep ? EDGE_GREY : card.colour;
    context.globalAlpha = asleep ? DORMANT_ALPHA : picture ? 0.15 : fills[index];
    context.fillRect(...box);
    context.globalAlpha = 1;
    if (picture) context.drawImage(picture, ...box);
  }
  return canvas;
}
