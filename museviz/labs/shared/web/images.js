// Saving figures as images.
import { h, icon } from "./dom.js";

const SVG_EVENT = "museviz-svg";
const CAPTION_LINE = 18;
const describers = new WeakMap();

/** Has the buttons under `stage` also offer SVG. `onAsk` gets the figure's name, and its `file` and `caption`. */
export function offerSvg(stage, onAsk) {
  stage.classList.add("offers-svg");
  stage.addEventListener(SVG_EVENT, ({ detail }) => onAsk(detail.name, detail));
}

/** Has the images under `stage` name their data. `describe(name)` gives `data`, and perhaps a `subject` in place of the name, a `detail` and a `legend`. */
export function describeImages(stage, describe) {
  stage.classList.add("describes-images");
  describers.set(stage, describe);
}

/** Words as a file's name: `fileName("csv", "My table", "ranking")` is my-table-ranking.csv. */
export function fileName(ending, ...parts) {
  const words = parts.flatMap((part) => (part ?? "").slice(0, 60).replace(/(?<=\d),(?=\d)/g, "").match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []);
  return `${words.join("-").toLowerCase()}.${ending}`;
}

function described(button, name, ending) {
  const { data, subject = name, detail, legend = [] } = describers.get(button.closest(".describes-images"))?.(name) ?? {};
  const caption = data ? `${data}: ${[subject, detail].filter(Boolean).join(", ")}` : "";
  return { name, caption, legend, file: fileName(ending, data, subject, detail) };
}

/** A button that saves the canvases of `getCanvases()`, one above another, as a PNG file. */
export function imageButton(name, getCanvases) {
  function save() {
    if (button.disabled) return;
    const { caption, legend, file } = described(button, name, "png");
    const [canvases, ratio, ink] = [getCanvases(), window.devicePixelRatio || 1, getComputedStyle(button).color];
    const lines = caption ? [{ text: caption, bold: true }, ...legend] : [];
    const sheet = h("canvas");
    const context = sheet.getContext("2d");
    const setFont = ({ bold }) => (context.font = `${bold ? 600 : 400} ${12 * ratio}px Roboto, system-ui, sans-serif`);
    const widths = lines.map((line) => (setFont(line), context.measureText(line.text).width + 12 * ratio));
    const heading = lines.length && Math.round((CAPTION_LINE * lines.length + 6) * ratio);
    sheet.width = Math.max(...canvases.map((canvas) => canvas.width), ...widths);
    sheet.height = canvases.reduce((sum, canvas) => sum + canvas.height, heading);
    context.fillStyle = Number(ink.match(/\d+/)[0]) > 128 ? "#121212" : "white";
    context.fillRect(0, 0, sheet.width, sheet.height);
    lines.forEach((line, i) => {
      setFont(line);
      context.fillStyle = line.colour ?? ink;
      context.fillText(line.text, 6 * ratio, CAPTION_LINE * (i + 1) * ratio);
    });
    canvases.reduce((top, canvas) => (context.drawImage(canvas, 0, top), top + canvas.height), heading);
    h("a", { href: sheet.toDataURL(), download: file }).click();
  }
  function choose() {
    if (!button.closest(".offers-svg")) return save();
    const svg = () => button.disabled || button.dispatchEvent(new CustomEvent(SVG_EVENT, { bubbles: true, detail: described(button, name, "svg") }));
    const { right, bottom } = button.getBoundingClientRect();
    const style = { top: `${bottom + 2}px`, left: `${right}px` };
    const formats = [h("button.plain", { onclick: save, title: "As it is on the screen." }, "PNG"), h("button.plain", { onclick: svg, title: "As a figure for a paper." }, "SVG")];
    const menu = h(".formats", { popover: "auto", style, onclick: () => menu.hidePopover(), ontoggle: ({ newState }) => newState === "closed" && menu.remove() }, formats);
    button.closest(".offers-svg").append(menu);
    menu.showPopover();
    formats[0].focus();
  }
  const title = `Save the ${name} as an image`;
  const button = h("button.icon.save", { title, "aria-label": title, onclick: choose }, icon("M5 20h14v-2H5zM19 9h-4V3H9v6H5l7 7z"));
  return button;
}

export function saveText(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
