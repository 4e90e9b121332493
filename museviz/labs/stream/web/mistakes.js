// The Mistakes tab: what was confused with what in the rows in view, and a way to step through those rows.
import { h, percent, setText, shorten, whole } from "../../shared/web/dom.js";
import { explained, term } from "../../shared/web/glossary.js";
import { bar } from "./bars.js";

const MOST_IN_MATRIX = 40;
const MOST_WITH_NUMBERS = 10;
const ANY = { label: -1, predicted: -1, changed: -1 };

export class MistakesView {
  /** `find(filter, way)` asks for the next such mistake, and is null where there is no server. `remedies` is a card. */
  constructor(find, seek, remedies) {
    Object.assign(this, { find, seek, remedies, filter: ANY });
    [this.about, this.count, this.cards] = [h("b"), h("span.soft", { role: "status" }), h(".mistake-cards")];
    const step = (label, title, way) => h("button", { title, onclick: () => this.step(way) }, label);
    this.clear = h("button.link", { hidden: true, onclick: () => this.choose({}) }, "Show all");
    const steps = [
      step("‹ Previous", "The mistake before the cursor (Shift + M).", -1),
      step("Next ›", "The mistake after the cursor (M).", 1),
    ];
    if (remedies) this.cards.append(remedies);
    this.el = h("div", {}, h(".stepping", {}, find && steps, this.about, this.count, this.clear), this.cards);
  }

  setReel(reel) {
    if (`${reel.scene.classes}` !== `${this.reel?.scene.classes}`) this.filter = ANY;
    this.reel = reel;
    this.wait();
  }

  wait() {
    this.cards.classList.add("outdated");
    setText(this.count, "");
  }

  step(way) {
    this.find?.(this.filter, way);
  }

  choose(filter) {
    this.filter = { ...ANY, ...filter };
    this.describe();
    this.step(1);
  }

  found({ count, index, row }) {
    setText(this.count, count ? `number ${whole(index + 1)} of ${whole(count)}, at row ${whole(row)}` : "none in view");
    if (count) this.seek(row);
  }

  describe() {
    const { label, predicted, changed } = this.filter;
    const name = (code) => `“${shorten(this.reel.scene.classes[code], 24)}”`;
    const words = [
      label >= 0 && `on ${name(label)}`,
      predicted >= 0 && `called ${name(predicted)}`,
      changed >= 0 && `where the label ${changed ? "changed" : "repeated"}`,
    ].filter(Boolean);
    setText(this.about, words.length ? `Mistakes ${words.join(", ")}` : "All mistakes");
    this.clear.hidden = !words.length;
    for (const control of this.cards.querySelectorAll("[data-filter]")) {
      control.classList.toggle("chosen", control.dataset.filter === JSON.stringify(this.filter));
    }
  }

  /** The attributes of something that chooses a filter when it is clicked. */
  choosing(filter, title) {
    const chooses = { "data-filter": JSON.stringify({ ...ANY, ...filter }), onclick: () => this.choose(filter) };
    return { title, ...(this.find ? chooses : {}) };
  }

  show(found) {
    const rows = `rows ${whole(found.start)} to ${whole(found.stop - 1)}`;
    const card = (title, note, ...content) =>
      h("section.card", {}, h("h2", {}, title, h("span", {}, note)), h(".scroll", { tabindex: 0 }, ...content));
    const measure = ([title, text]) => h("tr", {}, h("td", {}, term(title)), h("td.number", {}, text));
    // The card of remedies stays where it is, so that it keeps the focus and its scroll.
    for (const old of [...this.cards.children]) if (old !== this.remedies) old.remove();
    this.cards.prepend(card("Findings", "whole run", this.findings(found), this.detections(found.detections)));
    this.cards.append(
      card("Confusion", rows, this.matrix(found)),
      card("Where it errs", "share wrong", this.errors(found)),
      card("Measures", rows, h("table", {}, found.measures.map(measure)), calibration(found.calibration)),
    );
    this.cards.classList.remove("outdated");
    this.describe();
  }

