// The attribute lab's stage: it owns the cursor, and keeps every view in step with it.
import { countUpTo, h, setText, shorten, whole } from "../../shared/web/dom.js";
import { term, wordsLine } from "../../shared/web/glossary.js";
import { Intro } from "../../shared/web/intro.js";
import { completeLinks } from "../../shared/web/link.js";
import { skipToTabs } from "../../shared/web/skip_link.js";
import { canvasCard, headline, zoomTools } from "../../shared/web/stage_parts.js";
import { Tabs } from "../../shared/web/tabs.js";
import { Timeline } from "../../shared/web/timeline.js";
import { Transport } from "../../shared/web/transport.js";
import { ApproachesView } from "./approaches.js";
import { CandidatesView } from "./candidates.js";
import { ColumnsView } from "./columns.js";
import { OrderEditor } from "./editor.js";
import { Legends } from "./legends.js";
import { NetworkView } from "./network.js";
import { PartialView } from "./partial.js";
import { Saving } from "./saving.js";
import { SpreadsView } from "./spreads.js";
import { StepTable } from "./step_table.js";
import { whyThisStep } from "./why.js";
import { errorText, measureOf } from "./words.js";

const PLAY_SECONDS = 40; // for a long pass, at normal speed
const SLOWEST_RATE = 0.6; // steps a second
const GLIMPSE_MILLISECONDS = 700;
const FIGURES = {
  "training error": "Training rows that the network so far gets wrong. This decides the groups.",
  validation: "Validation rows that it gets wrong. These rows decide when to stop and what to prune.",
  test: "Test rows that it gets wrong. They decide nothing.",
  AD: measureOf({}).help,
  groups: "Groups begun so far.",
  units: "Hidden units kept so far.",
};
const PASSES = {
  "Find groups": "The first pass imports one feature at a time, to see which belong together.",
  "Learn groups": "The final pass starts afresh, and imports one group at a time.",
};
const TABS = {
  tracks: ["Tracks", "Errors and the criterion by step, and the epochs of the current step."],
  columns: ["Which columns?", "Which columns matter, how many are enough, and how other models do."],
  order: ["Order and groups", "Edit the order or the groups by hand, and train again."],
  approaches: ["Five approaches", "Every approach over several seeds, beside the published figures."],
  steps: ["Steps", "A table of this pass's steps."],
  export: ["Export", "Take the result away as code, a table or a file."],
};

export class Stage {
  /** `hosted` maps places to their content. `ask(message)` reaches the server. */
  constructor({ hosted, ask: send, tabs = Object.keys(TABS), served = true }) {
    const ask = (message) => this.scene && send({ ...message, jumps: this.facts.jumps });
    Object.assign(this, { ask, offered: tabs, facts: {}, stamps: {}, final: false });
    this.stamped = Object.fromEntries(["tracks", "epochs", "order", "image"].map((place) => [place, h("div", {}, hosted[place])]));
    this.el = h(".stage.waiting", { tabindex: -1 });
    this.saving = new Saving(this, served);
    this.legends = new Legends();
    const redraw = () => this.redraw();
    const seek = (step) => this.transport.seek(step);
    this.network = new NetworkView(redraw, seek);
    this.candidates = new CandidatesView(redraw);
    this.spreads = new SpreadsView(redraw);
    this.columns = new ColumnsView(this.legends.above("ranking", hosted.ranking), ask);
    this.partial = new PartialView();
    this.stepTable = new StepTable(seek);
    this.approaches = new ApproachesView(this.legends.above("approaches", hosted.approaches), ask);
    this.timeline = new Timeline((x) => this.scene && seek(this.stepAt(x)), redraw);
    this.editor = new OrderEditor(ask);
    const rest = (step) => ask({ step, final: this.final });
    this.transport = new Transport({ unit: "step", eventName: "group", scope: this.el, onMove: () => this.moved(), onRest: rest });
    this.passButtons = Object.entries(PASSES).map(([name, title], i) => h("button", { title, onclick: () => this.choosePass(i > 0) }, `${i + 1}. ${name}`));
    this.passes = h(".passes", { role: "group", "aria-label": "Pass" }, this.passButtons);
    this.transport.speed.after(this.passes);
    this.notes = h("p.notes", { hidden: true });
    this.headline = headline(FIGURES);
    const how = ["The features come in one after another, and each group of them gets a ", term("sub-network"), ". “Which columns?” says which of them matter."];
    this.intro = new Intro("attributes", "This is a neural network that takes in a table one column at a time.", how, { network: "the net so far", candidates: "the features that could come next" });
    this.el.append(this.intro.el, this.headline.el, this.notes, this.buildCards(), this.transport.el, this.buildTabs({ ...hosted, ...this.stamped }), this.partial.el);
    for (const name of ["network", "candidates"]) Object.assign(this.intro.callouts[name].style, { left: "50%", top: "100%" });
    for (const name of ["network", "candidates"]) this.intro.place(name, this[name].sheet.canvas.parentNode, { x: 0, y: -24 }, "below");
    this.tabs.select();
    this.stopCompleting = completeLinks((link) => this.scene && link.set("step", this.transport.position));
    // The charts are laid out when Bokeh pleases, and the veil has to follow.
    this.timer = setInterval(() => (this.drawVeil(), this.legends.fit(this.timeline)), 250);
    this.removeSkipLink = skipToTabs(this.tabs);
  }

