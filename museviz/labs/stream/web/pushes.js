// What pushed one row's answer past the runner-up.
import { fixed, h, shorten } from "../../shared/web/dom.js";
import { bar, numberCell } from "./bars.js";

const SPLITS = { part: "by part of the net", feature: "by feature" };
const ROLES = {
  deciding: "At its usual value, the answer would have been another.",
  usual: "The lead that this answer has when everything is at its usual value.",
};

export function pushesOf(reel, { refusal, answer, runner_up: runnerUp, lead, splits }) {
  if (refusal) return [h("p.soft", {}, refusal)];
  const colours = [answer, runnerUp].map((name) => reel.classColour(reel.scene.classes.indexOf(name)));
  const table = ([among, lines]) => {
    const scale = Math.max(...lines.map(([, push]) => Math.abs(push)));
    const line = ([name, push, role]) =>
      h(
        role ? `tr.${role}` : "tr",
        { title: role ? `${name}. ${ROLES[role]}` : name },
        h("td", {}, shorten(name, 16)),
        h("td.wide", {}, bar(push, scale, colours[Number(push < 0)], true)),
        numberCell(Math.abs(push) < 0.005 ? 0 : push),
      );
    return h(`table.pushes.${among}`, {}, h("caption", {}, SPLITS[among]), lines.map(line));
  };
  const [first, second] = [answer, runnerUp].map((name) => h("b", {}, shorten(name, 16)));
  const anyDeciding = Object.values(splits).some((lines) => lines.some(([, , role]) => role === "deciding"));
  const bold = anyDeciding ? " A name in bold decided it: at its usual value, the answer changes." : "";
  const key = "Each bar is a push beyond its usual value, to the right for the answer. Each list adds up to the lead.";
  return [
    h("p.verdict", {}, first, " led ", second, ` by ${fixed(lead)} in log odds.`, bold),
    ...Object.entries(splits).map(table),
    h("p.soft", {}, key),
  ];
}
