// One tab's charts. A zoom repaints at once from what is here, and the server's finer drawings follow.
import { clamp, h, Sheet } from "../../shared/web/dom.js";
import { AXIS_HEIGHT, LEGEND_LINE, layOutLegend, paintAxis, paintDrawing, Scales, unpackDrawings } from "./painting.js";

// These are in pixels. A track's height includes one line of legend.
const [READABLE_TRACK, LEAST_TRACK, TALLEST_TRACK, SHRUNK_TRACK, ENLARGED_TRACK] = [74, 66, 190, 46, 220];
const [LEAST_CHART, TALLEST_CHART] = [330, 600];
const [LEAST_MARGIN, RIGHT_MARGIN, LEAST_DRAG] = [42, 24, 4];
// At least this many tracks share the first screen: the measure, units, scores and drift.
const FIRST_TRACKS = 4;

export class Tracks {
  /** `room()` gives the pixels that are free for it, and `onPoint()` asks for the tooltips that it lacks. */
  constructor(tab, timeline, room, onPoint) {
    Object.assign(this, { tab, timeline, room, onPoint, plots: [], enlarged: null, pointer: null });
    // The latest message about all the rows, and the latest about fewer.
    this.whole = this.close = null;
    this.sheet = new Sheet("Charts over the rows", () => this.redraw());
    this.selection = h(".selection", { hidden: true });
    this.tooltip = h(".tooltip", { hidden: true });
    this.enlargers = h(".enlargers");
    this.holder = h(".holder.blank", {}, this.sheet.canvas, this.selection, this.tooltip);
    this.el = h(".charts", {}, timeline.wrap(tab, this.holder), this.enlargers);
    this.listen();
  }

  /** Dim the charts, which are of another run, until the next come. */
  wait() {
    this.outdated = true;
    this.holder.classList.toggle("outdated", Boolean(this.shown));
  }

  show(message) {
    const { first, last } = this.timeline;
    if (this.outdated || message.measure !== this.shown?.measure) this.whole = this.close = null;
    const isWhole = message.start <= first && message.stop > last;
    this[isWhole ? "whole" : "close"] = { ...message, drawings: unpackDrawings(message) };
    this.outdated = false;
    this.holder.classList.remove("outdated", "blank");
    this.redraw();
  }

  /** The finest message that covers the rows in view, or else what there is. */
  get shown() {
    const { close, timeline } = this;
    return close && close.start <= timeline.start && timeline.stop <= close.stop ? close : (this.whole ?? close);
  }

