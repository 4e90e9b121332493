// The Why? card: the latest event while playing; when paused, the row's answer, its events and the tests.
import { clamp, h, whole } from "../../shared/web/dom.js";
import { explained, typeset } from "../../shared/web/glossary.js";

// The events that a single row can bring about. The others come of many rows, and matter more than its answer.
const OF_ONE_ROW = new Set(["grow", "prune", "unit cap", "winner"]);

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
      this.body.replaceChildren(...this.paused(moment, row, noun).filter(Boolean));
    } else {
      this.where.textContent = latest.length ? `latest event, at row ${whole(events.row[latest[0]])}` : "";
      const reasons = latest.slice(0, 3).map((i) => reel.reasons[i] ?? { kind: events.kind[i], sentence: describeEvent(reel.scene, i) });
      this.body.replaceChildren(
        ...(events.time[latest[0]] ? [h("p.when", {}, h("b", {}, events.time[latest[0]]))] : []),
        ...distinct(reasons).map((reason) => this.event(reason, null)),
        ...(latest.length ? [] : [h("p", {}, first.scores.length && first.size === 1 ? "The net begins as one layer with a single unit." : `The ${noun} has not changed its shape yet.`)]),
        ...(this.served && reel.scene.replays ? [h("p.soft", {}, "Pause to see what decided the answer at a row.")] : []),
      );
    }
    this.body.scrollTop = 0;
  }

  /** The answer comes first. A visitor who pauses at an event has come for it, so its causes then wait. */
  paused({ film, caveat, answer, events, tests }, row, noun) {
    const { time } = film.frames[0];
    const happened = distinct(events).map((reason) => this.event(reason, row));
    const causes = (answer?.causes ?? []).map((cause) => h("p.cause", {}, explained(cause)));
    const causesFirst = answer?.outcome === "wrong" && events.every(({ kind }) => OF_ONE_ROW.has(kind));
    const title = events.length ? "How near were the other tests?" : `The ${noun} kept its shape. How near was it?`;
    const ontoggle = ({ target }) => (this.unfolded = target.open);
    return [
      time && h("p.when", {}, h("b", {}, time)),
      caveat && h("p.caveat", {}, caveat),
      answer && h("p.said", { "data-outcome": answer.outcome }, answer.verdict),
      ...(causesFirst ? [...causes, ...happened] : [...happened, ...causes]),
      tests.length > 0 && h("details.near-misses", { open: this.unfolded, ontoggle }, h("summary", {}, title), tests.map(test)),
    ];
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
      reason.shifts && h("p.data-note", {}, reason.shifts),
      !repeats && formula(reason),
      reason.drawing && driftSketch(reason.drawing),
    );
  }
}

/** Many units may change on one row for one reason, which is told once. */
const distinct = (reasons) => [...new Map(reasons.map((reason) => [reason.sentence, reason])).values()];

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
