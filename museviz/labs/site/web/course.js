// The page of a static course. It holds the one state, and does for a stage what the lab's server would.
import { h } from "../../shared/web/dom.js";
import { inThisTheme, lessonCard } from "../../shared/web/lesson.js";
import { currentLink } from "../../shared/web/link.js";
import { lessonControls } from "./controls.js";
import { loadJson } from "./files.js";

const NOT_HELD = "This link has settings that the course does not hold, so the lesson’s own are shown.";
// These mean the same whatever the data. The rest of a place names its rows and features.
const ON_ANY_DATA = ["tab", "halt", "measure"];
const POSITION = ["row", "start", "stop", "step"];
const lessonLink = (name, { lab }) => `${lab}.html?${new URLSearchParams({ lesson: name })}`;
const only = (place, names) => Object.fromEntries(Object.entries(place).filter(([name]) => names.includes(name)));

/**
 * A subclass has a `stage`, lists its `placeFields` with their readers, and draws in `present(recording, play)`.
 * The state is the lesson's `page`, the number of its `run`, and the `place` in that.
 */
export class CoursePage {
  async open(lab) {
    const { lessons, serve, files } = await loadJson(document.body.dataset.course);
    const query = new URLSearchParams(location.search);
    const asked = query.get("lesson");
    const [name, lesson] = lessons.find(([one]) => one === asked) ?? lessons.find(([, one]) => one.lab === lab);
    if (lesson.lab !== lab) return location.replace(`${lesson.lab}.html${location.search}`);
    Object.assign(this, { name, lesson, lessons, serve, files, jumps: 0, loads: 0 });
    this.theme = query.get("theme") ?? (lesson.dark ? "dark" : null);
    if (["dark", "light"].includes(this.theme)) document.documentElement.style.colorScheme = this.theme;
    // The stage leaves out its own first words when the link names a lesson.
    if (!asked) history.replaceState(null, "", `?${new URLSearchParams({ lesson: name })}`);
    this.stage = this.makeStage();
    this.layOut();
    addEventListener("popstate", () => this.read());
    await this.read();
  }

  layOut() {
    const option = ([name, lesson], i) =>
      h("option", { value: lessonLink(name, lesson), selected: name === this.name }, `${i + 1}. ${lesson.title}`);
    const onchange = ({ target }) => location.assign(inThisTheme(target.value));
    const home = document.querySelector("h1 a");
    home.onclick = () => home.setAttribute("href", inThisTheme("index.html"));
    const onclick = () => prompt("Copy this link:", currentLink());
    const menu = h("select", { "aria-label": "Lesson", autocomplete: "off", onchange }, this.lessons.map(option));
    document.querySelector("header").append(menu, h("button.plain", { onclick }, "Share"));
    this.controls = lessonControls(this.lesson.controls, (name, index) => this.change(name, index));
    [this.card, this.note, this.footer] = [h("div"), h("div"), h("p.full-lab.soft")];
    document.querySelector("main").replaceChildren(this.card, this.controls.el, this.note, this.stage.el, this.footer);
  }

  get current() {
    return this.lesson.runs[this.run];
  }

  /** Go where the address says. */
  read() {
    const query = new URLSearchParams(location.search);
    const { steps, runs } = this.lesson;
    const page = steps[query.get("page") - 1] ? Number(query.get("page")) : 1;
    if (!query.has("data")) return this.turnTo(page, false);
    const others = new Set(["lesson", "page", "theme", ...Object.keys(this.placeFields)]);
    const named = [...query].filter(([name]) => !others.has(name));
    const fits = ({ fields }) =>
      Object.keys(fields).length === named.length && named.every(([name, text]) => same(fields[name], text));
    const found = runs.findIndex(fits);
    const given = Object.entries(this.placeFields).filter(([name]) => query.has(name));
    const values = given.map(([name, parse]) => [name, parse(query.get(name))]);
    const place = Object.fromEntries(values.filter(([, value]) => !Number.isNaN(value)));
    if (found < 0) return this.go({ page, run: steps[page - 1].run, place }, false, NOT_HELD, query);
    return this.go({ page, run: found, place }, false, null, query);
  }

  turnTo(page, newEntry = true) {
    const { run, told, play } = this.lesson.steps[page - 1];
    return this.go({ page, run, place: { ...told.place }, play }, newEntry);
  }

