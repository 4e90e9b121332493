// The winner's decision surface over a plane, with recent rows.
import { Sheet, countUpTo, h, setText, shorten } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { bytesOf, rgbOf } from "./tiles.js";

const RECENT_POINTS = 140;
const MOST_IN_KEY = 4; // With more classes than this, each is named where its dots lie.
const FAITHFUL = "Of the dots that this layer answered, the share that it answered as the background shows. It also reads what the plane leaves out, and may have learned since.";
const TICK = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2, notation: "compact" });

export class SurfaceView {
  constructor(onChange) {
    this.sheet = new Sheet("The decision surface, with recent rows", onChange);
    this.easing = new Easing();
    this.painted = document.createElement("canvas");
    this.shade = null; // the colours on screen, which glide towards those of the keyframe
    this.caption = h(".caption");
  }

  /** A `subject` stands in for the winner: another `surface`, or the `picture` of a unit with its `line`. */
  draw(reel, frame, row, subject) {
    const context = this.sheet.begin();
    const { width, height } = this.sheet;
    const box = { x: 30, y: 20, width: width - 32, height: height - 36 };
    this.easing.tick();
    if (!frame.surface) {
      this.sheet.label(context, frame.stacked ? "These rows have no plane to draw." : "This run was saved without its data.", width / 2, height / 2, { align: "center" });
      return;
    }
    context.save();
    context.beginPath();
    context.roundRect(box.x, box.y, box.width, box.height, 6);
    context.clip();
    const [plane, surface] = [reel.plane(frame, row), subject?.surface ?? frame.surface];
    context.globalAlpha = subject?.picture ? 0.75 : 1;
    const picture = subject?.picture ?? this.paint(reel, surface);
    context.drawImage(picture, box.x, box.y, box.width, box.height);
    // The surface is faint so that dots stand out on it. With no dots, a second coat gives it their colour.
    if (!reel.scene.with_rows && !subject?.picture) context.drawImage(picture, box.x, box.y, box.width, box.height);
    const units = frame.sketches[frame.winner - 1]?.units ?? [];
    Object.assign(context, { strokeStyle: this.sheet.ink, lineWidth: 1, globalAlpha: units.length > 12 ? 0.06 : 0.13 });
    context.beginPath();
    if (!subject && units.length) {
      surface.lines.forEach((line, i) => traceLine(context, box, line.map((value, n) => this.easing.to(`${frame.winner}:${units[i]}:${n}`, value))));
    }
    context.stroke();
    if (subject?.line) {
      Object.assign(context, { lineWidth: 2, globalAlpha: 0.8 });
      context.beginPath();
      traceLine(context, box, subject.line);
      context.stroke();
    }
    const dots = recentDots(plane.points, row);
    this.drawPoints(context, reel, box, dots, row);
    if (reel.scene.classes.length > MOST_IN_KEY) this.nameClasses(context, reel, box, reel.scene.with_rows ? dots : cellsAsDots(surface));
    context.restore();
    this.drawLabels(context, reel, box, plane);
    // Dots that another layer answered say nothing of how well the plane shows this one.
    const own = dots.filter(({ layer }) => layer === frame.winner);
    const measured = !subject && reel.scene.features.length > 2 && own.length > 9;
    setText(this.caption, subject?.caption ?? (measured ? `${Math.round(100 * faithfulness(surface, own))}% faithful` : ""));
    this.caption.classList.toggle("pointed", Boolean(subject));
    this.caption.title = measured ? FAITHFUL : "";
  }

  paint(reel, surface) {
    surface.bytes ??= bytesOf(surface.cells);
    const grid = Math.sqrt(surface.bytes.length / 2);
    surface.colours ??= coloursOf(reel, surface.bytes, grid);
    if (this.shade?.length !== surface.colours.length) {
      this.shade = Float32Array.from(surface.colours);
      this.image = new ImageData(grid, grid);
      this.painted.width = this.painted.height = grid;
    }
    let furthest = 0;
    for (let i = 0; i < this.shade.length; i++) {
      const left = surface.colours[i] - this.shade[i];
      furthest = Math.max(furthest, Math.abs(left));
      this.image.data[i] = this.shade[i] += left * this.easing.share;
    }
    this.easing.moving ||= furthest > 1;
    this.painted.getContext("2d").putImageData(this.image, 0, 0);
    return this.painted;
  }

  drawPoints(context, reel, box, dots, row) {
    dots.forEach(({ at, u, v, label, answer }, i) => {
      const [current, wrong] = [at === row, label >= 0 && answer !== label];
      traceMarker(context, label, box.x + u * box.width, box.y + (1 - v) * box.height, current ? 6 : 3);
      context.globalAlpha = 1 - (0.65 * (dots.length - i)) / RECENT_POINTS;
      context.fillStyle = reel.classColour(label);
      context.fill();
      if (!wrong && !current) return;
      Object.assign(context, { strokeStyle: wrong ? this.sheet.ink : "white", lineWidth: 1.4 });
      context.stroke();
    });
  }

