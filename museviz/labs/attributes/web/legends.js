// Charts on a narrow screen. A legend that is too long goes above its chart and wraps, and crowded names slant.
import { h } from "../../shared/web/dom.js";

const KEY_LETTER_WIDTH = 5.7;
const SLANTED_NAME = { angle: 0.7, width: 16, height: 40 };
const MOST_NAMES = 34;

export class Legends {
  holders = {};
  /** For each place, the `text` and `colour` of the keys that are not on its canvas. */
  moved = {};

  /** The chart of a place, under room for its legend. */
  above(place, chart) {
    this.holders[place] = h(".legend", { hidden: true });
    return h("div", {}, this.holders[place], chart);
  }

  fit(timeline) {
    for (const [place, holder] of Object.entries(this.holders)) {
      timeline.views(place).forEach(fitNames);
      const keys = timeline.views(place).flatMap(takeKeysIfCutOff);
      if (JSON.stringify(keys) === JSON.stringify(this.moved[place])) continue;
      this.moved[place] = keys;
      holder.hidden = !keys.length;
      holder.replaceChildren(...keys.map(legendKey));
    }
  }
}

/** Only a key's symbol takes its colour, since a line's colour may be too faint for words. */
function legendKey({ text, colour }) {
  const [, symbol, words] = text.match(/^([^\p{L}\p{N} ]*)(.*)$/su);
  return h("span", {}, h("i", { style: { color: colour, fontStyle: "normal" }, "aria-hidden": "true" }, symbol), words);
}

function takeKeysIfCutOff(view) {
  const labels = view.model.center.find((model) => model.type === "LabelSet");
  const { x, text, colour } = labels.source.data;
  const room = view.frame?.bbox.width;
  const cutOff = room > 0 && text.length > 0 && x.at(-1) + KEY_LETTER_WIDTH * text.at(-1).length > room;
  if (labels.visible === cutOff) labels.setv({ visible: !cutOff }, { sync: false });
  return cutOff ? text.map((words, i) => ({ text: words, colour: colour[i] })) : [];
}

function fitNames({ model: plot, frame }) {
  const [axis] = plot.below;
  const names = axis?.formatter.args.names;
  if (!names?.length || !(frame?.bbox.width > 0)) return;
  const room = frame.bbox.width;
  // Names are centred on their ticks, so half of each of two neighbours has to fit between them.
  const longest = Math.max(...names.map((name, i) => (name.length + (names[i + 1]?.length ?? 0)) / 2));
  const slanted = KEY_LETTER_WIDTH * longest + 4 > room / (plot.x_range.end - plot.x_range.start);
  const count = Math.min(MOST_NAMES, Math.floor(room / SLANTED_NAME.width));
  if (axis.ticker.desired_num_ticks !== count) axis.ticker.setv({ desired_num_ticks: count }, { sync: false });
  if (slanted === Boolean(axis.major_label_orientation)) return;
  axis.setv({ major_label_orientation: slanted ? SLANTED_NAME.angle : 0 }, { sync: false });
  plot.setv({ height: plot.height + (slanted ? 1 : -1) * SLANTED_NAME.height }, { sync: false });
}
