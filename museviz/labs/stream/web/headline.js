// The figures above the stage: those at the cursor, and one measure of the whole run.
import { fixed, h, percent, setText, whole } from "../../shared/web/dom.js";
import { GLOSSARY } from "../../shared/web/glossary.js";
import { headline } from "../../shared/web/stage_parts.js";

const AT_THE_CURSOR = {
  accuracy: `${GLOSSARY.accuracy} This is over all the rows up to the cursor.`,
  "no-change": GLOSSARY["no-change"],
  "κ-temporal": GLOSSARY["κ-temporal"],
  layers: GLOSSARY.layer,
  units: GLOSSARY.unit,
};

export class Headline {
  /** `onMeasure(name)` is null where the measure cannot be changed. `remedy` is the line that offers one. */
  constructor(onMeasure, onMistakes, remedy) {
    const { el, figures, overall } = headline(AT_THE_CURSOR);
    Object.assign(this, { figures, overall, onMistakes, asOf: h("span.as-of.soft") });
    const onchange = () => {
      this.setMeasured(null);
      onMeasure(this.measure.value);
    };
    const title = "The measure for the whole run, the rows in view and the first track.";
    this.measure = h("select.measure", { "aria-label": "Measure", title, hidden: !onMeasure, onchange });
    this.caveats = h("p.caveats.soft");
    overall.before(this.asOf);
    if (remedy) el.append(remedy);
    el.append(h(".whole-run", {}, overall, this.measure));
    this.el = h("div", {}, el, this.caveats);
  }

  /** `measure` is the link's choice, or null to keep the one on show. */
  setScene(scene, facts, measure) {
    Object.assign(this, { scene, facts });
    const chosen = measure ?? this.measure.value;
    const option = ([value, title]) => h("option", { value, selected: value === chosen }, title);
    this.measure.replaceChildren(...Object.entries(scene.measures).map(option));
    const [label, share] = scene.dominant ?? [];
    const flatters = [
      `Accuracy flatters here, since ${percent(share)} of the rows are “${label}”. `,
      h("button.link", { onclick: this.onMistakes }, "See the other measures"),
    ];
    this.caveats.replaceChildren(scene.limits, " ", ...(scene.dominant ? flatters : []));
    this.caveats.hidden = !scene.limits && !scene.dominant;
    this.setMeasured(null);
  }

  /** The server's figures for the chosen measure. Without them, only the accuracy is known. */
  setMeasured(measured) {
    if (!this.scene || (measured && measured.measure !== this.measure.value)) return;
    const { accuracy, first, last } = this.scene;
    const { live, partial, behind } = this.facts;
    const known = (value) => (this.measure.value === "accuracy" ? percent(value) : "…");
    const rows = live || partial || first ? `${whole(last + 1 - first)} rows` : "whole run";
    this.overall.replaceChildren(`${rows} `, h("b", {}, measured?.whole ?? known(accuracy)));
    if (behind)
      this.overall.append(` · ${behind.title} `, h("b.pinned", {}, measured?.behind ?? known(behind.accuracy)));
    if (measured?.view) this.overall.append(" · in view ", h("b.in-view", {}, measured.view));
  }

  /** `when` names the row of a keyframe that stands in for the cursor's. */
  show(frame, when) {
    const { scene } = this;
    const [accuracy, noChange, kappa] = this.withEarlierRows(frame);
    const counts = [
      [frame.sketches.length, scene.part_name.toLowerCase()],
      [frame.size, scene.unit_name],
    ];
    [percent(accuracy), percent(noChange), fixed(kappa)].forEach((text, i) => {
      setText(this.figures[i], text);
    });
    counts.forEach(([count, noun], i) => {
      const figure = this.figures[3 + i];
      figure.parentNode.hidden = !count;
      setText(figure, whole(count));
      figure.nextSibling.firstChild.data = count === 1 ? noun : `${noun}s`;
    });
    setText(this.asOf, when ? `as it was ${when}` : "");
  }

  /** A live run's rows that have passed the horizon still count. */
  withEarlierRows({ scored: since, figures }) {
    const [before, ...rates] = this.facts.earlier ?? [];
    if (!before) return figures;
    const [accuracy, noChange] = rates.map((rate, i) => (rate * before + (figures[i] ?? 0) * since) / (before + since));
    return [accuracy, noChange, noChange < 1 ? (accuracy - noChange) / (1 - noChange) : null];
  }
}
