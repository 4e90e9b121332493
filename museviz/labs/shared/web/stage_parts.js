// What the stream lab's stage and the attribute lab's have in common.
import { h } from "./dom.js";
import { term } from "./glossary.js";
import { imageButton } from "./images.js";

/** A figure for each name in `helps`, and room at the right for a word on the whole. */
export function headline(helps) {
  const figures = Object.keys(helps).map(() => h("b", {}, "–"));
  const overall = h(".overall.soft");
  const named = Object.entries(helps).map(([name, title], i) => h(".figure", {}, figures[i], term(name, name, title)));
  return { el: h(".headline", {}, named, overall), figures, overall };
}

/** `view`'s canvas under a title. It is saved as `name`. */
export function canvasCard(title, name, extra, { sheet }) {
  return h("section.card", {}, h("h2", {}, title, extra, imageButton(name, () => [sheet.canvas])), h(".fill", {}, sheet.canvas));
}

export function zoomTools(timeline, hint, noun) {
  const tool = (label, title, onclick) => h("button.plain", { title, "aria-label": title, onclick }, label);
  return h(
    ".tools",
    {},
    h("span.soft.hint", {}, hint),
    tool("+", "Zoom in at the cursor", () => timeline.zoom(0.25)),
    tool("−", "Zoom out", () => timeline.zoom(4)),
    tool("All", `Show all ${noun}`, () => timeline.fit()),
  );
}
