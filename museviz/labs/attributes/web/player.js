// Ties the stage to Panel's component.
import { saveText } from "../../shared/web/images.js";
import { Stage } from "./stage.js";

const HOSTED_PLACES = ["tracks", "epochs", "order", "image", "approaches", "ranking", "export"];

export function render({ model, el }) {
  const children = model.get_child("hosted");
  const hosted = Object.fromEntries(HOSTED_PLACES.map((place, index) => [place, children[index]]));
  const stage = new Stage({ hosted, ask: (message) => model.send_msg(message) });
  const updates = {
    plots: () => stage.timeline.setPlots(model.plots),
    facts: () => model.scene && stage.setFacts(model.facts, model.scene),
    stale: () => stage.setStale(model.stale),
    stamps: () => stage.setStamps(model.stamps),
    candidates: () => stage.setCandidates(model.candidates),
    partial: () => stage.partial.show(model.partial),
    approaches: () => (stage.approaches.show(model.approaches), stage.saving.update()),
    ranking: () => (stage.columns.showRanking(model.ranking), stage.saving.update()),
    extras: () => stage.columns.showExtras(model.extras),
    models: () => stage.columns.showModels(model.models),
  };
  for (const [name, update] of Object.entries(updates)) {
    model.on(name, () => setTimeout(update));
    update();
  }
  model.on("msg:custom", ({ download, name, refusal, of }) => {
    if (download) saveText(name, download);
    else (of === "groups" || of === "order" ? stage.editor : stage.columns).refuse(refusal);
  });
  model.on("remove", () => stage.dispose());
  el.append(stage.el);
}
