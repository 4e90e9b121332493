// The steps of a pass, as a table. It is only built once it is looked at.
import { h, shorten, whole } from "../../shared/web/dom.js";
import { errorText, table } from "./words.js";

const TITLES = ["step", "features", "group", "AD", "training", "validation", "test error", "units kept", "epochs", "growth stopped"];

export class StepTable {
  constructor(seek) {
    const onclick = ({ target }) => target.closest("tbody tr") && seek(target.closest("tr").rowIndex);
    this.el = h(".events.scroll", { onclick, tabindex: 0, role: "region", "aria-label": "Table of steps" });
  }

  setSteps(steps, measure) {
    Object.assign(this, { steps, measure });
    this.el.replaceChildren();
  }

  follow(index) {
    if (!this.el.firstChild) this.el.append(table(TITLES.with(TITLES.indexOf("AD"), this.measure.name), this.steps.map((step, i) => stepCells(step, i, this.measure)), 2));
    const row = this.el.firstChild.rows[index + 1];
    this.el.querySelector("[aria-current]")?.removeAttribute("aria-current");
    row.setAttribute("aria-current", "step");
    const offset = row.offsetTop - this.el.scrollTop;
    if (offset < 30 || offset > this.el.clientHeight - 30) this.el.scrollTop = row.offsetTop - this.el.clientHeight / 2;
  }
}

const stepCells = (step, index, measure) => [
  whole(index + 1),
  shorten(step.name, 28),
  step.group ? h("span.badge", { style: { "--tone": step.colour } }, whole(step.group)) : "",
  measure.text(step.ad),
  ...step.errors.map((error) => errorText(error, 2)),
  step.kept ? `${step.units.length} of ${step.tried}` : "dropped",
  whole(step.epochs),
  step.stop,
];
