// Scales and axes in SVG.
import { h } from "../../shared/web/dom.js";

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

export const DASHES = { dashed: "6 4", dotted: "2 3" };
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

/** Maps low..high to the pixels from..to, with round `ticks` about `gap` pixels apart, of at least `least`. */
export function linear(low, high, from, to, gap, least = 0) {
  const rough = Math.max(least, ((high - low) * gap) / Math.abs(to - from));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(i * step + 0);
  return Object.assign((value) => from + ((value - low) / (high - low)) * (to - from), { ticks, from, to });
}

export function logarithmic(low, high, from, to) {
  const exponents = linear(Math.log10(low), Math.log10(high), from, to, 40, 1);
  const ticks = exponents.ticks.map((exponent) => 10 ** exponent);
  return Object.assign((value) => exponents(Math.log10(value)), { ticks, from, to });
}

/** A range a little wider than the values; `otherwise` while there are none. */
export function extent(values, otherwise) {
  if (!values.length) return otherwise;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = 0.06 * (high - low) || 1;
  return [low - room, high + room];
}

export const tick = (x, y, anchor, value) => svg("text", { x, y, "text-anchor": anchor, class: "tick" }, SHORT.format(value));

export function axes(x, y, xName, yName) {
  const middle = (scale) => (scale.from + scale.to) / 2;
  return [
    y.ticks.map((value) => [
      svg("line", { x1: x.from, x2: x.to, y1: y(value), y2: y(value), class: "rule" }),
      tick(x.from - 6, y(value) + 4, "end", value),
    ]),
    x.ticks.map((value) => [
      svg("line", { x1: x(value), x2: x(value), y1: y.from, y2: y.from + 4, class: "rule" }),
      tick(x(value), y.from + 16, "middle", value),
    ]),
    svg("line", { x1: x.from, x2: x.to, y1: y.from, y2: y.from, class: "rule" }),
    svg("text", { x: middle(x), y: y.from + 32, class: "name" }, xName),
    svg("text", { transform: `translate(11 ${middle(y)}) rotate(-90)`, class: "name" }, yName),
  ].flat(2);
}

/** A box that calls `draw(width, height)` for its marks, on `redraw` and whenever its size changes. */
export function chart(label, draw) {
  const surface = svg("svg", { class: "sheet", role: "img", "aria-label": label });
  const el = h(".fill", {}, surface);
  const redraw = () => {
    if (el.clientWidth > 80 && el.clientHeight > 60) surface.replaceChildren(...draw(el.clientWidth, el.clientHeight));
  };
  new ResizeObserver(redraw).observe(el);
  return { el, redraw };
}
