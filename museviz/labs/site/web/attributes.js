// The attribute lab's stage in a static course.
import { Stage } from "../../attributes/web/stage.js";
import { h } from "../../shared/web/dom.js";
import { CoursePage } from "./course.js";
import { loadBokeh } from "./files.js";

const CHARTS_BY_TAB = { tracks: ["tracks", "epochs"], order: ["order", "image"], columns: ["ranking"] };
const stepIn = (text) => (/^[1-9]\d*$/.test(text) ? Number(text) : Number.NaN);

class AttributeCourse extends CoursePage {
  placeFields = { step: stepIn, final: (text) => text === "true", tab: String };
  hosted = Object.fromEntries(["tracks", "epochs", "order", "image", "ranking"].map((place) => [place, h("div")]));
  embedded = {};
  queue = Promise.resolve();

  makeStage() {
    const { tabs } = this.lesson;
    return new Stage({ hosted: this.hosted, ask: (message) => this.answer(message), tabs, served: false });
  }

  setStale(stale) {
    this.stage.setStale(stale);
  }

  present(recording) {
    const { stage, jumps, loads: count } = this;
    this.recording = recording;
    stage.setFacts({ count, jumps, place: { step: 0, final: false, ...this.place } }, recording.scene);
    stage.columns.showRanking(recording.ranking);
    stage.columns.showModels(recording.models);
    this.redraw();
  }

  answer({ step, glimpse, final, tab, jumps, ...others }) {
    if (Object.keys(others).length) {
      this.stage.editor.setScene(this.stage.scene);
      const what = others.download ? "Downloading the table" : "Training with your own choice of columns or groups";
      return this.needsServer(`${what} needs the full lab.`);
    }
    if (step) this.move({ step });
    if (final !== undefined) this.move({ final: final || undefined });
    if (tab) this.move({ tab: tab === "tracks" ? undefined : tab });
    this.redraw();
  }

  /** One at a time, since each chart has to wait for Bokeh. */
  redraw() {
    this.queue = this.queue.then(loadBokeh).then(() => this.drawCharts());
  }

  async drawCharts() {
    const { stage, recording, embedded } = this;
    const stamp = [stage.facts.count, stage.final];
    const pass = recording.passes[Number(stage.final)];
    const charts = { ...pass, epochs: pass.epochs[stage.transport.position - 1], ranking: recording.curve };
    for (const place of CHARTS_BY_TAB[stage.tabs.current] ?? []) {
      if (embedded[place]?.chart !== charts[place]) await this.embed(place, charts[place]);
      stage.setStamps({ ...stage.stamps, [place]: stamp });
    }
    stage.timeline.setPlots(Object.fromEntries(Object.entries(embedded).map(([place, { views }]) => [place, views])));
  }

  async embed(place, chart) {
    const [old, holder] = [this.embedded[place]?.root?.model.document, this.hosted[place]];
    // The old chart keeps its room, so that the page does not jump.
    holder.style.minHeight = `${holder.offsetHeight}px`;
    old?.clear();
    if (old) Bokeh.documents.splice(Bokeh.documents.indexOf(old), 1);
    holder.replaceChildren();
    const manager = chart && (await Bokeh.embed.embed_item(chart.item, holder));
    const views = chart?.plots.map((id) => manager.get_one_by_id(id)) ?? [];
    this.embedded[place] = { chart, views, root: manager && [...manager.roots][0] };
  }
}

new AttributeCourse().open("attributes");