  get steps() {
    return this.scene.passes.at(this.final ? -1 : 0);
  }

  get step() {
    return this.steps[this.transport.position - 1];
  }

  /** The step, counted from 1, that imports the feature at place `x` of the axis. */
  stepAt(x) {
    return countUpTo(this.steps.map((step) => step.x), x - 1) + 1;
  }

  buildCards() {
    [this.whyTitle, this.why] = [h("span"), h(".why-body", { tabindex: 0, role: "region", "aria-label": "Why?" })];
    this.candidatesNote = h("span");
    return h(
      ".cards",
      {},
      canvasCard("Network", "network", h("span", { title: "A unit’s size and a line’s width follow its weights into the classes." }, "● kept  ○ pruned"), this.network),
      canvasCard("Candidates", "candidates", this.candidatesNote, this.candidates),
      canvasCard("Classes", "classes", h("span", { title: "Each class’s mean and standard deviation in the training rows. AD is how far apart the centres lie, over the sum of the spreads." }, "centre ± spread"), this.spreads),
      h(".third", {}, h("section.card.why", {}, h("h2", {}, "Why?", this.whyTitle), this.why)),
    );
  }

  buildTabs(hosted) {
    const { timeline } = this;
    const zoom = zoomTools(timeline, "click a step, drag to zoom", "steps");
    this.veils = [h(".veil"), h(".veil")];
    this.tracks = timeline.wrap("tracks", h("div", {}, hosted.tracks, this.veils));
    this.image = h(".order-image", { hidden: true }, this.saving.imageButton, hosted.image);
    const panels = {
      tracks: h("div", {}, this.legends.above("tracks", this.tracks), this.legends.above("epochs", hosted.epochs), wordsLine(["AD", "Wilks’ lambda", "ITID", "ILIA2", "sub-network", "epoch", "training error", "validation error"])),
      columns: this.columns.el,
      order: h(".ordering", {}, h("div", {}, this.editor.el, this.legends.above("order", timeline.wrap("order", hosted.order))), this.image),
      approaches: this.approaches.el,
      steps: this.stepTable.el,
      export: hosted.export,
    };
    this.tabs = new Tabs(TABS, Object.fromEntries(this.offered.map((tab) => [tab, panels[tab]])), h(".tools", {}, zoom, this.saving.chartsButton), (tab) => {
      zoom.hidden = !timeline.cursors[tab];
      this.saving.update();
      timeline.setTab(zoom.hidden ? null : tab);
      if (!this.scene) return;
      this.ask(this.transport.playing ? { tab, glimpse: this.transport.position } : { tab, step: this.transport.position });
      this.shown = null;
      this.redraw();
    });
    return this.tabs.el;
  }

  /** A new scene keeps the cursor's feature. After a jump, such as Back or other data, the place is the server's. */
  setFacts(facts, text) {
    const { transport } = this;
    const [before, jumped, { place }] = [this.scene, facts.jumps !== this.facts.jumps, facts];
    if (!jumped && facts.count === this.facts.count) return;
    const scene = facts.count === this.facts.count ? before : JSON.parse(text);
    const sameData = before?.name === scene.name && (!jumped || `${before.features}` === `${scene.features}`);
    const x = sameData ? this.step.x : 1;
    this.scene = null;
    this.facts = facts;
    if (jumped) {
      this.final = place.final;
      this.tabs.select(place.tab);
      this.approaches.setSeeds(place.seeds);
      if (place.step) transport.setPlaying(false);
    }
    this.scene = scene;
    if (scene !== before) this.showScene(scene);
    this.openPass((jumped && place.step) || this.stepAt(x), sameData);
    if (!sameData && !(jumped && place.step)) transport.play();
    if (!transport.playing) transport.seek(transport.position);
  }

  showScene(scene) {
    this.el.classList.remove("waiting");
    this.notes.hidden = !scene.notes.length;
    this.notes.textContent = scene.notes.join(" ");
    this.passes.hidden = scene.passes.length < 2;
    this.image.hidden = !scene.image;
    this.editor.setScene(scene);
    this.columns.setScene(scene);
    const { name, help, candidates } = measureOf(scene);
    const measure = this.headline.figures[Object.keys(FIGURES).indexOf("AD")];
    [measure.nextSibling.textContent, measure.parentNode.title, this.candidatesNote.textContent] = [name, help, candidates];
    const [result, other] = scene.results.map(({ errors }) => errorText(errors[2]));
    const part = scene.whole ? `, ${scene.whole.columns.map(whole).join(" of ")} columns` : scene.without.length ? ` less ${scene.without.length === 1 ? shorten(scene.without[0], 14) : `${whole(scene.without.length)} columns`}` : "";
    this.headline.overall.title = `The test error of the finished network${scene.networks > 1 ? `s: ${scene.networks} are averaged, and the first is shown` : ""}.`;
    this.headline.overall.replaceChildren(`${shorten(scene.name, 20)}${part}: final test error `, h("b", {}, result));
    if (other) this.headline.overall.append(" · before ", h("b.pinned", {}, other));
    if (scene.whole) this.headline.overall.append(" · with all ", h("b", {}, errorText(scene.whole.error)));
  }

