// The network diagram: inputs, a card of units for each layer, and the classes.
import { Sheet, clamp, fixed, shorten } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";

const edgeWidth = (weight) => clamp(0.4 + 2.6 * Math.sqrt(weight), 0.4, 6);

export class NetworkView {
  constructor(onChange) {
    this.sheet = new Sheet("The network's layers and units", onChange);
    this.easing = new Easing();
    this.drawn = new Map(); // the units on screen, fading ones too
  }

  /** The unit nearest to a point, if it is near. */
  unitAt(x, y) {
    let [found, nearest] = [null, Infinity];
    for (const unit of this.drawn.values()) {
      const distance = Math.hypot(unit.x - x, unit.y - y);
      if (unit.alive && distance < Math.min(nearest, unit.cell)) [found, nearest] = [unit, distance];
    }
    return found;
  }

  /** `exact` maps "layer:unit" to this row's activation, when that is known. */
  draw(reel, frame, { exact, focus, playing }) {
    const context = this.sheet.begin();
    const { width, height } = this.sheet;
    const longest = (names) => clamp(Math.max(...names.map((name) => name.length)), 5, 11) * 6.2 + 14;
    const column = (names, x, bottom) => {
      const step = Math.min(34, (bottom - 22) / names.length);
      return names.map((name, i) => ({ name, x, y: (bottom + 14) / 2 + (i - (names.length - 1) / 2) * step }));
    };
    const floor = height - 22;
    const inputs = column(reel.scene.inputs, longest(reel.scene.inputs), floor - 16);
    const outputs = column(reel.scene.outputs, width - Math.min(72, longest(reel.scene.outputs) + 2), floor);
    const feedback = { name: "y(t−1)", x: inputs[0].x, y: floor - 6 };
    const reach = clamp(width * 0.085, 20, 46);
    this.easing.tick();
    const cards = this.layOut(reel, frame, inputs[0].x + reach, outputs[0].x - reach, floor);
    const flow = playing ? -performance.now() / 45 : null;

    for (const card of [...cards].sort((a, b) => a.won - b.won)) {
      if (card.won || cards.length <= 4) this.drawEdges(context, card, inputs, outputs, feedback, flow);
    }
    const winner = cards[frame.winner - 1];
    this.drawLoops(context, winner, inputs, outputs, feedback, flow);
    for (const unit of this.drawn.values()) unit.alive = false;
    for (const card of cards) this.drawCard(context, reel, card, exact);
    this.drawUnits(context, focus);
    for (const node of [...inputs, feedback]) this.drawNode(context, node, "#7f8792", -1);
    outputs.forEach((node, k) => this.drawNode(context, node, reel.classColour(k), 1));
  }

  layOut(reel, frame, left, right, floor) {
    const count = frame.sketches.length;
    const top = frame.sketches[0].direct == null ? 2 : 16;
    const gap = count > 8 ? 2 : 7;
    const height = Math.min(128, (floor + 8 - top + gap) / count - gap);
    const first = (top + floor + 8 - count * (height + gap) + gap) / 2;
    return frame.sketches.map((sketch, index) => ({
      sketch,
      number: index + 1,
      colour: reel.layerColour(index + 1),
      score: this.easing.to(`score ${index}`, frame.scores[index]),
      won: index + 1 === frame.winner,
      presence: this.easing.to(`presence ${index}`, index + 1 === frame.winner ? 1 : 0.5, 0),
      x: left,
      width: right - left,
      y: this.easing.to(`y ${index}`, first + index * (height + gap)),
      height: this.easing.to(`height ${index}`, height),
    }));
  }

