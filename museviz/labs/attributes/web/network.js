// The ITID network: a row for each sub-network, all adding into the same outputs.
import { clamp, Sheet, shorten, whole } from "../../shared/web/dom.js";
import { Easing } from "../../shared/web/easing.js";
import { bothEnds } from "./words.js";

const LEAST_ROW = 25;
const TALLEST_ROW = 120;
const SUMMARY_ROW = 26; // for the sub-networks that have scrolled out of sight
const MOST_OUTPUTS = 16;

export class NetworkView {
  constructor(redraw, seek) {
    this.sheet = new Sheet("The network, with a sub-network for each step so far", redraw);
    this.easing = new Easing();
    this.rows = [];
    const { canvas } = this.sheet;
    const under = ({ offsetY }) => this.rows.find(({ y }) => Math.abs(y - offsetY) <= this.rowHeight / 2);
    canvas.onclick = (event) => under(event) && seek(under(event).index + 1);
    canvas.onpointermove = (event) => {
      const step = under(event)?.step;
      canvas.style.cursor = step ? "pointer" : "";
      canvas.title = step ? `${step.name}: ${step.kept ? `${step.units.length} of ${step.tried} units kept` : "dropped"}` : "";
    };
  }

  draw(scene, steps, current) {
    const { sheet, easing } = this;
    const context = (this.context = sheet.begin());
    if (steps !== this.steps) easing.values.clear();
    this.steps = steps;
    easing.tick();
    const classes = scene.classes.slice(0, MOST_OUTPUTS);
    const labelWidth = clamp(6 * Math.max(...classes.map(([name]) => name.length)), 10, Math.max(66, 0.22 * sheet.width));
    const outputX = sheet.width - labelWidth - 12;
    const input = (labelWidth > 50 ? 0.19 : 0.25) * sheet.width;
    this.columns = { input, left: input + 24, right: outputX - 0.14 * sheet.width };
    const gap = Math.min(34, (sheet.height - 34) / classes.length);
    const outputs = classes.map((_, i) => [outputX, sheet.height / 2 + gap * (i - (classes.length - 1) / 2)]);

    this.layOut(steps, current);
    const top = steps[current].features.length ? null : this.rows.at(-1);
    for (const row of this.rows) {
      const alpha = row.shown * (row.index === current ? 1 : 0.65);
      if (row.step.kept && top && row !== top) this.feedTop(row, top);
      else if (row.step.kept) this.drawWeights(row, outputs, row.shown * (row.index === current ? 0.7 : 0.2));
      if (row.index < current && (top || !scene.ownGroup) && this.rows.at(-1).step.units.length) {
        this.curve([this.columns.input, row.y], [this.columns.left, this.rows.at(-1).y], steps[current].colour, 0.8, 0.35 * row.shown);
      }
      this.drawRow(scene, row, alpha, row.index === current);
    }
    this.drawSummary(steps.slice(0, this.rows[0].index));
    classes.forEach(([name, colour], i) => {
      this.dot(...outputs[i], 5, colour, 1, true);
      sheet.label(context, bothEnds(name, Math.floor(labelWidth / 5)), outputX + 9, outputs[i][1], { size: 10 });
    });
    const hidden = scene.classes.length - classes.length;
    if (hidden) sheet.label(context, `+${whole(hidden)} classes`, sheet.width, sheet.height - 8, { align: "right" });
  }

  /** The rows in sight. A long pass shows its latest, and sums up the others. */
  layOut(steps, current) {
    const room = this.sheet.height - 8;
    const fits = steps.length * LEAST_ROW <= room;
    const count = fits ? steps.length : Math.floor((room - SUMMARY_ROW) / LEAST_ROW);
    const first = Math.max(0, current + 1 - count);
    this.rowHeight = fits ? Math.min(room / count, TALLEST_ROW) : (room - SUMMARY_ROW) / count;
    const start = 4 + (fits ? (room - count * this.rowHeight) / 2 : SUMMARY_ROW);
    const scroll = clamp(this.easing.to("scroll", first), first - 0.3, first + 0.3);
    this.rows = steps.slice(first, current + 1).map((step, i) => ({
      step,
      index: first + i,
      y: start + (first + i - scroll + 0.5) * this.rowHeight,
      shown: this.easing.to(first + i, 1, first + i === current ? 0 : 1),
    }));
    for (const key of this.easing.values.keys()) if (key > current) this.easing.values.delete(key);
    // The slots still to be filled.
    for (let i = current + 1; i < count; i++) {
      this.box(start + (i + 0.5) * this.rowHeight, this.rowHeight - 6, this.sheet.ink, 0, 0.12, true);
    }
  }

