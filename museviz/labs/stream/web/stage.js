// The stream lab's stage: it owns the cursor, and keeps every view in step with it.
import { h, setText, whole } from "../../shared/web/dom.js";
import { GLOSSARY, term, wordsLine } from "../../shared/web/glossary.js";
import { describeImages, imageButton, offerSvg, saveText } from "../../shared/web/images.js";
import { Intro } from "../../shared/web/intro.js";
import { completeLinks } from "../../shared/web/link.js";
import { skipToTabs } from "../../shared/web/skip_link.js";
import { canvasCard, zoomTools } from "../../shared/web/stage_parts.js";
import { Tabs } from "../../shared/web/tabs.js";
import { Timeline } from "../../shared/web/timeline.js";
import { Transport } from "../../shared/web/transport.js";
import { ChartTabs } from "./chart_tabs.js";
import { EventTable } from "./event_table.js";
import { Feed } from "./feed.js";
import { Headline } from "./headline.js";
import { MistakesView } from "./mistakes.js";
import { NetworkView } from "./network.js";
import { News } from "./news.js";
import { Pickers } from "./pickers.js";
import { Pointing } from "./pointing.js";
import { Reel } from "./reel.js";
import { RemediesView } from "./remedies.js";
import { Rivals } from "./rivals.js";
import { RowView } from "./row_view.js";
import { SurfaceView } from "./surface.js";
import { unitCard } from "./unit_card.js";
import { WhyView } from "./why.js";

const PLAY_SECONDS = 40; // for the rows in view, at normal speed
const STALE_SECONDS = 0.35; // keyframes further apart than this are filled in by the server
const FRESH_MS = 400; // a new picture stays undimmed this long, even if the next is under way
const STALE_FRAME_MS = 150; // a stale picture is redrawn this seldom, which leaves the processor to the new one
const CALLOUTS = { unit: "a unit, and what it answers", layer: "a layer", surface: "the net’s answer at each point" };
const TRACK_WORDS = ["no-change", "majority", "score", "winner", "recall", "warning", "drift", "bias", "variance", "pruning", "dormant"];
const TABS = {
  tracks: ["Tracks", "The run's signals over time."],
  row: ["This row", "One row, from input to score."],
  mistakes: ["Mistakes", "What the model got wrong in the rows in view, and what a careful reader would notice."],
  lives: ["Lives and events", "Each unit from birth to pruning, and the table of events."],
  features: ["Features", "Which features tell the classes apart, window by window."],
  whatif: ["What if?", "Fork the run at the cursor, or pin it."],
  export: ["Export", "Take the run away as code, tables or a replay."],
};

