// The tabs that hold charts. They fill the window under the stage, and ask for what they lack.
import { clamp } from "../../shared/web/dom.js";
import { Tracks } from "./tracks.js";

const NOTEBOOK_ROOM = 400; // in pixels
// The server draws this many points across for each stretch of that many pixels.
const [POINTS_STEP, PIXELS_STEP, MOST_POINTS] = [200, 560, 1200];

export class ChartTabs {
  /** `ask(message)` reaches the server, and is null if there is none. */
  constructor(stage, timeline, ask) {
    Object.assign(this, { stage, timeline, ask });
    const make = (tab) => new Tracks(tab, timeline, this.room.bind(this), this.complete.bind(this));
    this.tabs = { tracks: make("tracks"), lives: make("lives"), features: make("features") };
    timeline.onRange = () => this.open?.redraw();
    // Nothing tells of a lesson or a notice that comes or goes above the stage.
    this.timer = setInterval(() => this.fitted !== this.room() && this.open?.redraw(), 400);
  }

  /** The charts of the open tab, if it has any. */
  get open() {
    return this.tabs[this.timeline.tab];
  }

  show(message) {
    this.tabs[message.tab].show(message);
  }

  wait() {
    for (const tracks of Object.values(this.tabs)) tracks.wait();
  }

  /** The first drawings have no tooltips, and may not suit this screen's width. Ask once for the rest. */
  complete() {
    const { shown, sharp, sheet } = this.open ?? {};
    if (!this.ask || !sharp || shown.completed) return;
    const points = clamp(POINTS_STEP * Math.round(sheet.width / PIXELS_STEP), POINTS_STEP, MOST_POINTS);
    shown.completed = true;
    if (!shown.has_notes || points !== shown.points) this.ask({ ask: "notes", points });
  }

  /** The pixels that are left for charts, when the page is scrolled to its top. */
  room() {
    let scrolled = 0;
    for (let node = this.stage; node; node = node.parentNode ?? node.host) scrolled += node.scrollTop ?? 0;
    const { bottom } = this.stage.querySelector(".strip").getBoundingClientRect();
    this.fitted = document.querySelector(".jp-Notebook")
      ? NOTEBOOK_ROOM
      : Math.round(innerHeight - bottom - scrolled - 6);
    return this.fitted;
  }

  dispose() {
    clearInterval(this.timer);
    for (const tracks of Object.values(this.tabs)) tracks.dispose();
  }
}
