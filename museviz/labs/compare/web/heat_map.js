// The η × ε grid. Its cells are links, and they stay in place while it fills in, so that focus does too.
import { clamp, fixed, h, setText, whole } from "../../shared/web/dom.js";
import { shade } from "./matrix.js";

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function describe(cell, more) {
  const figures = `${more}${fixed(cell.accuracy, 1)}% right, layers ${cell.layers}, units ${cell.units}`;
  return `η = ${cell.x}, ε = ${cell.y}: ${cell.failed ? "failed" : cell.accuracy == null ? "not run yet" : figures}`;
}

export function heatMap() {
  const [low, high, bar] = [h("span"), h("span"), h(".ramp")];
  const [xName, yName, cells] = [h(".x-name.soft"), h(".y-name.soft"), h(".cells", { onkeydown: move })];
  const el = h(".heat-map", {}, yName, cells, h(".scale.soft", {}, high, bar, low), xName);
  let [links, size, axes] = [[], 0, ""];

  // Cells come in the sweep's order: η changes slowest.
  function move(event) {
    const [at, by] = [links.indexOf(event.target), MOVES[event.key]];
    if (!by || at < 0) return;
    event.preventDefault();
    const [column, row] = [Math.floor(at / size) + by[0], (at % size) + by[1]].map((i) => clamp(i, 0, size - 1));
    links[at].tabIndex = -1;
    Object.assign(links[column * size + row], { tabIndex: 0 }).focus();
  }

  function layOut(card) {
    [size, axes] = [card.x.values.length, JSON.stringify([card.x, card.y])];
    const at = (row, column) => ({ style: { "grid-area": `${row} / ${column}` } });
    links = card.cells.map((_, i) => h("a.cell", { ...at(size - (i % size), 2 + Math.floor(i / size)), tabindex: i ? -1 : 0 }));
    cells.style.setProperty("--size", size);
    cells.replaceChildren(
      ...links,
      ...card.y.values.map((value, i) => h(".y-tick.soft", at(size - i, 1), `${value}`)),
      ...card.x.values.map((value, i) => h(".x-tick.soft", at(size + 1, 2 + i), `${value}`)),
    );
    setText(xName, card.x.label);
    setText(yName, card.y.label);
  }

  function show(card) {
    if (axes !== JSON.stringify([card.x, card.y])) layOut(card);
    const known = card.cells.map((cell) => cell[card.metric]).filter((value) => value != null);
    const [least, most] = [Math.min(...known), Math.max(...known)];
    const write = (value) => (card.digits ? fixed(value, card.digits) : whole(value));
    bar.style.background = `linear-gradient(to top, ${card.ramp})`;
    setText(low, known.length ? write(least) : "");
    setText(high, known.length ? write(most) : "");
    card.cells.forEach((cell, i) => {
      const [link, value] = [links[i], cell[card.metric]];
      const share = most > least ? (value - least) / (most - least) : 0.5;
      link.style.backgroundColor = value == null ? "" : shade(card.ramp, share);
      link.style.color = value == null ? "" : (card.reversed ? 1 - share : share) > 0.43 ? "black" : "white";
      link.classList.toggle("usual", cell.usual);
      link.setAttribute("href", cell.link);
      link.title = link.ariaLabel = describe(cell, card.digits && card.metric !== "accuracy" ? `${card.title} ${write(value)}, ` : "");
      setText(link, cell.failed ? "failed" : value == null ? "" : write(value));
    });
  }

  return { el, show };
}
