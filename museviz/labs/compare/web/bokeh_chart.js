// Shows a chart of plots/sweep_charts.py. Bokeh draws it here, so an update costs the server no rendering.
import { h } from "../../shared/web/dom.js";

// For each element, Bokeh's glyph and its names for the element's columns.
const GLYPHS = {
  Area: ["VArea", "x", "y1", "y2"],
  Curve: ["Line", "x", "y"],
  Points: ["Scatter", "x", "y"],
  Scatter: ["Scatter", "x", "y"],
  Segments: ["Segment", "x0", "y0", "x1", "y1"],
  VLines: ["VSpan", "x"],
};
const BEHIND = ["Area", "Segments", "VLines"];
const FAINT = { Area: { fill_alpha: 0.02 }, Curve: { line_alpha: 0.15 } };
const DASHES = { dashed: [6, 4], dotted: [2, 3] };
const SHORT = `return tick.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 })`;
const FONT = "Roboto, sans-serif";

const bokeh = (name, properties = {}) => new window.Bokeh.Models[name](properties);

function renderer({ element, table, columns, style, label }) {
  const [glyph, ...places] = GLYPHS[element];
  // As in HoloViews, a colour or an opacity applies to both the outline and the fill.
  const { color, alpha = 1, ...rest } = style;
  const line = glyph === "VArea" ? {} : { line_color: color, line_alpha: alpha };
  const fill = glyph === "VArea" || glyph === "Scatter" ? { fill_color: color, fill_alpha: alpha } : {};
  const properties = [
    ...places.map((place, i) => [place, columns[i]]),
    ...Object.entries({ ...line, ...fill, ...rest }),
  ];
  const read = ([name, value]) => [name, Object.hasOwn(table, value) ? { field: value } : value];
  const look = Object.fromEntries(properties.map(read));
  if (style.line_dash in DASHES) look.line_dash = DASHES[style.line_dash];
  return bokeh("GlyphRenderer", {
    name: label,
    level: BEHIND.includes(element) ? "underlay" : "glyph",
    data_source: bokeh("ColumnDataSource", { data: table }),
    glyph: bokeh(glyph, look),
    muted_glyph: bokeh(glyph, { ...look, ...FAINT[element] }),
  });
}

function axis(ink, ticker) {
  return bokeh("LinearAxis", {
    ticker,
    formatter: bokeh("CustomJSTickFormatter", { code: SHORT }),
    axis_line_color: null,
    major_tick_line_color: null,
    minor_tick_line_color: null,
    major_label_text_color: ink,
    major_label_text_font: FONT,
    major_label_standoff: 2,
    axis_label_text_color: ink,
    axis_label_text_font: FONT,
    axis_label_text_font_size: "12px",
    axis_label_text_font_style: "normal",
    axis_label_standoff: 4,
  });
}

export class BokehChart {
  /** With `names`, the y axis has a row for each, from the bottom up, and the card writes them beside it. */
  constructor({ title, chart, ink, x_limits, counts }, names) {
    this.el = h(".fill", { role: "img", "aria-label": title });
    const range = (more) => bokeh("DataRange1d", { only_visible: true, range_padding: 0.12, ...more });
    this.plot = bokeh("Plot", {
      x_range: x_limits ? bokeh("Range1d") : range(),
      y_range: names ? bokeh("FactorRange", { factors: names }) : range(counts ? { start: 0 } : {}),
      x_scale: bokeh(chart.log_x ? "LogScale" : "LinearScale"),
      y_scale: bokeh(names ? "CategoricalScale" : "LinearScale"),
      sizing_mode: "stretch_both",
      styles: { position: "absolute" },
      toolbar_location: null,
      background_fill_color: null,
      border_fill_color: null,
      outline_line_color: null,
      ...(names ? { min_border: 2, min_border_bottom: 20 } : { min_border_right: 16 }),
    });
    const across = bokeh(chart.log_x ? "LogTicker" : "BasicTicker", { desired_num_ticks: names ? 4 : 5 });
    const up = bokeh(names ? "CategoricalTicker" : "BasicTicker", names ? {} : { min_interval: counts ? 1 : 0 });
    this.plot.add_layout(axis(ink, across), "below");
    if (!names) this.plot.add_layout(axis(ink, up), "left");
    this.plot.add_layout(bokeh("Grid", { dimension: 1, ticker: up, grid_line_color: ink, grid_line_alpha: 0.2 }));
    this.named = Boolean(names);
    this.drawn = new Map();
  }

  show({ chart: { x_label, y_label, marks }, x_limits }) {
    if (x_limits) this.plot.x_range.setv(x_limits);
    if (!this.named) {
      this.plot.below[0].axis_label = x_label;
      this.plot.left[0].axis_label = y_label;
    }
    // Most marks are as they were before the last run ended, and their renderers are kept.
    const keyed = marks.map((mark) => [JSON.stringify(mark), mark]);
    this.drawn = new Map(keyed.map(([key, mark]) => [key, this.drawn.get(key) ?? renderer(mark)]));
    // The first series matters most, so it is drawn on top.
    this.plot.renderers = [...this.drawn.values()].reverse();
    this.ready ??= this.embed();
  }

  async embed() {
    // The card joins the page later in this turn, and the plot must be built where it can measure itself.
    await Promise.resolve();
    const { Document } = window.Bokeh.require("document");
    const views = await window.Bokeh.embed.add_document_standalone(new Document({ roots: [this.plot] }), this.el);
    [this.view] = views;
  }

  async dispose() {
    await this.ready;
    const [{ documents }, { document }] = [window.Bokeh, this.plot];
    document.clear();
    documents.splice(documents.indexOf(document), 1);
  }
}
