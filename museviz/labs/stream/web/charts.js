// Bokeh's charts, each tab's a document of its own that the server only sends new columns to.
import { h } from "../../shared/web/dom.js";

export class Charts {
  constructor(onViews) {
    this.onViews = onViews;
    this.holders = { tracks: h("div"), lives: h("div"), features: h("div") };
    this.roots = {};
    this.views = {};
    this.queue = Promise.resolve();
  }

  /** One at a time, since a tab's first showing has to wait for Bokeh. */
  show(message) {
    return (this.queue = this.queue.then(() => this.apply(message)));
  }

  async apply({ tab, blank, plots, changes }) {
    if (!this.roots[tab]) {
      const manager = await Bokeh.embed.embed_item(blank, this.holders[tab]);
      const [root] = manager.roots;
      this.roots[tab] = root;
      this.views[tab] = plots.map((id) => manager.get_one_by_id(id));
      this.onViews(this.views);
    }
    const { document } = this.roots[tab].model;
    for (const [id, values] of changes) document.get_model_by_id(id).setv(revived(values));
  }

  dispose() {
    for (const root of Object.values(this.roots)) root.remove();
  }
}

/** JSON has neither NaN, which leaves a gap in a line, nor keys that are numbers. */
function revived({ data, major_label_overrides: labels, ...values }) {
  const gaps = (value) => (Array.isArray(value) ? value.map(gaps) : (value ?? NaN));
  if (data) values.data = Object.fromEntries(Object.entries(data).map(([name, column]) => [name, gaps(column)]));
  if (labels) values.major_label_overrides = new Map(Object.entries(labels).map(([at, text]) => [Number(at), text]));
  return values;
}
