// The errors of a long training, while it is under way.
import { h, Sheet, whole } from "../../shared/web/dom.js";
import { errorText } from "./words.js";

const CURVES = [["training", "#5b5bd6", []], ["validation", "#d99400", [2, 3]]];

export class PartialView {
  constructor() {
    this.sheet = new Sheet("The errors so far", () => this.draw());
    this.title = h("span");
    this.el = h("section.card.partial", { hidden: true }, h("h2", {}, "Training", this.title), h(".fill", {}, this.sheet.canvas));
  }

  /** Each of `partial.errors` is a count of features, and the training and validation errors with them. */
  show(partial) {
    this.partial = partial;
    this.el.hidden = !partial?.errors;
    this.draw();
  }

  draw() {
    if (this.el.hidden) return;
    const { sheet, partial: { errors, features } } = this;
    const context = sheet.begin();
    const [left, bottom] = [38, sheet.height - 18];
    const highest = Math.max(1, ...errors.flatMap(([, ...pair]) => pair));
    this.title.textContent = `${whole(errors.at(-1)[0])} of ${whole(features)} features in this pass`;
    sheet.label(context, errorText(highest, 0), left - 6, 8, { align: "right" });
    sheet.label(context, "0%", left - 6, bottom, { align: "right" });
    sheet.label(context, "rows misclassified, by features imported", (left + sheet.width) / 2, bottom + 11, { align: "center" });
    CURVES.forEach(([name, colour, dash], i) => {
      context.beginPath();
      for (const point of errors) context.lineTo(left + (point[0] / features) * (sheet.width - left), bottom - (point[i + 1] / highest) * (bottom - 8));
      Object.assign(context, { strokeStyle: colour, lineWidth: 1.8 });
      context.setLineDash(dash);
      context.stroke();
      sheet.label(context, `${name} ${errorText(errors.at(-1)[i + 1])}`, sheet.width, 8 + 15 * i, { align: "right", colour, alpha: 1 });
    });
  }
}
