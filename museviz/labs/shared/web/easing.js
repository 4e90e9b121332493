// Values that glide to their targets, so that keyframes play as motion.
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

export class Easing {
  constructor() {
    this.values = new Map();
    this.time = 0;
  }

  /** Call once before each drawing. */
  tick() {
    const now = performance.now();
    this.share = STILL.matches ? 1 : 1 - Math.exp(-Math.min(now - this.time, 50) / 90);
    this.time = now;
    this.moving = false;
  }

  /** The value on its way to `target`. One that is new starts at `from`. */
  to(key, target, from = target) {
    const before = this.values.get(key) ?? from;
    const arrived = Math.abs(target - before) < 0.004;
    const value = arrived ? target : before + (target - before) * this.share;
    this.moving ||= !arrived;
    this.values.set(key, value);
    return value;
  }
}
