// The stream lab's stage: it owns the cursor, and keeps every view in step with it.
import { fixed, h, percent, setText, shorten, whole } from "../../shared/web/dom.js";
import { imageButton } from "../../shared/web/images.js";
import { canvasCard, headline, zoomTools } from "../../shared/web/stage_parts.js";
import { Tabs } from "../../shared/web/tabs.js";
import { Timeline } from "../../shared/web/timeline.js";
import { Transport } from "../../shared/web/transport.js";
import { Charts } from "./charts.js";
import { EventTable } from "./event_table.js";
import { NetworkView } from "./network.js";
import { Reel } from "./reel.js";
import { RowView } from "./row_view.js";
import { SurfaceView } from "./surface.js";
import { unitCard } from "./unit_card.js";
import { WhyView } from "./why.js";

const PLAY_SECONDS = 40; // for the rows in view, at normal speed
const STALE_SECONDS = 0.35; // keyframes further apart than this are filled in by the server
const FIGURES = {
  accuracy: "Share of right answers so far.",
  "no-change": "Accuracy of repeating the last label that has arrived.",
  "κ-temporal": "The share of the no-change baseline's mistakes that the model avoids.",
  layers: "Layers in the net now.",
  units: "Units in all layers now.",
};
const TABS = {
  tracks: ["Tracks", "The run's signals over time."],
  row: ["This row", "One row, from input to score."],
  lives: ["Lives and events", "Each unit from birth to pruning, and the table of events."],
  features: ["Features", "Which features tell the classes apart, window by window."],
  whatif: ["What if?", "Fork the run at the cursor, or pin it."],
  export: ["Export", "Take the run away as code, tables or a replay."],
};

export class Stage {
  /** `hosted` holds the content of those `tabs` that Python fills. `ask(message)` reaches the server; a report has none. */
  constructor({ tabs, hosted, opening, ask }) {
    Object.assign(this, { opening, served: Boolean(ask), ask: ask ?? (() => {}) });
    this.haltKinds = new Set(opening.halt);
    this.facts = {};
    this.el = h(".stage.waiting", { tabindex: -1 });
    const redraw = () => this.redraw();
    const seek = (row) => this.transport.seek(row);
    this.network = new NetworkView(redraw);
    this.surface = new SurfaceView(redraw);
    this.why = new WhyView(ask && ((row, kind) => ask({ ask: "forbid", row, kind })));
    this.rowView = new RowView((unit) => this.focusOn(unit, true));
    this.eventTable = new EventTable(seek);
    this.timeline = new Timeline(seek, (start, stop) => this.viewed(start, stop));
    this.charts = new Charts((views) => this.timeline.setPlots(views));
    this.transport = new Transport({ unit: "row", scope: this.el, onMove: (row) => this.moved(row), onRest: () => this.rested() });
    this.halts = h(".options");
    const haltMenu = h("details.halts", {}, h("summary", { title: "Choose events at which playback stops." }, "Stop at"), this.halts);
    haltMenu.addEventListener("focusout", (event) => event.relatedTarget && !haltMenu.contains(event.relatedTarget) && (haltMenu.open = false));
    this.transport.speed.after(haltMenu);
    this.headline = headline(FIGURES);
    this.el.append(this.headline.el, this.buildCards(), this.transport.el, this.buildTabs(tabs, hosted));
    this.tabs.select(opening.tab);
  }

  buildCards() {
    const { canvas } = this.network.sheet;
    const under = (event) => this.network.unitAt(event.offsetX, event.offsetY);
    canvas.onpointermove = (event) => {
      canvas.style.cursor = under(event) ? "pointer" : "";
      if (!this.focus?.kept) this.focusOn(under(event), false);
    };
    canvas.onpointerleave = () => this.focus?.kept || this.focusOn(null);
    canvas.onclick = (event) => this.focusOn(this.focus?.kept && under(event)?.key === this.focus.key ? null : under(event), true);
    this.el.addEventListener("keydown", ({ key }) => key === "Escape" && this.focusOn(null));

    const onchange = () => this.ask({ ask: "plane", x: Number(this.axes[0].value), y: Number(this.axes[1].value) });
    this.axes = ["across", "up"].map((way) =>
      h("select", { title: `The feature that runs ${way}. The others stay at their mean.`, "aria-label": `Feature ${way}`, onchange }),
    );
    this.axisPicker = h(".axes", {}, this.axes[0], "×", this.axes[1]);
    this.unitCard = h("section.card.unit-card", { hidden: true });
    return h(
      ".cards",
      {},
      canvasCard("Network", "network", h("span", {}, "point at a unit to see inside"), this.network),
      canvasCard("Decision surface", "surface", this.axisPicker, this.surface),
      h(".third", {}, this.why.el, this.unitCard),
    );
  }

