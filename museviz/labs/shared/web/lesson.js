// One step of a lesson: what to watch, a question, and the way to the steps around it.
import { h } from "./dom.js";
import { explained, explainedForTables } from "./glossary.js";

const guesses = new Map();

/**
 * `lesson` is what `Lesson.card` gives, with the `text` and `question` of one run. If that is not the run on show,
 * `away` says so. `turnTo(page)` goes to a step, counted from 1.
 */
export function lessonCard(lesson, turnTo, dismiss) {
  const { name, title, page, pages, text, question, away, following } = lesson;
  const verdict = verdictOn(guesses.get(`${name} ${page - 1}`), lesson.earlier_answer);
  const show = lesson.lab === "stream" ? explained : explainedForTables;
  const words = h("p", {}, h("b", {}, `${title}. `), verdict && h("b.verdict", {}, verdict), wordsOf(text, show));
  const back = h("button", { onclick: () => turnTo(page) }, "Show that run");
  const onward =
    page < pages
      ? h("button.onward", { onclick: () => turnTo(page + 1) }, "Next")
      : following && h("a.onward", { href: inThisTheme(following.link) }, `Next: ${following.title}`);
  // The full labs' theme can change after the card is drawn.
  if (onward?.href) onward.addEventListener("click", () => onward.setAttribute("href", inThisTheme(following.link)));
  return h(
    ".notice.lesson",
    { role: "status" },
    h(".telling", {}, away ? h("p.left-run", {}, away, back) : null, words, question.length > 0 && questionOf(lesson)),
    h(
      ".turning",
      {},
      h("span.soft", {}, `${page} of ${pages}`),
      h("button", { onclick: () => turnTo(page - 1), disabled: page === 1 }, "Back"),
      onward,
      dismiss && h("button.plain", { "aria-label": "Dismiss", title: "Leave the lesson.", onclick: dismiss }, "×"),
    ),
  );
}

/** The next step marks a guess. The last step has no next, so it marks its own. */
function questionOf({ name, page, pages, question, choices, answer }) {
  const verdict = h("b.verdict");
  const choose = (choice) => {
    guesses.set(`${name} ${page}`, choice);
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === choice);
    verdict.textContent = page === pages ? verdictOn(choice, answer) : null;
  };
  const buttons = choices.map((choice) => h("button", { onclick: () => choose(choice) }, choice));
  choose(guesses.get(`${name} ${page}`));
  return h("p.question", {}, h("b", {}, wordsOf(question, String)), buttons, verdict);
}

function verdictOn(guess, answer) {
  if (!guess || !answer) return null;
  return guess === answer ? "That was right. " : `You said “${guess}”, and it is “${answer}”. `;
}

const wordsOf = (parts, show) => parts.flatMap((part) => (part.tag ? mathOf(part) : show(part)));

/** The server sends only MathML's own tags and attributes, and text is set as text. */
function mathOf({ tag, attributes, children }) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.map((child) => (child.tag ? mathOf(child) : child)));
  return node;
}

export function inThisTheme(link) {
  const url = new URL(link, location.href);
  const theme = new URLSearchParams(location.search).get("theme");
  if (theme) url.searchParams.set("theme", theme);
  return url.href;
}
