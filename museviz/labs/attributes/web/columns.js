// Which columns matter and how many are enough, and a training on the ticked ones beside one on all.
import { fixed, h, whole } from "../../shared/web/dom.js";
import { saveText } from "../../shared/web/images.js";
import { errorText, table } from "./words.js";

const COLUMN_HELP = {
  rank: "First come the columns that the network clearly needs, then the others by what they add to Wilks’ Λ.",
  "over splits": "Its best and worst rank when other rows are used. A short bar is a steady rank.",
  "lost without it":
    "Points of error gained on held-out rows when this column, and any that say the same, are shuffled.",
};
const MOST_TWINS_NAMED = 2;

export class ColumnsView {
  constructor(chart, ask) {
    this.ask = ask;
    this.ticked = new Set();
    this.rows = [];
    this.without = [];
    const action = (label, title, onclick, kind = "") => h(`button${kind}`, { title, onclick }, label);
    const train = () => ask({ columns: [...this.ticked] });
    const download = () => ask({ download: [...this.ticked] });
    this.train = action("", "Train on the ticked columns alone, and compare with all.", train, ".primary");
    this.back = action("Use all again", "Go back to training on every column.", () => ask({ columns: [] }), ".link");
    this.download = action("Download their table", "Every row of the ticked columns and the label, as CSV.", download);
    this.count = h("select", {
      title: "Tick this many of the best columns.",
      "aria-label": "Columns ticked",
      onchange: () => this.tick(this.rows.slice(0, Number(this.count.value)).map((row) => row.column)),
    });
    const save = () => saveText("ranking.csv", this.csv);
    const saveRanking = action("Download this list", "The ranking, as CSV.", save, ".link");
    this.resume = action("Rank the columns", "Start the ranking again.", () => ask({ again: true }));
    this.verdict = h("p.enough", { role: "status" });
    this.warnings = h("div");
    this.leftOut = h("p.soft");
    this.refusal = h("p.refusal", { role: "alert", hidden: true });
    this.list = h(".column-list.scroll", { tabindex: 0, role: "region", "aria-label": "Columns, best first" });
    this.method = h("span.soft");
    this.models = h(".models");
    this.ranked = [
      h("div", {}, this.list, h("p.method", {}, this.method, " ", saveRanking)),
      h("div", {}, chart),
      h(".actions", {}, this.train, this.count, this.download),
    ];
    const [list, curve, actions] = this.ranked;
    const summary = h(".summary", {}, this.verdict, this.resume, this.warnings, this.leftOut);
    const choice = h(".choice", {}, curve, actions, this.refusal, this.models);
    this.el = h(".choosing", {}, summary, list, choice);
  }

  setScene({ without, whole: all }) {
    this.without = without;
    this.refusal.hidden = true;
    this.back.hidden = !all;
    this.leftOut.hidden = !without.length;
    const putBack = { title: "Rank and train with these columns again.", onclick: () => this.ask({ without: [] }) };
    this.leftOut.replaceChildren(`Left out: ${without.join(", ")}. `, h("button.link", putBack, "Put back"));
  }

  showRanking({ verdict, warnings = [], rows = [], sizes = [], used, csv, stopped, failure }) {
    Object.assign(this, { rows, sizes, csv });
    this.resume.hidden = !stopped;
    const waiting = stopped ? "The ranking was stopped." : "Ranking the columns on held-out rows…";
    this.verdict.textContent = verdict ?? failure ?? waiting;
    this.verdict.classList.toggle("soft", !verdict && !failure);
    this.warnings.replaceChildren(...warnings.map((text) => h("p.notes", {}, text)));
    this.el.classList.toggle("unranked", !verdict);
    for (const part of this.ranked) part.inert = !verdict;
    this.list.replaceChildren(verdict ? this.listOf(rows) : "");
    this.method.textContent = verdict
      ? `From ${used[1]} splits of the ${whole(used[0])} training and validation rows. No test row has a say.`
      : "";
    this.tick(this.trained?.length ? this.trained : this.recommended);
    this.drawModels();
  }

  showModels(compared) {
    this.compared = compared;
    if (compared.rows && `${compared.columns}` !== `${this.trained}`) {
      this.trained = compared.columns;
      this.tick(this.trained.length ? this.trained : this.recommended);
    }
    this.drawModels();
  }

  refuse(text) {
    this.refusal.hidden = false;
    this.refusal.textContent = text;
    this.refusal.scrollIntoView({ block: "nearest" });
  }

  get recommended() {
    return this.rows.filter((row) => row.keep).map((row) => row.column);
  }

