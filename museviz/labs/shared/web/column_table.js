// A table's first rows, under what was understood about each column.
import { h, shorten } from "./dom.js";

export function render({ model, el }) {
  const holder = h(".column-table", { tabindex: 0, "aria-label": "The file's columns" });

  function show() {
    const line = ({ name, kind, missing, use, why, cells }) =>
      h(
        "tr",
        { "data-use": use },
        h("th", { scope: "row", title: name }, shorten(name, 28)),
        h("td", {}, h("span.use", {}, use)),
        h("td", {}, kind),
        h("td.number", {}, missing ? missing.toLocaleString("en-US") : ""),
        h("td.cells", {}, cells.map((cell) => h("span", { title: cell }, cell))),
        h("td.why.soft", {}, why),
      );
    const headings = ["column", "used as", "kind", "missing", "first rows", ""].map((name) => h("th", {}, name));
    holder.replaceChildren(h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, model.columns.map(line))));
  }

  model.on("columns", show);
  show();
  el.append(holder);
}
