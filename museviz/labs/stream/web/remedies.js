// What to try: a card in the Mistakes tab, and a line by the headline when a change would gain much.
import { fixed, h } from "../../shared/web/dom.js";

// The search takes many times the run's work, so it waits until the visitor has stayed with a run.
const BEFORE_SEARCH_MS = 2500;

export class RemediesView {
  /** `ask(message)` is null where there is no server, and nothing is shown then. `onMore()` opens the card. */
  constructor(ask, onMore) {
    Object.assign(this, { ask, onMore });
    this.line = h("p.remedy-line", { role: "status" });
    this.body = h(".scroll", { tabindex: 0 });
    this.el = ask && h("section.card.remedies", {}, h("h2", {}, "What to try", h("span", {}, "by reruns")), this.body);
  }

  setScene({ count, live, partial }) {
    clearTimeout(this.timer);
    this.count = count;
    if (!this.ask) return;
    if (live || partial) {
      this.show({ count, state: "impossible", note: "Changes can be tried once the run has ended." });
      return;
    }
    this.show({ count, state: "idle" });
    this.timer = setTimeout(() => this.send("open"), BEFORE_SEARCH_MS);
  }

  send(action, more = {}) {
    clearTimeout(this.timer);
    this.ask({ ask: "remedies", action, count: this.count, ...more });
  }

  show(answer) {
    if (answer.count !== this.count) return;
    if (answer.state === "working" && this.state === "working") {
      if (answer.done != null) this.progress.value = answer.done;
      return;
    }
    this.state = answer.state;
    const hadFocus = this.body.querySelector("button:focus");
    this.body.replaceChildren(...this.contentOf(answer).filter(Boolean));
    if (hadFocus) (this.body.querySelector("button") ?? this.body).focus();
    this.line.replaceChildren(...(answer.headline ? this.lineOf(answer) : []));
  }

  contentOf(answer) {
    if (answer.state === "done") return this.resultOf(answer);
    if (answer.state === "impossible") return [h("p.soft", {}, answer.note)];
    if (answer.state === "working") {
      this.progress = h("progress", { "aria-label": "Changes tried" });
      const cancel = h("button", { onclick: () => this.send("cancel") }, "Cancel");
      return [
        h("p.soft", {}, "The stream is being run again, with one change at a time."),
        h(".trying", {}, this.progress, cancel),
      ];
    }
    const about = "Run the stream again with up to a dozen changes, and see which of them help.";
    return [h("p.soft", {}, about), h("button", { onclick: () => this.send("start") }, "Try changes")];
  }

  resultOf({ offers, others, note }) {
    const offer = ({ sentence, applies }, index) =>
      h(".offer", {}, h("p", {}, sentence), applies && this.applyButton(index, sentence));
    const other = ([title, gain, verdict]) => {
      const points = gain == null ? "" : `${gain > 0 ? "+" : ""}${fixed(100 * gain, 1)} points, `;
      return h("li", {}, `${title}: `, h("span.soft", {}, points, verdict));
    };
    const summary = h("summary", {}, offers.length ? "The changes that are not offered" : "What was tried");
    return [
      ...offers.map(offer),
      !offers.length && h("p", {}, "No change that was tried gave a gain that can be trusted."),
      h("p.soft.small", {}, note),
      others.length > 0 && h("details", {}, summary, h("ul", {}, others.map(other))),
    ];
  }

  lineOf({ headline, offers: [best] }) {
    const onclick = () => {
      this.onMore();
      this.el.scrollIntoView({ block: "nearest" });
    };
    const more = h("button.link", { title: `${best.sentence} See all that was tried.`, onclick }, headline);
    return best.applies ? [more, this.applyButton(0, best.sentence)] : [more];
  }

  applyButton(offer, sentence) {
    const attributes = {
      title: "Run with this change, and pin the present run beside it.",
      "aria-label": `Apply. ${sentence}`,
      onclick: () => this.send("apply", { offer }),
    };
    return h("button.apply", attributes, "Apply");
  }

  dispose() {
    clearTimeout(this.timer);
  }
}