  /** Whether the drawings were made for just the rows in view. */
  get sharp() {
    return !this.outdated && this.shown?.start === this.timeline.start && this.shown.stop === this.timeline.stop;
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      if (this.shown && this.sheet.width > 0 && this.timeline.tab === this.tab) this.paint();
    });
  }

  paint() {
    const { sheet, shown } = this;
    const { axis_label: axisLabel } = shown.drawings.at(-1);
    const bottom = this.layOut(shown.drawings);
    sheet.height = bottom + (axisLabel === "row" ? 0 : LEGEND_LINE);
    this.holder.style.height = `${sheet.height}px`;
    const context = sheet.begin();
    const [{ scales }] = this.plots;
    paintAxis(sheet, context, scales);
    for (const plot of this.plots) paintDrawing(sheet, context, plot.drawing, plot.scales, plot.legend);
    if (axisLabel !== "row") sheet.label(context, axisLabel, sheet.width / 2, bottom + 8, { align: "center" });
    sheet.canvas.ariaLabel = `Charts over the rows: ${shown.drawings.map(({ title }) => title).join("; ")}`;
    // Tests and benchmarks read what was painted from here.
    this.holder.painted = { message: shown, plots: this.plots, sharp: this.sharp };
    this.timeline.setFrame(this.tab, { left: scales.box.x, width: scales.box.width });
    this.placeEnlargers();
    this.point();
  }

  /** Gives each drawing its legend and its scales, and returns the bottom of the last. */
  layOut(drawings) {
    const context = this.sheet.canvas.getContext("2d");
    const longest = Math.max(...drawings.flatMap(({ ticks }) => ticks.map(([, text]) => text.length)));
    const x = Math.max(LEAST_MARGIN, 6.2 * longest + 8);
    const width = this.sheet.width - x - RIGHT_MARGIN;
    const left = width < 500 ? 0 : x;
    const heights = this.heights(drawings.length);
    let top = AXIS_HEIGHT;
    this.plots = drawings.map((drawing, i) => {
      const legend = { left, ...layOutLegend(context, drawing, x + width - left) };
      const box = { x, y: top + legend.height, width, height: heights[i] - LEGEND_LINE };
      top = box.y + box.height;
      return { drawing, legend, scales: new Scales(box, [this.timeline.start, this.timeline.stop], drawing) };
    });
    return top;
  }

  heights(count) {
    const room = this.room() - AXIS_HEIGHT;
    if (this.tab !== "tracks") return [clamp(room, LEAST_CHART, TALLEST_CHART)];
    const sharing = Math.min(count, Math.max(Math.floor(room / READABLE_TRACK), FIRST_TRACKS));
    const heights = Array(count).fill(clamp(Math.floor(room / sharing), LEAST_TRACK, TALLEST_TRACK));
    if (this.enlarged === null || this.enlarged >= count) return heights;
    return heights.fill(SHRUNK_TRACK).with(this.enlarged, Math.max(room - SHRUNK_TRACK * (count - 1), ENLARGED_TRACK));
  }

  placeEnlargers() {
    const plots = this.plots.length > 1 ? this.plots : [];
    const enlarge = (i) => () => {
      this.enlarged = this.enlarged === i ? null : i;
      this.paint();
    };
    if (this.enlargers.children.length !== plots.length) {
      this.enlargers.replaceChildren(...plots.map((_, i) => h("button", { onclick: enlarge(i) }, "↕")));
    }
    plots.forEach(({ drawing, legend, scales }, i) => {
      const [button, title] = [this.enlargers.children[i], `Enlarge the track “${drawing.title}”`];
      Object.assign(button, { title, ariaLabel: title, ariaPressed: `${i === this.enlarged}` });
      button.style.top = `${scales.box.y - legend.height}px`;
    });
  }

  /** Pointing shows a tooltip, dragging zooms, and so does the wheel with Ctrl. */
  listen() {
    const { canvas } = this.sheet;
    const leave = () => {
      this.dragFrom = this.pointer = null;
      this.point();
    };
    canvas.onpointerdown = (event) => {
      this.dragFrom = event.button === 0 ? event.offsetX : null;
      canvas.setPointerCapture(event.pointerId);
      canvas.onpointermove(event);
    };
    canvas.onpointermove = ({ offsetX, offsetY }) => {
      this.pointer = { x: offsetX, y: offsetY };
      this.point();
    };
    canvas.onpointerup = () => {
      const ends = this.dragged;
      this.dragFrom = null;
      if (ends) this.timeline.show(...ends.map((x) => this.plots[0].scales.rowAt(x) + 0.5));
      this.point();
    };
    canvas.onpointercancel = leave;
    // A finger leaves as soon as it has tapped.
    canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || leave();
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  wheel(event) {
    if (!event.ctrlKey || !this.plots.length) return;
    event.preventDefault();
    const { start, stop } = this.timeline;
    const [row, factor] = [this.plots[0].scales.rowAt(event.offsetX) + 0.5, Math.exp(event.deltaY / 300)];
    this.timeline.show(row - (row - start) * factor, row + (stop - row) * factor);
  }

  /** The left and right ends of the drag that is under way, in pixels, or null. */
  get dragged() {
    const { dragFrom, pointer, plots } = this;
    if (dragFrom == null || !pointer || !plots.length || Math.abs(pointer.x - dragFrom) <= LEAST_DRAG) return null;
    const { box } = plots[0].scales;
    return [dragFrom, pointer.x].map((x) => clamp(x, box.x, box.x + box.width)).sort((a, b) => a - b);
  }

  point() {
    const { pointer, dragged, tooltip } = this;
    this.selection.hidden = !dragged;
    if (dragged)
      Object.assign(this.selection.style, { left: `${dragged[0]}px`, width: `${dragged[1] - dragged[0]}px` });
    if (pointer && !dragged) this.onPoint();
    const text = pointer && !dragged && this.noteAt(pointer);
    tooltip.hidden = !text;
    if (!text) return;
    tooltip.textContent = text;
    const x = pointer.x > this.sheet.width / 2 ? pointer.x - tooltip.offsetWidth - 14 : pointer.x + 14;
    const y = Math.min(pointer.y - tooltip.offsetHeight / 2, this.sheet.height - tooltip.offsetHeight);
    tooltip.style.transform = `translate(${Math.max(0, Math.round(x))}px, ${Math.round(y)}px)`;
  }

  /** The text of the note under a point. Where notes overlap, the flattest speaks, or else the nearest. */
  noteAt({ x, y }) {
    const plot = this.plots.find(({ scales: { box } }) => y >= box.y && y <= box.y + box.height);
    if (!plot?.drawing.notes || x < plot.scales.box.x || x > plot.scales.box.x + plot.scales.box.width) return null;
    const { left, right, bottom, top, text } = plot.drawing.notes;
    const [row, value] = [plot.scales.rowAt(x), plot.scales.valueAt(y)];
    const distance = (i) => Math.abs(left[i] + right[i] - 2 * row);
    const under = [...text.keys()].filter((i) => left[i] <= row && row <= right[i]);
    const slack = plot.scales.span / 1e6;
    const inside = under.filter((i) => bottom[i] - slack <= value && value <= top[i] + slack);
    return text[inside.sort((a, b) => top[a] - bottom[a] - (top[b] - bottom[b]) || distance(a) - distance(b))[0]];
  }

  dispose() {
    this.sheet.dispose();
  }
}
