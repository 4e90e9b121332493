import { h } from "./dom.js";
import { currentLink } from "./link.js";

export function render({ model, el }) {
  function link(href, text, attributes = {}) {
    const keepTheme = ({ currentTarget }) => {
      const url = new URL(href, location.href);
      if (new URLSearchParams(location.search).get("theme") === "dark") url.searchParams.set("theme", "dark");
      currentTarget.href = url;
    };
    return h("a", { href, onclick: keepTheme, ...attributes }, text);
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

  const lessons = h(
    "details.menu",
    { onfocusout: (event) => lessons.contains(event.relatedTarget) || (lessons.open = false) },
    h("summary", { title: "Short guided scenes." }, "Lessons"),
    h(".sheet-of-links", {}, model.lessons.map(([title, href]) => link(href, title))),
  );
  const labs = Object.entries(model.routes).map(([route, title]) =>
    link(route, title, { "aria-current": route === model.current && "page" }),
  );
  const shareButton = h("button.plain", { title: "Copy a link to exactly this view.", onclick: share }, "Share");
  el.append(h("nav", {}, labs, h(".gap"), lessons, shareButton));
}