  /** A chart is dimmed until it is of the scene and the pass on show. */
  setStamps(stamps = this.stamps) {
    this.stamps = stamps;
    for (const [place, chart] of Object.entries(this.stamped)) chart.classList.toggle("outdated", `${stamps[place]}` !== `${[this.facts.count, this.final]}`);
    this.saving.update();
  }

  /** The whole scene is dimmed while another is being trained. */
  setStale(stale) {
    this.el.classList.toggle("stale", stale);
    this.saving.update();
  }

  choosePass(final) {
    const { x } = this.step;
    this.final = final;
    this.openPass(this.stepAt(x), true);
    this.ask({ final, step: this.transport.position });
  }

  openPass(step, keepZoom) {
    const { transport, timeline, steps } = this;
    this.passButtons.forEach((button, i) => button.setAttribute("aria-pressed", i > 0 === this.final));
    this.stepTable.setSteps(steps, measureOf(this.scene));
    this.setStamps();
    this.shown = this.glimpsed = null;
    timeline.setRows(1, this.scene.ends.at(this.final ? -1 : 0), keepZoom && timeline.zoomed ? [timeline.start, timeline.stop] : null);
    transport.events = steps.flatMap((each, i) => (each.group === steps[i - 1]?.group ? [] : [i + 1]));
    transport.rate = Math.max(SLOWEST_RATE, steps.length / PLAY_SECONDS);
    transport.exact = step;
    transport.setRange(1, steps.length);
  }

  setCandidates([place, values]) {
    this.sent = { place, values };
    this.redraw();
  }

  moved() {
    if (!this.scene) return;
    const { position, playing } = this.transport;
    this.timeline.moveCursor(this.step.x);
    this.timeline.reveal(this.step.x, playing);
    const now = performance.now();
    if (playing && this.glimpsed?.position !== position && now - (this.glimpsed?.at ?? -Infinity) > GLIMPSE_MILLISECONDS) {
      this.glimpsed = { position, at: now };
      this.ask({ glimpse: position });
    }
    if (this.shown !== this.step) this.redraw();
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      if (this.scene && this.network.sheet.height > 100) this.draw();
    });
  }

  draw() {
    const { scene, steps, step } = this;
    const index = this.transport.position - 1;
    const place = step.x - step.features.length;
    this.network.draw(scene, steps, index);
    this.candidates.draw(scene, step, scene.candidates ? { place, values: scene.candidates[place] } : this.sent);
    this.spreads.draw(scene, step, place);
    this.drawVeil();
    if ([this.network, this.candidates, this.spreads].some((view) => view.easing.moving)) this.redraw();
    if (this.shown === step) return;
    this.shown = step;
    const units = steps.slice(0, index + 1).reduce((sum, each) => sum + each.units.length, 0);
    const texts = [...step.errors.map((error) => errorText(error)), measureOf(scene).text(step.ad, 3), whole(step.group ?? scene.groups.length), whole(units)];
    texts.forEach((text, i) => setText(this.headline.figures[i], text));
    for (const [i, noun] of [[4, "group"], [5, "unit"]]) {
      this.headline.figures[i].nextSibling.firstChild.data = texts[i] === "1" ? noun : `${noun}s`;
    }
    this.whyTitle.textContent = `step ${index + 1}: ${step.name}`;
    this.why.replaceChildren(...whyThisStep(scene, steps, index));
    if (this.tabs.current === "steps") this.stepTable.follow(index);
  }

  /** The steps still to come lie under a veil, so that the curves draw themselves. */
  drawVeil() {
    const { frame, start, stop } = this.timeline;
    if (!this.scene || !frame || this.tabs.current !== "tracks") return;
    const ended = this.step === this.steps.at(-1);
    const reached = ended ? frame.width : Math.max(0, Math.min(1, (this.step.x - start + 0.5) / (stop - start)) * frame.width + 4);
    const top = this.tracks.getBoundingClientRect().top;
    this.timeline.views("tracks").forEach((view, i) => {
      const { bbox } = view.frame;
      const box = { left: frame.left, top: view.el.getBoundingClientRect().top - top + bbox.top, width: frame.width, height: bbox.height };
      for (const [name, pixels] of Object.entries(box)) this.veils[i].style[name] = `${pixels}px`;
      this.veils[i].style.setProperty("--reached", `${reached}px`);
    });
    const last = this.veils.at(-1);
    this.timeline.cursors.tracks.style.height = `${last.offsetTop + last.offsetHeight - 21}px`;
    this.el.classList.toggle("playing", this.transport.playing);
  }

  dispose() {
    clearInterval(this.timer);
    for (const part of [this.transport, this.timeline, this.network.sheet, this.candidates.sheet, this.spreads.sheet, this.partial.sheet]) part.dispose();
    this.stopCompleting();
    this.removeSkipLink();
    this.scene = null;
  }
}
