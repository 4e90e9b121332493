// The cursor and the zoom over some charts, which are Bokeh's or paint themselves. The cursor is plain CSS.
import { clamp, h } from "./dom.js";

const FEWEST_ROWS = 12;
const SETTLING_MS = 80;

export class Timeline {
  /** `onView(start, stop)` is called as a zoom starts and once it stands still, and `onSeek(row)` for a click. */
  constructor(onSeek, onView) {
    Object.assign(this, { onSeek, onView });
    this.plots = {};
    this.frames = {};
    this.onRange = () => {}; // for charts that paint themselves
    this.ranges = new Set();
    this.cursors = {};
    this.first = this.last = this.start = this.row = 0;
    this.stop = 1;
  }

  /** Wraps a tab's charts with a cursor. */
  wrap(tab, content) {
    const cursor = (this.cursors[tab] = h(".cursor", { hidden: true }));
    let down = null;
    const onpointerup = (event) => {
      if (down == null || Math.abs(event.clientX - down) > 4 || !this.frame) return;
      const share = (event.clientX - cursor.parentNode.getBoundingClientRect().left - this.frame.left) / this.frame.width;
      if (share >= 0 && share <= 1) this.onSeek(Math.round(this.start - 0.5 + share * (this.stop - this.start)));
    };
    const onpointerdown = (event) => (down = event.clientX);
    return h(".charts", { onpointerdown, onpointerup, ondblclick: () => this.fit() }, content, cursor);
  }

  /** Each tab's plots, as Bokeh's views or as their models' ids. */
  setPlots(plots) {
    this.plots = plots;
    // Bokeh tells no one when a plot appears or is laid out again.
    this.timer ??= setInterval(() => this.measure(), 250);
    this.measure();
  }

  /** Where the rows lie in a tab whose charts paint themselves: their `left` and `width` in pixels. */
  setFrame(tab, frame) {
    this.frames[tab] = frame;
    this.measure();
  }

  views(tab = this.tab) {
    return (this.plots[tab] ?? []).map((plot) => (plot.model ? plot : window.Bokeh?.index.find_one_by_id(plot))).filter(Boolean);
  }

  setTab(tab) {
    this.tab = tab;
    this.measure();
    this.onRange();
  }

  measure() {
    const [view] = this.views();
    this.frame = this.frames[this.tab] ?? null;
    if (view?.frame?.bbox.width > 0) {
      const offset = view.el.getBoundingClientRect().left - this.cursors[this.tab].parentNode.getBoundingClientRect().left;
      this.frame = { left: offset + view.frame.bbox.left, width: view.frame.bbox.width };
      this.adopt(view.model.x_range);
    }
    this.moveCursor(this.row);
  }

  adopt(range) {
    if (this.ranges.has(range)) return;
    this.ranges.add(range);
    this.apply();
    range.change.connect(() => {
      if (this.applying) return;
      // Not at once: the tool that moved the range is still at work on it.
      setTimeout(() => this.show(Math.round(range.start + 0.5), Math.round(range.end + 0.5)));
    });
  }

  get zoomed() {
    return this.start > this.first || this.stop <= this.last;
  }

  /** A new run. A zoom is kept if `view` says so and it still fits. */
  setRows(first, last, view) {
    Object.assign(this, { first, last });
    const [start, stop] = [Math.max(view?.[0] ?? first, first), Math.min(view?.[1] ?? Infinity, last + 1)];
    [this.start, this.stop] = start < stop ? [start, stop] : [first, last + 1];
    this.apply();
  }

  show(start, stop) {
    const span = Math.min(Math.max(Math.round(stop - start), FEWEST_ROWS), this.last + 1 - this.first);
    const from = clamp(Math.round((start + stop - span) / 2), this.first, this.last + 1 - span);
    const changed = from !== this.start || from + span !== this.stop;
    [this.start, this.stop] = [from, from + span];
    this.apply();
    if (!changed) return;
    const underWay = this.settling;
    clearTimeout(this.settling);
    if (!underWay) this.onView(this.start, this.stop);
    this.settling = setTimeout(() => {
      this.settling = null;
      if (underWay) this.onView(this.start, this.stop);
    }, SETTLING_MS);
  }

  fit() {
    this.show(this.first, this.last + 1);
  }

  zoom(factor) {
    const half = ((this.stop - this.start) * factor) / 2;
    this.show(this.row + 0.5 - half, this.row + 0.5 + half);
  }

  /** Turn the page when the cursor has left the view. */
  reveal(row, playing) {
    if (row >= this.start && row < this.stop) return;
    const span = this.stop - this.start;
    const start = playing ? row : row - Math.floor(span / 2);
    this.show(start, start + span);
  }

  apply() {
    this.applying = true;
    // The server has no use for the range, and would only send it back late.
    for (const range of this.ranges) range.setv({ start: this.start - 0.5, end: this.stop - 0.5 }, { sync: false });
    this.applying = false;
    this.onRange();
    this.moveCursor(this.row);
  }

  moveCursor(row) {
    this.row = row;
    const cursor = this.cursors[this.tab];
    if (!cursor) return;
    const share = (row - this.start + 0.5) / (this.stop - this.start);
    cursor.hidden = !this.frame || share < 0 || share > 1;
    if (this.frame) cursor.style.transform = `translateX(${this.frame.left + share * this.frame.width}px)`;
  }

  dispose() {
    clearInterval(this.timer);
  }
}
