// Small helpers for building pages and drawing on canvases. Text is only ever set as text.

/** h("button.primary", {title: "Play", onclick}, "child", node) */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, v]) => node.style.setProperty(key, v));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

/** A 24 × 24 icon from an SVG path. */
export function icon(path) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const shape = document.createElementNS(svg.namespaceURI, "path");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  shape.setAttribute("d", path);
  svg.append(shape);
  return svg;
}

/** Writing the same text again would still cost a layout. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
export const whole = (value) => WHOLE.format(value);
export const percent = (value) => (value == null ? "–" : `${(100 * value).toFixed(1)}%`);
export const fixed = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits).replace("-", "−"));
export const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** How many of the rising `values` are at most `limit`. */
export function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A canvas that fills its parent, stays sharp, and knows the page's text colour. */
export class Sheet {
  constructor(label, onChange = () => {}) {
    this.canvas = h("canvas.sheet", { role: "img", "aria-label": label });
    this.width = this.height = 0;
    this.ink = "#222";
    this.observer = new ResizeObserver(([entry]) => {
      ({ width: this.width, height: this.height } = entry.contentRect);
      this.readTheme();
      onChange();
    });
    this.observer.observe(this.canvas);
    // No event tells of a change of theme.
    this.timer = setInterval(() => this.readTheme() && onChange(), 300);
  }

  readTheme() {
    const before = this.ink;
    this.ink = getComputedStyle(this.canvas).color || before;
    return this.ink !== before;
  }

  /** The cleared context, in CSS pixels. */
  begin() {
    const [ratio, canvas] = [window.devicePixelRatio || 1, this.canvas];
    const [width, height] = [Math.round(this.width * ratio), Math.round(this.height * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    context.globalAlpha = 1;
    context.textBaseline = "middle";
    return context;
  }

  label(context, text, x, y, { align = "left", size = 11, colour = this.ink, alpha = 0.75, bold = false } = {}) {
    context.font = `${bold ? 600 : 400} ${size}px Roboto, system-ui, sans-serif`;
    Object.assign(context, { textAlign: align, fillStyle: colour, globalAlpha: alpha });
    context.fillText(text, x, y);
    context.globalAlpha = 1;
  }

  /** How wide `label` would write this. The system's font may be much wider than Roboto. */
  measure(text, size) {
    const ruler = this.canvas.getContext("2d");
    ruler.font = `400 ${size}px Roboto, system-ui, sans-serif`;
    return ruler.measureText(text).width;
  }

  dispose() {
    this.observer.disconnect();
    clearInterval(this.timer);
  }
}
