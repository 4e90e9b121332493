// Holds an animation to about eight frames a second. A test's browser paints without a graphics card, so sixty
// would take a whole core. Playback follows the clock, so it is as fast as ever.
{
  const PAUSE_MS = 120;
  const request = window.requestAnimationFrame.bind(window);
  const waiting = new Set();
  let inFrame = false;
  let lastId = 0;

  window.requestAnimationFrame = (callback) => {
    const id = ++lastId;
    function run(now) {
      if (!waiting.delete(id)) return;
      inFrame = true;
      try {
        callback(now);
      } finally {
        inFrame = false;
      }
    }
    waiting.add(id);
    if (inFrame) setTimeout(() => request(run), PAUSE_MS);
    else request(run);
    return id;
  };
  window.cancelAnimationFrame = (id) => waiting.delete(id);
}