  buildTabs(tabs, hosted) {
    const { timeline } = this;
    const charts = (tab) => timeline.wrap(tab, this.charts.holders[tab]);
    const tools = zoomTools(timeline, "click to jump, drag to zoom", "rows");
    tools.append(imageButton("charts", () => timeline.views().map((view) => view.export().canvas)));
    const panels = {
      ...hosted,
      tracks: charts("tracks"),
      row: this.rowView.el,
      lives: h(".lives-and-events", {}, charts("lives"), this.eventTable.el),
      features: charts("features"),
    };
    const offered = Object.fromEntries(tabs.map((tab) => [tab, panels[tab]]));
    this.tabs = new Tabs(TABS, offered, tools, (tab) => {
      tools.hidden = !timeline.cursors[tab];
      timeline.setTab(tab);
      if (this.reel && (tab === "row" || tab === "whatif") && this.transport.playing) this.transport.toggle();
      if (this.reel) this.ask({ ask: "tab", tab });
      this.redraw();
    });
    return this.tabs.el;
  }

  setScene(scene, facts) {
    const { transport, timeline } = this;
    const before = this.reel?.scene;
    const sameData = before?.name === scene.name && `${before.features}` === `${scene.features}`;
    const place = this.placeToKeep(before, sameData);
    // A run that is still being computed may not reach that far yet, so the place is kept for the whole run.
    this.promised = facts.partial ? place : null;
    this.reel = new Reel(scene);
    this.setFacts(facts);
    this.el.classList.remove("waiting");
    timeline.setRows(scene.first, scene.last, facts.partial ? null : place.view);
    if (!sameData) this.fillPickers(scene);
    if (!sameData) this.focusOn(null);
    if (scene.plane) [this.axes[0].value, this.axes[1].value] = [scene.plane.x, scene.plane.y];
    this.eventTable.setReel(this.reel);
    transport.events = scene.events.row;
    transport.halts = this.reel.rowsOf(this.haltKinds);
    transport.endless = Boolean(facts.live || facts.partial);
    transport.exact = (facts.ended || facts.live) && transport.playing ? scene.last : (place.row ?? timeline.start);
    transport.setRange(scene.first, scene.last);
    if (facts.tab && before) this.tabs.select(facts.tab);
    if (!sameData && place.play) transport.play();
    if (!transport.playing) this.rested();
    this.viewed(timeline.start, timeline.stop);
  }

  /** The cursor and the zoom for a new scene, and whether to start playing it. */
  placeToKeep(before, sameData) {
    const { opening, timeline } = this;
    if (!before) return { row: opening.row, view: [opening.start, opening.stop], play: opening.row == null || opening.play };
    if (!sameData) return { play: true };
    return this.promised ?? { row: this.transport.exact, view: timeline.zoomed ? [timeline.start, timeline.stop] : null };
  }

  fillPickers(scene) {
    this.axisPicker.hidden = !this.served || !scene.plane || scene.features.length < 3;
    for (const select of this.axes) select.replaceChildren(...scene.features.map((name, value) => h("option", { value }, shorten(name, 40))));
    const onchange = ({ target }) => {
      this.haltKinds[target.checked ? "add" : "delete"](target.value);
      this.transport.halts = this.reel.rowsOf(this.haltKinds);
      this.ask({ ask: "halt", halt: scene.kinds.filter((kind) => this.haltKinds.has(kind)).join(",") });
    };
    const option = (value) => h("label", {}, h("input", { type: "checkbox", value, checked: this.haltKinds.has(value), onchange }), value);
    this.halts.replaceChildren(...scene.kinds.map(option));
  }

  setFacts(facts) {
    this.facts = facts;
    if (!this.reel) return;
    const { accuracy, first, last } = this.reel.scene;
    const rows = facts.live || facts.partial || first ? `${whole(last + 1 - first)} rows` : "whole run";
    this.headline.overall.replaceChildren(`${rows} `, h("b", {}, percent(accuracy)));
    if (facts.pinned != null) this.headline.overall.append(" · pinned ", h("b.pinned", {}, percent(facts.pinned)));
  }

