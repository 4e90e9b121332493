// A square in which the visitor paints the two classes' regions.
import { clamp, h } from "../../shared/web/dom.js";

const BRUSH = 1.3; // its radius, in cells

export function render({ model, el }) {
  const { side, colours } = model;
  const bits = [...model.cells].flatMap((digit) => [...Number.parseInt(digit, 16).toString(2).padStart(4, 0)]);
  const cells = bits.map(() => h("i"));
  let [brush, cursor] = [1, 0];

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

  function paint(event) {
    if (!event.buttons) return;
    const box = grid.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    bits.forEach((_, at) => {
      if (Math.hypot((at % side) + 0.5 - x * side, Math.floor(at / side) + 0.5 - y * side) < BRUSH) bits[at] = brush;
    });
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
    paint(event);
  };
  const label = "The drawing. Drag to paint, or use the arrow keys with Shift.";
  const pointer = { onpointerdown, onpointermove: paint, onpointerup: save, onkeydown };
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
  el.append(h(".painter", {}, grid, h(".brushes", {}, help, brushes, h("button", { onclick: fill }, "Fill it all"))));
  show();
}
