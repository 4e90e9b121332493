// Saving figures as images.
import { h, icon } from "./dom.js";

const SVG_EVENT = "museviz-svg";

/** Has the buttons under `stage` also offer SVG, which Python draws. `onAsk` gets the figure's name. */
export function offerSvg(stage, onAsk) {
  stage.classList.add("offers-svg");
  stage.addEventListener(SVG_EVENT, ({ detail }) => onAsk(detail));
}

/** A button that saves the canvases of `getCanvases()`, one above another, as a PNG file. */
export function imageButton(name, getCanvases) {
  function save({ currentTarget }) {
    const canvases = getCanvases();
    const sheet = h("canvas", {
      width: Math.max(...canvases.map((canvas) => canvas.width)),
      height: canvases.reduce((sum, canvas) => sum + canvas.height, 0),
    });
    const context = sheet.getContext("2d");
    const lightText = Number(getComputedStyle(currentTarget).color.match(/\d+/)[0]) > 128;
    context.fillStyle = lightText ? "#121212" : "white";
    context.fillRect(0, 0, sheet.width, sheet.height);
    canvases.reduce((top, canvas) => (context.drawImage(canvas, 0, top), top + canvas.height), 0);
    h("a", { href: sheet.toDataURL(), download: `${name}.png` }).click();
  }
  function choose(event) {
    const button = event.currentTarget;
    if (!button.closest(".offers-svg")) return save(event);
    const svg = () => button.dispatchEvent(new CustomEvent(SVG_EVENT, { bubbles: true, detail: name }));
    const { right, bottom } = button.getBoundingClientRect();
    const style = { top: `${bottom + 2}px`, left: `${right}px` };
    const formats = [h("button.plain", { onclick: save, title: "As it is on the screen." }, "PNG"), h("button.plain", { onclick: svg, title: "As a figure for a paper." }, "SVG")];
    const menu = h(".formats", { popover: "auto", style, onclick: () => menu.hidePopover(), ontoggle: ({ newState }) => newState === "closed" && menu.remove() }, formats);
    button.closest(".offers-svg").append(menu);
    menu.showPopover();
    formats[0].focus();
  }
  const title = `Save the ${name} as an image`;
  return h("button.icon.save", { title, "aria-label": title, onclick: choose }, icon("M5 20h14v-2H5zM19 9h-4V3H9v6H5l7 7z"));
}

export function saveText(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
