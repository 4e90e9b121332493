// The network diagram: inputs, a card of units for each layer, and the classes.
import { Sheet, clamp, fixed, shorten, whole } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { EDGE_GREY, drawJoins, drawLoops, drawOwnEdges, edgeCurve, strokePath } from "./network_edges.js";
import { fittedLayout, gridOf } from "./network_layout.js";
import { Crowds, drawRing, drawUnit, isCrowded, newsOf, unitOf, unitsOf } from "./network_units.js";
import { WEIGHT_COLOURS } from "./tiles.js";

export class NetworkView {
  constructor(onChange) {
    this.sheet = new Sheet("The network's layers and units", onChange);
    this.easing = new Easing();
    this.drawn = new Map(); // the units on screen, fading ones too, but not those of a crowd
    this.crowds = new Crowds();
    this.cards = [];
  }

  /** The unit nearest to a point, if it is near. */
  unitAt(x, y) {
    for (const card of this.cards.filter(isCrowded)) {
      const place = card.grid.placeAt(x, y);
      const index = place < 0 ? -1 : card.sketch.units.findIndex((_, i) => card.placeOf(i) === place);
      if (index >= 0) return unitOf(card, index);
    }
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
    this.sheet.canvas.classList.toggle("deep", reel.scene.film.deep);
    const context = this.sheet.begin();
    this.easing.tick();
    const net = fittedLayout(reel, frame, this.sheet);
    const cards = (this.cards = net.cards = net.cards.map((card) => this.filled(reel, frame, card)));
    net.cardOf = (number) => cards.find((card) => card.number === number);
    const flow = playing ? -performance.now() / 45 : null;
    const index = net.cardOf(focus?.layer)?.sketch.units.indexOf(focus.unit) ?? -1;
    const pointed = index >= 0;
    const recurs = cards.length && frame.scores.length;

    if (!pointed) drawJoins(context, net, flow);
    if (recurs) drawLoops(context, this.sheet, net, net.cardOf(frame.winner), flow);
    if (!cards.length) this.drawClosedModel(context, reel, frame, net, flow);
    for (const unit of this.drawn.values()) unit.alive = false;
    for (const card of cards) {
      this.drawCard(context, reel, frame, card, news);
      if (isCrowded(card)) this.crowds.draw(context, reel, frame, card, card.presence * (pointed ? 0.45 : 1), news);
      else for (const unit of unitsOf(reel, frame, card, exact)) this.drawn.set(unit.key, unit);
    }
    this.drawUnits(context, focus, pointed, news);
    if (pointed) {
      const unit = this.drawn.get(focus.key) ?? unitOf(net.cardOf(focus.layer), index);
      drawOwnEdges(context, reel, frame, net, unit);
      drawRing(context, this.sheet, unit, null, 1, focus.off);
    }
    this.drawKey(context, frame, pointed);
    for (const node of recurs ? [...net.inputs, net.feedback] : net.inputs) this.drawNode(context, node, EDGE_GREY, -1);
    net.outputs.forEach((node, k) => this.drawNode(context, node, reel.classColour(k), 1));
  }

  /** A card of the layout with its contents. It glides to its place. */
  filled(reel, frame, target) {
    const { number, inner } = target;
    const sketch = frame.sketches[number - 1];
    const lit = frame.stacked || number === frame.winner;
    const card = { ...target, sketch, lit, colour: reel.layerColour(number) };
    for (const side of ["y", "height"]) card[side] = this.easing.to(`${side} ${number}`, target[side]);
    card.inner = { ...inner, y: inner.y + card.y - target.y, height: inner.height + card.height - target.height };
    card.score = frame.scores.length ? this.easing.to(`score ${number}`, frame.scores[number - 1]) : null;
    card.presence = this.easing.to(`presence ${number}`, lit ? 1 : 0.5, 0);
    card.grid = gridOf(card);
    card.placeOf = (index) => reel.units[number - 1].get(sketch.units[index])?.place ?? index;
    card.centreOf = (index) => card.grid.centre(card.placeOf(index));
    return card;
  }

  /** One line under the net, with only what the picture holds. */
  drawKey(context, frame, pointed) {
    const { cards, sheet } = this;
    const signs = pointed || cards.some(({ sketch }) => sketch.tiles?.weights || sketch.links.length);
    const missing = frame.film.not_drawn.join(", ");
    const entries = [
      signs && ["■ negative", WEIGHT_COLOURS.negative],
      signs && ["■ positive weight", WEIGHT_COLOURS.positive],
      cards.some(({ sketch }) => sketch.dormant.length) && ["■ dormant", EDGE_GREY],
      missing && [`not drawn: ${shorten(missing, Math.max(Math.floor(sheet.width / 5.4) - 54, 12))}`, sheet.ink],
    ].filter(Boolean);
    sheet.canvas.title = missing && `These run and count in the parameters, but are not drawn: ${missing}`;
    const widths = entries.map(([text]) => 5.2 * text.length + 10);
    let x = Math.max((sheet.width - widths.reduce((a, b) => a + b, 0)) / 2, 0);
    entries.forEach(([text, colour], i) => {
      sheet.label(context, text, x, sheet.height - 9, { size: 10, colour, alpha: 1 });
      x += widths[i];
    });
  }

