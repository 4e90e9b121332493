// Plays the run that a report holds. There is no server to ask.
import { Stage } from "./stage.js";

const { scene, facts, charts, mistakes } = JSON.parse(document.getElementById("contents").textContent);
const stage = new Stage({ tabs: [...charts.map(({ tab }) => tab), "mistakes"], hosted: {}, ask: null });
document.querySelector("main").append(stage.el);
stage.setScene(scene, facts);
charts.forEach((message) => stage.receive("charts", message));
stage.receive("mistakes", mistakes);
