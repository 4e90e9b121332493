// A lesson's controls. Each value of each leads to a run that was computed in advance.
import { h } from "../../shared/web/dom.js";

/** `onMove(name, index)` is called with the place of the chosen value. `show(run)` moves the controls. */
export function lessonControls(controls, onMove) {
  const made = controls.map((control) => {
    const { name, values, help } = control;
    const kinds = { boolean: toggle, number: slider, string: name !== "data" && values.length < 4 ? buttons : list };
    const { el, set } = kinds[typeof values[0]](control, (index) => onMove(name, index));
    el.title = help;
    return { name, el, set };
  });
  function show({ values }) {
    for (const { name, el, set } of made) {
      el.hidden = !(name in values);
      if (name in values) set(values[name]);
    }
  }
  const parts = made.map(({ el }) => el);
  return { el: h(".controls", {}, parts), show };
}

function toggle({ label, values }, choose) {
  const box = h("input", { type: "checkbox", onchange: () => choose(values.indexOf(box.checked)) });
  return { el: h("label", {}, box, label), set: (checked) => Object.assign(box, { checked }) };
}

function slider({ label, values }, choose) {
  const stops = values.toSorted((a, b) => a - b);
  const oninput = () => choose(values.indexOf(stops[range.value]));
  const range = h("input", { type: "range", min: 0, max: stops.length - 1, "aria-label": label, oninput });
  const readout = h("output");
  function set(value) {
    const distances = stops.map((stop) => Math.abs(stop - value));
    range.value = distances.indexOf(Math.min(...distances));
    readout.textContent = range.ariaValueText = value;
  }
  return { el: h("label", {}, label, range, readout), set };
}

function buttons({ label, values, texts }, choose) {
  const each = values.map((value, i) => h("button", { onclick: () => choose(i) }, texts[value]));
  function set(value) {
    for (const [i, button] of each.entries()) button.ariaPressed = `${values[i] === value}`;
  }
  return { el: h("div", { role: "group", "aria-label": label }, each), set };
}

function list({ label, values, texts }, choose) {
  const select = h("select", { "aria-label": label, onchange: () => choose(values.indexOf(select.value)) });
  function set(shown) {
    const option = (value) => h("option", { value, selected: value === shown }, texts[value]);
    select.replaceChildren(...[...new Set([...values, shown])].map(option));
  }
  return { el: h("label", {}, label, select), set };
}
