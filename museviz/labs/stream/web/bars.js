// Small pictures of numbers, for tables and tooltips.
import { clamp, fixed, h } from "../../shared/web/dom.js";
import { WEIGHT_COLOURS, signedPicture } from "./tiles.js";

/** A bar from 0, or from the middle if `signed`, that is full at `scale`. */
export function bar(value, scale, colour, signed = false) {
  const share = clamp(Math.abs(value) / (scale || 1), 0, 1) * (signed ? 50 : 100);
  const left = signed ? (value < 0 ? 50 - share : 50) : 0;
  return h(".bar", {}, h("i", { style: { left: `${left}%`, width: `${share}%`, background: colour } }));
}

export const numberCell = (value, digits = 2) => h("td.number", {}, fixed(value, digits));

/** Values as pixels: blue above 0, orange below. Without a `shape` they are laid out in a square. */
export function pixelPicture(values, shape, label) {
  const side = Math.ceil(Math.sqrt(values.length));
  const [height, width] = shape ?? [Math.ceil(values.length / side), side];
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-12);
  const canvas = signedPicture(values.map((value) => Math.sign(value) * (Math.abs(value) / largest) ** 0.8), [height, width]);
  Object.assign(canvas, { className: "pixels", role: "img", ariaLabel: label });
  const key = (sign, value) => h("div", {}, h("b", { style: { color: WEIGHT_COLOURS[sign] } }, "■ "), fixed(value));
  return h(".keyed", {}, canvas, h(".soft", {}, key("positive", largest), h("div", {}, "□ 0"), values.some((value) => value < 0) && key("negative", -largest)));
}
