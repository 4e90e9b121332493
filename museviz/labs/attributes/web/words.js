// Numbers and groups as the page writes them.
import { fixed, h } from "../../shared/web/dom.js";

export const errorText = (value, digits = 1) => (value == null ? "–" : `${value.toFixed(digits)}%`);
export const adText = (value, digits = 4) => (Number(value) === Infinity ? "∞" : fixed(value, digits));

/** The paper's `2-(6-7)-8`, from lists that count from 0. */
export const notation = (groups) =>
  groups.map((group) => (group.length > 1 ? `(${group.map((feature) => feature + 1).join("-")})` : group[0] + 1)).join("-");

/** A table whose columns from `firstNumber` on are set flush right. */
export function table(titles, rows, firstNumber = 1) {
  const cell = (tag) => (content, column) => h(column < firstNumber ? tag : `${tag}.number`, {}, content);
  const body = h("tbody", {}, rows.map((row) => h("tr", {}, row.map(cell("td")))));
  return h("table", {}, h("thead", {}, h("tr", {}, titles.map(cell("th")))), body);
}
