// The server's layout of the net, stretched to the canvas. Nothing is laid out here.
import { clamp } from "../../shared/web/dom.js";

const LARGEST_CELL = 58;
const KEY_HEIGHT = 18;

/** The cards, the nodes and the joins of a frame, in the canvas's pixels. */
export function fittedLayout(reel, frame, { width, height }) {
  const { inputs, outputs } = reel.scene;
  const roomFor = (names) => clamp(Math.max(...names.map((name) => name.length)), 2, 11) * 6.2 + 16;
  const left = Math.max(roomFor(inputs), frame.scores.length ? 47 : 0);
  const body = { width: width - left - Math.min(72, roomFor(outputs)), height: height - KEY_HEIGHT };
  const { sizes, joins } = frame.film.layouts[frame.layout];
  const misfit = (one) => Math.abs(Math.log(one.width / one.height / (body.width / body.height)));
  const layout = sizes.reduce((best, one) => (misfit(one) < misfit(best) ? one : best));
  const [across, down] = [body.width / layout.width, body.height / layout.height];
  const fitted = ([x, y, w, h]) => ({ x: left + x * across, y: y * down, width: w * across, height: h * down });
  const cards = Object.entries(layout.cards).map(([number, [box, inner, columns, rows, tall]]) => ({
    number: Number(number),
    ...fitted(box),
    inner: fitted(inner),
    columns,
    rows,
    tall,
  }));
  return {
    cards,
    joins,
    inputs: inputs.map((name, i) => ({ name, x: left, y: layout.inputs[i] * down })),
    outputs: outputs.map((name, i) => ({ name, x: left + body.width, y: layout.outputs[i] * down })),
    feedback: { name: "y(t−1)", x: left, y: layout.feedback * down },
  };
}

/** A card's square cells, which stand in the middle of its inner box. */
export function gridOf({ inner, columns, rows }) {
  const cell = Math.max(Math.min(LARGEST_CELL, inner.width / columns, inner.height / rows), 0.1);
  const x = inner.x + (inner.width - columns * cell) / 2;
  const y = inner.y + (inner.height - rows * cell) / 2;
  const centre = (place) => ({
    x: x + ((place % columns) + 0.5) * cell,
    y: y + (Math.floor(place / columns) + 0.5) * cell,
  });
  const placeAt = (px, py) => {
    const [column, row] = [Math.floor((px - x) / cell), Math.floor((py - y) / cell)];
    return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column : -1;
  };
  return { x, y, cell, centre, placeAt };
}
