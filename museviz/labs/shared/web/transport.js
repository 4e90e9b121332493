// Play, pause, step and scrub over whole-numbered positions: the rows of a stream, or import steps.
import { clamp, countUpTo, h, icon, setText, whole } from "./dom.js";

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  start: "M6 6h2v12H6zM18 6v12l-8.5-6z",
  back: "M15.4 7.4 14 6l-6 6 6 6 1.4-1.4L10.8 12z",
  on: "M8.6 16.6 10 18l6-6-6-6-1.4 1.4 4.6 4.6z",
  previous: "M7 8l4 4-4 4-4-4zM21 6.5v11L13 12z",
  next: "M17 8l4 4-4 4-4-4zM3 6.5v11l8-5.5z",
};
const SPEEDS = [0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10];

export class Transport {
  /**
   * `unit` and `eventName` are nouns for the help texts. `onMove(position)` is called on every change,
   * `onRest(position)` once it stands still, and `onPlay()` as it starts. `scope` is the element whose keys it takes.
   * Playback moves at most once in `frameGap()` milliseconds, and keeps its pace.
   */
  constructor({ unit, eventName = "event", scope, onMove, onRest = () => {}, onPlay = () => {}, frameGap = () => 0 }) {
    Object.assign(this, { unit, scope, onMove, onRest, onPlay, frameGap });
    this.first = this.last = this.exact = 0;
    this.rate = 1; // positions a second at normal speed
    this.events = []; // where previous and next go, rising
    this.halts = []; // where playback stops by itself, rising
    this.keys = {}; // what other keys do
    this.playing = false;
    this.endless = false; // whether to keep playing at the last position, because more will come

    const button = (name, title, onclick) =>
      h(`button.icon.${name}`, { title, "aria-label": title, onclick }, icon(ICONS[name]));
    this.toggleButton = button("play", "Play", () => this.toggle());
    this.speed = h(
      "select.speed",
      { title: "How fast it plays.", "aria-label": "Speed" },
      SPEEDS.map((speed) => h("option", { value: speed, selected: speed === 1 }, `${speed}×`)),
    );
    this.slider = h("input.scrub", {
      type: "range",
      title: `Drag to any ${unit}.`,
      "aria-label": `Current ${unit}`,
      oninput: () => this.seek(Number(this.slider.value)),
    });
    this.readout = h("span.readout");
    this.el = h(
      ".transport",
      {},
      button("start", "Back to the start (Home)", () => this.seek(this.first)),
      button("previous", `Previous ${eventName} (Shift + ←)`, () => this.jump(-1)),
      button("back", `One ${unit} back (←)`, () => this.seek(this.position - 1)),
      this.toggleButton,
      button("on", `One ${unit} on (→)`, () => this.seek(this.position + 1)),
      button("next", `Next ${eventName} (Shift + →)`, () => this.jump(1)),
      this.speed,
      this.slider,
      this.readout,
    );
    this.onKey = (event) => this.key(event);
    document.addEventListener("keydown", this.onKey);
  }

  get position() {
    return Math.floor(this.exact);
  }

  /** Positions a second, at the chosen speed. */
  get pace() {
    return this.rate * Number(this.speed.value);
  }

  setRange(first, last) {
    Object.assign(this, { first, last });
    Object.assign(this.slider, { min: first, max: last });
    this.moveTo(this.exact);
  }

  moveTo(position) {
    this.exact = clamp(position, this.first, this.last);
    this.slider.value = this.position;
    setText(this.readout, `${this.unit} ${whole(this.position)}`);
    this.onMove(this.position);
  }

  /** Go to a position and stay there. */
  seek(position) {
    this.setPlaying(false);
    this.moveTo(position);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.playing || this.onRest(this.position), 40);
  }

  jump(direction) {
    const index = direction > 0 ? countUpTo(this.events, this.position) : countUpTo(this.events, this.position - 1) - 1;
    this.seek(this.events[index] ?? (direction > 0 ? this.last : this.first));
  }

  toggle() {
    if (this.playing) this.seek(this.position);
    else this.play();
  }

  play() {
    if (this.playing) return;
    this.setPlaying(true);
    this.onPlay();
    this.moveTo(this.position >= this.last && !this.endless ? this.first : this.exact);
    let before = performance.now();
    const tick = (now) => {
      this.frame = requestAnimationFrame(tick);
      if (now - before < this.frameGap()) return;
      // A hidden tab gets no frames, and should not leap when it comes back.
      const seconds = clamp((now - before) / 1000, 0, 0.25);
      const target = this.endless ? this.last : this.exact + seconds * this.pace;
      const halt = this.halts[countUpTo(this.halts, this.position)] ?? Infinity;
      const stop = Math.min(halt, this.endless ? Infinity : this.last);
      before = now;
      if (target >= stop) this.seek(stop);
      else this.moveTo(target);
    };
    this.frame = requestAnimationFrame(tick);
  }

  setPlaying(playing) {
    cancelAnimationFrame(this.frame);
    if (this.playing === playing) return;
    this.playing = playing;
    const name = playing ? "Pause" : "Play";
    this.toggleButton.replaceChildren(icon(playing ? ICONS.pause : ICONS.play));
    this.toggleButton.title = `${name} (Space)`;
    this.toggleButton.setAttribute("aria-label", name);
  }

  key(event) {
    const path = event.composedPath();
    const [target] = path;
    // On a page of its own the lab also takes keys that nothing has the focus for; in a notebook it must not.
    const ours = path.includes(this.scope) || (target === document.body && !document.querySelector(".jp-Notebook"));
    const typing = target !== this.slider && target.matches?.("input, select, textarea, [role=combobox], [role=tab]");
    if (!ours || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!typing || target.role === "tab") this.keys[event.key]?.();
    if (typing) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === " " && !target.matches?.("button, summary, [role=button]")) this.toggle();
    else if (direction && event.shiftKey) this.jump(direction);
    else if (direction) this.seek(this.position + direction);
    else if (event.key === "Home") this.seek(this.first);
    else if (event.key === "End") this.seek(this.last);
    else return;
    event.preventDefault();
  }

  dispose() {
    this.setPlaying(false);
    document.removeEventListener("keydown", this.onKey);
  }
}
