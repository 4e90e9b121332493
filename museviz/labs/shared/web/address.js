// Keeps the browser's address as Python says, and tells Python when Back or Forward changes it.
export function render({ model }) {
  let entries = 0;
  let travels = 0;

  function write() {
    const { link } = model;
    const isNew = link.entries > entries;
    entries = link.entries;
    // A link that was sent before Python heard of Back belongs to the entry that the visitor has left.
    if (!link.search || link.travels !== travels) return;
    if (isNew) history.pushState(null, "", link.search);
    else if (link.search !== location.search) history.replaceState(null, "", link.search);
  }

  function travel() {
    travels += 1;
    model.send_msg({ search: location.search, travels });
  }

  model.on("link", write);
  model.on("remove", () => window.removeEventListener("popstate", travel));
  window.addEventListener("popstate", travel);
  write();
}
