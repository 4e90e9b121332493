// The network diagram: inputs, a card of units for each layer, and the classes.
import { Sheet, clamp, fixed, shorten, whole } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { WEIGHT_COLOURS, bytesOf } from "./tiles.js";

const SMALLEST_PICTURE = 13; // Units with less room than this are drawn as dots.
const [BORN, PRUNED] = ["#009e73", "#d55e00"];
const edgeWidth = (weight) => clamp(0.4 + 2.6 * Math.sqrt(weight), 0.4, 6);

export class NetworkView {
  constructor(onChange) {
    this.sheet = new Sheet("The network's layers and units", onChange);
    this.easing = new Easing();
    this.drawn = new Map(); // the units on screen, fading ones too
    this.cards = [];
  }

  /** The unit nearest to a point, if it is near. */
  unitAt(x, y) {
    let [found, nearest] = [null, Infinity];
    for (const unit of this.drawn.values()) {
      const distance = Math.hypot(unit.x - x, unit.y - y);
      if (unit.alive && distance < Math.min(nearest, Math.max(0.6 * unit.cell, 6))) [found, nearest] = [unit, distance];
    }
    return found;
  }

  layerAt(x, y) {
    return this.cards.find((card) => x >= card.x && x <= card.x + card.width && y >= card.y && y <= card.y + card.height)?.number;
  }

  /** `exact` maps "layer:unit" to this row's activation, when that is known. */
  draw(reel, frame, { exact, focus, playing, news }) {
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
    const cards = (this.cards = this.layOut(reel, frame, inputs[0].x + reach, outputs[0].x - reach, floor));
    const flow = playing ? -performance.now() / 45 : null;
    const pointed = cards[focus?.layer - 1]?.sketch.units.includes(focus.unit);
    const recurs = cards.length && frame.scores.length;

    for (const card of [...cards].sort((a, b) => a.won - b.won)) {
      if (!pointed && (card.won || cards.length <= 4)) this.drawEdges(context, card, inputs, outputs, feedback, flow);
    }
    if (recurs) this.drawLoops(context, cards[frame.winner - 1], inputs, outputs, feedback, flow);
    if (!cards.length) this.drawClosedModel(context, reel, frame, inputs, outputs, reach, flow);
    for (const unit of this.drawn.values()) unit.alive = false;
    for (const card of cards) this.drawCard(context, reel, frame, card, exact, news);
    this.drawUnits(context, focus, pointed, news);
    if (pointed) this.drawOwnEdges(context, reel, cards[focus.layer - 1].sketch, this.drawn.get(focus.key), inputs, outputs);
    if (pointed || (reel.scene.image && cards.length)) this.drawKey(context, floor + 12);
    for (const node of recurs ? [...inputs, feedback] : inputs) this.drawNode(context, node, "#7f8792", -1);
    outputs.forEach((node, k) => this.drawNode(context, node, reel.classColour(k), 1));
  }

