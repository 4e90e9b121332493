// Numbers and groups as the page writes them.
import { fixed, h } from "../../shared/web/dom.js";

export const errorText = (value, digits = 1) => (value == null ? "–" : `${value.toFixed(digits)}%`);
const adText = (value, digits = 4) => (Number(value) === Infinity ? "∞" : fixed(value, digits));
const lambdaText = (value, digits = 4) => (value > 0 && value < 0.01 ? value.toExponential(digits - 2).replace("-", "−") : fixed(value, digits));

const MEASURES = [
  { name: "AD", short: "AD", text: adText, candidates: "AD if next", help: "Accumulative discriminability: how far apart the classes lie in the features so far." },
  { name: "Wilks’ Λ", short: "Λ", text: lambdaText, candidates: "Λ if next; bar is its fall", help: "The share of the features’ scatter that the classes leave unexplained. Lower is better." },
];
export const measureOf = (scene) => MEASURES[scene.wilks ? 1 : 0];

/** The paper's `2-(6-7)-8`, from lists that count from 0 and each feature's number in the table. */
export const notation = (groups, numbers) =>
  groups.map((group) => (group.length > 1 ? `(${group.map((feature) => numbers[feature]).join("-")})` : numbers[group[0]])).join("-");

/** Cut in the middle, since names that start alike differ at their ends. */
export function bothEnds(name, length) {
  const kept = Math.floor((length - 1) / 2);
  return name.length > length ? `${name.slice(0, length - 1 - kept)}…${name.slice(name.length - kept)}` : name;
}

/** A table whose columns from `firstNumber` on are set flush right. */
export function table(titles, rows, firstNumber = 1) {
  const cell = (tag) => (content, column) => h(column < firstNumber ? tag : `${tag}.number`, {}, content);
  const body = h("tbody", {}, rows.map((row) => h("tr", {}, row.map(cell("td")))));
  return h("table", {}, h("thead", {}, h("tr", {}, titles.map(cell("th")))), body);
}
