// A course's files, which are packed, and fetched when they are first needed.
import { h } from "../../shared/web/dom.js";

const MOST_FILES_KEPT = 12;
const fetched = new Map();
let bokeh;

async function unpacked(path) {
  const reply = await fetch(path);
  if (!reply.ok) throw new Error(`${path} could not be loaded`);
  return new Response(reply.body.pipeThrough(new DecompressionStream("gzip"))).text();
}

export function loadJson(path) {
  if (!fetched.has(path)) {
    if (fetched.size >= MOST_FILES_KEPT) fetched.delete(fetched.keys().next().value);
    fetched.set(path, unpacked(path).then(JSON.parse));
    fetched.get(path).catch(() => fetched.delete(path));
  }
  return fetched.get(path);
}

/** Only the charts need Bokeh, so the stage plays before it has come. */
export function loadBokeh() {
  bokeh ??= unpacked(document.body.dataset.bokeh).then((source) => document.head.append(h("script", {}, source)));
  return bokeh;
}
