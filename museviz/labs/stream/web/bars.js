// Small pictures of numbers, for tables and tooltips.
import { clamp, fixed, h } from "../../shared/web/dom.js";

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
  const canvas = h("canvas.pixels", { width, height, role: "img", "aria-label": label });
  const image = new ImageData(width, height);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-12);
  values.slice(0, width * height).forEach((value, i) => {
    image.data.set([...(value < 0 ? [230, 130, 0] : [47, 120, 213]), 255 * (Math.abs(value) / largest) ** 0.8], 4 * i);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