  layOut(reel, frame, left, right, floor) {
    const count = frame.sketches.length;
    const top = frame.sketches[0]?.direct == null ? 2 : 16;
    const gap = count > 8 ? 2 : 7;
    const height = Math.min(230, (floor + 4 - top + gap) / count - gap);
    const first = (top + floor + 4 - count * (height + gap) + gap) / 2;
    return frame.sketches.map((sketch, index) => ({
      sketch,
      number: index + 1,
      colour: reel.layerColour(index + 1),
      score: frame.scores.length ? this.easing.to(`score ${index}`, frame.scores[index]) : null,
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
    const edge = (x0, y0, x1, y1, weight) =>
      this.stroke(context, curve(x0, y0, x1, y1), card.colour, edgeWidth(weight), card.won ? 0.62 : 0.13, card.won ? flow : null);
    inputs.forEach(({ x, y }, j) => edge(x, y, card.x, port(j, inputs.length + 1), sketch.inputs[j]));
    if (sketch.feedback != null) {
      edge(feedback.x, feedback.y, card.x, port(inputs.length, inputs.length + 1), sketch.feedback);
    }
    outputs.forEach(({ x, y }, k) => edge(card.x + card.width, port(k, outputs.length), x, y, sketch.outputs[k]));
  }

  /** The real weights of one unit. A node that stands for several has no sign. */
  drawOwnEdges(context, reel, sketch, unit, inputs, outputs) {
    sketch.weights ??= new Int8Array(bytesOf(sketch.edges).buffer);
    const first = sketch.units.indexOf(unit.unit) * (inputs.length + outputs.length);
    const side = (nodes, count, offset, from) =>
      nodes.forEach(({ x, y }, j) => {
        const weight = sketch.weights[first + offset + j] / 127;
        const colour = j === nodes.length - 1 && count > nodes.length ? "#7f8792" : WEIGHT_COLOURS[weight < 0 ? "negative" : "positive"];
        this.stroke(context, curve(x, y, unit.x + from * unit.radius, unit.y), colour, 0.5 + 5.5 * Math.abs(weight), 0.85, null);
      });
    side(inputs, reel.scene.features.length, 0, -1);
    side(outputs, reel.scene.classes.length, inputs.length, 1);
  }

  drawKey(context, y) {
    const middle = this.sheet.width / 2;
    this.sheet.label(context, "weight", middle, y, { align: "center", size: 10 });
    this.sheet.label(context, "■ negative", middle - 24, y, { align: "right", size: 10, colour: WEIGHT_COLOURS.negative, alpha: 1 });
    this.sheet.label(context, "■ positive", middle + 24, y, { size: 10, colour: WEIGHT_COLOURS.positive, alpha: 1 });
  }

  /** A model that does not report its units is one box. */
  drawClosedModel(context, reel, frame, inputs, outputs, reach, flow) {
    const [x, y, colour] = [inputs[0].x + reach, this.sheet.height / 2 - 48, reel.layerColour(1)];
    const width = outputs[0].x - reach - x;
    for (const node of inputs) this.stroke(context, curve(node.x, node.y, x, y + 40), colour, 1.2, 0.5, flow);
    for (const node of outputs) this.stroke(context, curve(x + width, y + 40, node.x, node.y), colour, 1.2, 0.5, flow);
    this.drawFrame(context, { x, y, width, height: 80, colour, presence: 1, won: true });
    const size = frame.size ? `${whole(frame.size)} ${reel.scene.unit_name}${frame.size > 1 ? "s" : ""}` : "reports no size";
    this.sheet.label(context, shorten(reel.scene.model, Math.floor(width / 6.4)), x + width / 2, y + 24, { align: "center", bold: true });
    this.sheet.label(context, size, x + width / 2, y + 50, { align: "center", size: frame.size ? 17 : 11 });
  }

  drawFrame(context, { x, y, width, height, colour, presence, won }, inNews) {
    const shape = new Path2D();
    shape.roundRect(x, y, width, height, Math.min(9, height / 3));
    Object.assign(context, { fillStyle: colour, globalAlpha: 0.07 * presence });
    context.fill(shape);
    if (inNews) this.stroke(context, shape, colour, 9, 0.35, null);
    this.stroke(context, shape, colour, won ? 1.8 : 1, presence, null);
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

  drawCard(context, reel, frame, card, exact, news) {
    const { sketch, x, y, width, height, colour, presence } = card;
    this.drawFrame(context, card, news.has(`layer ${card.number}`) || (card.won && news.has(`winner ${card.number}`)));

    const tall = height >= 44;
    const line = tall ? y + 12 : y + height / 2 + 0.5;
    const look = { size: clamp(height - 3, 8, 11), bold: card.won, alpha: 0.35 + 0.6 * presence };
    const name = `${tall ? `${reel.scene.part_name} ` : ""}${card.number}${card.won ? " ★" : tall && width > 170 ? " · frozen" : ""}`;
    this.sheet.label(context, name, x + (tall ? 9 : 5), line, look);
    if (card.score != null) this.sheet.label(context, `${tall && width > 150 ? "score " : ""}${fixed(card.score)}`, x + width - 6, line, { ...look, align: "right" });

    const box = tall
      ? { x: x + 7, y: y + 21, width: width - 14, height: height - 26 }
      : { x: x + 30, y: y + 1, width: width - 60, height: height - 2 };
    const { cell, columns, rows } = gridFor(reel.room[card.number - 1], box);
    const activations = sketch.units.map((unit, i) => exact?.get(`${card.number}:${unit}`) ?? sketch.activations[i]);
    const [brightest, largest] = [Math.max(...activations, 1e-9), Math.max(...sketch.sizes, 1e-9)];
    sketch.units.forEach((unit, i) => {
      const key = `${card.number}:${unit}`;
      const picture = cell >= SMALLEST_PICTURE && reel.tiles.of(frame, card.number, i);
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
        picture,
        radius: picture ? 0.44 * cell : Math.min(cell, 27) * (0.24 + 0.2 * Math.sqrt(sketch.sizes[i] / largest)),
        fill: 0.15 + 0.85 * (activations[i] / brightest) ** 2,
      });
    });
  }

  drawUnits(context, focus, pointed, news) {
    for (const unit of this.drawn.values()) {
      const [born, pruned] = [unit.alive && news.has(`grow ${unit.key}`), !unit.alive && news.has(`prune ${unit.key}`)];
      const life = this.easing.to(unit.key, unit.alive ? 1 : 0, 0);
      if (!unit.alive && life === 0 && !pruned) this.drawn.delete(unit.key);
      const focused = unit.key === focus?.key;
      const strength = life * (focused ? (focus.off ? 0.2 : 1) : unit.presence * (pointed ? 0.35 : 1));
      const radius = unit.radius * (unit.alive ? life : 1);
      Object.assign(context, { fillStyle: unit.colour, strokeStyle: unit.colour, lineWidth: 1, globalAlpha: strength });
      traceUnit(context, unit, radius);
      if (unit.picture) context.drawImage(unit.picture, unit.x - radius, unit.y - radius, 2 * radius, 2 * radius);
      if (unit.radius > 3) context.stroke();
      context.globalAlpha = unit.fill * strength;
      if (!unit.picture) context.fill();
      if (!focused && !born && !pruned) continue;
      traceUnit(context, unit, unit.radius + 1.5 + (born ? 12 * (1 - life) : 0));
      Object.assign(context, { strokeStyle: born ? BORN : pruned ? PRUNED : this.sheet.ink, lineWidth: 2.5, globalAlpha: 1 });
      context.stroke();
      const size = clamp(unit.cell * 0.7, 9, 22);
      if (pruned) this.sheet.label(context, "×", unit.x, unit.y, { align: "center", size, colour: PRUNED, alpha: 1, bold: true });
      if (focused && focus.off) this.sheet.label(context, "off", unit.x, unit.y, { align: "center", size: 10, alpha: 1, bold: true });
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

function curve(x0, y0, x1, y1) {
  const path = new Path2D();
  path.moveTo(x0, y0);
  path.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
  return path;
}

function traceUnit(context, { x, y, picture }, radius) {
  context.beginPath();
  context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, picture ? 2 : radius);
}

/** The largest square cells of which `count` fit in a box. */
function gridFor(count, { width, height }) {
  let best = { cell: 0 };
  for (let rows = 1; rows <= count; rows++) {
    const columns = Math.ceil(count / rows);
    const cell = Math.min(58, width / columns, height / rows);
    if (cell > best.cell) best = { cell, columns, rows };
  }
  return best;
}
