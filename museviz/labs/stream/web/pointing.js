// What the visitor is pointing at in the net, and what the surface shows because of it.
import { percent, whole } from "../../shared/web/dom.js";
import { answerPicture, bytesOf } from "./tiles.js";

export class Pointing {
  /** `ask(message)` reaches the server, and `cursor()` gives the row. */
  constructor(network, ask, cursor, onChange) {
    Object.assign(this, { ask, cursor, onChange, focus: null, layer: null });
    const { canvas } = network.sheet;
    const under = (event) => network.unitAt(event.offsetX, event.offsetY);
    const point = (event) => {
      const unit = under(event);
      canvas.style.cursor = unit ? "pointer" : "";
      this.layer = unit ? null : network.layerAt(event.offsetX, event.offsetY);
      this.pick(this.focus?.kept ? this.focus : unit, this.focus?.kept);
    };
    canvas.onpointermove = canvas.onpointerdown = point;
    canvas.onpointerleave = ({ pointerType }) => {
      // A finger leaves as soon as it has tapped.
      if (pointerType !== "touch") this.layer = null;
      this.pick(this.focus?.kept ? this.focus : null, this.focus?.kept);
    };
    canvas.onclick = (event) =>
      this.pick(this.focus?.kept && under(event)?.key === this.focus.key ? null : under(event), true);
  }

  /** A unit that is `kept` stays when the pointer leaves it. */
  pick(unit, kept) {
    const key = unit && `${unit.layer}:${unit.unit}`;
    if (key && key === this.focus?.key) this.focus.kept = kept;
    else {
      this.focus = unit && { key, layer: unit.layer, unit: unit.unit, kept };
      this.refresh();
    }
    this.onChange();
  }

  switchOff(off) {
    Object.assign(this.focus, { off, kept: true });
    this.refresh();
    this.onChange();
  }

  refresh() {
    if (!this.focus) return;
    const about = { row: this.cursor(), layer: this.focus.layer, unit: this.focus.unit };
    this.ask({ ask: "unit", ...about });
    if (this.focus.off) this.ask({ ask: "without", ...about });
  }

  /** The server's answer about a unit: its "weights", or the layer "without" it. */
  receive(name, answer) {
    if (answer && this.focus?.key === `${answer.layer}:${answer.unit}`) this.focus[name] = answer;
    this.onChange();
  }

  /** What stands in for the winner's surface, with its caption; or nothing. */
  subject(reel, frame, row) {
    const { focus, layer } = this;
    const part = reel.scene.part_name;
    const memory = layer && frame.memories[layer - 1];
    if (memory && !frame.stacked)
      return { surface: memory, caption: `What frozen ${part.toLowerCase()} ${layer} remembers` };
    const index = focus ? (frame.sketches[focus.layer - 1]?.units.indexOf(focus.unit) ?? -1) : -1;
    if (index < 0) return null;
    if (focus.off && focus.without?.row === row) {
      return { surface: focus.without.surface, caption: `${part} ${focus.layer} without unit ${focus.unit}` };
    }
    const { weights } = focus;
    if (weights && !weights.picture) {
      const bytes = bytesOf(weights.answer);
      weights.picture = answerPicture(bytes, Array(2).fill(Math.sqrt(bytes.length)), reel.layerColour(focus.layer));
    }
    const small = !frame.sketches[focus.layer - 1].tiles?.weights && reel.tiles.of(frame, focus.layer, index);
    const picture = weights?.row === row ? weights.picture : small;
    const line = focus.layer === frame.winner && frame.surface?.lines[index];
    return picture ? { picture, line, caption: `Unit ${focus.unit}’s answer: stronger is more active` } : null;
  }
}

/** The sentence on what a layer loses without one unit. */
export function lossWithout({ rows, accuracies }) {
  if (!accuracies) return "It has met no labelled row yet.";
  const [kept, off] = accuracies.map(percent);
  return `On the last ${whole(rows)} rows its layer was right ${kept} of the time, and ${off} without it.`;
}
