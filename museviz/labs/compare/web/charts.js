// The cards other than the heat map. Each maker takes its first card, and gives an element and `show`.
import { countUpTo, fixed, h, setText, whole } from "../../shared/web/dom.js";
import { DASHES, axes, chart, extent, linear, logarithmic, svg } from "./axes.js";

const [LEFT, BOTTOM] = [46, 38];
const swatch = ({ colour, dash }) => h("i.swatch", { style: { "border-top": `3px ${dash} ${colour}` } });
const linked = ({ link, title }) =>
  link ? h("a", { href: link, title: "Watch this run in the stream lab." }, title) : title;

export function bands(card) {
  const [off, legend] = [new Set(), h(".legend")];
  let [x, readouts, singled] = [null, [], null];
  const cursor = svg("line", { class: "pointer", y1: 6, visibility: "hidden" });

  const plot = chart(card.title, (width, height) => {
    const shown = card.series.filter(({ title }) => !off.has(title));
    const [low, high] = extent(shown.flatMap((series) => [...series.low, ...series.high]), [0, card.counts ? 4 : 100]);
    x = linear(0, card.rows, LEFT, width - 14, 70, 1);
    const y = linear(card.counts ? 0 : low, card.counts ? 1.05 * high : Math.min(high, 101), height - BOTTOM, 6, 32, +card.counts);
    const points = (series, name) => series.row.map((row, i) => `${x(row).toFixed(1)},${y(series[name][i]).toFixed(1)}`);
    cursor.setAttribute("y2", y.from);
    return [
      ...axes(x, y, card.drifts.length ? "Row (dashed: true drifts)" : "Row", card.y),
      ...card.drifts.map((row) => svg("line", { x1: x(row), x2: x(row), y1: y.from, y2: y.to, class: "drift" })),
      // The first series matters most, so it is drawn on top.
      ...shown.reverse().map((series) =>
        svg(
          "g",
          { opacity: singled && singled !== series.title ? 0.15 : 1 },
          svg("polygon", { points: [...points(series, "high"), ...points(series, "low").reverse()].join(" "), fill: series.colour, opacity: shown.length > 2 ? 0.11 : 0.2 }),
          svg("polyline", { points: points(series, "mean").join(" "), stroke: series.colour, "stroke-dasharray": DASHES[series.dash], class: series.leads ? "leads" : null }),
        ),
      ),
      cursor,
    ];
  });

  function point(event) {
    const row = event && x && ((event.clientX - plot.el.getBoundingClientRect().left - x.from) / (x.to - x.from)) * card.rows;
    cursor.setAttribute("visibility", "hidden");
    card.series.forEach((series, i) => {
      const at = Math.min(countUpTo(series.row, row - series.row[0] / 2), series.row.length - 1);
      setText(readouts[i], row == null ? "" : fixed(series.mean[at], 1));
      if (row == null) return;
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(series.row[at]));
      cursor.removeAttribute("visibility");
    });
  }
  plot.el.addEventListener("pointermove", point);
  plot.el.addEventListener("pointerleave", () => point(null));

  function key(series, i) {
    const single = (title) => () => ((singled = off.has(title) ? null : title), plot.redraw());
    const onclick = ({ currentTarget }) => {
      if (!off.delete(series.title)) off.add(series.title);
      currentTarget.setAttribute("aria-pressed", !off.has(series.title));
      single(null)();
    };
    const pointing = { onpointerenter: single(series.title), onpointerleave: single(null) };
    const state = { title: "Show or hide this line.", "aria-pressed": `${!off.has(series.title)}` };
    return h("button.plain", { ...state, ...pointing, onclick }, swatch(series), series.title, readouts[i]);
  }

  function show(next) {
    const titles = ({ series }) => series.map(({ title }) => title).join();
    const stale = !readouts.length || titles(card) !== titles(next);
    card = next;
    if (stale) {
      [readouts, singled] = [card.series.map(() => h("b")), null];
      legend.replaceChildren(...(card.series.length > 1 ? card.series.map(key) : []));
    }
    plot.redraw();
  }

  return { el: h(".stack", {}, legend, plot.el), show };
}

