// Ties the stage to Panel's component.
import { Stage } from "./stage.js";

export function render({ model, el }) {
  const [whatif, exported] = model.get_child("hosted");
  const stage = new Stage({ tabs: model.tabs, hosted: { whatif, export: exported }, ask: (message) => model.send_msg(message) });
  let shown;
  const update = () => {
    if (model.scene && model.facts.count !== shown) stage.setScene(JSON.parse(model.scene), model.facts);
    shown = model.facts.count;
    stage.el.classList.toggle("stale", model.stale);
  };
  // Values that change together arrive one by one; by the next task they are all there.
  model.on(["facts", "stale"], () => setTimeout(update));
  setTimeout(update);
  model.on("msg:custom", ({ kind, json }) => setTimeout(() => stage.receive(kind, JSON.parse(json))));
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
