// The criterion with every feature that could come next: bars for the best, and all the others below.
import { Sheet, shorten, whole } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { measureOf } from "./words.js";

const MOST_BARS = 10;
const BARS_OF_MANY = 4;
const BAR_ROW = 20;
const GREY = "#7f8792";

export class CandidatesView {
  constructor(redraw) {
    this.sheet = new Sheet("The criterion with each remaining feature", redraw);
    this.easing = new Easing();
    this.spots = [];
    this.sheet.canvas.onpointermove = ({ offsetX, offsetY, target }) => {
      const distance = ({ x, y }) => Math.hypot((x ?? offsetX) - offsetX, y - offsetY);
      const nearest = this.spots.reduce((best, spot) => (distance(spot) < (best ? distance(best) : 10) ? spot : best), null);
      target.title = nearest?.text ?? "";
    };
  }

  /** `values` are those of the features from `place` of the order on. */
  draw(scene, step, { place, values } = {}) {
    const { sheet } = this;
    this.context = sheet.begin();
    this.spots = [];
    this.easing.tick();
    if (!step.features.length) {
      return sheet.label(this.context, "Every feature has been imported.", sheet.width / 2, sheet.height / 2, { align: "center", size: 13 });
    }
    if (!values) return;
    const chosen = new Set(step.features);
    const { short, text } = (this.measure = measureOf(scene));
    // Lambda is better the lower it is, so its bars are of how far it falls.
    const lambda = scene.lambdas?.[place] ?? 1;
    this.valueOf = (ad) => (scene.wilks ? lambda * (1 - ad) : ad);
    const all = values.map((value, i) => {
      const [feature, ad] = [scene.order[place + i], scene.wilks ? Math.max(0, 1 - value / lambda || 0) : Number(value)];
      return { feature, ad, value, chosen: chosen.has(feature), text: `${scene.numbers[feature]} (${scene.features[feature]}): ${short} ${text(value)}` };
    });
    const finite = all.map(({ ad }) => ad).filter(Number.isFinite);
    const range = [Math.min(...finite, Infinity), Math.max(...finite, 0)];
    const ranked = all.toSorted((a, b) => b.ad - a.ad || 0).map((each, rank) => ({ ...each, rank }));
    if (scene.features.length <= MOST_BARS) {
      this.drawBars(scene, step, ranked, range[1], Math.min(30, (sheet.height - 6) / scene.features.length));
      return;
    }
    // The chosen feature always gets a bar, even where the order does not follow AD.
    const best = ranked.slice(0, BARS_OF_MANY);
    if (!best.some((each) => each.chosen)) best[best.length - 1] = ranked.find((each) => each.chosen);
    this.drawBars(scene, step, best, range[1], BAR_ROW);
    const top = BARS_OF_MANY * BAR_ROW + 20;
    if (scene.image) this.drawImages(scene, step, all, range, top);
    else this.drawDots(scene, step, all, range, top);
  }

  drawBars(scene, step, candidates, highest, row) {
    const { context, sheet, easing } = this;
    // Late in a long order, the best candidates differ only in the last digits.
    const digits = scene.features.length > 100 ? 6 : 4;
    const [left, right] = [(scene.features.some((name) => name.length > 10) ? 0.52 : 0.36) * sheet.width, sheet.width - 18 - 6.5 * digits];
    candidates.forEach(({ feature, ad, value, chosen, text }, slot) => {
      const y = 4 + row * (0.5 + (scene.features.length <= MOST_BARS ? easing.to(`slot ${feature}`, slot) : slot));
      const share = easing.to(feature, ad === Infinity ? 1 : ad / (highest || 1));
      const look = { align: "right", bold: chosen, alpha: chosen ? 1 : 0.75 };
      Object.assign(context, { fillStyle: chosen ? step.colour : GREY, globalAlpha: chosen ? 1 : 0.35 });
      context.beginPath();
      context.roundRect(left, y - 0.3 * row, share * (right - left), 0.6 * row, 3);
      context.fill();
      const name = shorten(`${scene.numbers[feature]} ${scene.features[feature]}`, Math.floor(left / 5.6) - (chosen ? 3 : 1));
      sheet.label(context, `${chosen ? "★ " : ""}${name}`, left - 6, y, look);
      sheet.label(context, this.measure.text(value, digits), sheet.width, y, look);
      this.spots.push({ y, text });
    });
  }

