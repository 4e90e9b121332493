// Saving figures as images.
import { h, icon } from "./dom.js";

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
  const title = `Save the ${name} as an image`;
  return h("button.icon.save", { title, "aria-label": title, onclick: save }, icon("M5 20h14v-2H5zM19 9h-4V3H9v6H5l7 7z"));
}
