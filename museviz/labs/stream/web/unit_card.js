// What a unit is: shown on hover, and kept by a click.
import { fixed, h, shorten, whole } from "../../shared/web/dom.js";
import { bar, numberCell, pixelPicture } from "./bars.js";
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
  if (moment?.activations.has(key)) facts.push(`On this row ${fixed(moment.activations.get(key))}.`);
  const content = [title, h("p.soft", {}, facts.join(" "))];
  if (onSwitch) {
    const box = h("input", { type: "checkbox", checked: Boolean(off), onchange: ({ target }) => onSwitch(target.checked) });
    content.push(kept ? h("label.switch-off", {}, box, "Switch it off") : h("p.soft", {}, "Click it to keep it here, or to switch it off."));
    if (off) content.push(h("p.without", { role: "status" }, without?.row === row ? lossWithout(without) : "Trying the latest rows without it…"));
  }
  if (!weights) return content;

  const { features, classes, image } = reel.scene;
  const list = (heading, names, values) => {
    const strongest = values.map((value, i) => [names[i], value]).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    const shown = values.length > MOST_WEIGHTS ? strongest.slice(0, MOST_WEIGHTS) : values.map((value, i) => [names[i], value]);
    const scale = Math.abs(strongest[0]?.[1] ?? 1);
    const cells = ([name, value]) => [h("td", {}, shorten(name, 12)), h("td.wide", {}, bar(value, scale, WEIGHT_COLOURS[value < 0 ? "negative" : "positive"], true)), numberCell(value)];
    return h("table", {}, h("caption", {}, heading), shown.map((pair) => h("tr", {}, cells(pair))));
  };
  const bias = `b = ${fixed(weights.b)}`;
  const inputs = image
    ? h("div", {}, h("div.soft", {}, `U, as a picture; ${bias}`), pixelPicture(reel.unshuffled(weights.U), image, "The unit's input weights"))
    : list(`U, from inputs; ${bias}`, features, weights.U);
  return [...content, h(".weights", {}, inputs, weights.R.length > 0 && list("R, from y(t−1)", classes, weights.R), list("V, to classes", classes, weights.V))];
}