  findings({ findings, without_findings: allClear }) {
    const go = ({ row, filter }) => {
      this.filter = { ...ANY, ...filter, ...(filter?.changed == null ? {} : { changed: Number(filter.changed) }) };
      this.describe();
      this.seek(row);
    };
    const line = (one) =>
      h("p.finding", {}, explained(one.sentence), " ", h("button.link", { onclick: () => go(one) }, "Go there"));
    return findings.length ? findings.map(line) : h("p.soft", {}, allClear);
  }

  detections(found) {
    if (!found) return null;
    const line = ([row, outcome, delay]) => {
      const after = `after ${whole(delay)} ${delay === 1 ? "row" : "rows"}`;
      const outcomes = { hit: `found ${after}`, recalled: `recalled ${after}`, miss: "missed" };
      const told = outcomes[outcome] ?? term("false alarm");
      const go = h("button.link", { title: "Go to this row.", onclick: () => this.seek(row + delay) }, whole(row));
      return h("tr", {}, h("td.number", {}, go), h("td.wide", {}, told));
    };
    const summary = h("p", {}, h("b", {}, "True drifts: "), `${found.summary}.`);
    return h(".detections", {}, summary, h("table", {}, found.rows.map(line)));
  }

  matrix({ confusion, classes }) {
    const names = this.reel.scene.classes;
    const worst = classes.map((_, k) => k).sort((a, b) => classes[b][1] - classes[a][1]);
    const shown = worst.slice(0, MOST_IN_MATRIX).sort((a, b) => a - b);
    const roomy = shown.length <= MOST_WITH_NUMBERS;
    const cell = (label, predicted) => {
      const [count, right] = [confusion[label][predicted], label === predicted];
      const strength = count && 12 + 58 * Math.sqrt(count / classes[label][0]);
      const style = { background: `color-mix(in srgb, var(--${right ? "good" : "bad"}) ${strength}%, var(--wash))` };
      const title = `${whole(count)} of “${names[label]}” called “${names[predicted]}”`;
      const clickable = count > 0 && !right && this.find;
      const attributes = clickable ? { ...this.choosing({ label, predicted }, title), "aria-label": title } : { title };
      return h(clickable ? "button" : "div", { ...attributes, style }, roomy && count > 0 ? whole(count) : null);
    };
    const name = (k) => h("span", { title: names[k] }, roomy ? shorten(names[k], 9) : null);
    const lines = shown.flatMap((label) => [name(label), ...shown.map((predicted) => cell(label, predicted))]);
    const grid = h(".confusion", { style: { "--size": shown.length } }, h("span"), shown.map(name), lines);
    grid.classList.toggle("dense", !roomy);
    const part = shown.length < names.length ? ` These are the ${shown.length} classes with most mistakes.` : "";
    return [grid, h("p.soft.small", {}, `A line for each label, and a column for each answer.${part}`)];
  }

  errors({ classes, changes }) {
    const line = (name, [rows, wrong], filter, colour) => {
      const title = `${whole(wrong)} mistakes in ${whole(rows)} rows`;
      const label = h(this.find ? "button.link" : "span", this.choosing(filter, title), shorten(name, 16));
      const cells = [h("td.wide", {}, bar(wrong / rows, 1, colour)), h("td.number", {}, percent(wrong / rows))];
      return rows > 0 && h("tr", { title }, h("td", {}, label), cells);
    };
    const ofClass = (counts, label) =>
      line(this.reel.scene.classes[label], counts, { label }, this.reel.classColour(label));
    const turns = ["changed", "repeated"].map((verb, i) =>
      line(`label ${verb}`, changes[i], { changed: 1 - i }, "var(--bad)"),
    );
    return h("table", {}, h("tbody.by-change", {}, turns), h("tbody", {}, classes.map(ofClass)));
  }
}

function calibration(bins) {
  const total = bins.reduce((sum, [, , rows]) => sum + rows, 0);
  const dot = ([sure, right, rows]) => {
    const style = { left: `${100 * sure}%`, bottom: `${100 * right}%`, width: `${5 + 11 * Math.sqrt(rows / total)}px` };
    return h("i", { style, title: `${percent(sure)} sure and ${percent(right)} right, on ${whole(rows)} rows` });
  };
  const note = "Calibration: how sure it was runs across, and how often it was right runs up. The line is ideal.";
  return total > 0 && h(".calibration", {}, h(".dots", {}, bins.map(dot)), h("p.soft.small", {}, note));
}