  change(name, index) {
    const run = this.current.moves[name][index];
    if (run === undefined) return this.controls.show(this.current);
    if (name === "data") return this.go({ run, place: only(this.place, ON_ANY_DATA), follow: true }, true);
    return this.go({ run, follow: this.lesson.steps[this.page - 1].named }, true);
  }

  /** Show another state, and if it is to `follow`, go where the step stands in that run. Until then, dim the last. */
  async go({ play, follow, ...parts }, newEntry, words, wanted) {
    const [before, load] = [this.place, ++this.loads];
    Object.assign(this, parts);
    this.controls.show(this.current);
    this.setStale(true);
    const recording = await this.load().catch(() => null);
    if (load !== this.loads) return;
    this.setStale(false);
    if (!recording) {
      if (this.shown) this.controls.show(Object.assign(this, this.shown, { place: before }).current);
      return this.say("That run could not be loaded. Check your connection, and reload the page.");
    }
    const step = this.lesson.steps[this.page - 1];
    const told = this.run === step.run ? step.told : recording.told[`${this.name} ${this.page}`];
    if (follow && told) this.place = { ...this.place, ...only(told.place, POSITION) };
    const lacking = this.lacking(recording);
    for (const name of lacking) delete this.place[name];
    this.shown = { page: this.page, run: this.run };
    this.write(newEntry);
    this.drawCard(told);
    this.jumps += "place" in parts || Boolean(follow && told);
    this.present(recording, play);
    if (words || lacking.length) this.needsServer(words ?? NOT_HELD, wanted);
    else if (this.current.parent === undefined) this.say();
    else this.say("This is the run without that event. ", this.undoButton());
  }

  setStale(stale) {
    this.stage.el.classList.toggle("stale", stale);
  }

  load() {
    return loadJson(this.files[this.current.order]);
  }

  /** The fields of the place that the course cannot show. */
  lacking() {
    return this.place.tab && !this.lesson.tabs.includes(this.place.tab) ? ["tab"] : [];
  }

  undoButton() {
    return h("button.link", { onclick: () => this.go({ run: this.current.parent }, true) }, "Undo");
  }

  /** `told` is what the step says of the run on show. If it says nothing, its own run's words are shown as such. */
  drawCard(told) {
    const { card, told: own } = this.lesson.steps[this.page - 1];
    const next = this.lessons[this.lessons.findIndex(([name]) => name === this.name) + 1];
    const following = next && { title: next[1].title, link: lessonLink(...next) };
    const turnTo = (page) => this.turnTo(page);
    const { text, question } = told ?? own;
    const away = !told && this.current.away[this.page - 1];
    const hadFocus = this.card.matches(":focus-within");
    this.card.replaceChildren(lessonCard({ ...card, text, question, away, following }, turnTo, null));
    if (hadFocus) this.card.querySelector(".onward")?.focus();
  }

  /** Note where the stage has gone. An undefined value takes a field out. */
  move(place) {
    this.place = Object.fromEntries(Object.entries({ ...this.place, ...place }).filter(([, v]) => v !== undefined));
    if (this.shown?.run === this.run) this.write(false);
  }

  write(newEntry) {
    const { name: lesson, page, theme } = this;
    const query = new URLSearchParams({ lesson, page, ...this.current.fields, ...this.place, ...(theme && { theme }) });
    history[newEntry ? "pushState" : "replaceState"](null, "", `?${query}`);
    const needs = "Any other setting, exact values at every step, and your own data need the full lab.";
    this.footer.replaceChildren(...this.withCommand(needs, query));
  }

  withCommand(words, query = new URLSearchParams(location.search)) {
    const href = `http://localhost:5006/${this.lesson.lab}?${query}`;
    const command = h("code", {}, this.serve);
    return [`${words} Install museviz, run `, command, ", and ", h("a", { href }, "open this view in it"), "."];
  }

  needsServer(words, query) {
    this.say(...this.withCommand(words, query));
  }

  say(...words) {
    const close = h("button.plain", { "aria-label": "Dismiss", onclick: () => this.say() }, "×");
    this.note.replaceChildren(words.length ? h(".notice.note", { role: "status" }, h("span", {}, words), close) : "");
  }
}

const same = (one, other) => one === other || Number(one) === Number(other);
