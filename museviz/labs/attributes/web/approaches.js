// The five approaches over several seeds, beside the published figures.
import { fixed, h } from "../../shared/web/dom.js";
import { table } from "./words.js";

const SEED_COUNTS = [5, 10, 20];

export class ApproachesView {
  constructor(chart, ask) {
    this.seeds = h(
      "select",
      { title: "How many seeds each approach is run with.", "aria-label": "Seeds", onchange: () => ask({ seeds: Number(this.seeds.value) }) },
    );
    this.resume = h("button", { title: "Run the seeds that are still missing.", onclick: () => ask({ again: true }) }, "Run the rest");
    [this.state, this.figures, this.chart] = [h("span.soft"), h("div"), h("div", {}, chart)];
    this.el = h(".comparison", {}, this.chart, h("div", {}, h(".actions", {}, this.seeds, this.state, this.resume), this.figures));
  }

  setSeeds(seeds) {
    const counts = [...new Set([...SEED_COUNTS, seeds])].sort((a, b) => a - b);
    this.seeds.replaceChildren(...counts.map((value) => h("option", { value, selected: value === seeds }, `${value} seeds`)));
  }

  show(comparison) {
    const { seeds = 0, rows, paper, stopped, failure, verdict } = comparison ?? {};
    this.ready = Boolean(rows);
    this.resume.hidden = !stopped;
    this.state.textContent = seeds >= Number(this.seeds.value) ? "" : `${seeds} done`;
    this.chart.style.visibility = rows ? "" : "hidden";
    if (!rows) return this.figures.replaceChildren(failure ? h("p.refusal", { role: "alert" }, failure) : h("p.soft", {}, stopped ? "Stopped before the first seed was done." : "Training the five approaches…"));
    const cells = rows.map(([title, mean, spread, low, high, quoted]) => [
      title,
      fixed(mean),
      fixed(spread),
      `${fixed(low, 1)}–${fixed(high, 1)}`,
      ...(paper ? [h("span.quoted", {}, fixed(quoted))] : []),
    ]);
    const source = paper
      ? `Quoted figures are from Table ${paper.table} of Liu, Wang, Guan and Man (2015): means of ${paper.runs} runs, on other splits than ours.`
      : "The paper has no figures for this data, or not with these columns and this criterion.";
    this.figures.replaceChildren(
      h(verdict ? "p.winner" : "p.soft", { role: "status" }, verdict ?? `No verdict until all ${this.seeds.value} seeds have run.`),
      table(["test error, %", "mean", "sd", "range", ...(paper ? ["quoted"] : [])], cells),
      h("p.soft", {}, "Each seed gives all five approaches the same split. The verdict compares them seed by seed. All splits share this table’s rows, so it says nothing of other data."),
      h("p.soft", {}, source),
    );
  }
}
