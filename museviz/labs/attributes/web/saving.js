// Saving the stage's cards and charts. An image is of what is shown and names its data, or else cannot be saved.
import { shorten } from "../../shared/web/dom.js";
import { describeImages, imageButton, offerSvg, saveText } from "../../shared/web/images.js";
import { SVG_FONTS, SvgContext } from "./svg_context.js";

const PLACES_BY_TAB = {
  tracks: ["tracks", "epochs"],
  order: ["order"],
  approaches: ["approaches"],
  columns: ["ranking"],
};
const CHART_SUBJECTS = { tracks: "tracks", order: "errors", approaches: "five approaches", columns: "which columns" };
const CARD_VIEWS = { network: "network", candidates: "candidates", classes: "spreads" };
const PAPER_INK = "#222";

export class Saving {
  /** Python draws the SVG of a chart, so that is offered only on a `served` page. */
  constructor(stage, served) {
    this.stage = stage;
    this.chartsButton = imageButton("charts", () => this.canvases(this.places));
    this.imageButton = imageButton("image", () => this.canvases(["image"]));
    describeImages(stage.el, (name) => this.describe(name));
    if (served) offerSvg(stage.el, (name, about) => (CARD_VIEWS[name] ? this.saveCard(about) : this.askFor(about)));
  }

  /** The places of the open tab's charts. */
  get places() {
    return PLACES_BY_TAB[this.stage.tabs?.current] ?? [];
  }

  canvases(places) {
    return places.flatMap((place) => this.stage.timeline.views(place)).map((view) => view.export().canvas);
  }

  update() {
    const { el, stamped, scene, approaches, columns } = this.stage;
    const isCurrent = (place) =>
      stamped[place] ? !stamped[place].matches(".outdated") : { approaches, ranking: columns }[place].ready;
    const waiting = !scene || el.matches(".stale");
    for (const button of el.querySelectorAll(".cards .save")) button.disabled = waiting;
    this.chartsButton.hidden = !this.places.length;
    this.chartsButton.disabled = waiting || !this.places.every(isCurrent);
    this.imageButton.disabled = waiting || !isCurrent("image");
  }

  describe(name) {
    const { scene, final, transport, tabs, legends } = this.stage;
    const data = shorten(scene.name, 60);
    const pass = scene.passes.length > 1 && (final ? "second pass" : "first pass");
    if (name === "image") return { data, subject: "order by pixel" };
    if (name === "charts") {
      const legend = this.places.flatMap((place) => legends.moved[place] ?? []);
      const byStep = ["tracks", "order"].includes(tabs.current);
      return { data, subject: CHART_SUBJECTS[tabs.current], detail: (byStep && pass) || "", legend };
    }
    const note = this.stage[CARD_VIEWS[name]].sheet.canvas.closest(".card").querySelector("h2 span").textContent;
    const detail = [`step ${transport.position}`, final && pass].filter(Boolean).join(" of the ");
    return { data, detail, legend: [{ text: note }] };
  }

  askFor({ name, caption, file }) {
    const { start, stop } = this.stage.timeline;
    this.stage.ask({ svg: name, caption, file, start, stop });
  }

  /** The card draws itself once more, on a sheet that writes SVG in dark ink. */
  saveCard({ name, caption, legend, file }) {
    const view = this.stage[CARD_VIEWS[name]];
    const [screen, context] = [view.sheet, new SvgContext()];
    view.sheet = Object.assign(Object.create(screen), { ink: PAPER_INK, begin: () => context });
    try {
      this.stage.draw();
      view.sheet.label(context, caption, 0, -30, { size: 12, bold: true, alpha: 1 });
      view.sheet.label(context, legend[0].text, 0, -13);
    } finally {
      view.sheet = screen;
    }
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = `600 13px ${SVG_FONTS}`;
    const width = Math.ceil(Math.max(screen.width, ruler.measureText(caption).width));
    saveText(file, context.toText(-12, -44, width + 24, Math.ceil(screen.height) + 52));
  }
}
