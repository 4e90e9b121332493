// What a page says of itself to a first visitor. Once dismissed, it stays away.
import { h } from "./dom.js";

function remembered(key, value) {
  try {
    return value ? localStorage.setItem(key, value) : localStorage.getItem(key);
  } catch {
    return null; // A page in a sandbox has no storage.
  }
}

export class Intro {
  /** `callouts` maps a name to the words of a label, which `place` then points at something. */
  constructor(page, title, sentences, callouts = {}) {
    const key = `museviz-intro-${page}`;
    this.callouts = Object.fromEntries(
      Object.entries(callouts).map(([name, words]) => [name, h(".callout", { hidden: true }, words)]),
    );
    const onclick = () => {
      remembered(key, "seen");
      this.close();
    };
    const words = h("p", {}, h("b", {}, title), " ", sentences);
    this.el = h(".intro", {}, words, h("button", { onclick, title: "Do not show this again." }, "Got it"));
    // A lesson has its own first words.
    if (remembered(key) || new URLSearchParams(location.search).has("lesson")) this.close();
  }

  close() {
    this.el.hidden = true;
    for (const callout of Object.values(this.callouts)) callout.remove();
  }

  /** Point a callout at `spot`, in pixels of `parent`, from `side`: "above", "below" or "beside". No spot hides it. */
  place(name, parent, spot, side = "above") {
    if (this.el.hidden) return;
    const callout = this.callouts[name];
    if (callout.parentNode !== parent) parent.append(callout);
    callout.hidden = !spot;
    callout.dataset.side = side;
    if (spot) callout.style.transform = `translate(${Math.round(spot.x)}px, ${Math.round(spot.y)}px)`;
  }
}
