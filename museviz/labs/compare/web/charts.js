// The cards other than the heat map: the legends, links and names around each chart, and the table.
// Each maker takes its first card, and gives an element and `show`.
import { countUpTo, fixed, h, setText, whole } from "../../shared/web/dom.js";
import { BokehChart } from "./bokeh_chart.js";

const swatch = ({ colour, dash }) => h("i.swatch", { style: { "border-top": `3px ${dash} ${colour}` } });
const linked = ({ link, title }) =>
  link ? h("a", { href: link, title: "Watch this run in the stream lab." }, title) : title;

export function bands(first) {
  const [off, legend, cursor] = [new Set(), h(".legend"), h(".pointer", { hidden: true })];
  const chart = new BokehChart(first);
  let [lines, readouts, singled] = [[], [], null];
  chart.el.append(cursor);

  function emphasise(label) {
    singled = label;
    for (const mark of chart.plot.renderers.filter(({ name }) => name)) {
      mark.setv({ visible: !off.has(mark.name), muted: Boolean(singled) && singled !== mark.name });
    }
  }

  function point(event) {
    const frame = chart.view?.frame;
    const row = event && frame?.x_scale.invert(event.clientX - chart.el.getBoundingClientRect().left);
    cursor.hidden = row == null || !lines.length;
    lines.forEach(({ table }, i) => {
      if (row == null) return setText(readouts[i], "");
      const at = Math.min(countUpTo(table.row, row - table.row[0] / 2), table.row.length - 1);
      setText(readouts[i], fixed(table.mean[at], 1));
      cursor.style.cssText = `left: ${frame.x_scale.compute(table.row[at])}px; height: ${frame.bbox.bottom}px`;
    });
  }
  chart.el.addEventListener("pointermove", point);
  chart.el.addEventListener("pointerleave", () => point(null));

  function key({ label, style }, i) {
    const onclick = ({ currentTarget }) => {
      if (!off.delete(label)) off.add(label);
      currentTarget.setAttribute("aria-pressed", !off.has(label));
      emphasise(null);
    };
    const pointing = { onpointerenter: () => emphasise(off.has(label) ? null : label), onpointerleave: () => emphasise(null) };
    const state = { title: "Show or hide this line.", "aria-pressed": `${!off.has(label)}` };
    const look = { colour: style.color, dash: style.line_dash };
    return h("button.plain", { ...state, ...pointing, onclick }, swatch(look), label, readouts[i]);
  }

  function show(card) {
    const before = lines.map(({ label }) => label).join();
    lines = card.chart.marks.filter(({ element }) => element === "Curve");
    if (before !== lines.map(({ label }) => label).join()) {
      [readouts, singled] = [lines.map(() => h("b")), null];
      legend.replaceChildren(...(lines.length > 1 ? lines.map(key) : []));
    }
    chart.show(card);
    emphasise(singled);
  }

  return { el: h(".stack", {}, legend, chart.el), show, chart };
}

export function dots(first) {
  const titles = ({ rows }) => rows.map(({ title }) => title).reverse();
  const chart = new BokehChart(first, titles(first));
  const [names, ranges, means] = [h(".column"), h(".column.sheet"), h(".column.number")];
  chart.el.append(ranges);
  function show(card) {
    const range = (row) => row.mean != null && `from ${fixed(row.low, 1)} to ${fixed(row.high, 1)}`;
    names.replaceChildren(...card.rows.map((row) => h("span", {}, linked(row))));
    ranges.replaceChildren(...card.rows.map((row) => h("span", { title: range(row) })));
    chart.plot.y_range.factors = titles(card);
    means.replaceChildren(...card.rows.map((row) => h("span", {}, row.failed ? "failed" : fixed(row.mean, 1))));
    chart.show(card);
  }
  return { el: h(".dots", {}, names, chart.el, means), show, chart };
}

export function scatter(first) {
  const [chart, names] = [new BokehChart(first), h(".dot-names")];
  let marks = [];
  chart.plot.x_range.range_padding = 0.3;
  chart.el.append(names);

  // Each name takes the nearest place where it covers no dot and no other name.
  function placeNames() {
    const { x_scale, y_scale, bbox } = chart.view.frame;
    const centres = marks.map(({ table }) => ({ x: x_scale.compute(table.rate[0]), y: y_scale.compute(table.mean[0]) }));
    const taken = centres.map(({ x, y }) => ({ x: x - 5, y, width: 10 }));
    const clear = (a) => taken.every((b) => Math.abs(a.y - b.y) > 11.5 || a.x > b.x + b.width || b.x > a.x + a.width);
    const name = ({ label, style }, i) => {
      const [{ x, y }, width] = [centres[i], 5.9 * label.length];
      const places = [0, 13, -13, 26, -26, 39, -39, 52, 65].flatMap((dy) => [x + 9, x - 9 - width].map((left) => ({ x: left, y: y + dy, width })));
      const inside = places.filter((a) => a.x > bbox.left && a.x + width < bbox.right + 14 && a.y > 5 && a.y < bbox.bottom - 5);
      const place = inside.find(clear) ?? places[0];
      taken.push(place);
      const [dx, dy] = [place.x > x ? 7 : -7, place.y - y];
      const leader = { left: `${x}px`, top: `${y}px`, width: `${Math.hypot(dx, dy)}px`, rotate: `${Math.atan2(dy, dx)}rad`, background: style.color };
      const text = { left: `${place.x}px`, top: `${place.y}px`, width: `${width}px`, "text-align": dx > 0 ? "left" : "right" };
      return [h("i", { style: leader }), h("span", { style: text }, label)];
    };
    names.replaceChildren(...marks.flatMap(name));
  }

  function show(card) {
    const isNew = !chart.ready;
    marks = card.chart.marks;
    chart.show(card);
    if (isNew) chart.ready.then(() => (chart.view.repainted.connect(placeNames), placeNames()));
  }
  return { el: chart.el, show, chart };
}

const COLUMNS = {
  accuracy: ["Accuracy", (value) => `${fixed(value, 1)}%`],
  layers: ["Layers", whole],
  units: ["Units", whole],
  mean_rank: ["Mean rank", (value) => fixed(value, 1)],
  detection_score: ["Score", fixed],
  detection_f1: ["F1", fixed],
  alarms: ["Alarms", (value) => fixed(value, 1)],
  hits: ["Found", (value) => fixed(value, 1)],
  recalled: ["Recalled", (value) => fixed(value, 1)],
  misses: ["Missed", (value) => fixed(value, 1)],
  false_alarms: ["False alarms", (value) => fixed(value, 1)],
  detection_delay: ["Delay, in rows", whole],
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
