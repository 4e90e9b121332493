// The This row tab: one row from input to score.
import { fixed, h, shorten, whole } from "../../shared/web/dom.js";
import { term } from "../../shared/web/glossary.js";
import { bar, numberCell, pixelPicture } from "./bars.js";
import { pushesOf } from "./pushes.js";

const VALUE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 5 });

export class RowView {
  /** `onUnit({layer, unit})` is called for a unit that is picked from the table. `askPushes(row)` leads to `setPushes`. */
  constructor(onUnit, askPushes) {
    Object.assign(this, { onUnit, askPushes, pushes: h("div") });
    this.el = h(".row-view");
  }

  show(reel, moment) {
    if (moment === this.moment && reel.order === this.order && this.el.firstChild) return;
    Object.assign(this, { moment, order: reel.order });
    if (!moment) {
      this.el.replaceChildren(h("p.soft.empty", {}, "Pause, and this shows the row at the cursor from input to score."));
      return;
    }
    const step = ([title, ...content], i) => h("section.card", {}, h("h2", {}, `${i + 1}  ${title}`), h(".scroll", { tabindex: 0 }, ...content));
    const recurs = moment.feedback.length > 0;
    const steps = [
      [recurs ? "Input and feedback" : "Input", inputTable(reel, moment), recurs && feedbackTable(reel, moment)],
      moment.units.unit?.length && ["Units", this.unitTable(reel, moment)],
      [recurs ? "Answers and scores" : "Answer", verdict(moment), layerTable(reel, moment), recurs && starNote(moment), blendNote(reel, moment)],
      ["Why this answer", this.pushes],
    ];
    this.pushes.replaceChildren(h("p.soft", {}, "Asking the model…"));
    this.el.replaceChildren(...steps.filter(Boolean).map(step));
    this.askPushes(moment.row);
  }

  setPushes(reel, answer) {
    if (answer.row === this.moment?.row) this.pushes.replaceChildren(...pushesOf(reel, answer));
  }

  unitTable(reel, { units, layers }) {
    const strongest = Math.max(...units.activation);
    const won = (i) => Number(layers[units.layer[i] - 1]?.winner ?? 0);
    const order = units.unit.map((_, i) => i).sort((a, b) => won(b) - won(a));
    const line = (i) => {
      const [layer, unit] = [units.layer[i], units.unit[i]];
      const pick = h("button.link", { title: "Show this unit's weights and line.", onclick: () => this.onUnit({ layer, unit }) }, `${unit}`);
      return h(
        "tr",
        {},
        h("td", {}, layerName(layer, layers)),
        h("td", {}, pick),
        numberCell(units.distance[i], 3),
        numberCell(units.activation[i], 3),
        h("td.wide", {}, bar(units.activation[i], strongest, reel.layerColour(layer))),
      );
    };
    return h("table", {}, heading(reel.scene.part_name.toLowerCase(), "unit", "#distance", "#activation", ""), order.map(line));
  }
}

const layerName = (number, layers) => `${number}${layers[number - 1]?.winner && layers[0].scores[0] != null ? " ★" : ""}`;

/** A name that starts with # heads a column of numbers. */
const heading = (...names) => h("tr", {}, names.map((name) => h(name[0] === "#" ? "th.number" : name ? "th" : "td", {}, name.replace("#", ""))));

function inputTable(reel, { inputs, pixels }) {
  if (pixels) return pixelPicture(reel.unshuffled(pixels), reel.scene.image, "This row's input");
  const line = ([name, value, z]) =>
    h("tr", {}, h("td", {}, shorten(name, 16)), h("td.number", {}, value == null ? "missing" : VALUE.format(value)), numberCell(z));
  return h("table", {}, heading("feature", "#value", "#standardised"), inputs.map(line));
}

function feedbackTable(reel, { feedback }) {
  const line = (share, k) =>
    h("tr", {}, h("td", {}, shorten(reel.scene.classes[k], 16)), h("td.wide", {}, bar(share, 1, reel.classColour(k))), numberCell(share));
  return h("table.spaced", {}, h("tr", {}, h("th", { colspan: 3 }, term("y(t−1)"))), feedback.map(line));
}

function verdict({ row, label, prediction, told }) {
  const outcome = label == null ? "has no label, so nothing is learned" : label === prediction ? "✓ right" : "✗ wrong";
  const said = [`Row ${whole(row)}: predicted `, h("b", {}, prediction ?? "nothing")];
  return h("p.verdict", {}, said, label == null ? "; it " : [", label ", h("b", {}, label), ". "], outcome, label != null && !told && ". The model was not given this label.");
}

/** The network above is drawn after the row, when another layer may have become the winner. */
function starNote({ layers, film }) {
  const [before, after] = [layers.findIndex((layer) => layer.winner) + 1, film.frames[0].winner];
  const change = after === before ? "" : ` After this row the winner is layer ${after}, which the network above stars.`;
  return before > 0 && h("p.soft.star-note", {}, `★ Layer ${before} was the winner before this row, so its answer counted.${change}`);
}

function blendNote(reel, { unblended, votes = [] }) {
  if (!unblended || !votes.length) return null;
  const best = unblended.indexOf(Math.max(...unblended));
  const alone = `By itself it said ${shorten(reel.scene.classes[best], 16)}, at ${fixed(unblended[best])}`;
  return h("p.soft", {}, `Its answer also weighs ${votes.join(" and ")}. ${alone}, and its score follows that.`);
}

function layerTable(reel, { layers, probabilities, label }) {
  const { classes } = reel.scene;
  const line = ({ answer, scores }, index) => {
    const p = probabilities[index];
    const shares = p.map((share, k) => h("i", { title: `${classes[k]}: ${fixed(share, 3)}`, style: { width: `${100 * share}%`, background: reel.classColour(k) } }));
    const likeliest = p.map((share, k) => [share, k]).sort((a, b) => b[0] - a[0]).slice(0, 3);
    const text = likeliest.map(([share, k]) => `${shorten(classes[k], 10)}: ${fixed(share)}`).join(", ");
    return h(
      "tr",
      {},
      h("td", {}, layerName(index + 1, layers)),
      h("td.wide", {}, h(".shares", {}, shares), h("div.soft", {}, text)),
      h("td", {}, `${shorten(answer, 10)} ${label == null ? "" : answer === label ? "✓" : "✗"}`),
      scores[0] != null && h("td.number", {}, `${fixed(scores[0])} → ${fixed(scores[1])}`),
    );
  };
  return h("table", {}, heading(...(layers[0]?.scores[0] == null ? ["", "probabilities", "answer"] : ["layer", "probabilities", "answer", "#score"])), layers.map(line));
}
