// The lines of the network diagram: from the inputs, between layers, to the classes, and around the net.
import { clamp } from "../../shared/web/dom.js";
import { bytesOf, WEIGHT_COLOURS } from "./tiles.js";

export const EDGE_GREY = "#7f8792";
const MOST_LINKS = 48; // between two layers, while no unit is pointed at
const edgeWidth = (weight) => clamp(0.4 + 2.6 * Math.sqrt(weight), 0.4, 6);
const signColour = (weight) => WEIGHT_COLOURS[weight < 0 ? "negative" : "positive"];

/** The dashes of a line that has a `flow` move along it. */
export function strokePath(context, path, colour, width, alpha, flow = null) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha, lineDashOffset: flow ?? 0 });
  context.setLineDash(flow === null ? [] : [9, 2]);
  context.stroke(path);
  context.setLineDash([]);
}

export function edgeCurve(x0, y0, x1, y1) {
  const path = new Path2D();
  path.moveTo(x0, y0);
  path.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
  return path;
}

/** From one point to another by way of the height `y`. */
function detour(from, to, y) {
  const path = new Path2D();
  const radius = Math.min(8, Math.abs(to.x - from.x) / 2);
  path.moveTo(from.x, from.y);
  path.arcTo(from.x, y, to.x, y, radius);
  path.arcTo(to.x, y, to.x, to.y, radius);
  path.lineTo(to.x, to.y);
  return path;
}

/** The weights into a layer from other layers, the strongest first, each as a share of the `largest`. */
function linksInto(sketch) {
  sketch.unpacked ??= (sketch.links ?? []).map((links) => ({
    ...links,
    starts: new Uint16Array(bytesOf(links.starts).buffer),
    ends: new Uint16Array(bytesOf(links.ends).buffer),
    weights: new Int8Array(bytesOf(links.weights).buffer),
  }));
  return sketch.unpacked;
}

/** The other units that the unit at `index` of a layer is linked to. */
export function linksOfUnit(frame, layer, index) {
  const found = [];
  frame.sketches.forEach((sketch, at) => {
    for (const { from, starts, ends, weights, largest } of linksInto(sketch)) {
      const incoming = at + 1 === layer;
      if (!incoming && from !== layer) continue;
      const [own, other] = incoming ? [ends, starts] : [starts, ends];
      for (let i = own.indexOf(index); i >= 0; i = own.indexOf(index, i + 1)) {
        const share = weights[i] / 127;
        found.push({ incoming, layer: incoming ? from : at + 1, index: other[i], share, weight: share * largest });
      }
    }
  });
  return found;
}

/** `net` is the fitted layout, with `cardOf(number)`. Each card has its `sketch`, and `centreOf(index)`. */
export function drawJoins(context, net, flow) {
  const isLit = ([from, to]) => net.cardOf(from === "inputs" ? to : from).lit;
  for (const join of [...net.joins].sort((a, b) => isLit(a) - isLit(b))) {
    const [from, to, skips] = join;
    if (!isLit(join) && net.cards.length > 4) continue;
    if (skips) drawSkip(context, net, from, to, flow);
    else if (from === "inputs") drawFromInputs(context, net, net.cardOf(to), flow);
    else if (to === "classes") drawToClasses(context, net, net.cardOf(from), flow);
    else drawLinks(context, net.cardOf(from), net.cardOf(to));
  }
}

const portOf = (card, index, count) => card.y + card.height * (0.25 + (0.5 * (index + 0.5)) / count);

function drawCardEdge(context, card, path, weight, flow) {
  strokePath(context, path, card.colour, edgeWidth(weight), card.lit ? 0.62 : 0.13, card.lit ? flow : null);
}

function drawFromInputs(context, { inputs, feedback }, card, flow) {
  const { sketch } = card;
  const recurs = sketch.feedback !== null;
  const [nodes, weights] = recurs
    ? [
        [...inputs, feedback],
        [...sketch.inputs, sketch.feedback],
      ]
    : [inputs, sketch.inputs];
  for (const [i, { x, y }] of nodes.entries()) {
    drawCardEdge(context, card, edgeCurve(x, y, card.x, portOf(card, i, nodes.length)), weights[i], flow);
  }
}