export function dots() {
  const el = h(".dots");
  function show({ rows, title }) {
    const known = rows.filter((row) => row.mean != null);
    const [low, high] = extent(known.flatMap((row) => [row.low, row.high]), [0, 1]);
    const x = linear(low, high, 0, 100, 19);
    const at = (value) => ({ style: { left: `${x(value)}%` } });
    const marks = (row) => [
      rows[0].mean != null && h(".reference", at(rows[0].mean)),
      h(".range", { style: { left: `${x(row.low)}%`, right: `${100 - x(row.high)}%` } }),
      h(".dot", at(row.mean)),
    ];
    const line = (row) => [
      h("span", {}, linked(row)),
      h(".track", { style: { "--tone": row.colour }, title: `from ${fixed(row.low, 1)} to ${fixed(row.high, 1)}` }, row.mean == null ? [] : marks(row)),
      h("b", {}, fixed(row.mean, 1)),
    ];
    const ticks = known.length ? x.ticks.map((value) => h("span", at(value), `${+value.toPrecision(6)}`)) : [];
    el.replaceChildren(...rows.flatMap(line), h(".ticks.soft", { "aria-label": title }, ticks));
  }
  return { el, show };
}

export function scatter(card) {
  const plot = chart(card.title, (width, height) => {
    const rows = card.rows.filter((row) => row.accuracy != null);
    const rates = rows.length ? rows.map((row) => row.rows_per_second) : [1e4, 1e6];
    const x = logarithmic(Math.min(...rates) / 2, Math.max(...rates) * 3, LEFT, width - 14);
    const [low, high] = extent(rows.map((row) => row.accuracy), [0, 100]);
    const y = linear(low, high, height - BOTTOM, 12, 32);
    const taken = rows.map((row) => ({ x: x(row.rows_per_second) - 5, y: y(row.accuracy), width: 10 }));
    const mark = (row) => {
      const [cx, cy, length] = [x(row.rows_per_second), y(row.accuracy), 5.9 * row.title.length];
      // The nearest place where the name covers no dot and no other name.
      const places = [0, 13, -13, 26, -26, 39, -39, 52, 65].flatMap((dy) =>
        [cx + 9, cx - 9 - length].map((left) => ({ x: left, y: cy + dy, width: length })),
      );
      const inside = places.filter((a) => a.x > x.from && a.x + length < width && a.y > 5 && a.y < y.from - 5);
      const clear = (a) => taken.every((b) => Math.abs(a.y - b.y) > 11.5 || a.x > b.x + b.width || b.x > a.x + a.width);
      const place = inside.find(clear) ?? places[0];
      taken.push(place);
      const [right, edge] = [place.x > cx, place.x > cx ? place.x : place.x + length];
      return [
        svg("line", { x1: cx, y1: cy, x2: edge + (right ? -2 : 2), y2: place.y, stroke: row.colour, opacity: 0.6 }),
        svg("circle", { cx, cy, r: 5, fill: row.colour }),
        svg("text", { x: edge, y: place.y + 4, "text-anchor": right ? "start" : "end" }, row.title),
      ];
    };
    return [...axes(x, y, card.x, card.y), ...rows.flatMap(mark)];
  });
  return { el: plot.el, show: (next) => ((card = next), plot.redraw()) };
}

const COLUMNS = {
  accuracy: ["Accuracy", (value) => `${fixed(value, 1)}%`],
  layers: ["Layers", whole],
  units: ["Units", whole],
  rows_per_second: ["Rows a second", (value) => whole(+value.toPrecision(2))],
};

export function table() {
  const el = h(".scroll");
  function show({ columns, rows }) {
    const cell = (row, name) => h("td.number", {}, row.failed ? "failed" : row[name] == null ? "–" : COLUMNS[name][1](row[name]));
    const line = (row) => h("tr", {}, h("td", {}, row.colour && swatch(row), linked(row)), columns.map((name) => cell(row, name)));
    const head = h("tr", {}, h("th", {}, "Run"), columns.map((name) => h("th.number", {}, COLUMNS[name][0])));
    el.replaceChildren(h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(line))));
  }
  return { el, show };
}
