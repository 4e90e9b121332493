// The small pictures of units. The server sends a byte for each pixel.
import { h } from "../../shared/web/dom.js";

const MOST_KEPT = 1500;
export const WEIGHT_COLOURS = { negative: "#e68200", positive: "#2f78d5" };

export const rgbOf = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

/** A plain loop, because `Uint8Array.from` takes several frames over a film's megabyte. */
export function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

function picture(values, [height, width], paint) {
  const canvas = h("canvas", { width, height });
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) paint(image.data, 4 * i, values[i]);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** Stronger where the unit is more active. */
export function answerPicture(values, shape, colour) {
  const rgb = rgbOf(colour);
  return picture(values, shape, (data, at, value) => {
    data.set(rgb, at);
    data[at + 3] = value;
  });
}

/** For values from −1 to 1. */
export function signedPicture(values, shape) {
  const [negative, positive] = Object.values(WEIGHT_COLOURS).map(rgbOf);
  return picture(values, shape, (data, at, value = 0) => {
    data.set(value < 0 ? negative : positive, at);
    data[at + 3] = 255 * Math.abs(value);
  });
}

export class Tiles {
  constructor(reel) {
    this.reel = reel;
    this.made = new Map();
  }

  /** The picture of the unit at `index` in a layer of `frame`, if it has one. */
  of(frame, layer, index) {
    const { film } = frame;
    const tiles = frame.sketches[layer - 1]?.tiles;
    if (!tiles) return null;
    const start = tiles.starts[index];
    film.bytes ??= bytesOf(film.tiles);
    film.slices ??= new Map();
    if (!film.slices.has(start)) {
      film.slices.set(start, film.bytes.subarray(start, start + tiles.shape[0] * tiles.shape[1]));
    }
    const bytes = film.slices.get(start);
    if (!this.made.has(bytes)) {
      if (this.made.size > MOST_KEPT) this.forget();
      this.made.set(bytes, this.draw(bytes, tiles, layer));
    }
    return this.made.get(bytes);
  }

  draw(bytes, { shape, weights }, layer) {
    const { reel } = this;
    if (!weights) return answerPicture(bytes, shape, reel.layerColour(layer));
    return signedPicture(reel.unshuffled(Array.from(bytes, (byte) => (byte - 128) / 127)), shape);
  }

  forget() {
    this.made.clear();
  }
}
