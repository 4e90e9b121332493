// Asks the server for all that a run's first message leaves out: when it is needed, or else once the page is calm.

// After a new run the visitor may be about to ask for another, above all while they hold a slider.
const [SETTLE_MS, SETTLE_HELD_MS, CALM_MS] = [60, 500, 1500];
const ACTIONS = ["pointerdown", "pointermove", "pointerup", "keydown"];
const CHECK_EVERY_MS = 50;
const PRESS_MS = 250;
const SECONDS_AHEAD = 1.5; // of playback, for which the film should be here

export class Feed {
  constructor(stage) {
    Object.assign(this, { stage, held: false, since: 0, touched: 0, pressed: -PRESS_MS });
    this.timer = setInterval(() => this.check(), CHECK_EVERY_MS);
    this.onAction = (event) => this.noteAction(event);
    for (const type of ACTIONS) document.addEventListener(type, this.onAction, true);
  }

  /** A pointer among the controls may soon ask for another run, which should find the server idle. */
  noteAction(event) {
    const outside = !event.composedPath().includes(this.stage.el);
    if (outside) this.touched = performance.now();
    if (event.type === "pointermove") return;
    this.held = outside && event.type === "pointerdown";
    if (!outside) return;
    this.pressed = performance.now();
    this.tellCursor();
  }

  /** Whether a control may just have asked for another run. */
  get justPressed() {
    return performance.now() - this.pressed < PRESS_MS;
  }

  /** The next run's first message shows the net at the cursor, so the server hears of that before any control. */
  tellCursor() {
    const { transport, reel } = this.stage;
    if (!reel || !transport.playing || Math.abs(transport.position - this.told) < transport.pace / 5) return;
    this.told = transport.position;
    this.stage.ask({ ask: "cursor", row: this.told });
  }

  /** A new scene has come, or the server has dropped what it was asked. */
  restart() {
    Object.assign(this, { since: performance.now(), settled: false, awaitsFilm: false });
    this.openedAt = this.stage.transport.position;
    if (this.held) this.tellCursor();
  }

  /** The rows in view have changed, and the server drops the film that it was making for the last. */
  zoomed() {
    Object.assign(this, { since: performance.now(), awaitsFilm: false, openedAt: this.stage.transport.position });
  }

  filmCame() {
    this.awaitsFilm = false;
  }

  check() {
    const { stage } = this;
    const waited = performance.now() - this.since;
    if (!stage.reel || stage.stale || document.hidden || waited < (this.held ? SETTLE_HELD_MS : SETTLE_MS)) return;
    if (!this.settled && !stage.transport.playing) stage.rested();
    this.settled = true;
    const calm = performance.now() - Math.max(this.since, this.touched) > CALM_MS;
    if (calm) stage.charts.complete();
    if (stage.reel.scene.replays && !this.awaitsFilm) this.askForFilm(calm && !stage.transport.endless);
  }

  askForFilm(calm) {
    const { reel, transport, timeline } = this.stage;
    const { start, stop } = timeline;
    const { position, playing, endless } = transport;
    const row = reel.firstUnfilmed(start, stop, position) ?? reel.firstUnfilmed(start, stop, start);
    if (row === null) return;
    const comingUp = !endless && row >= position && row - position < SECONDS_AHEAD * transport.pace;
    const scrubbedTo = row === position && position !== this.openedAt;
    if (!calm && !(playing ? comingUp : scrubbedTo)) return;
    this.awaitsFilm = true;
    this.stage.ask({ ask: "film", row, start, stop });
  }

  dispose() {
    clearInterval(this.timer);
    for (const type of ACTIONS) document.removeEventListener(type, this.onAction, true);
  }
}
