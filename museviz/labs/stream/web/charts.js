// Bokeh's charts, each tab's a document of its own that the server only sends new columns to.
import { clamp, h } from "../../shared/web/dom.js";

// These three are in pixels, and the first two are as in track_chart.py.
const [TRACK_HEADER, TRACK_AXIS, LEAST_TRACK] = [19, 36, 60];

export class Charts {
  /** The charts fill the window under `stage`. */
  constructor(stage, onViews) {
    Object.assign(this, { stage, onViews, scales: {}, large: null });
    this.holders = { tracks: h(".holder"), lives: h(".holder"), features: h(".holder") };
    this.enlargers = h(".enlargers");
    this.refit = () => Object.keys(this.views).forEach((tab) => this.fit(tab));
    // Nothing tells of a lesson or a notice that comes or goes above the stage.
    this.timer = setInterval(() => this.room() !== this.fitted && this.refit(), 400);
    this.roots = {};
    this.views = {};
    this.queue = Promise.resolve();
  }

  /** One at a time, since a tab's first showing has to wait for Bokeh. */
  show(message) {
    return (this.queue = this.queue.then(() => this.apply(message)));
  }

  /** Dim the charts, which are of another run, until the next come. */
  wait() {
    for (const holder of Object.values(this.holders)) holder.classList.toggle("outdated", holder.hasChildNodes());
  }

  async apply({ tab, blank, plots, changes, scales }) {
    // Another kind of model has another number of tracks, and each number has its own blank charts.
    if (this.roots[tab]?.model.id !== blank.root_id) {
      this.remove(tab);
      const manager = await Bokeh.embed.embed_item(blank, this.holders[tab]);
      const [root] = manager.roots;
      this.roots[tab] = root;
      this.views[tab] = plots.map((id) => manager.get_one_by_id(id));
      this.onViews(this.views);
    }
    const { document } = this.roots[tab].model;
    for (const [id, values] of changes) document.get_model_by_id(id).setv(revived(values));
    this.scales[tab] = scales;
    this.holders[tab].classList.remove("outdated");
    this.fit(tab);
  }

  /** The pixels that are left for charts, when the page is scrolled to its top. */
  room() {
    const strip = this.stage.querySelector(".strip").getBoundingClientRect();
    if (document.querySelector(".jp-Notebook")) return 370;
    let scrolled = 0;
    for (let node = this.stage; node; node = node.parentNode ?? node.host) scrolled += node.scrollTop ?? 0;
    return Math.round(innerHeight - strip.bottom - scrolled - TRACK_AXIS - 38);
  }

  fit(tab) {
    const [plots, scales] = [this.views[tab].map((view) => view.model), this.scales[tab]];
    if (scales?.length !== plots.length) return;
    const large = tab === "tracks" && this.large < plots.length ? this.large : null;
    const room = Math.max((this.fitted = this.room()) - 4 * plots.length, 330);
    const usual = large == null ? clamp(Math.floor(room / plots.length), LEAST_TRACK, tab === "tracks" ? 190 : 600) : 46;
    const heights = plots.map((_, i) => (i === large ? Math.max(room - usual * (plots.length - 1), 220) : usual));
    plots.forEach((plot, i) => {
      const [height, [, low, high]] = [heights[i], scales[i]];
      const perPixel = (high - low) / (height - TRACK_HEADER - 8);
      plot.y_range.setv({ start: low - 4 * perPixel, end: high + (TRACK_HEADER + 4) * perPixel });
      if (plot.frame_height === height) return;
      plot.setv({ frame_height: height, height: height + 4 + (plot.below.length ? TRACK_AXIS : 0) });
      const y = height - TRACK_HEADER / 2;
      for (const label of plot.center.filter(({ type }) => type.startsWith("Label"))) label.y = label.type === "Label" ? y : { type: "value", value: y };
    });
    if (tab === "tracks") this.placeEnlargers(heights, large);
  }

  placeEnlargers(heights, large) {
    const { enlargers } = this;
    const enlarge = (i) => ((this.large = this.large === i ? null : i), this.fit("tracks"));
    if (enlargers.children.length !== heights.length) enlargers.replaceChildren(...heights.map((_, i) => h("button", { onclick: () => enlarge(i) }, "↕")));
    let top = 0;
    heights.forEach((height, i) => {
      const title = `Enlarge the track “${this.scales.tracks[i][0]}”`;
      Object.assign(enlargers.children[i], { title, ariaLabel: title, ariaPressed: `${i === large}`, hidden: heights.length < 2 }).style.top = `${top}px`;
      top += height + 4;
    });
  }

  remove(tab) {
    const root = this.roots[tab];
    if (!root) return;
    delete this.roots[tab];
    delete this.views[tab];
    const { document } = root.model;
    document.clear();
    Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1);
    this.holders[tab].replaceChildren();
  }

  dispose() {
    clearInterval(this.timer);
    for (const tab of Object.keys(this.roots)) this.remove(tab);
  }
}

/** JSON has neither NaN, which leaves a gap in a line, nor keys that are numbers. */
function revived({ data, major_label_overrides: labels, ...values }) {
  const gaps = (value) => (Array.isArray(value) ? value.map(gaps) : (value ?? NaN));
  if (data) values.data = Object.fromEntries(Object.entries(data).map(([name, column]) => [name, gaps(column)]));
  if (labels) values.major_label_overrides = new Map(Object.entries(labels).map(([at, text]) => [Number(at), text]));
  return values;
}
