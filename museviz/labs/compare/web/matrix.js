// The retention matrix: a line for the model at the end of each concept, and a column for each concept.
import { h, whole } from "../../shared/web/dom.js";

/** The colour that lies `share` of the way along a ramp of colours. */
export function shade(ramp, share) {
  const place = share * (ramp.length - 1);
  const below = Math.min(Math.floor(place), ramp.length - 2);
  return `color-mix(in srgb, ${ramp[below + 1]} ${(100 * (place - below)).toFixed(1)}%, ${ramp[below]})`;
}

export function matrix() {
  const cells = h(".cells");
  const el = h(
    ".heat-map",
    {},
    h(".y-name.soft", {}, "At the end of concept"),
    cells,
    h("div"),
    h(".x-name.soft", {}, "Tested on concept"),
  );

  function show({ size, scores, ramp }) {
    const numbers = Array.from({ length: size }, (_, i) => i + 1);
    const cell = (after, on) => {
      const score = scores?.[after - 1][on - 1];
      if (score == null) return h(".cell");
      const style = { "background-color": shade(ramp, score / 100), color: score > 52 ? "black" : "white" };
      const title = `At the end of concept ${after}, ${score.toFixed(1)}% right on concept ${on}`;
      return h(".cell", { style, title }, whole(score));
    };
    const line = (after) => [h(".y-tick.soft", {}, `${after}`), ...numbers.map((on) => cell(after, on))];
    cells.style.setProperty("--size", size);
    cells.replaceChildren(...numbers.flatMap(line), h("div"), ...numbers.map((on) => h(".x-tick.soft", {}, `${on}`)));
  }

  return { el, show };
}
