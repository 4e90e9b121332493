// Reordering by mouse, pen or finger. The browser's own drag and drop does not start from a touch.

const LEAST_DRAG = 6; // pixels

/** Calls `onMove(from, to)` when one of the `selector` items in `list` is dragged to another, or tapped before it. */
export function reorderByPointer(list, selector, onMove) {
  let press = null;
  let tapped = null;
  let byMouse = true;
  const items = () => [...list.querySelectorAll(selector)];

  function mark(held, target) {
    for (const item of items()) {
      item.classList.toggle("held", item === held);
      item.classList.toggle("target", item === target && item !== held);
    }
  }

  /** The item nearest to the pointer, unless that has left the list. */
  function itemAt({ clientX: x, clientY: y }) {
    const distance = (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    };
    if (distance(list) > 4 * LEAST_DRAG) return null;
    const distances = items().map(distance);
    return items()[distances.indexOf(Math.min(...distances))];
  }

  function move(item, target) {
    const [from, to] = [items().indexOf(item), items().indexOf(target)];
    tapped = null;
    mark();
    if (from >= 0 && to >= 0 && from !== to) onMove(from, to);
  }

  list.onpointerdown = (event) => {
    const item = event.target.closest(selector);
    if (!item || event.button) return;
    press = { item, x: event.clientX, y: event.clientY, dragging: false };
    item.setPointerCapture(event.pointerId);
  };
  list.onpointermove = (event) => {
    if (!press) return;
    press.dragging ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > LEAST_DRAG;
    if (press.dragging) mark(press.item, itemAt(event));
  };
  list.onpointerup = (event) => {
    if (press?.dragging) move(press.item, itemAt(event));
    press = null;
    byMouse = event.pointerType === "mouse";
  };
  // A tap waits for its click, which would otherwise land on whatever the move put under the finger.
  list.onclick = (event) => {
    const item = event.target.closest(selector);
    if (!item || byMouse) return;
    if (tapped?.isConnected) return move(tapped, item);
    tapped = item;
    mark(item);
  };
  list.onpointercancel = () => {
    press = null;
    mark(tapped);
  };
}