export class Stage {
  /** `hosted` holds the content of those `tabs` that Python fills. `ask(message)` reaches whatever answers, which is a server if `served`. */
  constructor({ tabs, hosted, ask, served = Boolean(ask) }) {
    this.served = served;
    this.ask = (message) => ask?.({ ...message, jumps: this.facts.jumps ?? null });
    this.haltKinds = new Set();
    this.facts = {};
    this.el = h(".stage.stream.waiting", { tabindex: -1 });
    if (served) offerSvg(this.el, (figure, { file, caption }) => this.ask({ ask: "svg", row: this.transport.position, figure, file, caption }));
    describeImages(this.el, (figure) => this.describe(figure));
    const redraw = () => this.redraw();
    const seek = (row) => this.transport.seek(row);
    this.network = new NetworkView(redraw);
    this.surface = new SurfaceView(redraw);
    this.news = new News();
    this.rivals = new Rivals(redraw);
    this.pickers = new Pickers(this.ask, redraw);
    this.pointing = new Pointing(this.network, this.ask, () => this.transport.position, redraw);
    this.why = new WhyView(ask && ((row, kind) => ask({ ask: "forbid", row, kind })), served);
    this.rowView = new RowView((unit) => this.pointing.pick(unit, true), (row) => this.ask({ ask: "pushes", row }));
    this.remedies = new RemediesView(served ? this.ask : null, () => this.tabs.select("mistakes"));
    this.mistakes = new MistakesView(served ? (filter, way) => this.ask({ ask: "mistake", row: this.transport.position, way, ...filter }) : null, seek, this.remedies.el);
    this.eventTable = new EventTable(seek);
    this.timeline = new Timeline(seek, (start, stop) => this.viewed(start, stop));
    this.charts = new ChartTabs(this.el, this.timeline, served ? this.ask : null);
    this.transport = new Transport({ unit: "row", frameGap: () => this.frameGap(), scope: this.el, onMove: (row) => this.moved(row), onRest: () => this.rested(), onPlay: () => this.ask({ ask: "play" }) });
    this.transport.keys = { m: () => this.mistakes.step(1), M: () => this.mistakes.step(-1) };
    this.transport.el.append((this.clock = h("span.clock.soft")));
    this.stopCompleting = completeLinks((link) => this.reel && !this.facts.live && link.set("row", this.transport.position));
    this.halts = h(".options");
    const haltMenu = h("details.halts", {}, h("summary", { title: "Choose events at which playback stops." }, "Stop at"), this.halts);
    haltMenu.addEventListener("focusout", (event) => event.relatedTarget && !haltMenu.contains(event.relatedTarget) && (haltMenu.open = false));
    haltMenu.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      haltMenu.open = false;
      haltMenu.firstChild.focus();
    });
    this.el.addEventListener("pointerdown", ({ target }) => haltMenu.contains(target) || (haltMenu.open = false));
    this.transport.speed.after(haltMenu);
    this.headline = new Headline(served && ((measure) => this.ask({ ask: "measure", measure })), () => this.tabs.select("mistakes"), this.remedies.line);
    const how = ["It answers each row, learns from the label, and grows a ", term("unit"), " or a ", term("layer"), " when it needs one. Pause at any row, and it tells you why."];
    this.intro = new Intro("stream", "This is a neural network building itself from a stream of data.", how, CALLOUTS);
    this.el.append(this.intro.el, this.headline.el, this.buildCards(), this.rivals.el, this.transport.el, this.buildTabs(tabs, hosted));
    this.tabs.select();
    this.removeSkipLink = skipToTabs(this.tabs);
    this.feed = served ? new Feed(this) : null;
  }

  /** What a saved figure is of: its data, and the rows that it shows. */
  describe(figure) {
    const { start, stop } = this.timeline;
    const detail = figure === "charts" ? `rows ${whole(start)} to ${whole(stop - 1)}` : `row ${whole(this.transport.position)}`;
    return { data: this.reel?.scene.name, detail };
  }

  buildCards() {
    this.el.addEventListener("keydown", ({ key }) => key === "Escape" && this.pointing.pick(null));
    this.networkNote = h("span.network-note");
    this.unitCard = h("section.card.unit-card", { hidden: true, tabindex: 0 });
    const network = canvasCard("Network", "network", [this.pickers.shuffle, this.networkNote, this.news.el], this.network);
    const surface = canvasCard("Decision surface", "surface", this.pickers.axes, this.surface);
    surface.lastChild.append(this.surface.caption);
    return h(".cards", {}, network, surface, h(".third", {}, this.why.el, this.unitCard));
  }

  buildTabs(tabs, hosted) {
    const { timeline } = this;
    const charts = (tab) => this.charts.tabs[tab].el;
    const tools = zoomTools(timeline, "click to jump, drag to zoom", "rows");
    tools.append(imageButton("charts", () => [this.charts.open.sheet.canvas]));
    const panels = {
      ...hosted,
      tracks: h("div", {}, charts("tracks"), (this.words = h("p"))),
      row: this.rowView.el,
      mistakes: this.mistakes.el,
      lives: h(".lives-and-events", {}, charts("lives"), this.eventTable.el),
      features: charts("features"),
    };
    const offered = Object.fromEntries(tabs.map((tab) => [tab, panels[tab]]));
    this.tabs = new Tabs(TABS, offered, tools, (tab) => {
      tools.hidden = !timeline.cursors[tab] && !(tab === "mistakes" && this.served);
      tools.firstChild.hidden = tools.lastChild.hidden = tab === "mistakes";
      timeline.setTab(tab);
      if (tab === "row" || tab === "whatif") this.stopHere();
      if (this.reel) this.ask({ ask: "tab", tab });
      this.redraw();
    });
    // A fork is made at the cursor, so the server must know where that is before it hears of the click.
    for (const type of ["pointerdown", "keydown"]) this.tabs.el.querySelector(".whatif")?.addEventListener(type, () => this.stopHere(), true);
    return this.tabs.el;
  }

  /** `answers` are those that came with the scene, by their kinds. */
  setScene(scene, facts, answers = {}) {
    const { transport, timeline } = this;
    const before = this.reel?.scene;
    const sameData = before?.name === scene.name && `${before.features}` === `${scene.features}`;
    // The place comes from the server at first, after Back or Forward, and with other data.
    const jumped = !before || facts.jumps !== this.facts.jumps;
    const place = jumped ? this.placeOf(facts, sameData) : this.placeToKeep();
    // A run that is still being computed may not reach that far yet, so the place is kept for the whole run.
    this.promised = facts.partial ? place : null;
    this.reel = null;
    this.facts = facts;
    if (jumped) this.haltKinds = new Set(facts.place?.halt?.split(","));
    if (jumped && place.row != null && !place.play) transport.setPlaying(false);
    if (jumped) this.tabs.select(facts.place?.tab);
    this.reel = new Reel(scene);
    this.headline.setScene(scene, facts, jumped ? (facts.place?.measure ?? "accuracy") : null);
    this.pickers.setReel(this.reel, this.served, jumped ? (facts.place?.unshuffle ?? -1) : null);
    for (const part of [this.rivals, this.mistakes]) part.setReel(this.reel);
    this.remedies.setScene(facts);
    this.charts.wait();
    // The first words are about a net that builds itself and can say why.
    if (scene.film.frames[0].stacked) this.intro.close();
    this.el.classList.remove("waiting");
    timeline.setRows(scene.first, scene.last, facts.partial ? null : place.view);
    this.fillHalts(scene);
    if (!sameData) this.pointing.pick(null);
    if (this.pointing.focus) this.pointing.focus.weights = this.pointing.focus.without = null;
    this.eventTable.setReel(this.reel);
    transport.events = scene.events.row;
    transport.halts = this.reel.rowsOf(this.haltKinds);
    transport.endless = Boolean(facts.live || facts.partial);
    transport.exact = (facts.ended || facts.live) && transport.playing ? scene.last : (place.row ?? timeline.start);
    transport.setRange(scene.first, scene.last);
    if ((jumped && place.play) || facts.resumed) transport.play();
    for (const [kind, answer] of Object.entries(answers)) this.receive(kind, answer);
    if (this.feed) this.feed.restart();
    else if (!transport.playing) this.rested();
    if (!this.charts.open?.sharp || answers.charts.measure !== this.headline.measure.value) this.viewed(timeline.start, timeline.stop);
  }

  /** Say whether the scene is of another run than the controls ask for. It may be so even as it is `fresh`. */
  setStale(stale, fresh) {
    this.stale = stale;
    this.feed.restart();
    clearTimeout(this.dimming);
    this.el.classList.toggle("stale", stale && !fresh);
    if (stale && fresh) this.dimming = setTimeout(() => this.el.classList.add("stale"), FRESH_MS);
  }

  /** The cursor and the zoom that a link gives, and whether to start playing. With no row, the same data goes on as it was. */
  placeOf({ place = {}, play }, sameData) {
    const view = [place.start, place.stop];
    return place.row == null && sameData ? { row: this.transport.exact, view } : { row: place.row, view, play };
  }

  placeToKeep() {
    const { timeline } = this;
    return this.promised ?? { row: this.transport.exact, view: timeline.zoomed ? [timeline.start, timeline.stop] : null };
  }

  fillHalts(scene) {
    const onchange = ({ target }) => {
      this.haltKinds[target.checked ? "add" : "delete"](target.value);
      this.transport.halts = this.reel.rowsOf(this.haltKinds);
      this.ask({ ask: "halt", halt: scene.kinds.filter((kind) => this.haltKinds.has(kind)).join(",") });
    };
    const option = (value) => h("label", {}, h("input", { type: "checkbox", value, checked: this.haltKinds.has(value), onchange }), value);
    const happen = new Set([...scene.events.kind, ...this.haltKinds]);
    this.halts.replaceChildren(...scene.kinds.filter((kind) => happen.has(kind)).map(option));
    if (!happen.size) this.halts.append("This run has no events.");
  }

  /** Take in an answer to something that was asked. */
  receive(kind, answer) {
    const takers = {
      charts: () => this.setCharts(answer),
      stretch: () => this.setStretch(answer),
      moment: () => this.setMoment(answer),
      measured: () => this.headline.setMeasured(answer),
      unit: () => this.pointing.receive("weights", answer),
      without: () => this.pointing.receive("without", answer),
      pushes: () => this.rowView.setPushes(this.reel, answer),
      mistakes: () => this.mistakes.show(answer),
      svg: () => saveText(answer.name, answer.svg),
      remedies: () => this.remedies.show(answer),
      mistake: () => this.mistakes.found(answer),
    };
    if (this.reel) takers[kind]();
  }

  setCharts(message) {
    this.charts.show(message);
    if (message.tab !== "tracks") return;
    const legends = message.drawings.flatMap(({ title, keys }) => [title, ...keys.text]).join(" ").toLowerCase();
    const words = wordsLine(TRACK_WORDS.filter((word) => GLOSSARY[word] && legends.includes(word)));
    if (words.textContent === this.words.textContent) return;
    this.words.replaceWith(words);
    this.words = words;
  }

  setStretch(stretch) {
    this.reel.setStretch(stretch);
    this.feed?.filmCame();
    this.redraw();
  }

  setMoment(moment) {
    this.asked = 0;
    if (!this.reel || !moment) return;
    const { units } = moment;
    if (units) moment.activations = new Map(units.unit?.map((unit, i) => [`${units.layer[i]}:${unit}`, units.activation[i]]));
    this.reel.setMoment(moment);
    this.redraw();
  }

  viewed(start, stop) {
    if (this.served) this.mistakes.wait();
    this.feed?.zoomed();
    if (!this.timeline.zoomed && this.headline.measure.value === "accuracy") this.headline.setMeasured(null);
    this.ask({ ask: "view", start: this.timeline.zoomed ? start : 0, stop: this.timeline.zoomed ? stop : 0 });
  }

  moved(row) {
    if (!this.reel) return;
    this.timeline.moveCursor(row);
    this.timeline.reveal(row, this.transport.playing);
    this.transport.rate = (this.timeline.stop - this.timeline.start) / PLAY_SECONDS;
    this.redraw();
  }

  stopHere() {
    if (!this.transport.playing) return;
    this.transport.toggle();
    this.rested();
  }

  rested() {
    this.ask({ ask: "moment", row: this.transport.position });
    this.pointing.refresh();
  }

  /** The least milliseconds between two frames. The server says that a run is stale too late to make room for it. */
  frameGap() {
    return this.stale || this.feed?.justPressed ? STALE_FRAME_MS : 0;
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      const resting = this.drawn && this.drawn.reel === this.reel && performance.now() - this.drawn.at < this.frameGap();
      if (resting) this.redraw();
      else if (this.reel && this.network.sheet.height > 100) this.draw();
    });
  }

  draw() {
    const { reel, transport, news } = this;
    const [{ position: row, playing }, { focus }] = [transport, this.pointing];
    const frame = reel.at(row);
    this.drawn = { reel, at: performance.now() };
    this.pickers.follow(row);
    const moment = !playing && reel.moment?.row === row && reel.moment.tests ? reel.moment : null;
    news.follow(reel, frame, row, playing, moment);
    this.network.draw(reel, frame, { exact: moment?.activations, focus, playing, news });
    this.surface.draw(reel, frame, row, this.pointing.subject(reel, frame, row));
    this.rivals.draw(row);
    this.placeCallouts(frame);
    // While the server works on the next row, the last one stays, so that stepping does not flicker.
    const awaited = this.served && reel.scene.replays && !playing && !moment && this.explained;
    if (!awaited) this.explained = Boolean(moment);
    this.el.classList.toggle("awaiting", Boolean(awaited));
    // A keyframe stands in until the exact row comes, and for good where there is no server or no data.
    const unfilmed = this.served && reel.scene.replays && !transport.endless && reel.firstUnfilmed(this.timeline.start, this.timeline.stop, row) === row;
    const standIn = playing ? unfilmed && row - frame.row > 2 * transport.pace : frame.row !== row;
    this.el.classList.toggle("stand-in", standIn && this.served && reel.scene.replays);
    const when = frame.row < reel.scene.first ? "at the start" : `after row ${whole(frame.row)}`;
    this.headline.show(frame, standIn && when);
    setText(this.clock, playing || !standIn ? frame.time : "");
    const hint = news.el.hidden && frame.sketches.length && (frame.sketches.length > 1 && !frame.stacked ? "point at a unit or a layer" : "point at a unit");
    setText(this.networkNote, [!playing && when, hint].filter(Boolean).join(" · "));
    if (!awaited) this.why.show(reel, row, moment);
    if (!awaited && this.tabs.current === "row") this.rowView.show(reel, moment);
    if (this.tabs.current === "lives") this.eventTable.follow(row);
    this.drawUnitCard(frame, row, moment);

    const stale = !unfilmed && !this.stale && frame.gap / transport.pace > STALE_SECONDS;
    if (playing && stale && frame.row < row && performance.now() - (this.asked ?? 0) > 1000 && performance.now() - (this.glimpsed ?? 0) > 200) {
      this.asked = this.glimpsed = performance.now();
      this.ask({ ask: "glimpse", row });
    }
    if (playing || this.network.easing.moving || this.surface.easing.moving || this.rivals.moving) this.redraw();
  }

  placeCallouts(frame) {
    const { intro, network, surface } = this;
    if (intro.el.hidden) return;
    const [card] = network.cards;
    const unit = [...network.drawn.values()].findLast(({ alive, layer }) => alive && layer === frame.sketches.length);
    const net = network.sheet.canvas.parentNode;
    intro.place("layer", net, card && { x: card.x + card.width + 2, y: card.y + 20 }, "beside");
    intro.place("unit", net, unit && { x: unit.x, y: unit.y + unit.radius }, "below");
    intro.place("surface", surface.sheet.canvas.parentNode, frame.surface && { x: surface.sheet.width / 2 + 14, y: 62 });
  }

  drawUnitCard(frame, row, moment) {
    const { focus } = this.pointing;
    const subject = [focus, focus?.weights, focus?.kept, focus?.off, focus?.without, frame.row, moment];
    if (subject.every((part, i) => part === this.unitSubject?.[i])) return;
    this.unitSubject = subject;
    this.unitCard.hidden = !focus;
    const canSwitch = this.served && this.reel.scene.replays && frame.scores.length;
    const onSwitch = (off) => (this.stopHere(), this.pointing.switchOff(off));
    const hadFocus = this.unitCard.querySelector("input:focus");
    if (focus) this.unitCard.replaceChildren(...unitCard(this.reel, frame, row, focus, moment, canSwitch ? onSwitch : null));
    if (hadFocus) this.unitCard.querySelector("input")?.focus();
  }

  dispose() {
    for (const part of [this.transport, this.timeline, this.charts, this.remedies, this.rivals, this.network.sheet, this.surface.sheet]) part.dispose();
    this.feed?.dispose();
    this.stopCompleting();
    this.removeSkipLink();
    this.reel = null;
  }
}
