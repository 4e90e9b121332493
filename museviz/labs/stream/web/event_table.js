// The table of events, with its filters. It shows a page at a time, and turns to the cursor's page.
import { clamp, countUpTo, h, setText, whole } from "../../shared/web/dom.js";
import { badge, describeEvent } from "./why.js";

const PAGE = 10;

export class EventTable {
  constructor(onJump) {
    this.onJump = onJump;
    this.hiddenKinds = new Set();
    this.kinds = h(".chips", { role: "group", "aria-label": "Kinds of event to list" });
    this.layer = h("select", { title: "List one layer's events.", "aria-label": "Layer", onchange: () => this.filter() });
    this.body = h("tbody");
    this.count = h("span.soft");
    const turn = (label, title, by) => h("button", { title, "aria-label": title, onclick: () => this.turnTo(this.page + by) }, label);
    this.el = h(
      "section.events",
      {},
      this.kinds,
      h(".scroll", {}, h("table", {}, h("thead", {}, h("tr", {}, h("th.number", {}, "row"), h("th", {}, "event"), h("th", {}, "of"))), this.body)),
      h(".pager", {}, this.layer, this.count, turn("‹", "Earlier events", -1), turn("›", "Later events", 1)),
    );
  }

  setReel(reel) {
    this.reel = reel;
    const { events, kinds, units } = reel.scene;
    const chip = (kind, count) => {
      const onchange = ({ target }) => (this.hiddenKinds[target.checked ? "delete" : "add"](kind), this.filter());
      return h("label", {}, h("input", { type: "checkbox", checked: !this.hiddenKinds.has(kind), onchange }), `${kind} ${whole(count)}`);
    };
    const counts = kinds.map((kind) => [kind, events.kind.filter((other) => other === kind).length]);
    this.kinds.replaceChildren(...counts.filter(([, count]) => count).map((pair) => chip(...pair)));
    const part = reel.scene.part_name.toLowerCase();
    const chosen = Number(this.layer.value);
    const option = (n) => h("option", { value: n, selected: n === chosen }, n ? `${part} ${n}` : `all ${part}s`);
    this.layer.replaceChildren(option(0), ...units.map((_, i) => option(i + 1)));
    this.filter();
  }

  filter() {
    const { row, kind, layer } = this.reel.scene.events;
    const wanted = Number(this.layer.value);
    this.listed = row.map((_, i) => i).filter((i) => !this.hiddenKinds.has(kind[i]) && (!wanted || layer[i] === wanted));
    this.rows = this.listed.map((i) => row[i]);
    this.current = null;
    this.follow(this.cursor ?? 0);
  }

  follow(cursor) {
    this.cursor = cursor;
    const current = countUpTo(this.rows, cursor) - 1;
    if (current === this.current) return;
    this.current = current;
    this.turnTo(Math.floor(current / PAGE));
  }

  turnTo(page) {
    this.page = clamp(page, 0, Math.max(0, Math.ceil(this.listed.length / PAGE) - 1));
    const { events } = this.reel.scene;
    const first = this.page * PAGE;
    const shown = this.listed.slice(first, first + PAGE);
    const focused = [...this.body.children].findIndex((line) => line.matches(":focus-within"));
    const line = (i, n) =>
      h(
        "tr",
        { "aria-current": first + n === this.current && "true", onclick: () => this.onJump(events.row[i]) },
        h("td.number", {}, h("button.link", { title: "Go to this row." }, whole(events.row[i]))),
        h("td", {}, badge(events.kind[i])),
        h("td.wide", {}, describeEvent(this.reel.scene, i), events.time[i] && h("div.soft", {}, events.time[i])),
      );
    this.body.replaceChildren(...shown.map(line));
    this.body.children[focused]?.querySelector("button").focus();
    setText(this.count, shown.length ? `${whole(first + 1)}–${whole(first + shown.length)} of ${whole(this.listed.length)}` : "no events");
  }
}
