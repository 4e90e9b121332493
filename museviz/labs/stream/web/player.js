// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

const HOSTED_TABS = ["tracks", "lives", "features", "whatif", "export"];

export function render({ model, el }) {
  const children = model.get_child("hosted");
  const hosted = Object.fromEntries(HOSTED_TABS.map((tab, index) => [tab, children[index]]));
  const stage = new Stage({ hosted, opening: model.opening, ask: (message) => model.send_msg(message) });
  const parsed = (name) => (model[name] ? JSON.parse(model[name]) : null);
  const updates = {
    plots: () => stage.timeline.setPlots(model.plots),
    facts: () => stage.setFacts(model.facts),
    scene: () => model.scene && stage.setScene(parsed("scene"), model.facts),
    stretch: () => stage.setStretch(parsed("stretch")),
    moment: () => stage.setMoment(parsed("moment")),
    unit: () => stage.setUnit(parsed("unit")),
  };
  for (const [name, update] of Object.entries(updates)) {
    // Values that change together arrive one by one; by the next task they are all there.
    model.on(name, () => setTimeout(update));
    update();
  }
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