  drawDots(scene, step, candidates, [low, high], top) {
    const { context, sheet, easing } = this;
    const [left, right, bottom] = [44, sheet.width - 8, sheet.height - 22];
    const count = scene.features.length;
    const [first, last] = [scene.numbers[0], scene.numbers.at(-1)];
    for (const [value, y] of [[high, top + 18], [low, bottom]]) {
      Object.assign(context, { fillStyle: GREY, globalAlpha: 0.25 });
      context.fillRect(left, y, right - left, 1);
      sheet.label(context, this.measure.text(this.valueOf(value)), left - 6, y, { align: "right", size: 10 });
    }
    sheet.label(context, `${this.measure.short} of all ${whole(candidates.length)} that remain`, 0, top, { bold: true });
    for (const [text, x, align] of [[whole(first), left, "left"], ["feature number", (left + right) / 2, "center"], [whole(last), right, "right"]]) {
      sheet.label(context, text, x, bottom + 14, { align, size: 10 });
    }
    for (const { feature, ad, chosen, text } of candidates.toReversed()) {
      const share = easing.to(`dot ${feature}`, shareOf(ad, low, high));
      const [x, y] = [left + ((scene.numbers[feature] - first + 0.5) / (last - first + 1)) * (right - left), bottom - share * (bottom - top - 18)];
      if (chosen) sheet.label(context, "★", x, y, { align: "center", size: 14, colour: step.colour, alpha: 1 });
      else {
        Object.assign(context, { fillStyle: GREY, globalAlpha: 0.75 });
        context.beginPath();
        context.arc(x, y, count > 60 ? 1.8 : 2.8, 0, 2 * Math.PI);
        context.fill();
      }
      this.spots.push({ x, y, text });
    }
  }

  drawImages(scene, step, candidates, [low, high], top) {
    const { context, sheet } = this;
    const [rows, columns] = scene.image;
    const cell = Math.min((sheet.height - top - 14) / rows, (sheet.width / 2 - 8) / columns);
    const accent = getComputedStyle(sheet.canvas).getPropertyValue("--accent");
    const imported = scene.order.slice(0, step.x).map((feature, i) => ({
      feature,
      chosen: i >= step.x - step.features.length,
      alpha: 1 - (0.9 * i) / scene.order.length,
      text: `${scene.features[feature]}: number ${i + 1}`,
    }));
    const remaining = candidates.map((each) => ({ ...each, alpha: 0.12 + 0.75 * shareOf(each.ad, low, high) }));
    const images = [["Order so far", imported, accent], [`${this.measure.short} of the ${whole(remaining.length)} left`, remaining, sheet.ink]];
    images.forEach(([title, pixels, colour], side) => {
      const left = ((side + 0.5) * sheet.width - cell * columns) / 2;
      sheet.label(context, title, left, top, { bold: true });
      Object.assign(context, { strokeStyle: GREY, globalAlpha: 0.4, lineWidth: 1 });
      context.strokeRect(left - 1, top + 10, cell * columns + 1, cell * rows + 1);
      for (const { feature, chosen, alpha, text } of pixels) {
        const [x, y] = [left + cell * (feature % columns), top + 11 + cell * Math.floor(feature / columns)];
        Object.assign(context, { fillStyle: chosen ? "#e69f00" : colour, globalAlpha: chosen ? 1 : alpha });
        context.fillRect(x, y, cell - 0.5, cell - 0.5);
        if (chosen) sheet.label(context, "★", x + cell / 2, y + cell / 2, { align: "center", size: cell, colour: "black", alpha: 1 });
        this.spots.push({ x: x + cell / 2, y: y + cell / 2, text });
      }
    });
  }
}

const shareOf = (ad, low, high) => (ad === Infinity || !(high > low) ? 1 : (ad - low) / (high - low));
