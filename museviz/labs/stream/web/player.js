// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

const HOSTED_TABS = ["tracks", "lives", "features", "whatif", "export"];

export function render({ model, el }) {
  const children = model.get_child("hosted");
  const hosted = Object.fromEntries(HOSTED_TABS.map((tab, index) => [tab, children[index]]));
  const stage = new Stage({ hosted, opening: model.opening, ask: (message) => model.send_msg(message) });
  let shown = "";
  const updates = {
    plots: () => stage.timeline.setPlots(model.plots),
    facts: () => stage.setFacts(model.facts),
    scene: () => model.scene !== shown && stage.setScene(JSON.parse((shown = model.scene)), model.facts),
  };
  for (const [name, update] of Object.entries(updates)) {
    // Values that change together arrive one by one; by the next task they are all there.
    model.on(name, () => setTimeout(update));
    setTimeout(update);
  }
  const answers = { stretch: "setStretch", moment: "setMoment", unit: "setUnit" };
  model.on("msg:custom", ({ kind, json }) => setTimeout(() => stage[answers[kind]](JSON.parse(json))));
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
