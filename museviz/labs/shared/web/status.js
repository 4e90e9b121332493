import { h } from "./dom.js";
import { lessonCard } from "./lesson.js";

export function render({ model, el }) {
  const notice = (kind, name, empty, ...content) =>
    h(
      `.notice.${kind}`,
      { role: kind === "failure" ? "alert" : "status" },
      h("span", {}, ...content),
      h("button.plain", { "aria-label": "Dismiss", title: "Dismiss", onclick: () => (model[name] = empty) }, "×"),
    );
  const [text, bar, notices] = [h("span"), h("progress", { max: 1 }), h("div")];
  const cancel = h("button", { title: "Stop this work.", onclick: () => model.send_msg("cancel") }, "Cancel");
  const activity = h(".activity", { role: "status" }, text, bar, cancel);

  function showActivity() {
    activity.hidden = !model.activity;
    text.textContent = model.activity;
    if (model.fraction == null) bar.removeAttribute("value");
    else bar.value = model.fraction;
  }

  function showNotices() {
    const focused = notices.matches(":focus-within");
    notices.replaceChildren(
      ...[
        model.lesson.title && lessonCard(model.lesson, (page) => model.send_msg({ page }), () => (model.lesson = {})),
        model.failure && notice("failure", "failure", "", model.failure),
        model.note && notice("note", "note", "", model.note),
      ].filter(Boolean),
    );
    if (focused) notices.querySelector(".onward")?.focus();
  }

  model.on(["activity", "fraction"], showActivity);
  model.on(["lesson", "failure", "note"], showNotices);
  showActivity();
  showNotices();
  el.append(activity, notices);
}