  tick(names) {
    this.ticked = new Set(names);
    const { rows, ticked } = this;
    for (const [i, box] of this.list.querySelectorAll("input").entries()) box.checked = ticked.has(rows[i].column);
    this.train.textContent = ticked.size === 1 ? "Train on this column" : `Train on these ${whole(ticked.size)}`;
    this.train.disabled = this.download.disabled = !ticked.size;
    const isBest = rows.every((row, i) => ticked.has(row.column) === i < ticked.size);
    const chosen = isBest && this.sizes?.includes(ticked.size) ? ticked.size : "";
    const option = (value, text) => h("option", { value, selected: value === chosen, disabled: !value }, text);
    const star = (size) => (size === this.recommended.length ? " ★" : "");
    const options = (this.sizes ?? []).map((size) => option(size, `the best ${whole(size)}${star(size)}`));
    this.count.replaceChildren(...(chosen ? [] : [option("", "your choice")]), ...options);
  }

  listOf(rows) {
    const most = Math.max(1, ...rows.map((row) => row.loss));
    const toggle = (name, on) => this.tick([...this.ticked].filter((other) => other !== name).concat(on ? [name] : []));
    const cells = rows.map((row) => {
      const title = `Train on ${row.column}`;
      const box = h("input", { type: "checkbox", title, onchange: () => toggle(row.column, box.checked) });
      const { best_rank: best, worst_rank: worst } = row;
      const span = meter((best - 1) / rows.length, (worst - best + 1) / rows.length, "var(--soft)");
      const loss = `${fixed(row.loss, 1).replace("−0.0", "0.0")} ± ${fixed(row.loss_se, 1)}`;
      return [
        whole(row.rank),
        h(".named", {}, h("label", { title: row.column }, box, h("span", {}, row.column)), this.remarksOn(row)),
        h(".gauge", {}, span, best === worst ? whole(best) : `${whole(best)}–${whole(worst)}`),
        h(".gauge", {}, meter(0, Math.max(0, row.loss) / most, "var(--accent)"), loss),
      ];
    });
    const heads = Object.entries(COLUMN_HELP).map(([name, title]) => h("span", { title }, name));
    return table([heads[0], "column", ...heads.slice(1)], cells, Infinity);
  }

  remarksOn({ column, values, same_as: twins, leak, constant }) {
    const badge = (text, tone, title) => h("span.badge", { style: { "--tone": tone }, title }, text);
    const more = twins.length > MOST_TWINS_NAMED ? ` and ${whole(twins.length - MOST_TWINS_NAMED)} more` : "";
    const named = twins.slice(0, MOST_TWINS_NAMED).join(", ");
    const leaveOut = () => this.ask({ without: [...this.without, column] });
    return [
      values > 1 && h("span.soft", {}, `${whole(values)} values`),
      constant && badge("constant", "var(--soft)", "It has one value in every row that was looked at."),
      twins.length > 0 && badge(`same as ${named}${more}`, "var(--accent)", `Says the same as ${twins.join(", ")}.`),
      leak && badge("leak?", "var(--bad)", "Alone, it all but gives the label away."),
      leak && h("button.link", { title: "Rank and train without this column.", onclick: leaveOut }, "Leave out"),
    ];
  }

  drawModels() {
    const { rows, tested, columns, lacking } = this.compared ?? {};
    if (!rows) return this.models.replaceChildren();
    const all = this.without.length ? "all the others" : "all columns";
    const names = columns.length ? [`the ${whole(columns.length)} chosen`, all] : [all];
    const titles = ["test error", "ITID", "logistic regression", "random forest"].slice(0, 1 + rows[0].length);
    const cells = rows.map((errors, i) => [h("b", {}, names[i]), ...errors.map((error) => errorText(error))]);
    const advised = new Set(this.recommended);
    const other = advised.size !== columns.length || columns.some((name) => !advised.has(name));
    const notes = [
      `All meet the same ${whole(tested)} test rows, so one row is ${fixed(100 / tested, tested > 1000 ? 2 : 1)} points.`,
      columns.length > 0 &&
        advised.size > 0 &&
        other &&
        "This split recommends other columns. If yours were chosen on another split, it saw some of these test rows.",
      lacking,
    ];
    this.models.replaceChildren(table(titles, cells), h("p.soft", {}, notes.filter(Boolean).join(" "), " ", this.back));
  }
}

function meter(start, length, background) {
  const style = { left: `${100 * start}%`, width: `max(2px, ${100 * length}%)`, background };
  return h(".bar", {}, length > 0 && h("i", { style }));
}
