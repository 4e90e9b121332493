// The Compare lab's tabs, and the cards of the open one.
import { h, setText } from "../../shared/web/dom.js";
import { bands, dots, scatter, table } from "./charts.js";
import { heatMap } from "./heat_map.js";

const VIEWS = {
  grid: ["η × ε", "One run for each pair of η and ε."],
  seeds: ["Seeds", "The same model from different random weights."],
  ablations: ["Ablations", "The model without each of its mechanisms."],
  race: ["Race", "MUSE-RNN against the baselines, on the same rows."],
};
const MAKERS = { grid: heatMap, bands, dots, scatter, table };

function makeCard(first) {
  const [title, hint, content] = [h("b"), h("span"), MAKERS[first.kind](first)];
  const el = h(`.card.${first.kind}-card.span-${first.span ?? 6}`, {}, h("h2", {}, title, hint), content.el);
  const show = (card) => {
    setText(title, card.title);
    setText(hint, card.hint ?? "");
    content.show(card);
  };
  return { el, show };
}

export function render({ model, el }) {
  let [picture, cards] = [null, []];
  const names = Object.keys(VIEWS);
  const ask = (view) => model.send_msg({ view });
  const tabs = names.map((view) => h("button", { role: "tab", title: VIEWS[view][1], onclick: () => ask(view) }, VIEWS[view][0]));

  function onkeydown({ key, target }) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    const next = (tabs.indexOf(target) + by + tabs.length) % tabs.length;
    tabs[next].focus();
    ask(names[next]);
  }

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
  const resume = h("button", { title: "Make the runs that are still missing.", onclick: () => ask(model.view) }, "Resume");
  const csv = h("button.plain", { title: "Save these runs as a table.", onclick: download }, "Download CSV");
  const python = h("details", {}, h("summary", { title: "The same runs and figures, as code." }, "Python for this view"), code);
  const deck = h(".deck", { onclick: follow });
  const panel = h(".panel", { role: "tabpanel" }, h(".top", {}, headline, scope, resume), notes, deck, h(".foot", {}, python, csv));

  function showState() {
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", names[i] === model.view);
      tab.tabIndex = names[i] === model.view ? 0 : -1;
    });
    const current = picture?.view === model.view;
    panel.setAttribute("aria-busy", model.busy);
    panel.classList.toggle("stale", !current || (model.busy && picture.finished));
    resume.hidden = model.busy || (current && picture.finished);
    csv.disabled = !picture?.csv;
  }

  function showPicture() {
    const before = picture?.view;
    picture = model.picture ? JSON.parse(model.picture) : null;
    if (picture) {
      if (picture.view !== before) {
        cards = picture.cards.map(makeCard);
        deck.replaceChildren(...cards.map((card) => card.el));
        deck.dataset.view = picture.view;
      }
      picture.cards.forEach((card, i) => cards[i].show(card));
      headline.replaceChildren(...picture.headline.map(([value, name]) => h(".figure", {}, h("b", {}, value), h("span", {}, name))));
      notes.replaceChildren(...picture.notes.map((note) => h("p", {}, note)));
      setText(scope, `on ${picture.scope}`);
      setText(code, picture.python);
    }
    showState();
  }

  model.on("picture", showPicture);
  model.on(["view", "busy"], showState);
  showPicture();
  el.append(h(".board", {}, h(".strip", { role: "tablist", onkeydown }, tabs), panel));
}
