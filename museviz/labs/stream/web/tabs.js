// The tabs under the transport.
import { h } from "../../shared/web/dom.js";

const TITLES = {
  tracks: ["Tracks", "The run's signals over time."],
  row: ["This row", "One row, from input to score."],
  lives: ["Lives and events", "Each unit from birth to pruning, and the table of events."],
  features: ["Features", "Which features tell the classes apart, window by window."],
  whatif: ["What if?", "Fork the run at the cursor, or pin it."],
  export: ["Export", "Take the run away as code, tables or a replay."],
};

export class Tabs {
  /** `panels` maps each tab on offer to its content; `tools` stand at the right of the strip. */
  constructor(panels, tools, onSelect) {
    this.onSelect = onSelect;
    this.names = Object.keys(TITLES).filter((name) => panels[name]);
    this.buttons = this.names.map((name) =>
      h("button", { role: "tab", title: TITLES[name][1], onclick: () => this.select(name) }, TITLES[name][0]),
    );
    this.panels = this.names.map((name) => h(`.panel.${name}`, { role: "tabpanel", "aria-label": TITLES[name][0] }, panels[name]));
    const onkeydown = ({ key }) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (!by) return;
      const index = (this.names.indexOf(this.current) + by + this.names.length) % this.names.length;
      this.select(this.names[index]);
      this.buttons[index].focus();
    };
    this.el = h(".tabs", {}, h(".strip", {}, h(".names", { role: "tablist", onkeydown }, this.buttons), tools), this.panels);
  }

  select(name) {
    this.current = this.names.includes(name) ? name : this.names[0];
    this.names.forEach((other, i) => {
      const open = other === this.current;
      this.buttons[i].setAttribute("aria-selected", open);
      this.buttons[i].tabIndex = open ? 0 : -1;
      // Put away, not hidden: a chart that has no width cannot be laid out.
      this.panels[i].classList.toggle("away", !open);
      this.panels[i].inert = !open;
    });
    this.onSelect(this.current);
  }
}
