// The surfaces of the runs that share the cursor, side by side.
import { h, percent, setText, whole } from "../../shared/web/dom.js";
import { SurfaceView } from "./surface.js";

export class Rivals {
  constructor(onChange) {
    this.onChange = onChange;
    this.cards = [];
    this.el = h(".rivals", { hidden: true });
  }

  /** A card for the main run, and one for each of the others. */
  setReel(reel) {
    this.dispose();
    this.cards = (reel.others.length ? [reel, ...reel.others] : []).map((one) => {
      const { title, colour } = one.scene;
      const [view, figures] = [new SurfaceView(this.onChange), h("p.soft")];
      const name = h("h2", { title }, h("i", { style: { background: colour } }), h("b", {}, title));
      return { reel: one, view, figures, el: h("section.card", {}, name, figures, h(".fill", {}, view.sheet.canvas)) };
    });
    this.el.hidden = !this.cards.length;
    this.el.replaceChildren(...this.cards.map(({ el }) => el));
  }

  draw(row) {
    for (const { reel, view, figures } of this.cards) {
      const frame = reel.at(row);
      const size = frame.size ? ` · ${whole(frame.size)} ${reel.scene.unit_name}${frame.size > 1 ? "s" : ""}` : "";
      const lag = frame.row === row ? "" : ` · at row ${whole(Math.max(frame.row, 0))}`;
      setText(figures, `${percent(frame.figures[0])} right so far${size}${lag}`);
      if (view.sheet.height > 60) view.draw(reel, { ...frame, sketches: [] }, row);
    }
  }

  get moving() {
    return this.cards.some(({ view }) => view.easing.moving);
  }

  dispose() {
    for (const { view } of this.cards) view.sheet.dispose();
  }
}
