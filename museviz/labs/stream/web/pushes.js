// What pushed one row's answer past the runner-up.
import { fixed, h, shorten } from "../../shared/web/dom.js";
import { bar, numberCell } from "./bars.js";

const SPLITS = { part: "by part of the net", feature: "by feature" };

export function pushesOf(reel, { refusal, answer, runner_up: runnerUp, lead, splits }) {
  if (refusal) return [h("p.soft", {}, refusal)];
  const colours = [answer, runnerUp].map((name) => reel.classColour(reel.scene.classes.indexOf(name)));
  const table = ([among, lines]) => {
    const scale = Math.max(...lines.map(([, push]) => Math.abs(push)));
    const line = ([name, push]) =>
      h(
        "tr",
        { title: name },
        h("td", {}, shorten(name, 16)),
        h("td.wide", {}, bar(push, scale, colours[Number(push < 0)], true)),
        numberCell(push),
      );
    return h(`table.pushes.${among}`, {}, h("caption", {}, SPLITS[among]), lines.map(line));
  };
  const [first, second] = [answer, runnerUp].map((name) => h("b", {}, shorten(name, 16)));
  const sum = `, by ${fixed(lead)} in log odds. Bars to the right pushed for it, and each list adds up to that lead.`;
  return [h("p.verdict", {}, first, " led ", second, sum), ...Object.entries(splits).map(table)];
}
