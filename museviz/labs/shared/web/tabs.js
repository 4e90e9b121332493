// The tabs under the transport.
import { h } from "./dom.js";

export class Tabs {
  /** `titles` maps each tab to its name and help, and `panels` those on offer to their content; `tools` stand at the right of the strip. */
  constructor(titles, panels, tools, onSelect) {
    this.onSelect = onSelect;
    this.names = Object.keys(titles).filter((name) => panels[name]);
    this.buttons = this.names.map((name) =>
      h("button", { role: "tab", title: titles[name][1], onclick: () => this.select(name) }, titles[name][0]),
    );
    this.panels = this.names.map((name) => h(`.panel.${name}`, { role: "tabpanel", "aria-label": titles[name][0] }, panels[name]));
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
