// As much of a canvas's 2D context as the cards use, writing SVG. So a saved card is drawn by the screen's own code.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const TEXT_ANCHORS = { left: "start", center: "middle", right: "end" };
// The page's font is not in the file, so these are of about its width.
export const SVG_FONTS = "Roboto, Arial, Helvetica, 'Liberation Sans', sans-serif";

export class SvgContext {
  globalAlpha = 1;
  lineWidth = 1;
  textAlign = "left";
  dashes = [];
  path = "";
  root = document.createElementNS(SVG_NAMESPACE, "svg");

  /** The file's text, showing this box of the drawing on white. */
  toText(left, top, width, height) {
    this.root.setAttribute("viewBox", [left, top, width, height].join(" "));
    this.root.setAttribute("width", width);
    this.root.setAttribute("height", height);
    this.root.prepend(this.add("rect", { x: left, y: top, width, height, fill: "white", opacity: 1 }));
    return new XMLSerializer().serializeToString(this.root);
  }

  add(tag, attributes) {
    const node = this.root.appendChild(document.createElementNS(SVG_NAMESPACE, tag));
    for (const [name, value] of Object.entries({ opacity: this.globalAlpha, ...attributes })) {
      node.setAttribute(name, value);
    }
    return node;
  }

  extend(command, ...numbers) {
    this.path += command + numbers.map((number) => Number(number.toFixed(2))).join(" ");
  }

  beginPath() {
    this.path = "";
  }

  moveTo(x, y) {
    this.extend("M", x, y);
  }

  bezierCurveTo(...points) {
    this.extend("C", ...points);
  }

  /** The cards draw only whole circles. */
  arc(x, y, radius) {
    this.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
  }

  roundRect(x, y, width, height, wanted) {
    const radius = Math.min(wanted, width / 2, height / 2);
    const corner = (across, down) => this.extend("a", radius, radius, 0, 0, 1, across * radius, down * radius);
    this.moveTo(x + radius, y);
    this.extend("H", x + width - radius);
    corner(1, 1);
    this.extend("V", y + height - radius);
    corner(-1, 1);
    this.extend("H", x + radius);
    corner(-1, -1);
    this.extend("V", y + radius);
    corner(1, -1);
    this.extend("Z");
  }

  setLineDash(dashes) {
    this.dashes = dashes;
  }

  get pen() {
    const dashes = this.dashes.join(" ") || "none";
    return { fill: "none", stroke: this.strokeStyle, "stroke-width": this.lineWidth, "stroke-dasharray": dashes };
  }

  fill() {
    this.add("path", { d: this.path, fill: this.fillStyle });
  }

  stroke() {
    this.add("path", { d: this.path, ...this.pen });
  }

  fillRect(x, y, width, height) {
    this.add("rect", { x, y, width, height, fill: this.fillStyle });
  }

  strokeRect(x, y, width, height) {
    this.add("rect", { x, y, width, height, ...this.pen });
  }

  fillText(text, x, y) {
    const [, weight, size] = this.font.match(/(\d+) ([\d.]+)px/);
    const font = { "font-weight": weight, "font-size": size, "font-family": SVG_FONTS };
    // The canvas centres text on y, and not every reader of SVG knows dominant-baseline.
    const place = { x, y: y + 0.35 * size, "text-anchor": TEXT_ANCHORS[this.textAlign] };
    // XML has no way to write a control character.
    this.add("text", { ...place, ...font, fill: this.fillStyle }).textContent = text.replace(/\p{Cc}/gu, " ");
  }
}
