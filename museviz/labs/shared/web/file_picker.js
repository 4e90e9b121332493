import { h, whole } from "./dom.js";

const PIECE_BYTES = 3_000_000;

const toBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

export function render({ model, el }) {
  const megabytes = (bytes) => `${whole(Math.ceil(bytes / 1e6))} MB`;
  const formats = `CSV, Excel, ARFF, Parquet, JSON Lines, libsvm, NumPy, MATLAB, a zip of one, or a saved .museviz file, up to ${megabytes(model.limit)}`;
  const [title, hint] = model.for_labels ? ["Labels in a second file?", "Drop it here"] : ["Drop a file here, or click to choose one", formats];
  const message = h("span.soft", { role: "status" }, hint);
  model.on("generation", () => (message.textContent = hint));
  const bar = h("progress", { max: 1, hidden: true });
  const input = h("input", { type: "file", "aria-label": model.for_labels ? "Choose a file of labels" : "Choose a file", onchange: () => send(input.files[0]) });
  let acknowledge = () => {};
  model.on("msg:custom", (taken) => acknowledge(taken));

  async function send(file) {
    if (!file) return;
    input.value = "";
    if (file.size > model.limit) {
      message.textContent = `${file.name} is ${megabytes(file.size)}, and the limit is ${megabytes(model.limit)}. Gzip it, or read it with museviz.read_table.`;
      return;
    }
    message.textContent = file.name;
    [input.disabled, bar.hidden] = [true, false];
    try {
      for (let offset = 0; offset < Math.max(file.size, 1); offset += PIECE_BYTES) {
        bar.value = offset / (file.size || 1);
        const piece = await toBase64(file.slice(offset, offset + PIECE_BYTES));
        const answer = new Promise((resolve) => (acknowledge = resolve));
        model.send_msg({ name: file.name, offset, piece, last: offset + PIECE_BYTES >= file.size });
        if (!(await answer)) throw new Error("the server refused a piece of it");
      }
    } catch (error) {
      message.textContent = `${file.name} could not be sent: ${error.message}. Try again.`;
    }
    [input.disabled, bar.hidden] = [false, true];
  }

  // The input covers the zone, so that dropping a file on it works with no more code.
  el.append(h(model.for_labels ? ".drop-zone.slim" : ".drop-zone", {}, h("b", {}, title), message, bar, input));
}
