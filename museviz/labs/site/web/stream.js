// The stream lab's stage in a static course.
import { Stage } from "../../stream/web/stage.js";
import { CoursePage } from "./course.js";
import { loadBokeh, loadJson } from "./files.js";

const rowIn = (text) => (/^\d+$/.test(text) ? Number(text) : Number.NaN);

class StreamCourse extends CoursePage {
  placeFields = { row: rowIn, start: rowIn, stop: rowIn, tab: String, halt: String };

  makeStage() {
    const tabs = ["tracks", "mistakes", "lives", "features"];
    return new Stage({ tabs, hosted: {}, ask: (message) => this.answer(message), served: false });
  }

  present(recording, play) {
    Object.assign(this, { recording, file: this.current.file, zoomed: null, drawn: {} });
    const { place, jumps } = this;
    this.stage.setScene(recording.scene, { behind: recording.behind, place, jumps, play: play || place.row == null });
    this.stage.receive("mistakes", recording.mistakes);
  }

  answer({ ask, row, kind, start, stop, tab, halt, jumps }) {
    if (ask === "forbid") return this.forbid(row, kind);
    if (jumps !== this.jumps) return;
    if (ask === "moment") {
      this.move({ row });
      this.stage.receive("moment", this.recording.moments[row]);
    } else if (ask === "view") {
      this.move(stop ? { start, stop } : { start: undefined, stop: undefined });
      this.zoomTo(`-${start}-${stop}`);
    } else if (ask === "tab") {
      this.move({ tab: tab === "tracks" ? undefined : tab });
      this.drawCharts();
    } else if (ask === "halt") this.move({ halt: halt || undefined });
  }

  forbid(row, kind) {
    const run = this.current.forks[`${row} ${kind}`];
    if (run !== undefined) return this.go({ run }, true);
    const query = new URLSearchParams(location.search);
    query.set("forks", [query.get("forks"), `${row}~forbid:${kind}`].filter(Boolean).join(","));
    this.needsServer("This what-if was not computed for the course.", query);
  }

  /** The stretches that the lesson shows have a finer film and finer charts. */
  async zoomTo(view) {
    const { recording, file } = this;
    this.view = view;
    const zoomed = recording.views.includes(view) && (await loadJson(`runs/${file}${view}.bin`).catch(() => null));
    if (recording !== this.recording || view !== this.view) return;
    this.zoomed = zoomed;
    if (zoomed) this.stage.receive("stretch", zoomed.stretch);
    this.drawCharts();
  }

  async drawCharts() {
    await loadBokeh();
    const tab = this.stage.tabs.current;
    const charts = (this.zoomed || this.recording).charts[tab];
    if (charts && charts !== this.drawn[tab]) this.stage.receive("charts", charts);
    this.drawn[tab] = charts;
  }
}

new StreamCourse().open("stream");
