// A square in which the visitor paints the two classes' regions.
import { clamp, h } from "../../shared/web/dom.js";

const BRUSH = 1.3; // its radius, in cells

function distanceToStroke([x, y], [fromX, fromY], [toX, toY]) {
  const [dx, dy] = [toX - fromX, toY - fromY];
  const along = clamp(((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(fromX + along * dx - x, fromY + along * dy - y);
}

export function render({ model, el }) {
  const { side, colours } = model;
  const read = () => [...model.cells].flatMap((digit) => [...Number.parseInt(digit, 16).toString(2).padStart(4, 0)]);
  let bits = read();
  const cells = bits.map(() => h("i"));
  let [brush, cursor] = [1, 0];
  let latest = null; // where the stroke under way has reached, in cells

  function show() {
    cells.forEach((cell, at) => {
      cell.style.background = colours[bits[at]];
      cell.classList.toggle("cursor", at === cursor);
    });
    brushes.forEach((button, k) => {
      button.ariaPressed = `${k === brush}`;
    });
  }

  function save() {
    model.cells = bits.join("").replace(/.{4}/g, (four) => Number.parseInt(four, 2).toString(16));
    show();
  }

  /** A quick pointer is reported only now and then, so the brush is drawn along the line between reports. */
  function paint(event) {
    if (!event.buttons || !grid.hasPointerCapture(event.pointerId)) return;
    const box = grid.getBoundingClientRect();
    const to = [(side * (event.clientX - box.left)) / box.width, (side * (event.clientY - box.top)) / box.height];
    bits.forEach((_, at) => {
      const centre = [(at % side) + 0.5, Math.floor(at / side) + 0.5];
      if (distanceToStroke(centre, latest ?? to, to) < BRUSH) bits[at] = brush;
    });
    latest = to;
    show();
  }

  function onkeydown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -side, ArrowDown: side, " ": 0 }[event.key];
    if (by == null) return;
    event.preventDefault();
    cursor = clamp(cursor + by, 0, bits.length - 1);
    if (!by || event.shiftKey) bits[cursor] = brush;
    save();
  }

  const onpointerdown = (event) => {
    grid.setPointerCapture(event.pointerId);
    latest = null;
    paint(event);
  };
  const label = "The drawing. Drag to paint, or use the arrow keys with Shift.";
  const pointer = { onpointerdown, onpointermove: paint, onlostpointercapture: save, onkeydown };
  const grid = h(".painting", { tabindex: 0, role: "application", "aria-label": label, ...pointer }, cells);
  grid.style.setProperty("--side", side);
  const choose = (k) => () => {
    brush = k;
    show();
  };
  const brushes = colours.map((background, k) =>
    h("button", { onclick: choose(k) }, h("i", { style: { background } }), `Class ${k}`),
  );
  const fill = () => {
    bits.fill(brush);
    save();
  };
  const help = h("p.soft", {}, "Drag in the square to paint with the chosen class.");
  model.on("cells", () => {
    bits = read();
    show();
  });
  el.append(h(".painter", {}, grid, h(".brushes", {}, help, brushes, h("button", { onclick: fill }, "Fill it all"))));
  show();
}
