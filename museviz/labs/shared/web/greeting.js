// Tells the kernel once the notebook's output can take changes, which is when Bokeh has indexed its root.
export function render({ model, view }) {
  const greet = () => (Bokeh.index.get(view.root.model) ? model.send_msg("museviz is ready") : setTimeout(greet, 50));
  setTimeout(greet);
}
