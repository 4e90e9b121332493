// The lists that choose how the stage is pictured: the surface's axes, and the order of an image's pixels.
import { countUpTo, h, shorten } from "../../shared/web/dom.js";

const FOLLOW_THE_TASK = -1;

export class Pickers {
  constructor(ask, onChange) {
    const chooseAxes = () => {
      const [x, y] = [this.across, this.up].map(({ value }) => Number(value));
      if (this.across.value === "") ask({ ask: "separate" });
      else ask({ ask: "plane", x, y: this.up.hidden && y === x ? Number(x === 0) : y });
    };
    const list = (label, title, onchange) => h("select", { "aria-label": label, title, onchange });
    const help = "A plane that separates the classes near the cursor, or two features with the rest at their mean.";
    this.across = list("Feature across", help, chooseAxes);
    this.up = list("Feature up", "The feature that runs up.", chooseAxes);
    this.axes = h(".axes", { hidden: true }, this.across, this.up);
    this.shuffle = list(
      "Order of the pixels",
      "Put back the pixels as the task at the cursor shuffled them, or as one task did, or leave them shuffled.",
      () => {
        ask({ ask: "unshuffle", unshuffle: Number(this.shuffle.value) });
        onChange();
      },
    );
    Object.assign(this.shuffle, { className: "shuffle", hidden: true });
  }

  /** `unshuffle` is the link's choice, or null to keep the one on show. */
  setReel(reel, served, unshuffle) {
    const { features, axes, shuffles, replays } = reel.scene;
    const option = (text, value) => h("option", { value }, shorten(text, 40));
    if (`${features}` !== `${this.reel?.scene.features}`) {
      this.across.replaceChildren(option("best view", ""), ...features.map(option));
      this.up.replaceChildren(...features.map(option));
    }
    this.reel = reel;
    this.axes.hidden = !served || !replays || features.length < 3;
    this.up.hidden = !axes;
    [this.across.value, this.up.value] = axes ?? ["", 1];

    const chosen = unshuffle ?? Number(this.shuffle.value);
    const tasks = shuffles.map((_, i) => `as in task ${i + 1}`);
    this.shuffle.replaceChildren(option("unshuffled", FOLLOW_THE_TASK), ...["shuffled", ...tasks].map(option));
    this.shuffle.hidden = !shuffles.length;
    this.shuffle.value = chosen <= shuffles.length ? chosen : FOLLOW_THE_TASK;
  }

  /** Order the pixels for a row. Each true drift starts the next task, and after the last comes the first again. */
  follow(row) {
    const { shuffles, drifts } = this.reel.scene;
    if (!shuffles.length) return;
    const chosen = Number(this.shuffle.value);
    this.reel.unshuffleBy(chosen === FOLLOW_THE_TASK ? (countUpTo(drifts, row) % shuffles.length) + 1 : chosen);
  }
}
