// Which columns matter and how many are enough, and a training on the ticked ones beside one on all.
import { fixed, h, whole } from "../../shared/web/dom.js";
import { fileName, saveText } from "../../shared/web/images.js";
import { errorText, table } from "./words.js";

const COLUMN_HELP = {
  rank: "First come the columns that the network clearly needs, then the others by what they add to Wilks’ Λ.",
  "over splits": "Its best and worst rank when other rows are used. A short bar is a steady rank.",
  "error alone": "The error on held-out rows of a guess from this column alone.",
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
    this.trust = [];
    this.boxes = new Map();
    this.extraTicks = new Map();
    const action = (label, title, onclick, kind = "") => h(`button${kind}`, { title, onclick }, label);
    const train = () => ask({ columns: [...this.ticked] });
    const download = () => {
      const extras = [...this.extras.querySelectorAll(":checked")].map((box) => box.value);
      ask({ download: [...this.ticked, ...extras], file: fileName("csv", this.name, "columns") });
    };
    const useAll = () => {
      this.train.focus();
      ask({ columns: [] });
    };
    this.train = action("", "Train on the ticked columns alone, and compare with all.", train, ".primary");
    this.back = action("Use all again", "Go back to training on every column.", useAll, ".link");
    this.download = action("Download their table", "Every row of the ticked columns and the label, as CSV.", download);
    this.count = h("select", {
      title: "Tick this many of the best columns.",
      "aria-label": "Columns ticked",
      onchange: () => this.tick(this.rows.slice(0, Number(this.count.value)).map((row) => row.column)),
    });
    const save = () => saveText(fileName("csv", this.name, "ranking"), this.csv);
    const saveRanking = action("Download this list", "The ranking, as CSV.", save, ".link");
    this.resume = action("Rank the columns", "Start the ranking again.", () => this.rankAgain({ again: true }));
    this.verdict = h("p.enough", { role: "status", tabindex: -1 });
    this.extras = h(".extras", { role: "group", "aria-label": "Also in the downloaded table", hidden: true });
    this.warnings = h("div");
    this.leftOut = h("p.soft");
    this.refusal = h("p.refusal", { role: "alert", hidden: true });
    this.list = h(".column-list.scroll", { tabindex: 0, role: "region", "aria-label": "Columns, best first" });
    this.method = h("span.soft");
    this.models = h(".models");
    this.ranked = [
      h("div", {}, this.list, h("p.method", {}, this.method, " ", saveRanking)),
      h("div", {}, chart),
      h(".actions", {}, this.train, this.count, this.download, this.extras),
    ];
    const [list, curve, actions] = this.ranked;
    const summary = h(".summary", {}, this.verdict, this.resume, this.warnings, this.leftOut);
    const choice = h(".choice", {}, curve, actions, this.refusal, this.models);
    this.el = h(".choosing", {}, summary, list, choice);
  }

  setScene({ name, without, trust = [], whole: all }) {
    if (name !== this.name) this.extraTicks.clear();
    Object.assign(this, { name, without, trust });
    this.refusal.hidden = true;
    this.back.hidden = !all;
    this.leftOut.hidden = !without.length;
    const entries = without.map((column) => {
      const onclick = () => this.rankAgain({ without: without.filter((other) => other !== column) });
      const about = { title: "Rank and train with this column again.", "aria-label": `Put back ${column}`, onclick };
      return h("span.left-out", {}, column, " ", h("button.link", about, "Put back"));
    });
    this.leftOut.replaceChildren("Left out: ", ...entries);
  }

  /** The pressed button goes with the list, so the focus waits on the verdict, and then returns to that `line`. */
  rankAgain(message, line) {
    this.lineToFocus = line;
    this.verdict.focus({ preventScroll: true });
    this.ask(message);
  }

  returnFocus() {
    const buttons = this.list.querySelectorAll(".leave-out");
    if (this.lineToFocus != null && this.verdict.matches(":focus")) {
      buttons[Math.min(this.lineToFocus, buttons.length - 1)].focus({ preventScroll: true });
    }
    this.lineToFocus = null;
  }

  /** Columns that were not ranked, such as an id, which the downloaded table may have too. */
  showExtras(extras) {
    const labels = extras.map(({ name, why, isId }) => {
      const box = h("input", {
        type: "checkbox",
        value: name,
        checked: this.extraTicks.get(name) ?? isId,
        title: `Put ${name} in the table too. It is not ranked, because ${why}.`,
        onchange: () => this.extraTicks.set(name, box.checked),
      });
      return h("label", { title: box.title }, box, h("span", {}, name));
    });
    this.extras.hidden = !extras.length;
    this.extras.replaceChildren(h("span.soft", {}, "Also in the table:"), ...labels);
  }

  showRanking({ verdict, warnings = [], rows = [], sizes = [], enough, used, csv, stopped, failure }) {
    Object.assign(this, { rows, sizes, enough, csv, ready: Boolean(verdict) });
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
    if (verdict) this.returnFocus();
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
    for (const [column, box] of this.boxes) box.checked = ticked.has(column);
    this.train.textContent = ticked.size === 1 ? "Train on this column" : `Train on these ${whole(ticked.size)}`;
    this.train.disabled = this.download.disabled = !ticked.size;
    const isBest = rows.every((row, i) => ticked.has(row.column) === i < ticked.size);
    const chosen = isBest && this.sizes?.includes(ticked.size) ? ticked.size : "";
    const option = (value, text) => h("option", { value, selected: value === chosen, disabled: !value }, text);
    const star = (size) => (size === this.enough ? " ★" : "");
    const options = (this.sizes ?? []).map((size) => option(size, `the best ${whole(size)}${star(size)}`));
    this.count.replaceChildren(...(chosen ? [] : [option("", "your choice")]), ...options);
  }

  listOf(rows) {
    const most = Math.max(1, ...rows.map((row) => row.loss));
    const toggle = (name, on) => this.tick([...this.ticked].filter((other) => other !== name).concat(on ? [name] : []));
    // Suspected leaks have no rank, and stand first so that they are seen.
    const lines = [...rows.filter(isLeak), ...rows.filter((row) => !isLeak(row))];
    this.boxes.clear();
    const cells = lines.map((row, line) => {
      const title = `Train on ${row.column}`;
      const box = h("input", { type: "checkbox", title, onchange: () => toggle(row.column, box.checked) });
      this.boxes.set(row.column, box);
      const label = h("label", { title: row.column }, box, h("span", {}, row.column));
      const named = h(".named", {}, label, this.remarksOn(row, line));
      const leaveOut = h(
        "button.link.leave-out",
        {
          title: "Rank and train without this column.",
          "aria-label": `Leave out ${row.column}`,
          onclick: () => this.rankAgain({ without: [...this.without, row.column] }, line),
        },
        "Leave out",
      );
      if (isLeak(row)) return ["–", named, "", errorText(row.alone), "", leaveOut];
      const { best_rank: best, worst_rank: worst } = row;
      const span = meter((best - 1) / rows.length, (worst - best + 1) / rows.length, "var(--soft)");
      const loss = `${fixed(row.loss, 1).replace("−0.0", "0.0")} ± ${fixed(row.loss_se, 1)}`;
      return [
        whole(row.rank),
        named,
        h(".gauge", {}, span, best === worst ? whole(best) : `${whole(best)}–${whole(worst)}`),
        errorText(row.alone),
        h(".gauge", {}, meter(0, Math.max(0, row.loss) / most, "var(--accent)"), loss),
        leaveOut,
      ];
    });
    const heads = Object.entries(COLUMN_HELP).map(([name, title]) => h("span", { title }, name));
    return table([heads[0], "column", ...heads.slice(1), h("span.unseen", {}, "action")], cells, Infinity);
  }

  remarksOn({ column, values, same_as: twins, leak, trusted, constant, others }, line) {
    const badge = (text, tone, title) => h("span.badge", { style: { "--tone": tone }, title }, text);
    const more = twins.length > MOST_TWINS_NAMED ? ` and ${whole(twins.length - MOST_TWINS_NAMED)} more` : "";
    const named = twins.slice(0, MOST_TWINS_NAMED).join(", ");
    const trust = trusted ? this.trust.filter((other) => other !== column) : [...this.trust, column];
    const [action, title] = trusted
      ? ["Distrust", "Take it out of the ranking again."]
      : ["Trust it", "It is known before the label is, so put it back in the ranking."];
    const outdoes = others != null && !leak;
    return [
      values > 1 && h("span.soft", {}, `${whole(values)} values`),
      constant && badge("constant", "var(--soft)", "It has one value in every row that was looked at."),
      twins.length > 0 && badge(`same as ${named}${more}`, "var(--accent)", `Says the same as ${twins.join(", ")}.`),
      outdoes && badge("beats the rest", "var(--warn)", `Together, the others get ${errorText(others)} wrong.`),
      leak && badge(trusted ? "trusted" : "leak?", "var(--bad)", "Alone, it all but gives the label away."),
      leak && h("button.link", { title, onclick: () => this.rankAgain({ trust }, line) }, action),
    ];
  }

  drawModels() {
    const { rows, tested, columns, comparison, lacking } = this.compared ?? {};
    if (!rows) return this.models.replaceChildren();
    const all = this.without.length ? "all not left out" : "all columns";
    const names = columns.length ? [`the ${whole(columns.length)} chosen`, all] : [all];
    const titles = ["test error", "ITID", "logistic regression", "random forest"].slice(0, 1 + rows[0].length);
    const cells = rows.map((errors, i) => [h("b", {}, names[i]), ...errors.map((error) => errorText(error))]);
    const advised = new Set(this.recommended);
    const other = advised.size !== columns.length || columns.some((name) => !advised.has(name));
    const leaks = this.rows.filter(isLeak).map((row) => row.column);
    const notes = [
      comparison,
      leaks.length > 0 && `The row “${all}” includes what looks like a leak: ${leaks.join(", ")}.`,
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

const isLeak = (row) => row.leak && !row.trusted;

function meter(start, length, background) {
  const style = { left: `${100 * start}%`, width: `max(2px, ${100 * length}%)`, background };
  return h(".bar", {}, length > 0 && h("i", { style }));
}
