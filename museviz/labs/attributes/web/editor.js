// The order and the groups, to edit by hand: as chips or as the paper's notation.
import { clamp, h, shorten, whole } from "../../shared/web/dom.js";
import { reorderByPointer } from "./dragging.js";
import { errorText, notation, table } from "./words.js";

const MOST_CHIPS = 400; // more features than this are edited as text alone

export class OrderEditor {
  constructor(ask) {
    const action = (label, title, onclick, kind = "") => h(`button${kind}`, { title, onclick }, label);
    const submit = (kind) => this.text.value.trim() && ask({ [kind]: this.text.value });
    this.text = h("textarea", {
      rows: 1,
      spellcheck: "false",
      "aria-label": "Order and groups",
      title: "Feature numbers from 1, with each group in brackets; Enter trains them.",
      oninput: () => this.readText(),
      onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), submit("groups")),
    });
    this.chips = h(".feature-chips", { role: "group", "aria-label": "Features in order" });
    reorderByPointer(this.chips, ".chip", (from, to) => this.move(from, to));
    this.hint = h(
      "p.soft",
      {},
      h("span.with-mouse", {}, "Drag a feature to move it, and click between two to join or part them. Or use the keys: arrows choose, Shift + arrows move, Enter joins."),
      h("span.with-touch", {}, "Drag a feature to move it, or tap it and then its new place. Tap between two to join or part them."),
    );
    this.untrained = h("span.soft", { role: "status" });
    this.paper = action("Paper's groups", "Fill in the groups quoted from the paper.", () => this.setText(this.scene.paper.groups));
    this.reset = action("Reset", "Go back to the approach's own order and groups.", () => (this.setScene(this.scene), ask({ reset: true })));
    const actions = h(
      ".actions",
      {},
      action("Train these groups", "Train on exactly these groups, and compare.", () => submit("groups"), ".primary"),
      action("Find groups in this order", "Keep only the order, let the method group it, and compare.", () => submit("order")),
      this.paper,
      this.reset,
      this.untrained,
    );
    this.results = h(".results", { tabindex: 0, role: "region", "aria-label": "Results" });
    this.refusal = h("p.refusal", { role: "alert", hidden: true });
    this.el = h(".editor", {}, this.hint, this.chips, h(".typing", {}, this.text, actions), this.refusal, this.results);
  }

  /** Groups that were edited and not yet trained outlast a change of settings. The same scene again resets them. */
  setScene(scene) {
    const before = this.scene;
    const subject = ({ name, numbers, plan }) => JSON.stringify([name, numbers, plan]);
    const edited = before && before !== scene && this.text.value !== before.results[0].notation;
    const draft = edited && subject(before) === subject(scene) ? this.text.value : null;
    this.scene = scene;
    this.chips.classList.toggle("many", scene.features.length > 40);
    this.paper.hidden = !scene.paper;
    this.hint.hidden = this.chips.hidden = scene.features.length > MOST_CHIPS;
    this.setText(scene.results[0].notation);
    if (draft) this.setText(draft);
    const rows = scene.results.map(({ title, notation: text, errors, groups, units }, i) => [
      h(i ? "b.before" : "b", {}, title),
      h("span", { title: text }, shorten(text, 34)),
      whole(groups),
      whole(units),
      ...errors.map((error) => errorText(error, 2)),
    ]);
    this.results.replaceChildren(table(["result", "order", "groups", "units", "training", "validation", "test error"], rows, 2), scene.comparison ? h("p.soft", {}, scene.comparison) : "");
  }

  refuse(text) {
    Object.assign(this.refusal, { hidden: !text, textContent: text });
    this.text.setAttribute("aria-invalid", Boolean(text));
    if (text) this.refusal.scrollIntoView({ block: "nearest" });
  }

  setText(text) {
    this.text.value = text;
    this.readText();
  }

  /** The chips follow the text whenever it names each feature once. The server has the last word on it. */
  readText() {
    this.refuse("");
    this.markUntrained();
    const count = this.scene.features.length;
    const groups = (this.text.value.match(/\([^)]*\)|\d+/g) ?? []).map((group) => (group.match(/\d+/g) ?? []).map((n) => this.scene.numbers.indexOf(Number(n))));
    const order = groups.flat();
    const sound = order.length === count && new Set(order).size === count && order.every((feature) => feature >= 0 && feature < count);
    this.chips.inert = !sound;
    if (!sound) return;
    this.order = order;
    this.joined = groups.flatMap((group) => group.map((_, i) => i > 0)); // whether each place is in the group before
    this.drawChips();
  }

  markUntrained() {
    this.untrained.textContent = this.text.value === this.scene.results[0].notation ? "" : "Not trained yet.";
  }

  get groups() {
    const groups = [];
    this.order.forEach((feature, place) => (this.joined[place] ? groups.at(-1).push(feature) : groups.push([feature])));
    return groups;
  }

  /** No other feature changes its group. This one keeps its own while it touches it, joins one that it lands inside, or else stands alone. */
  move(from, to) {
    to = clamp(to, 0, this.order.length - 1);
    const owners = this.groups.flatMap((group, number) => group.map(() => number));
    const [own] = owners.splice(from, 1);
    const [left, right] = [owners[to - 1], owners[to]];
    owners.splice(to, 0, left === own || right === own ? own : left === right ? left : -1);
    this.order.splice(to, 0, ...this.order.splice(from, 1));
    this.joined = owners.map((owner, place) => place > 0 && owner === owners[place - 1]);
    this.edited(to);
  }

  toggle(place) {
    if (place > 0) this.joined[place] = !this.joined[place];
    this.edited(place);
  }

  edited(place) {
    this.refuse("");
    this.text.value = notation(this.groups, this.scene.numbers);
    this.markUntrained();
    this.drawChips();
    this.focus(place);
  }

  focus(place) {
    const chips = [...this.chips.querySelectorAll(".chip")];
    if (!chips[place]) return;
    chips.forEach((chip, i) => (chip.tabIndex = i === place ? 0 : -1));
    chips[place].focus();
  }

  drawChips() {
    if (this.chips.hidden) return;
    const { features, numbers, colours } = this.scene;
    let group = -1;
    const parts = this.order.map((feature, place) => {
      const joined = this.joined[place];
      group += !joined;
      const style = { "--tone": colours[group % colours.length] };
      const chip = h(
        "span.chip",
        {
          role: "button",
          tabindex: place ? -1 : 0,
          title: `${features[feature]}, in group ${group + 1}`,
          onkeydown: (event) => this.key(event, place),
        },
        h("b", {}, `${numbers[feature]}`),
        features.length <= 40 && ` ${shorten(features[feature], 12)}`,
      );
      const title = joined ? "Part these two features." : "Join these two features in one group.";
      const joint = place > 0 && h("button.joint", { title, "aria-label": title, tabindex: -1, onclick: () => this.toggle(place) }, joined ? "–" : "+");
      return h(`span.place${joined ? ".joined" : ""}${this.joined[place + 1] ? ".continued" : ""}`, { style }, joint, chip);
    });
    this.chips.replaceChildren(...parts);
  }

  key(event, place) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.shiftKey) this.move(place, place + by);
    else if (by) this.focus(place + by);
    else if (event.key === "Enter" || event.key === " ") this.toggle(place);
    else return;
    event.preventDefault();
    event.stopPropagation(); // These keys would also move the transport.
  }
}
