// The sentences about one step.
import { h, whole } from "../../shared/web/dom.js";
import { explained } from "../../shared/web/glossary.js";
import { notation } from "./words.js";

const MOST_REASONS = 12;
const NOTATION_LETTERS = 80;

export function whyThisStep(scene, steps, index) {
  const step = steps[index];
  const badge = (text, tone) => h("span.badge", { style: { "--tone": tone } }, text);
  const joined = step.group === steps[index - 1]?.group;
  const reasons = scene.reasons.slice(step.x - step.features.length, step.x);
  const [reason, ...more] = reasons.slice(0, MOST_REASONS);
  const untold = reasons.length - MOST_REASONS;
  return [
    reason && h("p.reason", {}, badge(`${joined ? "joins" : "begins"} group ${step.group}`, step.colour), " ", explained(reason)),
    step.change && h("p.change", {}, explained(step.change)),
    h(".formula", { title: "The order so far, with each group in brackets." }, notationSoFar(scene, step.x)),
    h("p.growth", {}, badge(step.kept ? "kept" : "dropped", step.kept ? "var(--good)" : "var(--bad)"), " ", explained(step.growth)),
    ...more.map((text) => h("p.soft", {}, text)),
    untold > 0 && h("p.soft", {}, `The group has ${whole(untold)} more features.`),
  ].filter(Boolean);
}

function notationSoFar(scene, count) {
  let room = count;
  const groups = scene.groups.map((group) => group.slice(0, Math.max(0, (room -= group.length) + group.length)));
  const text = notation(groups.filter((group) => group.length), scene.numbers);
  return text.length > NOTATION_LETTERS ? `…${text.slice(-NOTATION_LETTERS).replace(/^[^-]*/, "")}` : text;
}
