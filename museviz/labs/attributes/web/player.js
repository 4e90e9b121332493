// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

const HOSTED_PLACES = ["tracks", "epochs", "order", "image", "approaches", "export"];

export function render({ model, el }) {
  const children = model.get_child("hosted");
  const hosted = Object.fromEntries(HOSTED_PLACES.map((place, index) => [place, children[index]]));
  const stage = new Stage({ hosted, opening: model.opening, ask: (message) => model.send_msg(message) });
  const updates = {
    plots: () => stage.timeline.setPlots(model.plots),
    scene: () => model.scene && stage.setScene(JSON.parse(model.scene)),
    candidates: () => stage.setCandidates(model.candidates),
    partial: () => stage.partial.show(model.partial),
    comparison: () => stage.approaches.show(model.comparison),
  };
  for (const [name, update] of Object.entries(updates)) {
    model.on(name, () => setTimeout(update));
    update();
  }
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