  drawWeights({ step, y }, outputs, alpha) {
    outputs.forEach((output, i) => this.curve([this.columns.right, y], output, step.colour, 0.5 + 2.5 * step.strengths[i], alpha));
  }

  /** With ILIA2, the sub-networks' outputs are inputs of the network on top. */
  feedTop({ step, y }, top) {
    const { context, columns } = this;
    context.beginPath();
    context.moveTo(columns.right, y);
    context.bezierCurveTo(columns.right + 26, y, columns.right + 26, top.y - 8, columns.right, top.y - 5);
    this.stroke(step.colour, 1, 0.6);
  }

  drawRow(scene, { step, y, shown }, alpha, current) {
    const { context, sheet, columns } = this;
    const [height, count] = [this.rowHeight - 6, step.features.length];
    this.box(y, height, step.colour, 0.13 * alpha * step.kept, alpha, !step.kept, current ? 1.8 : 1);
    const letters = Math.floor((columns.input - 10) / 5.8);
    const named = count && count * 12 <= height + 6 ? step.features.map((feature) => scene.features[feature]) : null;
    const names = named ?? [count ? `${count} features` : step.name];
    names.forEach((name, i) => {
      const at = y + (i - (names.length - 1) / 2) * 12;
      sheet.label(context, shorten(name, letters), columns.input - 8, at, { align: "right", bold: current, alpha: shown * (current ? 1 : 0.7) });
      this.curve([columns.input, at], [columns.left, y], step.colour, 1.5, alpha * (step.kept ? 1 : 0.4));
      this.dot(columns.input, at, named || !count ? 3.5 : 5, step.colour, shown, step.kept);
    });
    const width = columns.right - columns.left - 10;
    if (!step.kept || !step.tried) {
      const text = step.kept ? "direct links only" : "dropped";
      return sheet.label(context, text, (columns.left + columns.right) / 2, y, { align: "center", alpha: 0.7 * shown });
    }
    const lines = step.tried <= 10 ? 1 : clamp(Math.round(Math.sqrt((step.tried * height) / width)), 1, step.tried);
    const across = Math.ceil(step.tried / lines);
    const cell = Math.min(width / Math.max(across, lines > 1 ? 1 : 10), height / lines, 24);
    for (let unit = 0; unit < step.tried; unit++) {
      const kept = unit < step.units.length;
      const radius = cell * (kept ? 0.26 + 0.19 * step.units[unit] : 0.2) * shown;
      const at = [columns.left + 5 + cell * ((unit % across) + 0.5), y + cell * (Math.floor(unit / across) - (lines - 1) / 2)];
      this.dot(...at, radius, step.colour, kept ? alpha : 0.6 * alpha, kept);
    }
  }

  drawSummary(earlier) {
    if (!earlier.length) return;
    const kept = earlier.filter((step) => step.kept);
    const units = kept.reduce((sum, step) => sum + step.units.length, 0);
    const text = `⋮  ${whole(earlier.length)} earlier, frozen: ${whole(kept.length)} kept, with ${whole(units)} units`;
    this.sheet.label(this.context, text, this.columns.input - 2, SUMMARY_ROW / 2 + 2);
  }

  box(y, height, colour, fill, alpha, dashed, width = 1) {
    const { context, columns } = this;
    context.beginPath();
    context.roundRect(columns.left, y - height / 2, columns.right - columns.left, height, 7);
    Object.assign(context, { fillStyle: colour, globalAlpha: fill });
    context.fill();
    context.setLineDash(dashed ? [3, 3] : []);
    this.stroke(colour, width, alpha);
    context.setLineDash([]);
  }

  curve([x0, y0], [x1, y1], colour, width, alpha) {
    this.context.beginPath();
    this.context.moveTo(x0, y0);
    this.context.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
    this.stroke(colour, width, alpha);
  }

  dot(x, y, radius, colour, alpha, filled) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha });
    if (filled) this.context.fill();
    else this.stroke(colour, 1, alpha);
  }

  stroke(strokeStyle, lineWidth, globalAlpha) {
    Object.assign(this.context, { strokeStyle, lineWidth, globalAlpha });
    this.context.stroke();
  }
}