function drawToClasses(context, { outputs }, card, flow) {
  for (const [i, { x, y }] of outputs.entries()) {
    const path = edgeCurve(card.x + card.width, portOf(card, i, outputs.length), x, y);
    drawCardEdge(context, card, path, card.sketch.outputs[i], flow);
  }
}

/** The strongest weights, each at the heights of its two units. Where none is known, one plain line. */
function drawLinks(context, start, end) {
  const links = linksInto(end.sketch).find(({ from }) => from === start.number);
  const line = (y0, y1) => edgeCurve(start.x + start.width, y0, end.x, y1);
  if (!links?.weights.length) {
    strokePath(context, line(start.y + start.height / 2, end.y + end.height / 2), EDGE_GREY, 2, 0.7);
    return;
  }
  const gap = end.x - start.x - start.width;
  for (let i = Math.min(links.weights.length, MOST_LINKS, Math.ceil(0.7 * gap)) - 1; i >= 0; i--) {
    const share = links.weights[i] / 127;
    const path = line(start.centreOf(links.starts[i]).y, end.centreOf(links.ends[i]).y);
    strokePath(context, path, signColour(share), 0.3 + 1.7 * Math.abs(share), 0.45);
  }
}

function drawSkip(context, net, from, to, flow) {
  const top = (card, shift) => ({ x: card.x + card.width / 2 + shift, y: card.y });
  const start = from === "inputs" ? net.inputs[0] : top(net.cardOf(from), 3);
  const end = to === "classes" ? net.outputs[0] : top(net.cardOf(to), -3);
  strokePath(context, detour(start, end, 4), EDGE_GREY, 1.2, 0.7, flow);
}

/** The real weights of one unit. A node that stands for several has no sign. */
export function drawOwnEdges(context, reel, frame, net, unit) {
  const { sketch } = net.cardOf(unit.layer);
  const draw = (from, side, share, colour) => {
    const path = edgeCurve(from.x, from.y, unit.x + side * unit.radius, unit.y);
    if (share) strokePath(context, path, colour, 0.5 + 4.5 * Math.abs(share), 0.85);
  };
  sketch.weights ??= new Int8Array(bytesOf(sketch.edges).buffer);
  const first = unit.index * (net.inputs.length + net.outputs.length);
  const toNodes = (nodes, count, offset, side, hasSigns) => {
    for (const [i, node] of nodes.entries()) {
      const share = sketch.weights[first + offset + i] / 127;
      const isOne = hasSigns && (i < nodes.length - 1 || count === nodes.length);
      draw(node, side, share, isOne ? signColour(share) : EDGE_GREY);
    }
  };
  toNodes(net.inputs, reel.scene.features.length, 0, -1, sketch.has_signs);
  toNodes(net.outputs, reel.scene.classes.length, net.inputs.length, 1, true);
  for (const { incoming, layer, index, share } of linksOfUnit(frame, unit.layer, unit.index)) {
    const other = net.cardOf(layer).centreOf(index);
    draw(other, incoming ? -1 : 1, share, signColour(share));
    context.fillStyle = signColour(share);
    context.fillRect(other.x - 2, other.y - 2, 4, 4);
  }
}

/** The previous label's way back to the inputs, and the links that lead past the units. */
export function drawLoops(context, sheet, { inputs, outputs, feedback }, { sketch, colour }, flow) {
  const recurs = sketch.feedback !== null || sketch.direct !== null;
  const loop = detour(outputs.at(-1), feedback, sheet.height - 2);
  strokePath(context, loop, EDGE_GREY, 1.2, recurs ? 0.6 : 0.18, recurs ? flow : null);
  if (sketch.direct === null) return;
  strokePath(context, detour(inputs[0], outputs[0], 12), colour, edgeWidth(sketch.direct), 0.62, flow);
  sheet.label(context, "direct links", sheet.width / 2, 5, { align: "center", size: 10 });
}
