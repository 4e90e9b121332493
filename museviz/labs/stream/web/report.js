// Plays the run that a report holds. There is no server to ask.
import { h } from "../../shared/web/dom.js";
import { Stage } from "./stage.js";

const contents = JSON.parse(document.getElementById("contents").textContent);
const hosted = Object.fromEntries(Object.keys(contents.charts).map((tab) => [tab, h("div")]));
const stage = new Stage({ hosted, opening: {}, ask: null });
document.querySelector("main").append(stage.el);
for (const [tab, chart] of Object.entries(contents.charts)) await Bokeh.embed.embed_item(chart, hosted[tab]);
stage.timeline.setPlots(contents.plots);
stage.setScene(contents.scene, contents.facts);
