// The This row tab: one row from input to score.
import { fixed, h, shorten, whole } from "../../shared/web/dom.js";
import { bar, numberCell, pixelPicture } from "./bars.js";

const VALUE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 5 });

export class RowView {
  /** `onUnit({layer, unit})` is called for a unit that is picked from the table. */
  constructor(onUnit) {
    this.onUnit = onUnit;
    this.el = h(".row-view");
  }

  show(reel, moment) {
    if (moment === this.moment && this.el.firstChild) return;
    this.moment = moment;
    if (!moment) {
      this.el.replaceChildren(h("p.soft.empty", {}, "Pause, and this shows the row at the cursor from input to score."));
      return;
    }
    const step = (title, ...content) => h("section.card", {}, h("h2", {}, title), h(".scroll", { tabindex: 0 }, ...content));
    this.el.replaceChildren(
      step("1  Input and feedback", inputTable(reel, moment), feedbackTable(reel, moment)),
      step("2  Units", this.unitTable(reel, moment)),
      step("3  Answers and scores", verdict(moment), layerTable(reel, moment)),
    );
  }

  unitTable(reel, { units, layers }) {
    const strongest = Math.max(...units.activation);
    const order = units.unit.map((_, i) => i).sort((a, b) => layers[units.layer[b] - 1].winner - layers[units.layer[a] - 1].winner);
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
    return h("table", {}, heading("layer", "unit", "#distance", "#activation", ""), order.map(line));
  }
}

const layerName = (number, layers) => `${number}${layers[number - 1].winner ? " ★" : ""}`;

/** A name that starts with # heads a column of numbers. */
const heading = (...names) => h("tr", {}, names.map((name) => h(name[0] === "#" ? "th.number" : "th", {}, name.replace("#", ""))));

function inputTable(reel, { inputs, pixels }) {
  if (pixels) return pixelPicture(pixels, reel.scene.image, "This row's input");
  const line = ([name, value, z]) =>
    h("tr", {}, h("td", {}, shorten(name, 16)), h("td.number", {}, value == null ? "missing" : VALUE.format(value)), numberCell(z));
  return h("table", {}, heading("feature", "#value", "#standardised"), inputs.map(line));
}

function feedbackTable(reel, { feedback }) {
  const line = (share, k) =>
    h("tr", {}, h("td", {}, shorten(reel.scene.classes[k], 16)), h("td.wide", {}, bar(share, 1, reel.classColour(k))), numberCell(share));
  return h("table.spaced", {}, heading("y(t−1)", "", ""), feedback.map(line));
}

function verdict({ row, label, prediction }) {
  const outcome = label == null ? "has no label, so nothing is learned" : label === prediction ? "✓ right" : "✗ wrong";
  const said = [`Row ${whole(row)}: predicted `, h("b", {}, prediction ?? "nothing")];
  return h("p.verdict", {}, said, label == null ? "; it " : [", label ", h("b", {}, label), ". "], outcome);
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
      h("td.number", {}, `${fixed(scores[0])} → ${fixed(scores[1])}`),
    );
  };
  return h("table", {}, heading("layer", "probabilities", "answer", "#score"), layers.map(line));
}
