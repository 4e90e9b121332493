// What has just happened to the net, said over its diagram so that it cannot be missed.
import { countUpTo, h, whole } from "../../shared/web/dom.js";

const LASTS_MS = 1400;

export class News {
  constructor() {
    this.el = h(".news", { hidden: true, "aria-hidden": "true" });
    this.until = new Map(); // for each unit or layer in the news, when it stops being so
    this.rank = 0;
  }

  /** While playing, the news is what changed since the last frame. When paused, it is the row's own events. */
  follow(reel, frame, row, playing, moment) {
    const { last } = this;
    this.last = { reel, frame, playing };
    this.now = performance.now();
    if (!playing || !last?.playing || last.reel !== reel || frame.row < last.frame.row) this.until.clear();
    if (!playing) this.tell(reel, eventsAt(reel, frame, row, moment), Number.POSITIVE_INFINITY);
    else if (last?.reel === reel && frame.row > last.frame.row) {
      this.tell(reel, [...changes(last.frame, frame), ...unseen(reel, last.frame, frame)], this.now + LASTS_MS);
    }
    this.el.hidden = !this.has("headline");
  }

  has(key) {
    return this.until.get(key) > this.now;
  }

  tell(reel, items, until) {
    for (const { kind, layer, unit } of items) this.until.set(`${kind} ${layer}${unit ? `:${unit}` : ""}`, until);
    const [rank, kind, text] = headlineOf(reel.scene.part_name, items);
    if (!text || (this.has("headline") && rank < this.rank)) return;
    this.rank = rank;
    this.until.set("headline", until);
    this.el.dataset.kind = kind;
    this.el.textContent = text;
  }
}

function changes(before, after) {
  const items = after.sketches.flatMap(({ units }, index) => {
    const [layer, old] = [index + 1, before.sketches[index]?.units];
    if (!old) return [{ kind: "layer", layer }];
    const missing = (kind, some, from) => some.filter((unit) => !from.has(unit)).map((unit) => ({ kind, layer, unit }));
    return [...missing("grow", units, new Set(old)), ...missing("prune", old, new Set(units))];
  });
  return after.winner === before.winner ? items : [...items, { kind: "winner", layer: after.winner }];
}

/** The events between two frames that leave the net's shape as it was. */
function unseen({ scene: { events } }, before, after) {
  const items = [];
  for (let i = countUpTo(events.row, before.row); events.row[i] <= after.row; i++) {
    const kind = events.kind[i];
    if (kind === "reset" || kind === "new class") items.push({ kind, layer: events.layer[i], unit: events.unit[i] });
  }
  return items;
}

function eventsAt(reel, frame, row, moment) {
  const { events } = reel.scene;
  const here = reel.latestEvents(row).filter((i) => events.row[i] === row);
  const items = here.map((i) => ({ kind: events.kind[i], layer: events.layer[i], unit: events.unit[i] }));
  const handsOver = [...(moment?.events ?? []), ...items].some(({ kind }) => kind === "winner" || kind === "recall");
  return handsOver ? [...items, { kind: "winner", layer: frame.winner }] : items;
}

/** The greatest piece of news: its rank, its kind and its words. */
function headlineOf(part, items) {
  const [layers, winners, born, pruned, reset] = ["layer", "winner", "grow", "prune", "reset"].map((wanted) =>
    items.filter(({ kind, layer }) => kind === wanted && layer),
  );
  if (layers.length) return [3, "layer", `◆ ${part} ${layers.at(-1).layer} is added`];
  if (items.some(({ kind }) => kind === "new class")) return [3, "new class", "● A new class appeared"];
  if (winners.length) return [2, "winner", `★ ${part} ${winners[0].layer} takes over`];
  const told = (units, verb) =>
    units.length &&
    (units.length > 1 ? `${whole(units.length)} units are ${verb}` : `unit ${units[0].unit} is ${verb}`);
  const text = [told(born, "born"), told(pruned, "pruned"), told(reset, "reset")].filter(Boolean).join(", ");
  if (born.length) return [1, "grow", `+ ${text}`];
  return pruned.length ? [1, "prune", `× ${text}`] : [1, "reset", text && `↻ ${text}`];
}
