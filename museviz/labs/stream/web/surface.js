// The winner's decision surface over two features, with recent rows and a line for each unit.
import { Sheet, countUpTo, shorten } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";

const RECENT_POINTS = 140;
const TICK = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2, notation: "compact" });

export class SurfaceView {
  constructor(onChange) {
    this.sheet = new Sheet("The decision surface, with recent rows", onChange);
    this.easing = new Easing();
    this.painted = document.createElement("canvas");
    this.shade = null; // the colours on screen, which glide towards those of the keyframe
  }

  draw(reel, frame, row, focus) {
    const context = this.sheet.begin();
    const { width, height } = this.sheet;
    const box = { x: 30, y: 20, width: width - 32, height: height - 36 };
    this.easing.tick();
    if (!frame.surface) {
      this.sheet.label(context, "This run was saved without its data.", width / 2, height / 2, { align: "center" });
      return;
    }
    context.save();
    context.beginPath();
    context.roundRect(box.x, box.y, box.width, box.height, 6);
    context.clip();
    context.drawImage(this.paint(reel, frame), box.x, box.y, box.width, box.height);
    const { units } = frame.sketches[frame.winner - 1];
    Object.assign(context, { strokeStyle: this.sheet.ink, lineWidth: 1, globalAlpha: units.length > 24 ? 0.11 : 0.22 });
    context.beginPath();
    frame.surface.lines.forEach((line, i) => {
      const eased = line.map((value, n) => this.easing.to(`${frame.winner}:${units[i]}:${n}`, value));
      traceLine(context, box, eased);
    });
    context.stroke();
    this.drawPoints(context, reel, box, row);
    const own = focus?.layer === frame.winner && frame.surface.lines[units.indexOf(focus.unit)];
    if (own || focus?.weights?.line) {
      Object.assign(context, { strokeStyle: reel.layerColour(focus.layer), lineWidth: 3, globalAlpha: 1 });
      context.beginPath();
      traceLine(context, box, own || focus.weights.line);
      context.stroke();
    }
    context.restore();
    this.drawLabels(context, reel, box);
  }

  paint(reel, { surface, grid }) {
    surface.colours ??= coloursOf(reel, surface.cells, grid);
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

  drawPoints(context, reel, box, row) {
    const [rows, u, v, labels, wrong] = reel.points(row);
    const stop = countUpTo(rows, row);
    for (let i = Math.max(0, stop - RECENT_POINTS); i < stop; i++) {
      const current = rows[i] === row;
      const [x, y] = [box.x + u[i] * box.width, box.y + (1 - v[i]) * box.height];
      traceMarker(context, labels[i], x, y, current ? 6 : 3);
      context.globalAlpha = 1 - (0.65 * (stop - i)) / RECENT_POINTS;
      context.fillStyle = reel.classColour(labels[i]);
      context.fill();
      if (!wrong[i] && !current) continue;
      Object.assign(context, { strokeStyle: wrong[i] ? this.sheet.ink : "white", lineWidth: 1.4 });
      context.stroke();
    }
  }

  drawLabels(context, reel, box) {
    const { plane, classes } = reel.scene;
    const label = (text, x, y, align) => this.sheet.label(context, text, x, y, { align, size: 10, alpha: 0.65 });
    const tick = (value) => TICK.format(value).replace("-", "−");
    const bottom = box.y + box.height;
    label(tick(plane.x_range[0]), box.x, bottom + 9, "left");
    label(tick(plane.x_range[1]), box.x + box.width, bottom + 9, "right");
    label(shorten(reel.scene.features[plane.x], 24), box.x + box.width / 2, bottom + 9, "center");
    label(tick(plane.y_range[0]), box.x - 4, bottom - 5, "right");
    label(tick(plane.y_range[1]), box.x - 4, box.y + 5, "right");
    context.save();
    context.translate(box.x - 10, box.y + box.height / 2);
    context.rotate(-Math.PI / 2);
    label(shorten(reel.scene.features[plane.y], 24), 0, 0, "center");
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
    if (x > this.sheet.width - 56) return;
    traceMarker(context, 0, x, 9, 3.5);
    Object.assign(context, { strokeStyle: this.sheet.ink, lineWidth: 1.4 });
    context.stroke();
    label("mistake", x + 7, 9, "left");
  }
}

/** RGBA for each cell, top row first. The less sure the net is, the fainter the colour. */
function coloursOf(reel, text, grid) {
  const cells = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const palette = reel.scene.classes.map((_, k) => [1, 3, 5].map((at) => parseInt(reel.classColour(k).substr(at, 2), 16)));
  const colours = new Uint8Array(4 * grid * grid);
  for (let cell = 0; cell < grid * grid; cell++) {
    const pixel = (grid - 1 - Math.floor(cell / grid)) * grid + (cell % grid);
    colours.set(palette[cells[cell]], 4 * pixel);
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
