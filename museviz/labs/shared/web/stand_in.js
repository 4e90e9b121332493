/** Have Panel's module loader take `source` whenever it is asked for `address`. */
function standIn(address, source) {
  if (document.getElementById(address)) return;
  const copy = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const textContent = JSON.stringify({ imports: { [address]: copy } });
  document.head.append(Object.assign(document.createElement("script"), { id: address, type: "importmap-shim", textContent }));
}
