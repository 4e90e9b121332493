// One step of a lesson: what to watch, a question, and the way to the steps around it.
import { h } from "./dom.js";
import { explained } from "./glossary.js";

const guesses = new Map();

/** `lesson` is what `Lesson.card` gives. `turnTo(page)` goes to a step, counted from 1. */
export function lessonCard(lesson, turnTo, dismiss) {
  const { title, page, pages, text, question, choices, asked, following } = lesson;
  const choose = (choice) => {
    guesses.set(question, choice);
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === choice);
  };
  const buttons = choices.map((choice) => h("button", { onclick: () => choose(choice) }, choice));
  choose(guesses.get(question));
  const guess = asked && guesses.get(asked.question);
  const verdict = guess === asked?.answer ? "That was right. " : `You said “${guess}”, and it is “${asked?.answer}”. `;
  const onward =
    page < pages
      ? h("button.onward", { onclick: () => turnTo(page + 1) }, "Next")
      : following && h("a.onward", { href: following.link }, `Next: ${following.title}`);
  return h(
    ".notice.lesson",
    { role: "status" },
    h(
      ".telling",
      {},
      h("p", {}, h("b", {}, `${title}. `), guess && asked.answer ? h("b.verdict", {}, verdict) : null, explained(text)),
      question ? h("p.question", {}, h("b", {}, question), buttons) : null,
    ),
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
