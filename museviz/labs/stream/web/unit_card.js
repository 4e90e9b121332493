// What a unit is: shown on hover, and kept by a click.
import { fixed, h, shorten, whole } from "../../shared/web/dom.js";
import { bar, numberCell, pixelPicture } from "./bars.js";
import { linksOfUnit } from "./network_edges.js";
import { lossWithout } from "./pointing.js";
import { WEIGHT_COLOURS } from "./tiles.js";

const MOST_WEIGHTS = 10;

/** `onSwitch(off)` is null where a unit cannot be switched off. */
export function unitCard(reel, frame, row, { layer, unit, weights, key, kept, off, without }, moment, onSwitch) {
  const sketch = frame.sketches[layer - 1];
  const index = sketch?.units.indexOf(unit) ?? -1;
  const title = h("h2", {}, `${reel.scene.part_name} ${layer}, unit ${unit}`);
  if (index < 0) return [title, h("p.soft", {}, "It is not in the net at this row.")];
  const { born } = reel.units[layer - 1].get(unit);
  const facts = [`Born at row ${whole(born)}: ${whole(row - born)} rows old.`, `Mean activation ${fixed(sketch.activations[index])}.`];
  if (sketch.dormant.includes(index)) facts.push("It is dormant: it hardly responds to any row.");
  const resets = resetsOf(reel.scene.events, layer, unit, row);
  if (resets.length) facts.push(`It was ${resets.length > 1 ? `reset ${whole(resets.length)} times, last` : "reset"} at row ${whole(resets.at(-1))}.`);
  if (moment?.activations.has(key)) facts.push(`On this row ${fixed(moment.activations.get(key))}.`);
  const content = [title, h("p.soft", {}, facts.join(" "))];
  if (onSwitch) {
    const box = h("input", { type: "checkbox", checked: Boolean(off), onchange: ({ target }) => onSwitch(target.checked) });
    content.push(kept ? h("label.switch-off", {}, box, "Switch it off") : h("p.soft", {}, "Click it to keep it here, or to switch it off."));
    if (off) content.push(h("p.without", { role: "status" }, without?.row === row ? lossWithout(without) : "Trying the latest rows without it…"));
  }

  const { features, classes, image } = reel.scene;
  const list = (heading, names, values) => {
    const strongest = values.map((value, i) => [names[i], value]).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    const shown = values.length > MOST_WEIGHTS ? strongest.slice(0, MOST_WEIGHTS) : values.map((value, i) => [names[i], value]);
    const scale = Math.abs(strongest[0]?.[1] ?? 1);
    const cells = ([name, value]) => [h("td", {}, shorten(name, 12)), h("td.wide", {}, bar(value, scale, WEIGHT_COLOURS[value < 0 ? "negative" : "positive"], true)), numberCell(value)];
    return h("table", {}, h("caption", {}, heading), shown.map((pair) => h("tr", {}, cells(pair))));
  };
  if (!weights && !reel.scene.replays) return [...content, storedWeights(reel, frame, layer, index, list)];
  if (!weights) return content;
  const bias = `b = ${fixed(weights.b)}`;
  const inputs = image && !weights.reads
    ? h("div", {}, h("div.soft", {}, `U, as a picture; ${bias}`), pixelPicture(reel.unshuffled(weights.U), image, "The unit's input weights"))
    : list(`U, from ${weights.reads ? "earlier units" : "inputs"}; ${bias}`, weights.reads ?? features, weights.U);
  return [...content, h(".weights", {}, inputs, weights.R.length > 0 && list("R, from y(t−1)", classes, weights.R), weights.V.length > 0 && list("V, to classes", classes, weights.V))];
}

function resetsOf(events, layer, unit, row) {
  return events.row.filter((at, i) => at <= row && events.unit[i] === unit && events.layer[i] === layer && events.kind[i] === "reset");
}

/** What a keyframe keeps of a unit: its picture, and its strongest weights from and to other units. */
function storedWeights(reel, frame, layer, index, list) {
  const picture = frame.sketches[layer - 1].tiles?.weights && reel.tiles.of(frame, layer, index);
  const style = { width: "96px", "image-rendering": "pixelated" };
  const shown = picture && h("div", {}, h("div.soft", {}, "Its weights"), h("img", { src: picture.toDataURL(), alt: "The unit's input weights", style }));
  const links = linksOfUnit(frame, layer, index);
  const side = (heading, incoming) => {
    const own = links.filter((link) => link.incoming === incoming).slice(0, 4);
    const names = own.map((link) => `L${link.layer} unit ${frame.sketches[link.layer - 1].units[link.index]}`);
    return own.length > 0 && list(heading, names, own.map((link) => link.weight));
  };
  return h(".weights", {}, shown, side("Strongest weights in", true), side("Strongest weights out", false));
}
