// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

export function render({ model, el }) {
  const [whatif, exported] = model.get_child("hosted");
  const { tabs, opening } = model;
  const stage = new Stage({ tabs, opening, hosted: { whatif, export: exported }, ask: (message) => model.send_msg(message) });
  let shown = "";
  const updates = {
    facts: () => stage.setFacts(model.facts),
    scene: () => model.scene !== shown && stage.setScene(JSON.parse((shown = model.scene)), model.facts),
  };
  for (const [name, update] of Object.entries(updates)) {
    // Values that change together arrive one by one; by the next task they are all there.
    model.on(name, () => setTimeout(update));
    setTimeout(update);
  }
  const answers = {
    charts: (answer) => stage.charts.show(answer),
    stretch: (answer) => stage.setStretch(answer),
    moment: (answer) => stage.setMoment(answer),
    unit: (answer) => stage.setUnit(answer),
  };
  model.on("msg:custom", ({ kind, json }) => setTimeout(() => answers[kind](JSON.parse(json))));
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