  stroke(context, path, colour, width, alpha, flow) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    context.setLineDash(flow == null ? [] : [9, 2]);
    context.lineDashOffset = flow ?? 0;
    context.stroke(path);
    context.setLineDash([]);
  }

  drawEdges(context, card, inputs, outputs, feedback, flow) {
    const { sketch } = card;
    const port = (index, count) => card.y + card.height * (0.25 + (0.5 * (index + 0.5)) / count);
    const edge = (x0, y0, x1, y1, weight) => {
      const path = new Path2D();
      path.moveTo(x0, y0);
      path.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
      this.stroke(context, path, card.colour, edgeWidth(weight), card.won ? 0.62 : 0.13, card.won ? flow : null);
    };
    inputs.forEach(({ x, y }, j) => edge(x, y, card.x, port(j, inputs.length + 1), sketch.inputs[j]));
    if (sketch.feedback != null) {
      edge(feedback.x, feedback.y, card.x, port(inputs.length, inputs.length + 1), sketch.feedback);
    }
    outputs.forEach(({ x, y }, k) => edge(card.x + card.width, port(k, outputs.length), x, y, sketch.outputs[k]));
  }

  drawLoops(context, winner, inputs, outputs, feedback, flow) {
    const around = (from, to, y) => {
      const path = new Path2D();
      path.moveTo(from.x, from.y);
      path.arcTo(from.x, y, to.x, y, 8);
      path.arcTo(to.x, y, to.x, to.y, 8);
      path.lineTo(to.x, to.y);
      return path;
    };
    const recurs = winner.sketch.feedback != null || winner.sketch.direct != null;
    const loop = around(outputs.at(-1), feedback, this.sheet.height - 2);
    this.stroke(context, loop, "#7f8792", 1.2, recurs ? 0.6 : 0.18, recurs ? flow : null);
    if (winner.sketch.direct == null) return;
    this.stroke(context, around(inputs[0], outputs[0], 12), winner.colour, edgeWidth(winner.sketch.direct), 0.62, flow);
    this.sheet.label(context, "direct links", this.sheet.width / 2, 5, { align: "center", size: 10 });
  }

  drawCard(context, reel, card, exact) {
    const { sketch, x, y, width, height, colour, presence } = card;
    const shape = new Path2D();
    shape.roundRect(x, y, width, height, Math.min(9, height / 3));
    Object.assign(context, { fillStyle: colour, globalAlpha: 0.11 * presence });
    context.fill(shape);
    this.stroke(context, shape, colour, card.won ? 1.8 : 1, presence, null);

    const tall = height >= 44;
    const line = tall ? y + 12 : y + height / 2 + 0.5;
    const look = { size: clamp(height - 3, 8, 11), bold: card.won, alpha: 0.35 + 0.6 * presence };
    const name = `${tall ? "Layer " : ""}${card.number}${card.won ? " ★" : tall && width > 170 ? " · frozen" : ""}`;
    this.sheet.label(context, name, x + (tall ? 9 : 5), line, look);
    this.sheet.label(context, `${tall && width > 150 ? "score " : ""}${fixed(card.score)}`, x + width - 6, line, { ...look, align: "right" });

    const box = tall
      ? { x: x + 7, y: y + 21, width: width - 14, height: height - 26 }
      : { x: x + 30, y: y + 1, width: width - 60, height: height - 2 };
    const { cell, columns, rows } = gridFor(reel.room[card.number - 1], box);
    const activations = sketch.units.map((unit, i) => exact?.get(`${card.number}:${unit}`) ?? sketch.activations[i]);
    const [brightest, largest] = [Math.max(...activations, 1e-9), Math.max(...sketch.sizes, 1e-9)];
    sketch.units.forEach((unit, i) => {
      const key = `${card.number}:${unit}`;
      const place = reel.units[card.number - 1].get(unit)?.place ?? i;
      this.drawn.set(key, {
        key,
        unit,
        layer: card.number,
        alive: true,
        colour,
        presence,
        cell,
        x: box.x + (box.width - columns * cell) / 2 + ((place % columns) + 0.5) * cell,
        y: box.y + (box.height - rows * cell) / 2 + (Math.floor(place / columns) + 0.5) * cell,
        radius: cell * (0.24 + 0.2 * Math.sqrt(sketch.sizes[i] / largest)),
        fill: 0.15 + 0.85 * (activations[i] / brightest) ** 2,
      });
    });
  }

  drawUnits(context, focus) {
    const disc = ({ x, y }, radius) => (context.beginPath(), context.arc(x, y, radius, 0, 2 * Math.PI));
    for (const unit of this.drawn.values()) {
      const life = this.easing.to(unit.key, unit.alive ? 1 : 0, 0);
      if (!unit.alive && life === 0) this.drawn.delete(unit.key);
      Object.assign(context, { fillStyle: unit.colour, strokeStyle: unit.alive ? unit.colour : "#d55e00", lineWidth: 1 });
      disc(unit, unit.radius * (unit.alive ? life : 1));
      context.globalAlpha = unit.fill * unit.presence * life;
      context.fill();
      context.globalAlpha = unit.presence * life;
      if (unit.radius > 3) context.stroke();
      const focused = unit.key === focus?.key;
      if (focused || (unit.alive && life < 0.98 && unit.cell > 8)) {
        disc(unit, unit.radius + (focused ? 2.5 : 12 * life));
        const ring = focused ? { strokeStyle: this.sheet.ink, globalAlpha: 1 } : { globalAlpha: 1 - life };
        Object.assign(context, { lineWidth: 1.6, ...ring });
        context.stroke();
      }
    }
  }

  drawNode(context, { name, x, y }, colour, side) {
    context.beginPath();
    context.arc(x, y, 5, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: colour, globalAlpha: 1 });
    context.fill();
    this.sheet.label(context, shorten(name, side < 0 ? 11 : 9), x + 9 * side, y, { align: side < 0 ? "right" : "left" });
  }
}

/** The largest square cells of which `count` fit in a box. */
function gridFor(count, { width, height }) {
  let best = { cell: 0 };
  for (let rows = 1; rows <= count; rows++) {
    const columns = Math.ceil(count / rows);
    const cell = Math.min(27, width / columns, height / rows);
    if (cell > best.cell) best = { cell, columns, rows };
  }
  return best;
}
