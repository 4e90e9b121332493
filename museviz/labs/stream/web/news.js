// What has just happened to the net, said over its diagram so that it cannot be missed.
import { h, whole } from "../../shared/web/dom.js";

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
      this.tell(reel, changes(last.frame, frame), this.now + LASTS_MS);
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
    const born = units.filter((unit) => !old.includes(unit)).map((unit) => ({ kind: "grow", layer, unit }));
    return [...born, ...old.filter((unit) => !units.includes(unit)).map((unit) => ({ kind: "prune", layer, unit }))];
  });
  return after.winner === before.winner ? items : [...items, { kind: "winner", layer: after.winner }];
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
  const [layers, winners, born, pruned] = ["layer", "winner", "grow", "prune"].map((wanted) =>
    items.filter(({ kind, layer }) => kind === wanted && layer),
  );
  if (layers.length) return [3, "layer", `◆ ${part} ${layers.at(-1).layer} is added`];
  if (winners.length) return [2, "winner", `★ ${part} ${winners[0].layer} takes over`];
  const told = (units, verb) =>
    units.length &&
    (units.length > 1 ? `${whole(units.length)} units are ${verb}` : `unit ${units[0].unit} is ${verb}`);
  const text = [told(born, "born"), told(pruned, "pruned")].filter(Boolean).join(", ");
  return [1, born.length ? "grow" : "prune", text && `${born.length ? "+" : "×"} ${text}`];
}