  /** A model that does not report its units is one box. */
  drawClosedModel(context, reel, frame, { inputs, outputs }, flow) {
    const reach = clamp(this.sheet.width * 0.085, 20, 46);
    const [x, y, colour] = [inputs[0].x + reach, this.sheet.height / 2 - 48, reel.layerColour(1)];
    const width = outputs[0].x - reach - x;
    for (const node of inputs) strokePath(context, edgeCurve(node.x, node.y, x, y + 40), colour, 1.2, 0.5, flow);
    for (const node of outputs) strokePath(context, edgeCurve(x + width, y + 40, node.x, node.y), colour, 1.2, 0.5, flow);
    this.drawFrame(context, { x, y, width, height: 80, colour, presence: 1, lit: true });
    const none = frame.stacked ? "has no hidden layer" : "reports no size";
    const size = frame.size ? `${whole(frame.size)} ${reel.scene.unit_name}${frame.size > 1 ? "s" : ""}` : none;
    this.sheet.label(context, shorten(reel.scene.model, Math.floor(width / 6.4)), x + width / 2, y + 24, { align: "center", bold: true });
    this.sheet.label(context, size, x + width / 2, y + 50, { align: "center", size: frame.size ? 17 : 11 });
  }

  drawFrame(context, { x, y, width, height, colour, presence, lit }, inNews) {
    const shape = new Path2D();
    shape.roundRect(x, y, width, height, Math.max(Math.min(9, height / 3, width / 4), 0));
    Object.assign(context, { fillStyle: colour, globalAlpha: 0.07 * presence });
    context.fill(shape);
    if (inNews) strokePath(context, shape, colour, 9, 0.35);
    strokePath(context, shape, colour, lit && width > 60 ? 1.8 : 1, presence);
  }

  drawCard(context, reel, frame, card, news) {
    const { x, y, width, height, presence, number, lit, tall } = card;
    this.drawFrame(context, card, news.has(`layer ${number}`) || (lit && news.has(`winner ${number}`)));
    if (frame.stacked && tall) return this.nameStackedCard(context, reel, card);
    const line = tall ? y + 12 : y + height / 2 + 0.5;
    const look = { size: clamp(height - 3, 8, 11), bold: lit, alpha: 0.35 + 0.6 * presence };
    const state = frame.stacked ? "" : lit ? " ★" : tall && width > 170 ? " · frozen" : "";
    this.sheet.label(context, `${tall ? `${reel.scene.part_name} ` : ""}${number}${state}`, x + (tall ? 9 : 5), line, look);
    if (card.score != null) this.sheet.label(context, `${tall && width > 150 ? "score " : ""}${fixed(card.score)}`, x + width - 6, line, { ...look, align: "right" });
  }

  /** Its name above and its size below, each as fully as the width allows. */
  nameStackedCard(context, reel, { x, y, width, height, number, sketch: { units, dormant } }) {
    const fitting = (texts, letter) => texts.find((text) => text && text.length * letter <= width) ?? "";
    const name = fitting([`${reel.scene.part_name} ${number}`], 6.6) || `${number}`;
    this.sheet.label(context, name, x + width / 2, y + 12, { align: "center", bold: true, size: clamp(width, 8, 11), alpha: 0.9 });
    const count = `${whole(units.length)} unit${units.length > 1 ? "s" : ""}`;
    const size = fitting([dormant.length && `${count}, ${whole(dormant.length)} dormant`, count, whole(units.length)], 5);
    this.sheet.label(context, size, x + width / 2, y + height - 8, { align: "center", size: 9.5 });
  }

  drawUnits(context, focus, pointed, news) {
    for (const unit of this.drawn.values()) {
      const kind = newsOf(news, unit);
      const life = this.easing.to(unit.key, unit.alive ? 1 : 0, 0);
      if (!unit.alive && life === 0 && !kind) this.drawn.delete(unit.key);
      const focused = unit.key === focus?.key;
      drawUnit(context, unit, life, life * (focused ? (focus.off ? 0.2 : 1) : unit.presence * (pointed ? 0.35 : 1)));
      if (kind) drawRing(context, this.sheet, unit, kind, life);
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
