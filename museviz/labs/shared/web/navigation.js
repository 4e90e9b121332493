import { h } from "./dom.js";
import { currentLink } from "./link.js";

// Left alone, Chromium fetches the font's nine alphabets one after another, and lays the page out after each.
for (const weight of [400, 700]) document.fonts.load(`${weight} 1em Roboto`, "aη").catch(() => {});

export function render({ model, el, view }) {
  function link(href, text, attributes = {}) {
    const complete = ({ currentTarget }) => {
      const [url, here] = [new URL(href, location.href), new URLSearchParams(location.search)];
      if (here.get("theme") === "dark") url.searchParams.set("theme", "dark");
      if ("aria-current" in attributes && here.get("data") === "own" && here.has("table")) {
        for (const name of ["data", "table"]) url.searchParams.set(name, here.get(name));
        // An upload opens with the tuned model, unless the visitor has come from a lab that shows another.
        const preset = model.current === "attributes" ? "tuned" : here.get("preset");
        if (preset === "tuned" && href !== "attributes") url.searchParams.set("preset", preset);
      }
      currentTarget.href = url;
    };
    // A link may also be opened in a new tab, or copied, and neither is a click.
    return h("a", { href, onclick: complete, onpointerdown: complete, onfocus: complete, ...attributes }, text);
  }

  async function share({ currentTarget: button }) {
    try {
      await navigator.clipboard.writeText(currentLink());
      button.textContent = "Link copied";
      setTimeout(() => (button.textContent = "Share"), 2000);
    } catch {
      // The clipboard is closed to pages that are served to a room over plain HTTP.
      window.prompt("Copy this link:", currentLink());
    }
  }

  const actions = () => [
    h("button.plain", { title: "Copy a link to exactly this view.", onclick: share }, "Share"),
    model.logged_in && h("a", { href: "logout" }, "Log out"),
  ];
  const lessons = h(
    "details.menu",
    {
      onfocusout: ({ relatedTarget }) => relatedTarget && !lessons.contains(relatedTarget) && (lessons.open = false),
      onkeydown: ({ key }) => key === "Escape" && ((lessons.open = false), lessons.firstChild.focus()),
    },
    h("summary", { title: "Short guided scenes." }, h("span.wide", {}, "Lessons"), h("span.narrow", {}, "More")),
    h(
      ".sheet-of-links",
      {},
      h("b.narrow", {}, "Lessons"),
      model.lessons.map(([title, href]) => link(href, title)),
      h(".narrow.rest", {}, actions()),
    ),
  );
  document.addEventListener("pointerdown", (event) => event.composedPath().includes(lessons) || (lessons.open = false));
  const labs = Object.entries(model.routes).map(([route, title]) =>
    link(route, title, { "aria-current": route === model.current && "page" }),
  );
  const name = h("h1", {}, link("stream", "museviz"));
  el.append(h("nav", { "aria-label": "Labs" }, name, labs, h(".gap"), lessons, h(".wide.rest", {}, actions())));
  if (matchMedia("(max-width: 599px)").matches) view.root.model.data.sidebar_open = false;
}