  nameClasses(context, reel, box, dots) {
    const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];
    const placed = [];
    reel.scene.classes.forEach((name, k) => {
      const own = dots.filter(({ label }) => label === k);
      if (own.length < 3) return;
      const x = box.x + box.width * this.easing.to(`u ${k}`, middle(own.map(({ u }) => u)));
      const y = box.y + box.height * (1 - this.easing.to(`v ${k}`, middle(own.map(({ v }) => v)))) - 9;
      const text = shorten(name, 10);
      if (placed.some((other) => Math.abs(other.y - y) < 12 && Math.abs(other.x - x) < 4 * (text.length + other.text.length))) return;
      placed.push({ x, y, text });
      this.sheet.label(context, text, x, y, { align: "center", size: 13, bold: true, alpha: 0.9 });
    });
  }

  drawLabels(context, reel, box, { names, features, ranges }) {
    const classes = reel.scene.classes.length > MOST_IN_KEY ? [] : reel.scene.classes;
    const label = (text, x, y, align) => this.sheet.label(context, text, x, y, { align, size: 10, alpha: 0.7 });
    const tick = (value) => (features ? TICK.format(value).replace("-", "−") : "");
    const fitted = (name, room) => shorten(name, Math.floor((room - (features ? 60 : 0)) / 5.4));
    const bottom = box.y + box.height;
    label(tick(ranges[0][0]), box.x, bottom + 9, "left");
    label(tick(ranges[0][1]), box.x + box.width, bottom + 9, "right");
    label(fitted(names[0], box.width), box.x + box.width / 2, bottom + 9, "center");
    label(tick(ranges[1][0]), box.x - 4, bottom - 5, "right");
    label(tick(ranges[1][1]), box.x - 4, box.y + 5, "right");
    context.save();
    context.translate(box.x - 10, box.y + box.height / 2);
    context.rotate(-Math.PI / 2);
    label(fitted(names[1], box.height), 0, 0, "center");
    context.restore();

    let x = box.x + 4;
    for (const [index, name] of classes.entries()) {
      if (x > this.sheet.width - 24) return;
      traceMarker(context, index, x, 9, 3.5);
      context.fillStyle = reel.classColour(index);
      context.fill();
      label(shorten(name, 10), x + 7, 9, "left");
      x += context.measureText(shorten(name, 10)).width + 19;
    }
    if (x > this.sheet.width - 56 || !reel.scene.with_rows || !reel.scene.replays) return;
    traceMarker(context, 0, x, 9, 3.5);
    Object.assign(context, { globalAlpha: 1, strokeStyle: this.sheet.ink, lineWidth: 1.4 });
    context.stroke();
    label("mistake", x + 7, 9, "left");
  }
}

function recentDots([rows, u, v, labels, answers, layers], row) {
  const stop = countUpTo(rows, row);
  const start = Math.max(0, stop - RECENT_POINTS);
  return rows.slice(start, stop).map((at, n) => ({ at, u: u[start + n], v: v[start + n], label: labels[start + n], answer: answers[start + n], layer: layers[start + n] }));
}

/** Where there are no dots, each class is named in the middle of the cells that it wins. */
function cellsAsDots({ bytes = [] }) {
  const grid = Math.sqrt(bytes.length / 2);
  const place = (at) => (at + 0.5) / grid;
  return Array.from({ length: grid * grid }, (_, cell) => ({ u: place(cell % grid), v: place(Math.floor(cell / grid)), label: bytes[cell] }));
}

function faithfulness({ bytes }, dots) {
  const grid = Math.sqrt(bytes.length / 2);
  const cell = (share) => Math.min(grid - 1, Math.floor(share * grid));
  return dots.filter(({ u, v, answer }) => bytes[cell(v) * grid + cell(u)] === answer).length / dots.length;
}

/** RGBA for each cell, top row first. The less sure the net is, the fainter the colour. */
function coloursOf(reel, cells, grid) {
  const palette = reel.scene.classes.map((_, k) => rgbOf(reel.classColour(k)));
  const colours = new Uint8Array(4 * grid * grid);
  for (let cell = 0; cell < grid * grid; cell++) {
    const pixel = (grid - 1 - Math.floor(cell / grid)) * grid + (cell % grid);
    colours.set(palette[cells[cell]] ?? [], 4 * pixel);
    colours[4 * pixel + 3] = 8 + 0.42 * cells[grid * grid + cell];
  }
  return colours;
}

function traceLine(context, box, [a, b, c]) {
  const length = a * a + b * b;
  if (length < 0.01) return;
  const off = (0.5 * a + 0.5 * b + c) / length;
  const point = (t) => [box.x + (0.5 - a * off + t * b) * box.width, box.y + (0.5 + b * off + t * a) * box.height];
  context.moveTo(...point(-1.5));
  context.lineTo(...point(1.5));
}

/** Classes differ in shape as well as colour. */
function traceMarker(context, index, x, y, radius) {
  const [corners, turn] = [[0, 0], [4, 0.125], [3, -0.25], [4, 0], [3, 0.25]][Math.max(index, 0) % 5];
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, 2 * Math.PI);
  for (let n = 0; n < corners; n++) {
    const angle = 2 * Math.PI * (turn + n / corners);
    context.lineTo(x + 1.3 * radius * Math.cos(angle), y + 1.3 * radius * Math.sin(angle));
  }
  context.closePath();
}
