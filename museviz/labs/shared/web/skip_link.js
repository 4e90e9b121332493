// A way past the header and the controls, for people who use the keyboard.
import { h } from "./dom.js";

const SKIP_LOOK = {
  position: "fixed",
  top: "8px",
  left: "8px",
  "z-index": 2000,
  padding: "10px 16px",
  border: "2px solid #5b5bd6",
  "border-radius": "8px",
  background: "white",
  color: "#23234a",
  font: "600 14px Roboto, system-ui, sans-serif",
  translate: "0 -200%",
};

/** Make the page's first Tab stop a button that goes to the open tab of `tabs`. Returns a function that removes it. */
export function skipToTabs(tabs) {
  const button = h("button", { style: SKIP_LOOK }, "Skip to the tabs");
  button.onfocus = () => button.style.setProperty("translate", "none");
  button.onblur = () => button.style.setProperty("translate", SKIP_LOOK.translate);
  button.onclick = () => tabs.el.querySelector("[role=tab][aria-selected=true]").focus();
  // A notebook's page is not ours.
  if (!document.querySelector(".jp-Notebook")) document.body.prepend(button);
  return () => button.remove();
}
