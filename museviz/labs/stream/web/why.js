// The Why? card: the latest event while playing, and every test's numbers when paused.
import { clamp, h, whole } from "../../shared/web/dom.js";
import { explained, typeset } from "../../shared/web/glossary.js";

export class WhyView {
  /** `onForbid(row, kind)` is null where a run cannot be forked. */
  constructor(onForbid, served) {
    Object.assign(this, { onForbid, served });
    this.where = h("span");
    this.body = h(".why-body", { tabindex: 0, role: "region", "aria-label": "Explanation" });
    this.el = h("section.card.why", {}, h("h2", {}, "Why?", this.where), this.body);
  }

  show(reel, row, moment) {
    const latest = moment ? [] : reel.latestEvents(row);
    const subject = moment ?? latest[0];
    if (reel === this.reel && subject === this.subject) return;
    Object.assign(this, { reel, subject });
    const { events } = reel.scene;
    const [first] = reel.scene.film.frames;
    const noun = first.scores.length ? "net" : "model";
    if (moment) {
      this.where.textContent = `row ${whole(row)}`;
      this.body.replaceChildren(
        ...(moment.film.frames[0].time ? [h("p.when", {}, h("b", {}, moment.film.frames[0].time))] : []),
        ...(moment.caveat ? [h("p.caveat", {}, moment.caveat)] : []),
        ...moment.events.map((reason) => this.event(reason, row)),
        ...moment.data_notes.map((note) => h("p.data-note", {}, explained(note))),
        h("p.soft", {}, moment.events.length ? (moment.tests.length ? "The other tests" : "") : `The ${noun} kept its shape at this row.${moment.tests.length ? " How near was it?" : ""}`),
        ...moment.tests.map(test),
      );
    } else {
      this.where.textContent = latest.length ? `latest event, at row ${whole(events.row[latest[0]])}` : "";
      const reasons = latest.slice(0, 3).map((i) => reel.reasons[i] ?? { kind: events.kind[i], sentence: describeEvent(reel.scene, i) });
      this.body.replaceChildren(
        ...(events.time[latest[0]] ? [h("p.when", {}, h("b", {}, events.time[latest[0]]))] : []),
        ...reasons.map((reason) => this.event(reason, null)),
        ...(latest.length ? [] : [h("p", {}, first.scores.length && first.size === 1 ? "The net begins as one layer with a single unit." : `The ${noun} has not changed its shape yet.`)]),
        ...(this.served && first.scores.length ? [h("p.soft", {}, "Pause to see how near each test is to firing.")] : []),
      );
    }
    this.body.scrollTop = 0;
  }

  event(reason, row) {
    const forbid = () => this.onForbid(row, reason.kind);
    const forbiddable = row != null && this.onForbid && (reason.forkable ?? this.reel.scene.forbiddable.includes(reason.kind));
    const title = "Fork the run here, with this event forbidden.";
    // A new layer has the numbers of its drift, which stand just above it.
    const repeats = reason.kind.startsWith("layer");
    return h(
      ".reason",
      { "data-kind": reason.kind },
      h("p", {}, badge(reason.kind), " ", explained(reason.sentence), " ", forbiddable && h("button.link", { title, onclick: forbid }, "What if not?")),
      !repeats && formula(reason),
      reason.drawing && driftSketch(reason.drawing),
    );
  }
}

export const badge = (kind) => h("span.badge", { "data-kind": kind }, kind);

export function describeEvent({ events: { layer, unit }, part_name: part }, i) {
  return [layer[i] && `${part.toLowerCase()} ${layer[i]}`, unit[i] && `unit ${unit[i]}`].filter(Boolean).join(", ");
}

function formula({ rule, inequality }) {
  return rule && h(".formula", {}, typeset(rule), h("div.maths", {}, inequality));
}

function test(reason) {
  const meter = reason.nearness != null && h(".meter", {}, h("i", { style: { width: `${100 * clamp(reason.nearness, 0, 1)}%` } }));
  const summary = h("summary", { title: "Show the inequality." }, reason.sentence, meter);
  if (!reason.rule) return h("p.test.soft", { "data-kind": reason.kind }, explained(reason.sentence));
  return h("details.test", { "data-kind": reason.kind }, summary, formula(reason), reason.drawing && driftSketch(reason.drawing));
}

/** The server's own SVG, which holds none of the user's text. */
function driftSketch(svg) {
  return Object.assign(h("figure"), { innerHTML: svg });
}
