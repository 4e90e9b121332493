// The Compare lab's tabs, and the cards of the open one.
import { h, setText } from "../../shared/web/dom.js";
import { explained, term } from "../../shared/web/glossary.js";
import { Intro } from "../../shared/web/intro.js";
import { Tabs } from "../../shared/web/tabs.js";
import { bands, dots, scatter, table } from "./charts.js";
import { heatMap } from "./heat_map.js";
import { matrix } from "./matrix.js";

const VIEWS = {
  grid: ["η × ε", "One run for each pair of η and ε."],
  seeds: ["Seeds", "The same model from different random weights."],
  ablations: ["Ablations", "The model without each of its mechanisms, and what it forgets without new layers."],
  detectors: ["Detectors", "The same model with each drift detector, ranked by how soon it finds the true drifts."],
  race: ["Race", "MUSE-RNN against the baselines, on the same rows."],
};
const MAKERS = { grid: heatMap, bands, dots, matrix, scatter, table };

function makeCard(first) {
  const [title, hint, content] = [h("b"), h("span"), MAKERS[first.kind](first)];
  const el = h(`.card.${first.kind}-card.span-${first.span ?? 6}`, {}, h("h2", {}, title, hint), content.el);
  const show = (card) => {
    setText(title, card.title);
    setText(hint, card.hint ?? "");
    content.show(card);
  };
  return { el, show, chart: content.chart };
}

export function render({ model, el }) {
  let [picture, cards] = [null, []];
  let view = model.view;

  function download() {
    const href = URL.createObjectURL(new Blob([picture.csv], { type: "text/csv" }));
    h("a", { href, download: `museviz-${picture.view}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  function follow(event) {
    const link = event.target.closest("a[href]");
    if (!link) return;
    if (model.embedded) {
      event.preventDefault();
      model.send_msg({ open: link.getAttribute("href") });
    } else if (new URLSearchParams(location.search).get("theme") === "dark" && !link.search.includes("theme=")) {
      link.search += "&theme=dark";
    }
  }

  const [headline, scope, notes, code] = [h(".headline"), h("span.scope.soft"), h(".notes"), h("pre", { tabindex: 0 })];
  const verdict = h("p.verdict", { role: "status" });
  const resume = h("button", { title: "Make the runs that are still missing.", onclick: () => model.send_msg({ resume: true }) }, "Resume");
  const csv = h("button.plain", { title: "Save these runs as a table.", onclick: download }, "Download CSV");
  const python = h("details", {}, h("summary", { title: "The same runs and figures, as code." }, "Python for this view"), code);
  const deck = h(".deck", { onclick: follow });
  const panel = h(".answer", {}, h(".top", {}, headline, scope, resume), verdict, deck, notes, h(".foot", {}, python, csv));

  function showState() {
    const current = model.current && picture?.view === view;
    panel.setAttribute("aria-busy", model.busy);
    panel.classList.toggle("stale", !current);
    deck.inert = !current;
    resume.hidden = model.busy || view !== model.view || (current && picture.finished);
    csv.disabled = !current || !picture.csv;
  }

  const disposeCharts = () => cards.forEach((card) => card.chart?.dispose());

  function showPicture() {
    const before = picture?.view;
    picture = model.picture ? JSON.parse(model.picture) : null;
    if (picture) {
      if (picture.view !== before || picture.cards.length !== cards.length) {
        disposeCharts();
        cards = picture.cards.map(makeCard);
        deck.replaceChildren(...cards.map((card) => card.el));
        deck.dataset.view = picture.view;
      }
      picture.cards.forEach((card, i) => cards[i].show(card));
      headline.replaceChildren(...picture.headline.map(([value, name]) => h(".figure", {}, h("b", {}, value), h("span", {}, name))));
      notes.replaceChildren(...picture.notes.map((note) => h("p", {}, explained(note))));
      setText(verdict, picture.verdict);
      setText(scope, `on ${picture.scope}`);
      setText(code, picture.python);
    }
    showState();
  }

  model.on("remove", disposeCharts);
  model.on("picture", showPicture);
  model.on(["view", "current", "busy"], showState);
  // Back or Forward has changed the view. Values that change together are all there by the next task.
  model.on("jumps", () => setTimeout(() => (tabs.select((view = model.view)), showState())));
  showPicture();

  // Only the open tab is computed, so the tabs pass one answer between them.
  const holders = Object.fromEntries(Object.keys(VIEWS).map((name) => [name, h("div")]));
  const tabs = new Tabs(VIEWS, holders, null, (chosen) => {
    holders[chosen].append(panel);
    if (chosen === view) return;
    view = chosen;
    model.send_msg({ view });
    showState();
  });
  tabs.select(view);
  const how = ["Each tab trains many networks on the same stream: with other values of ", term("η"), " and ", term("ε"), ", another ", term("seed"), ", an ", term("ablation"), ", or another model. Choose a run to watch it."];
  el.append(h(".board", {}, new Intro("compare", "This page shows which choices matter.", how).el, tabs.el));
}
