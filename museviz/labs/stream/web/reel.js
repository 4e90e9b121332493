// The run as the browser knows it: which keyframe, rows and events belong to a position.
import { countUpTo } from "../../shared/web/dom.js";
import { Tiles } from "./tiles.js";

export class Reel {
  constructor(scene) {
    this.scene = scene;
    this.stretches = []; // films of some rows, those of a zoom first
    this.moment = null;
    this.reasons = { ...scene.reasons };
    this.units = scene.units.map(
      ({ unit, place, born }) => new Map(unit.map((number, i) => [number, { place: place[i], born: born[i] }])),
    );
    this.tiles = new Tiles(this);
    this.others = (scene.others ?? []).map((other) => new Reel({ colours: scene.colours, units: [], first: scene.first, last: scene.last, ...other }));
  }

  /** Show images with the pixels of one of the stream's shuffles, from 1, put back; 0 shows them as they are. */
  unshuffleBy(number) {
    if (this.order === this.scene.shuffles[number - 1]) return;
    this.order = this.scene.shuffles[number - 1];
    this.tiles.forget();
  }

  unshuffled(pixels) {
    if (!this.order) return pixels;
    const placed = [];
    this.order.forEach((place, i) => (placed[place] = pixels[i]));
    return placed;
  }

  layerColour(number) {
    const { layers } = this.scene.colours;
    return layers[(number - 1) % layers.length];
  }

  classColour(index) {
    const { classes } = this.scene.colours;
    return index < 0 ? "#7f8792" : classes[index % classes.length];
  }

  /** Take in a film. Those of the whole run stay, and those of any other zoom go. */
  setStretch(stretch) {
    const { first, last } = this.scene;
    const isWhole = ({ view }) => view[0] <= first && view[1] > last;
    const stays = (other) => (`${other.view}` === `${stretch.view}` ? `${other.covers}` !== `${stretch.covers}` : isWhole(other));
    this.stretches = [stretch, ...this.stretches.filter(stays)].sort((a, b) => isWhole(a) - isWhole(b));
    Object.assign(this.reasons, stretch.reasons);
    this.others.forEach((other, i) => stretch.others[i] && other.setStretch({ ...stretch, ...stretch.others[i] }));
  }

  setMoment(moment) {
    this.moment = moment;
    Object.assign(this.reasons, moment?.reasons);
    this.others.forEach((other, i) => other.setMoment(moment?.others[i]));
  }

  /** The first row, from `row` on, that no piece of the film for these rows in view covers; or null. */
  firstUnfilmed(start, stop, row) {
    const pieces = this.stretches.filter(({ view }) => view[0] === start && view[1] === stop).map(({ covers }) => covers);
    let next = Math.max(row, start);
    for (const [from, to] of pieces.sort((a, b) => a[0] - b[0])) if (from <= next && next < to) next = to;
    return next < stop ? next : null;
  }

  /** The latest keyframe at or before `row` in any film, and the rows until the next. */
  at(row) {
    let [best, next] = [null, Infinity];
    for (const source of [this.scene, ...this.stretches, this.moment]) {
      if (!source) continue;
      const { film } = source;
      film.rows ??= film.frames.map((frame) => frame.row);
      const count = countUpTo(film.rows, row);
      next = Math.min(next, film.rows[count] ?? Infinity);
      if (count && (!best || film.rows[count - 1] >= best.frame.row)) best = { film, frame: film.frames[count - 1] };
    }
    // Another run may begin later than this one.
    const { film, frame } = best ?? { film: this.scene.film, frame: this.scene.film.frames[0] };
    return {
      ...frame,
      sketches: frame.layers.map((index) => film.sketches[index]),
      surface: film.surfaces[frame.surface],
      memories: (frame.memories ?? []).map((index) => film.surfaces[index]),
      film,
      gap: next - frame.row,
    };
  }

  /** The axes of a frame's plane and the rows to dot on it, from the finest film that has them. */
  plane(frame, row) {
    const covers = ({ frames, planes }) => frames[0].row <= row && row <= frames.at(-1).row && planes[frame.plane];
    const finest = [this.moment, ...this.stretches].find((source) => source && covers(source.film));
    return (finest?.film ?? frame.film).planes[frame.plane];
  }

  /** The indices of the events on the latest row, at or before `row`, that has any. */
  latestEvents(row) {
    const rows = this.scene.events.row;
    const stop = countUpTo(rows, row);
    const start = stop ? countUpTo(rows, rows[stop - 1] - 1) : 0;
    return Array.from({ length: stop - start }, (_, i) => start + i);
  }

  rowsOf(kinds) {
    const { row, kind } = this.scene.events;
    return row.filter((_, i) => kinds.has(kind[i]));
  }
}
