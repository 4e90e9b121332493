// The run as the browser knows it: which keyframe, rows and events belong to a position.
import { countUpTo } from "../../shared/web/dom.js";

export class Reel {
  constructor(scene) {
    this.scene = scene;
    this.stretch = this.moment = null;
    this.reasons = { ...scene.reasons };
    this.units = scene.units.map(
      ({ unit, place, born }) => new Map(unit.map((number, i) => [number, { place: place[i], born: born[i] }])),
    );
    this.room = scene.units.map(({ place }) => place.reduce((a, b) => Math.max(a, b), 0) + 1);
  }

  layerColour(number) {
    const { layers } = this.scene.colours;
    return layers[(number - 1) % layers.length];
  }

  classColour(index) {
    const { classes } = this.scene.colours;
    return index < 0 ? "#7f8792" : classes[index % classes.length];
  }

  setStretch(stretch) {
    this.stretch = stretch;
    Object.assign(this.reasons, stretch?.reasons);
  }

  /** The latest keyframe at or before `row` in any film, and the rows until the next. */
  at(row) {
    let [best, next] = [null, Infinity];
    for (const source of [this.scene, this.stretch, this.moment]) {
      if (!source) continue;
      const { film } = source;
      film.rows ??= film.frames.map((frame) => frame.row);
      const count = countUpTo(film.rows, row);
      next = Math.min(next, film.rows[count] ?? Infinity);
      if (count && (!best || film.rows[count - 1] >= best.frame.row)) best = { film, frame: film.frames[count - 1] };
    }
    const { film, frame } = best;
    return {
      ...frame,
      sketches: frame.layers.map((index) => film.sketches[index]),
      surface: film.surfaces[frame.surface],
      grid: film.grid,
      gap: next - frame.row,
    };
  }

  /** Columns of the rows to dot at `row`, from the finest film that has them. */
  points(row) {
    const covers = (source) => source && source.film.frames[0].row <= row && row <= source.film.frames.at(-1).row;
    return ([this.moment, this.stretch].find(covers) ?? this.scene).film.points;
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
