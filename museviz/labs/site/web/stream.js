// The stream lab's stage in a static course.
import { Stage } from "../../stream/web/stage.js";
import { CoursePage } from "./course.js";
import { loadJson } from "./files.js";

const rowIn = (text) => (/^\d+$/.test(text) ? Number(text) : Number.NaN);

class StreamCourse extends CoursePage {
  placeFields = {
    ...Object.fromEntries(["row", "start", "stop", "x", "y", "unshuffle"].map((name) => [name, rowIn])),
    ...{ tab: String, halt: String, measure: String },
  };

  makeStage() {
    return new Stage({ tabs: this.lesson.tabs, hosted: {}, ask: (message) => this.answer(message), served: false });
  }

  /** Each plane that a step chooses has a film of its own. */
  async load() {
    const main = await super.load();
    const plane = main.planes[[this.place.x, this.place.y].join("-")];
    return plane ? { ...main, ...(await loadJson(plane)) } : main;
  }

  lacking({ planes, views }) {
    const { x, y, measure = "accuracy" } = this.place;
    const hasPlane = (x ?? y) === undefined || planes[[x, y].join("-")];
    const hasMeasure = measure === "accuracy" || views[`0-0-${measure}`];
    return [...super.lacking(), ...(hasPlane ? [] : ["x", "y"]), ...(hasMeasure ? [] : ["measure"])];
  }

  present(recording, play) {
    Object.assign(this, { recording, view: null, drawn: {} });
    const { place, jumps } = this;
    this.stage.setScene(recording.scene, { behind: recording.behind, place, jumps, play: play || place.row == null });
  }

  answer({ ask, row, kind, start, stop, tab, halt, unshuffle, jumps }) {
    if (ask === "forbid") return this.forbid(row, kind);
    if (jumps !== this.jumps) return;
    if (ask === "moment") {
      this.move({ row });
      this.stage.receive("moment", this.recording.moments[row]);
    } else if (ask === "view") {
      this.move(stop ? { start, stop } : { start: undefined, stop: undefined });
      this.zoomTo(start, stop);
    } else if (ask === "tab") {
      this.move({ tab: tab === "tracks" ? undefined : tab });
      this.drawCharts();
    } else if (ask === "halt") this.move({ halt: halt || undefined });
    else if (ask === "unshuffle") this.move({ unshuffle: unshuffle < 0 ? undefined : unshuffle });
  }

  forbid(row, kind) {
    const run = this.current.forks[`${row} ${kind}`];
    if (run !== undefined) return this.go({ run }, true);
    const query = new URLSearchParams(location.search);
    query.set("forks", [query.get("forks"), `${row}~forbid:${kind}`].filter(Boolean).join(","));
    this.needsServer("This what-if was not computed for the course.", query);
  }

  /** A stretch that a lesson shows has a finer film and figures of its own. Any other gets the whole run's. */
  async zoomTo(start, stop) {
    const { recording } = this;
    const measure = this.place.measure ?? "accuracy";
    const file = recording.views[`${start}-${stop}-${measure}`] ?? recording.views[`0-0-${measure}`];
    this.wanted = file;
    const view = (file && (await loadJson(file).catch(() => null))) || recording.whole;
    if (recording !== this.recording || file !== this.wanted) return;
    this.view = view;
    for (const kind of ["stretch", "mistakes", "measured"]) if (view[kind]) this.stage.receive(kind, view[kind]);
    this.drawCharts();
  }

  drawCharts() {
    const tab = this.stage.tabs.current;
    const charts = this.view?.charts[tab];
    if (charts && charts !== this.drawn[tab]) this.stage.receive("charts", charts);
    this.drawn[tab] = charts;
  }
}

new StreamCourse().open("stream");
