// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

export function render({ model, el }) {
  const [whatif, exported] = model.get_child("hosted");
  const stage = new Stage({ tabs: model.tabs, hosted: { whatif, export: exported }, ask: (message) => model.send_msg(message) });
  let shown;
  const update = () => {
    const isNew = model.scene && model.facts.count !== shown;
    if (isNew) {
      const { scene, answers } = JSON.parse(model.scene);
      stage.setScene(scene, model.facts, answers);
    }
    shown = model.facts.count;
    stage.setStale(model.stale, isNew);
  };
  // Values that change together arrive one by one; by the next microtask they are all there.
  model.on(["facts", "stale"], () => queueMicrotask(update));
  setTimeout(update);
  model.on("msg:custom", ({ kind, json }) => queueMicrotask(() => stage.receive(kind, JSON.parse(json))));
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