  setStretch(stretch) {
    this.reel?.setStretch(stretch);
    this.redraw();
  }

  setMoment(moment) {
    this.asked = 0;
    if (!this.reel || !moment) return;
    const { units } = moment;
    if (units) moment.activations = new Map(units.unit.map((unit, i) => [`${units.layer[i]}:${unit}`, units.activation[i]]));
    this.reel.moment = moment;
    this.redraw();
  }

  setUnit(weights) {
    if (weights && this.focus?.key === `${weights.layer}:${weights.unit}`) this.focus.weights = weights;
    this.redraw();
  }

  focusOn(unit, kept) {
    const key = unit && `${unit.layer}:${unit.unit}`;
    if (key && key === this.focus?.key) this.focus.kept = kept;
    else {
      this.focus = unit && { key, layer: unit.layer, unit: unit.unit, kept };
      this.askForUnit();
    }
    this.redraw();
  }

  askForUnit() {
    if (this.focus) this.ask({ ask: "unit", row: this.transport.position, layer: this.focus.layer, unit: this.focus.unit });
  }

  viewed(start, stop) {
    this.ask({ ask: "view", start: this.timeline.zoomed ? start : 0, stop: this.timeline.zoomed ? stop : 0 });
  }

  moved(row) {
    if (!this.reel) return;
    this.timeline.moveCursor(row);
    this.timeline.reveal(row, this.transport.playing);
    this.transport.rate = (this.timeline.stop - this.timeline.start) / PLAY_SECONDS;
    this.redraw();
  }

  rested() {
    this.ask({ ask: "moment", row: this.transport.position });
    this.askForUnit();
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      if (this.reel && this.network.sheet.height > 100) this.draw();
    });
  }

  draw() {
    const { reel, focus, transport } = this;
    const { position: row, playing } = transport;
    const frame = reel.at(row);
    const moment = !playing && reel.moment?.row === row && reel.moment.tests ? reel.moment : null;
    this.network.draw(reel, frame, { exact: moment?.activations, focus, playing });
    this.surface.draw(reel, frame, row, focus);
    const [accuracy, noChange, kappa] = frame.figures;
    const units = frame.sketches.reduce((sum, sketch) => sum + sketch.units.length, 0);
    const texts = [percent(accuracy), percent(noChange), fixed(kappa), whole(frame.sketches.length), whole(units)];
    texts.forEach((text, i) => setText(this.headline.figures[i], text));
    ["layer", "unit"].forEach((noun, i) => setText(this.headline.figures[3 + i].nextSibling, texts[3 + i] === "1" ? noun : `${noun}s`));
    // While the server works on the next row, the last one stays, so that stepping does not flicker.
    const awaited = this.served && reel.scene.plane && !playing && !moment && reel.moment?.tests;
    this.el.classList.toggle("awaiting", Boolean(awaited));
    if (!awaited) this.why.show(reel, row, moment);
    if (!awaited && this.tabs.current === "row") this.rowView.show(reel, moment);
    if (this.tabs.current === "lives") this.eventTable.follow(row);
    this.drawUnitCard(frame, row, moment);

    const stale = frame.gap / (transport.rate * Number(transport.speed.value)) > STALE_SECONDS;
    if (playing && stale && frame.row < row && performance.now() - (this.asked ?? 0) > 1000 && performance.now() - (this.glimpsed ?? 0) > 200) {
      this.asked = this.glimpsed = performance.now();
      this.ask({ ask: "glimpse", row });
    }
    if (playing || this.network.easing.moving || this.surface.easing.moving) this.redraw();
  }

  drawUnitCard(frame, row, moment) {
    const subject = [this.focus, this.focus?.weights, frame.row, moment];
    if (subject.every((part, i) => part === this.unitSubject?.[i])) return;
    this.unitSubject = subject;
    this.unitCard.hidden = !this.focus;
    if (this.focus) this.unitCard.replaceChildren(...unitCard(this.reel, frame, row, this.focus, moment));
  }

  dispose() {
    for (const part of [this.transport, this.timeline, this.charts, this.network.sheet, this.surface.sheet]) part.dispose();
    this.reel = null;
  }
}
