// The classes' centres and spreads along the chosen feature, above those along the runner-up.
import { clamp, Sheet, shorten } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { bothEnds } from "./words.js";

const HEADING = 34; // A panel's name, and what it does to the criterion.
const RULER = 16;
const NAME_MARGIN = 10;
const TALLEST_CLASS = 18;
const LEAST_NAMED_CLASS = 7.5;

export class SpreadsView {
  constructor(redraw) {
    this.sheet = new Sheet("Each class's centre and spread, for the chosen feature and the runner-up", redraw);
    this.easing = new Easing();
    this.spots = [];
    this.sheet.canvas.onpointermove = ({ offsetY, target }) => {
      target.title = this.spots.find(({ y, reach }) => Math.abs(y - offsetY) <= reach)?.text ?? "";
    };
  }

  /** `place` is that of the step's first feature in the order. */
  draw(scene, step, place) {
    const { sheet } = this;
    this.context = sheet.begin();
    this.spots = [];
    this.easing.tick();
    const pair = step.features.length ? scene.contests[place] : [];
    if (!pair.length) {
      const lines = step.features.length ? ["This saved result has no centres.", "Train it again."] : ["No contest."];
      for (const [i, line] of lines.entries()) {
        sheet.label(this.context, line, sheet.width / 2, sheet.height / 2 + 18 * i, { align: "center", size: 13 });
      }
      return;
    }
    const limits = limitsOf(pair, scene.unitRange);
    for (const [slot, contender] of pair.entries()) this.drawPanel(scene, step, contender, slot, limits[slot]);
  }

  drawPanel(scene, step, { feature, classes, effect }, slot, [low, high]) {
    const { context, sheet, easing } = this;
    const top = (slot * sheet.height) / 2;
    const row = clamp((sheet.height / 2 - HEADING - RULER) / classes.length, 0, TALLEST_CLASS);
    const named = row >= LEAST_NAMED_CLASS;
    const size = Math.min(10, row + 0.5);
    const widths = named ? scene.classes.map(([name]) => sheet.measure(name, size)) : [];
    const left = named ? Math.min(0.36 * sheet.width, NAME_MARGIN + 1 + Math.max(...widths)) : 6;
    const width = sheet.width - left - 6;
    const at = (value) => left + (width * (value - low)) / (high - low);
    const bottom = top + HEADING + row * classes.length;

    const role = slot ? (scene.byCriterion ? "Runner-up: " : "Best other: ") : "★ ";
    const title = shorten(`${role}${scene.features[feature]}`, Math.floor(sheet.width / 6));
    sheet.label(context, title, 0, top + 10, { bold: true, alpha: 1, colour: slot ? sheet.ink : step.colour });
    const fitting = [11, 10.5, 10, 9.5, 9, 8.5].find((tried) => sheet.measure(effect, tried) <= sheet.width);
    sheet.label(context, effect, 0, top + 24, { size: fitting ?? 8 });
    const ticks = scene.unitRange ? [0, 1] : [low, high];
    for (const [side, value] of ticks.entries()) {
      Object.assign(context, { fillStyle: sheet.ink, globalAlpha: 0.18 });
      context.fillRect(at(value), top + HEADING, 1, row * classes.length);
      const align = scene.unitRange ? "center" : ["left", "right"][side];
      sheet.label(context, `${Number(value.toPrecision(4))}`, at(value), bottom + 8, { align, size: 10 });
    }
    if (scene.unitRange) sheet.label(context, "scaled value", at(0.5), bottom + 8, { align: "center", size: 10 });

    for (const [i, [centre, spread]] of classes.entries()) {
      const [name, colour] = scene.classes[i];
      const y = top + HEADING + row * (i + 0.5);
      const letters = Math.floor((name.length * (left - NAME_MARGIN)) / widths[i]);
      if (named) sheet.label(context, bothEnds(name, letters), left - 6, y, { align: "right", size });
      if (centre == null) continue;
      const x = left + width * easing.to(`centre ${slot} ${i}`, (centre - low) / (high - low));
      const reach = width * easing.to(`spread ${slot} ${i}`, spread / (high - low));
      const radius = Math.min(4, 0.42 * row);
      Object.assign(context, { fillStyle: colour, globalAlpha: 0.4 });
      context.beginPath();
      context.roundRect(x - reach, y - 0.8 * radius, 2 * reach, 1.6 * radius, radius);
      context.fill();
      context.globalAlpha = 1;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
      const text = `class ${name}: centre ${centre.toPrecision(3)}, spread ${spread.toPrecision(3)}`;
      this.spots.push({ y, reach: row / 2, text });
    }
  }
}

/** Each panel's ends. The two have one scale, since AD favours the feature whose spreads are smaller. */
function limitsOf(pair, unitRange) {
  const ends = pair.map(({ classes }) => {
    const reached = classes.flatMap(([centre, spread]) => (centre == null ? [] : [centre - spread, centre + spread]));
    return reached.length ? [Math.min(...reached), Math.max(...reached)] : [0, 0];
  });
  if (unitRange) return ends.map(() => [Math.min(0, ...ends.flat()), Math.max(1, ...ends.flat())]);
  const span = Math.max(...ends.map(([low, high]) => high - low)) || 1;
  return ends.map(([low, high]) => [(low + high - span) / 2, (low + high + span) / 2]);
}
